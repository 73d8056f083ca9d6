import { layerScript } from '../support/gpu.ts';
import { test } from '../support/test.ts';

/** Makes the page ready for `page/trial.js`, and returns a function that runs one program there. */
export async function openTrials(page, server, options) {
  await page.goto(server.url());
  await page.evaluate(`import('/tests/property/page/trial.js').then(() => {})`);
  await page.evaluate(`{${layerScript(options)}}`);
  return (program) => page.evaluate((program) => trial(program), program);
}

/** The same in `protect`, on one page for all the tests of the calling file. */
export function sharedTrials() {
  let page;
  let run;
  test.beforeAll(async ({ browser, server }) => {
    page = await browser.newPage();
    run = await openTrials(page, server, { mode: 'protect' });
  });
  test.afterAll(() => page.close());
  return (program) => run(program);
}

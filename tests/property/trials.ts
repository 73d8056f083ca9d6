import { layerScript } from '../support/gpu.ts';

/** Makes the page ready for `page/trial.js`, and returns a function that runs one program there. */
export async function openTrials(page, server, options) {
  await page.goto(server.url());
  await page.evaluate(`import('/tests/property/page/trial.js').then(() => {})`);
  await page.evaluate(`{${layerScript(options)}}`);
  return (program) => page.evaluate((program) => trial(program), program);
}

import { launchOptions } from '../support/browser.ts';
import { layerScript } from '../support/gpu.ts';
import { test } from '../support/test.ts';

/** A page keeps every line that it has compiled, so a long run moves on to a new one. */
const TRIALS_PER_PAGE = 200;
const PATIENCE_MS = 30_000;

/** Printing each GL error and storing each shader take a tenth of a trial's time. */
export const quietLaunch = {
  ...launchOptions,
  args: [
    ...launchOptions.args,
    '--blink-settings=webGLErrorsToConsoleEnabled=false',
    '--disable-gpu-shader-disk-cache',
  ],
};

async function openPage(browser, server, mode) {
  const page = await browser.newPage();
  await page.goto(server.url());
  await page.evaluate(`import('/tests/property/page/trial.js').then(() => {})`);
  if (mode) await page.evaluate(`{${layerScript({ mode })}}`);
  return { page, trials: 0 };
}

const isCrash = (error) => /crashed/.test(error?.message);

async function inTime(promise) {
  let timer;
  const late = new Promise((_, reject) => {
    timer = setTimeout(reject, PATIENCE_MS, new Error('The page did not answer.'));
  });
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}

/** Returns a function that runs a program in `page/trial.js`. The tests of the calling file share a page for each mode. */
export function sharedTrials() {
  const open = new Map();
  let openFor;
  const close = async (mode) => {
    await open.get(mode).page.close();
    open.delete(mode);
  };
  test.beforeAll(({ browser, server }) => {
    openFor = (mode) => openPage(browser, server, mode);
  });
  test.afterAll(() => Promise.all([...open.keys()].map(close)));

  async function crashesWithoutLayer(program) {
    const { page } = await openFor();
    const failure = await page.evaluate((program) => withoutLayer(program), program).catch((error) => error);
    await page.close();
    return failure === true || isCrash(failure);
  }

  return async (program) => {
    const { mode = 'protect' } = program;
    if (!open.has(mode)) open.set(mode, await openFor(mode));
    const current = open.get(mode);
    try {
      const result = await inTime(current.page.evaluate((program) => trial(program), program));
      if (result.gpuDied) throw new Error('The GPU process crashed.');
      return result;
    } catch (error) {
      current.trials = TRIALS_PER_PAGE;
      if (isCrash(error) && (await crashesWithoutLayer(program)))
        return { outcome: 'crashesChromium', problem: null, trace: program.lines };
      return { outcome: 'broken', problem: error.message, trace: program.lines };
    } finally {
      if (++current.trials >= TRIALS_PER_PAGE) await close(mode);
    }
  };
}

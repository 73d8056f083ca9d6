import path from 'node:path';
import { WEBGPU_ARGS } from '../../cli/chromium.ts';
import { outcomeOf } from '../diagnosis/support.ts';
import { launchOptions as plain } from '../support/browser.ts';
import { killGpuProcess, layerScript } from '../support/gpu.ts';
import { addKit } from '../support/kit.ts';
import { ROOT } from '../support/server.ts';
import { test as base } from '../support/test.ts';

export { callerOf, logOf } from '../diagnosis/support.ts';
export { expect } from '../support/test.ts';

/** These change how the browser composites, so only these tests have them. */
export const launchOptions = { ...plain, args: [...plain.args, ...WEBGPU_ARGS] };

export const test = base.extend({ launchOptions: [launchOptions, { scope: 'worker' }] });

export const APP = '/tests/webgpu/fixtures/index.html';

/** Call before the page loads. Without options the layer is only loaded. */
export async function addKitAndLayer(page, options) {
  await addKit(page);
  await page.addInitScript({ path: path.join(ROOT, 'tests/webgpu/fixtures/kit.js') });
  await page.addInitScript(layerScript(options));
}

/** Each case has a frame. A few run at a time, or they would spend their patience waiting for each other. */
async function runInFrames({ file, names, crashes }) {
  const LANES = 3;
  const crash = Promise.withResolvers();
  const waiting = [...names];
  const runs = [];
  let unready = names.length;

  /** `leaveLane` lets the next case begin while this one waits for the crash. */
  const run = async (name, leaveLane) => {
    const frame = Object.assign(document.createElement('iframe'), { src: '/', width: 130, height: 50 });
    await new Promise((resolve) => document.body.appendChild(frame).addEventListener('load', resolve));
    const inside = frame.contentWindow;
    const { cases } = await inside.eval(`import('/tests/webgpu/fixtures/${file}.js')`);
    const lose = async () => {
      if (!crashes) return void inside.vitals.simulateGpuSwitch({ outageMs: 100 });
      leaveLane();
      if (--unready === 0) crash.resolve(crashGpu());
      await crash.promise;
      await inside.kit.until(() => inside.kit.eventsOf('contextLost').length);
    };
    const outcome = await cases[name](lose).then(
      (result) => ({ result }),
      (error) => ({ thrown: error.stack ?? `${error}` }),
    );
    const ran = JSON.parse(JSON.stringify({ ...outcome, log: inside.vitals.exportLog() }));
    frame.remove();
    leaveLane();
    return [name, ran];
  };
  const lane = async () => {
    while (waiting.length) await new Promise((leaveLane) => runs.push(run(waiting.shift(), leaveLane)));
  };
  await Promise.all(Array.from({ length: LANES }, lane));
  return Object.fromEntries(await Promise.all(runs));
}

/**
 * Gives a function that declares a test of one case of a fixture. The cases run first, side by side, each in a frame
 * with a layer and a clock of its own. With `crashes` they share one real crash.
 */
export function casesOf(file, { crashes = false, ...options }) {
  const names = [];
  let runs;
  test.beforeAll(async ({ browser, server }) => {
    const page = await browser.newPage({ viewport: { width: 640, height: 320 } });
    await addKitAndLayer(page, options);
    await page.exposeFunction('crashGpu', () => killGpuProcess(browser));
    await page.goto(server.url('/'));
    runs = await page.evaluate(runInFrames, { file, names, crashes });
    await page.close();
  });
  return (name, title, check) => {
    names.push(name);
    test(title, () => check(outcomeOf(runs[name])));
  };
}

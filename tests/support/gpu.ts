import { readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { ROOT } from './server.ts';

/** A script that loads the built layer and, given options, installs it as the global `vitals`. */
export function layerScript(options) {
  const source = readFileSync(path.join(ROOT, 'dist/gpu-vitals.iife.js'), 'utf8');
  const install = options ? `globalThis.vitals = GpuVitals.install(${JSON.stringify(options)});` : '';
  return `${source};globalThis.GpuVitals = GpuVitals;${install}`;
}

const NATIVE_WITNESS = () => {
  const { getContext } = OffscreenCanvas.prototype;
  const { addEventListener } = EventTarget.prototype;
  const { getError } = WebGLRenderingContext.prototype;
  let witness;
  // A context that the layer never sees. Chromium loses and restores a page's contexts in the order of their creation,
  // so this one, made last, tells when the others are back.
  globalThis.__watchGpu = () => {
    if (!witness) {
      const canvas = new OffscreenCanvas(1, 1);
      witness = { canvas, gl: getContext.call(canvas, 'webgl') };
      if (!witness.gl) throw new Error('This browser gives no WebGL context.');
    }
    getError.call(witness.gl);
    const next = (type) =>
      new Promise((resolve) => addEventListener.call(witness.canvas, type, resolve, { once: true }));
    addEventListener.call(witness.canvas, 'webglcontextlost', (event) => event.preventDefault(), { once: true });
    globalThis.__gpu = { lost: next('webglcontextlost'), restored: next('webglcontextrestored') };
  };
};

/** Call before the page loads, and before the layer is added. `crashGpu` needs it. */
export async function watchGpu(pageOrContext) {
  await pageOrContext.addInitScript(NATIVE_WITNESS);
}

export function frames(page, count = 2) {
  return page.evaluate(async (count) => {
    for (let frame = 0; frame < count; frame++) await new Promise(requestAnimationFrame);
  }, count);
}

/** Kills the browser's GPU process and returns at once. */
export async function killGpuProcess(browser) {
  const session = await browser.newBrowserCDPSession();
  await session.send('Browser.crashGpuProcess');
  await session.detach();
}

/** For a test whose input is the real time before a crash, such as the patience of a driver's watchdog. */
export async function killGpuProcessAfter(browser, ms) {
  await setTimeout(ms);
  await killGpuProcess(browser);
}

/** A real loss. Runs `duringOutage` once the page has heard of it; resolves when the browser has restored contexts. */
export async function crashGpu(page, duringOutage) {
  await page.evaluate(() => __watchGpu());
  await killGpuProcess(page.context().browser());
  await page.evaluate(() => __gpu.lost.then(() => {}));
  await duringOutage?.();
  await page.evaluate(() => __gpu.restored.then(() => {}));
  await frames(page);
}

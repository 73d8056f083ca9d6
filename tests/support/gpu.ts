import { readFileSync } from 'node:fs';
import path from 'node:path';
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
  // A context that the layer never sees tells when the browser has lost and restored the others.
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

/** A real loss. Runs `duringOutage` once the page has heard of it; resolves when the browser has restored contexts. */
export async function crashGpu(page, duringOutage) {
  await page.evaluate(() => __watchGpu());
  await killGpuProcess(page.context().browser());
  await page.evaluate(() => __gpu.lost.then(() => {}));
  await duringOutage?.();
  // Each context has a restore timer of its own; they fire within a few milliseconds of each other.
  await page.evaluate(() => __gpu.restored.then(() => new Promise((resolve) => setTimeout(resolve, 100))));
  await frames(page);
}

import { writeFileSync } from 'node:fs';
import { sceneUrl } from '../engines/scenes.ts';
import { ONLY_IN_FULL } from '../support/full.ts';
import { killGpuProcess, layerScript } from '../support/gpu.ts';
import { colourCount, difference } from '../support/test.ts';
import { expect, logOf, test } from './support.ts';

const SCENES = [
  { id: 'webgpu-three/plain', verdict: 'failed', codes: ['deviceNotReplaced'] },
  { id: 'webgpu-three/restarts', verdict: 'recovered', codes: [] },
  { id: 'pixi/text', verdict: 'partly', codes: ['readWhileEmpty'] },
  { id: 'pixi/renderTexture', verdict: 'partly', codes: ['gpuContentLost'] },
  { id: 'webgpu-babylon/box', verdict: 'recovered', codes: [] },
];

/** Engines also make a device or a context only to try it, and the loss of those is `unknown`. */
const verdictsIn = ({ verdicts }) => verdicts.filter((verdict) => verdict !== 'unknown');

/** Ten frames a second leave the cores to the recovery. */
function slowDisplay() {
  const { requestAnimationFrame: request } = window;
  const cancelled = new Set();
  window.requestAnimationFrame = (callback) => {
    const id = setTimeout(() => request((time) => cancelled.delete(id) || callback(time)), 85);
    return id;
  };
  window.cancelAnimationFrame = (id) => void cancelled.add(id);
}

for (const { id, verdict, codes } of SCENES) {
  test(
    `${id} through a real crash: the screenshots agree with "${verdict}"`,
    ONLY_IN_FULL,
    async ({ browser, server }, info) => {
      const pages = [];
      for (const script of ['', layerScript({ mode: 'observe' })]) {
        const page = await browser.newPage({ viewport: { width: 400, height: 300 } });
        await page.addInitScript(slowDisplay);
        await page.addInitScript(script || '0');
        await page.goto(await sceneUrl(server, id, { api: 'webgpu' }));
        await page.evaluate(() => sceneReady);
        await expect.poll(async () => colourCount(await page.screenshot())).toBeGreaterThan(50);
        pages.push(page);
      }
      const [bare, observed] = pages;
      // The layer looks at a running loop only now and then.
      await observed.evaluate(async () => {
        for (let frame = 0; frame < 12; frame++) await new Promise(requestAnimationFrame);
      });
      const before = await observed.screenshot();
      expect(difference(before, await bare.screenshot())).toBe(0);

      await killGpuProcess(browser);
      await expect.poll(async () => verdictsIn(await logOf(observed)).length).toBeGreaterThan(0);
      const log = await logOf(observed);
      const after = await observed.screenshot();
      writeFileSync(info.outputPath('before.png'), before);
      writeFileSync(info.outputPath('after.png'), after);
      expect(verdictsIn(log)).toEqual([verdict]);
      expect(log.codes.filter((code) => code !== 'gpuOnlyContent')).toEqual(codes);
      expect(difference(before, after) === 0).toBe(verdict === 'recovered');
      // Observing has changed nothing.
      await expect.poll(async () => difference(after, await bare.screenshot())).toBe(0);
      for (const page of pages) await page.close();
    },
  );
}

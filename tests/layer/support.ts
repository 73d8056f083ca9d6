import { fileURLToPath } from 'node:url';
import { launchOptions } from '../support/browser.ts';
import { layerScript } from '../support/gpu.ts';
import { test as base } from '../support/test.ts';

export { colourCount, difference, expect, frames, pixelAt } from '../support/test.ts';

export const APIS = ['webgl', 'webgl2'];
export const GREEN = [0, 255, 0, 255];
export const RED = [255, 0, 0, 255];

export const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

export const test = base.extend({
  /** Like `open`, with the global `kit`. The layer must get through the test with no fault of its own. */
  start: async ({ page, open, pageErrors }, use) => {
    const faults = [];
    page.on('console', (message) => message.text().startsWith('GPU Vitals:') && faults.push(message.text()));
    await page.addInitScript({ path: fixture('kit.js') });
    await use(open);
    base.expect({ faults, pageErrors }).toEqual({ faults: [], pageErrors: [] });
  },

  /** A page with `kit` and the layer, in a browser of its own that blocks a site at its second reset, as stock Chromium does. */
  startBlocking: async ({ playwright, server }, use) => {
    const args = launchOptions.args.filter((flag) => !flag.includes('domain-blocking'));
    const browser = await playwright.chromium.launch({ ...launchOptions, args });
    await use(async (options = {}) => {
      const page = await browser.newPage();
      await page.addInitScript({ path: fixture('kit.js') });
      await page.addInitScript(layerScript(options));
      await page.goto(server.url('/'));
      return { browser, page };
    });
    await browser.close();
  },
});

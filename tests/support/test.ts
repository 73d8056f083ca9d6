import { test as base, expect as baseExpect } from '@playwright/test';
import { blockingLaunchOptions } from './browser.ts';
import { crashGpu, layerScript, watchGpu } from './gpu.ts';
import { addKit } from './kit.ts';
import { startServer } from './server.ts';

export { frames } from './gpu.ts';
export { colourCount, difference, pixelAt } from './pictures.ts';

/** Playwright's own intervals grow to a second, so its polls end long after the state has come. */
const poll = (read, options) => baseExpect.poll(read, { intervals: [25, 50, 100], ...options });

export const expect = new Proxy(baseExpect, { get: (target, name) => (name === 'poll' ? poll : target[name]) });

export const serverFixture = [
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  async ({}, use) => {
    const server = await startServer();
    await use(server);
    await server.close();
  },
  { scope: 'worker' },
];

export const test = base.extend({
  server: serverFixture,

  /** The messages of the page's uncaught exceptions. */
  pageErrors: async ({ page }, use) => {
    const messages = [];
    page.on('pageerror', (error) => messages.push(error.message));
    await use(messages);
  },

  /**
   * Opens `path`, a blank page by default, once in a test. `mode` is `protect` or `observe` (installed as the global
   * `vitals` before the first script of every frame), `loaded` (only `GpuVitals`) or `none`. The rest goes to `install`.
   */
  open: async ({ page, server }, use) => {
    await use(async ({ mode = 'protect', path = '/', ...options } = {}) => {
      await watchGpu(page);
      if (mode !== 'none') await page.addInitScript(layerScript(mode === 'loaded' ? undefined : { mode, ...options }));
      await page.goto(server.url(path));
      return page;
    });
  },

  /** A page with `kit` and the layer, in a browser of its own that blocks a site at its second reset. */
  startBlocking: async ({ playwright, server }, use) => {
    const browser = await playwright.chromium.launch(blockingLaunchOptions);
    await use(async (options = {}) => {
      const page = await browser.newPage();
      await addKit(page);
      await page.addInitScript(layerScript(options));
      await page.goto(server.url('/'));
      return { browser, page };
    });
    await browser.close();
  },

  crashGpu: async ({ page }, use) => {
    await use((duringOutage) => crashGpu(page, duringOutage));
  },
});

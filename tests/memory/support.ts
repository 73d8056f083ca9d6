import { fileURLToPath } from 'node:url';
import { test as base, expect } from '../support/test.ts';

export { expect };
export const MB = 2 ** 20;
export const OUT_OF_MEMORY = 0x505;

const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

export const test = base.extend({
  /** `open`, over the counting driver and with the page helpers. */
  start: async ({ page, open }, use) => {
    await page.addInitScript({ path: fixture('driver.js') });
    await page.addInitScript({ path: fixture('helpers.js') });
    await use(open);
  },
  openGallery: async ({ start }, use) => {
    await use(({ query = '', ...options } = {}) =>
      start({ path: `/tests/memory/fixtures/gallery.html?${query}`, ...options }),
    );
  },
});

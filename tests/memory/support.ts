import { fileURLToPath } from 'node:url';
import { addKit } from '../support/kit.ts';
import { test as base, expect } from '../support/test.ts';

export { expect };
export const MB = 2 ** 20;
export const OUT_OF_MEMORY = 0x505;

const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

export const test = base.extend({
  /** `open`, over the counting driver and with the kit. */
  start: async ({ page, open }, use) => {
    await addKit(page);
    await page.addInitScript({ path: fixture('driver.js') });
    await page.addInitScript({ path: fixture('allocators.js') });
    await use(open);
  },
  openGallery: async ({ start }, use) => {
    await use(({ query = '', ...options } = {}) =>
      start({ path: `/tests/memory/fixtures/gallery.html?${query}`, ...options }),
    );
  },
});

import { launchWithExtension } from '../../scripts/extension-browser.ts';
import { test as base, expect } from '../support/test.ts';

export { expect };

export const test = base.extend({
  /** One browser for the whole run, since a launch takes longer than most tests. */
  sharedBrowser: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const browser = await launchWithExtension();
      await use(browser);
      await browser.close();
    },
    { scope: 'worker' },
  ],

  /** Chromium with the extension, no site enabled and nothing in history. See scripts/extension-browser.ts. */
  extension: async ({ sharedBrowser }, use) => {
    const before = new Set(sharedBrowser.context.pages());
    await use(sharedBrowser);
    for (const page of sharedBrowser.context.pages()) if (!before.has(page)) await page.close();
    const own = await ownPage(sharedBrowser);
    await own.evaluate(async () => {
      const sites = (await chrome.storage.local.get('sites.v1'))['sites.v1'] ?? {};
      for (const siteId of Object.keys(sites)) await chrome.runtime.sendMessage({ type: 'disable', siteId });
      await new Promise((resolve) => {
        indexedDB.deleteDatabase('history').onsuccess = resolve;
      });
    });
    await own.close();
  },

  page: async ({ extension }, use) => {
    await use(await extension.context.newPage());
  },
});

/** A tab of the extension's origin. */
export async function ownPage({ context, id }) {
  const page = await context.newPage();
  await page.goto(`chrome-extension://${id}/manifest.json`);
  return page;
}

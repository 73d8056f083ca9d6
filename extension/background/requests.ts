import browser from 'webextension-polyfill';
import type { Outcome, Request, ToFrames } from '../messages.ts';
import { patternOf } from '../sites.ts';
import { isPermitted, updateSites } from './settings.ts';

const NOBODY_ANSWERED = 'No such context or device is being monitored. The page may have changed or need a reload.';

export async function answer(request: Request): Promise<Outcome> {
  switch (request.type) {
    case 'command': {
      const message: ToFrames = { type: 'command', command: request.command };
      const outcome = await browser.tabs.sendMessage(request.tabId, message).catch(() => undefined);
      return (outcome as Outcome | undefined) ?? { error: NOBODY_ANSWERED };
    }
    case 'enable': {
      const { siteId, settings, tabId } = request;
      if (await isPermitted(siteId)) {
        await updateSites((sites) => {
          sites[siteId] = settings;
        });
        if (tabId !== undefined) await browser.tabs.reload(tabId);
      } else {
        // Firefox lets no DevTools panel ask for a permission. That page asks, and repeats the request.
        const url = browser.runtime.getURL(`extension/grant/grant.html#${encodeURIComponent(JSON.stringify(request))}`);
        await browser.tabs.create({ url, openerTabId: tabId });
      }
      return {};
    }
    case 'disable':
      await updateSites((sites) => delete sites[request.siteId]);
      await browser.permissions.remove({ origins: [patternOf(request.siteId)] });
      return {};
  }
}

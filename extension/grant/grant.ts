import browser from 'webextension-polyfill';
import { ask, obtainPermission } from '../client/ask.ts';
import type { Request } from '../messages.ts';

const request: Request & { type: 'enable' } = JSON.parse(decodeURIComponent(location.hash.slice(1)));

document.querySelector('#site')?.replaceChildren(request.siteId);
document.querySelector('button')?.addEventListener('click', async () => {
  try {
    await obtainPermission(request.siteId);
    await ask(request);
    await browser.tabs.update(request.tabId, { active: true });
    const { id } = await browser.tabs.getCurrent();
    if (id !== undefined) await browser.tabs.remove(id);
  } catch (error) {
    document.querySelector('[role=alert]')?.replaceChildren((error as Error).message);
  }
});

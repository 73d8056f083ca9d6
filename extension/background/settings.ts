import browser, { type Scripting } from 'webextension-polyfill';
import type { SiteSettings } from '../panel-client.ts';
import { serial } from '../serial.ts';
import { type EnabledSites, patternOf, SITES_KEY } from '../sites.ts';

const inTurn = serial();

function scriptsFor([siteId, { mode, wrapWorkers }]: [string, SiteSettings]): Scripting.RegisteredContentScript[] {
  const page = [...(wrapWorkers ? ['wrap-workers.js'] : []), `${mode}.js`];
  const where = { matches: [patternOf(siteId)], allFrames: true, matchOriginAsFallback: true };
  // Each id spells out the site and the files, so `updateSites` only has to compare ids.
  return [
    { ...where, runAt: 'document_start', id: `${siteId} relay.js`, js: ['relay.js'] },
    { ...where, runAt: 'document_start', id: `${siteId} ${page.join(' ')}`, js: page, world: 'MAIN' },
  ];
}

export const isPermitted = (siteId: string): Promise<boolean> =>
  browser.permissions.contains({ origins: [patternOf(siteId)] });

/** Applies `change`, forgets sites whose permission was taken away, and makes the registered scripts agree. */
export function updateSites(change: (sites: EnabledSites) => void = () => {}): Promise<void> {
  return inTurn(async () => {
    const sites = ((await browser.storage.local.get(SITES_KEY))[SITES_KEY] ?? {}) as EnabledSites;
    change(sites);
    for (const siteId of Object.keys(sites)) if (!(await isPermitted(siteId))) delete sites[siteId];

    const wanted = Object.entries(sites).flatMap(scriptsFor);
    const present = (await browser.scripting.getRegisteredContentScripts()).map(({ id }) => id);
    const obsolete = present.filter((id) => !wanted.some((script) => script.id === id));
    const missing = wanted.filter(({ id }) => !present.includes(id));
    if (obsolete.length > 0) await browser.scripting.unregisterContentScripts({ ids: obsolete });
    if (missing.length > 0) await browser.scripting.registerContentScripts(missing);
    await browser.storage.local.set({ [SITES_KEY]: sites });
  });
}

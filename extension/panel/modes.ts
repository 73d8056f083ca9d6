import type { Mode } from '../../renderer-core/log/events.ts';
import { realmsOf } from '../../renderer-core/log/select.ts';
import type { Site } from '../panel-client.ts';
import { siteIdOf } from '../sites.ts';
import { hasEnded } from './faults/armed.ts';
import type { Run } from './run.ts';

export const MODE_NAMES = { off: 'Off', observe: 'Observe', protect: 'Protect' };

/** A site that the tab shows, as the page or in a frame. Its `settings` apply from the next load. */
export interface SiteInTab extends Site {
  /** What its documents run in now. Null: the layer is not in them. */
  inForce: Mode | null;
  /** Whether a reload would change `inForce`. A page that ships its own layer chooses its own mode. */
  stale: boolean;
  draws: boolean;
}

/** The page's site, then those of its monitored frames. */
export function sitesInTab(pageSiteId: string, run: Run | null, settingsOf: (id: string) => Site['settings']) {
  const present = (run ? realmsOf(run.session) : []).flatMap((realm) => {
    const { info, contexts } = realm;
    if (!info || hasEnded(realm)) return [];
    return { ...info, draws: contexts.size > 0, siteId: info.kind === 'page' ? pageSiteId : siteIdOf(info.url) };
  });
  const frameSites = present.flatMap(({ kind, siteId }) => (kind === 'frame' && siteId) || []);
  return [...new Set([pageSiteId, ...frameSites])].map((id): SiteInTab => {
    const settings = settingsOf(id);
    const own = present.filter(({ siteId }) => siteId === id);
    const documents = own.filter(({ kind }) => kind !== 'worker');
    const reported = documents.find(({ draws }) => draws) ?? documents.at(0);
    // A document reports nothing until it uses WebGL. That it started the session shows that the layer is in it.
    const assumed = run && siteIdOf(run.url) === id ? settings?.mode : undefined;
    const inForce = reported?.mode ?? assumed ?? null;
    const stale = !!run && reported?.installedBy !== 'page' && inForce !== (settings?.mode ?? null);
    return { id, settings, inForce, stale, draws: own.some(({ draws }) => draws) };
  });
}

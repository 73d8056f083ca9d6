import { scrubUrl } from '../renderer-core/log/scrub.ts';
import type { Session } from './messages.ts';
import { originOf } from './sites.ts';

/** A session takes the id of the relay that starts it, so that the relay can name it without the background. */
export function newSession(relayId: string, { url = '', origin = '' }: { url?: string; origin?: string }): Session {
  const site = originOf(url) || originOf(origin) || 'unknown';
  return { id: relayId, site, url: scrubUrl(url), startedAt: Date.now() };
}

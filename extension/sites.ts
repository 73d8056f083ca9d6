import type { SiteSettings } from './panel-client.ts';

/** The key in `storage.local`. A new shape takes a new key. */
export const SITES_KEY = 'sites.v1';
export type EnabledSites = Record<string, SiteSettings>;

const FILES = 'file://';

/** Empty for a URL without a web or file origin, such as `about:blank`. */
export function originOf(url: string): string {
  if (url.startsWith('file:')) return FILES;
  const origin = /^(?:blob:)?(https?:\/\/[^/?#]+)/.exec(url)?.[1];
  try {
    return origin ? new URL(origin).origin : '';
  } catch {
    return '';
  }
}

/** Without the port, since Firefox matches nothing to a pattern that has one. Null where extensions cannot run. */
export function siteIdOf(url: string): string | null {
  const origin = originOf(url);
  // A frame's URL is the page's to choose, and a host such as `*` must never become a pattern.
  return /[*%]/.test(origin) ? null : origin.replace(/:\d+$/, '') || null;
}

export const patternOf = (siteId: string): string => (siteId === FILES ? 'file:///*' : `${siteId}/*`);

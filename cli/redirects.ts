import { scrubUrl } from '../renderer-core/log/scrub.ts';
import { CannotCheck } from './check/errors.ts';
import type { Target } from './target.ts';

/** Throws if the URL is no longer the page that was asked for. */
export type Stay = (url: string) => void;

/** The route of a hash router, less the ids and coordinates that often follow it. */
const routeOf = ({ hash }: URL): string => /^#!?(\/[a-z][\w-]*)/i.exec(hash)?.[1] ?? '';

/** Servers add `https`, `www.` and a slash, and take `.html` away, all for the same page. */
function pageOf(url: URL): string {
  const path = url.pathname.replace(/\.html?$/, '').replace(/\/(index)?$/, '');
  return `${url.host.replace(/^www\./, '')}${path}#${routeOf(url)}`;
}

export const isSamePage = (a: string, b: string): boolean => pageOf(new URL(a)) === pageOf(new URL(b));

export function stayOn({ url: wanted, nameOf }: Target): Stay {
  // Written as a path, since a fragment is scrubbed from every message.
  const describe = (url: string) => nameOf(scrubUrl(url)) + routeOf(new URL(url)).replace(/.+/, ' (route $&)');
  return (url) => {
    if (!/^https?:/.test(url) || isSamePage(wanted, url)) return;
    throw new CannotCheck(
      `${describe(wanted)} redirected to another page, ${describe(url)}. For a login, use --storage-state or --header. ` +
        'If that is the page to check, name it or use --allow redirect.',
    );
  };
}

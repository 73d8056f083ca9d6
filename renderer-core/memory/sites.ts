import type { Holding, MemorySite, Stack } from '../log/events.ts';
import { ownFrame } from '../log/own-frame.ts';

/** This many sites are listed whole, and as many again merged. */
const MAX_LISTED = 50;
const MAX_LABELS = 8;
/** A number that stands alone in a label, as in `tile 17`, but not one of `512x512 2D`. */
const SERIAL = /(^|[^a-z\d])\d+(?![a-z\d])/gi;

/** Objects whose labels differ at most by a serial number. */
type Group = Holding & { kind: string };

/** The live objects that one stack created. */
export interface Site {
  key: string;
  stack: Stack;
  /** The innermost call of the page's own code. */
  line: Pick<Site, 'key' | 'stack'>;
  /** By label. */
  groups: Map<string, Group>;
  count: number;
  bytes: number;
  /** Since it was first seen. `followGrowth` sets it. */
  growth: number;
}

/** By content: equal stacks are not always one array. */
const keyOf = (stack: Stack): string => stack.map(({ url, line, column }) => `${line}:${column} ${url}`).join();

const places = new WeakMap<Stack, Pick<Site, 'key' | 'stack' | 'line'>>();

export function placeOf(stack: Stack): Pick<Site, 'key' | 'stack' | 'line'> {
  let place = places.get(stack);
  if (!place) {
    const own = [ownFrame(stack) ?? []].flat();
    place = { key: keyOf(stack), stack, line: { key: keyOf(own), stack: own } };
    places.set(stack, place);
  }
  return place;
}

function groupBy<T>(items: Iterable<T>, nameOf: (item: T) => string): [string, T[]][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const name = nameOf(item);
    if (!groups.get(name)?.push(item)) groups.set(name, [item]);
  }
  return [...groups];
}

const bytesOf = (items: { bytes: number }[]): number => items.reduce((sum, { bytes }) => sum + bytes, 0);
export const largestFirst = <T extends { bytes: number }>(items: T[]): T[] => items.sort((a, b) => b.bytes - a.bytes);

function addGroup(site: Site, { label, kind, bytes, count }: Group): void {
  const group = site.groups.get(label) ?? { label, kind, bytes: 0, count: 0 };
  site.groups.set(label, group);
  for (const total of [site, group]) {
    total.bytes += bytes;
    total.count += count;
  }
}

export const addTo = (site: Site, objects: Group): void =>
  addGroup(site, { ...objects, label: objects.label.replace(SERIAL, '$1#') });

/** One site for each line of the page's own code, whoever called it and whichever way a library went on from it. */
export const mergeByLine = (sites: Site[]): (Site & { parts: Site[] })[] =>
  largestFirst(
    groupBy(sites, ({ line }) => line.key).map(([, parts]) => {
      const [{ line }] = parts;
      const growth = parts.reduce((sum, part) => sum + part.growth, 0);
      const merged = { ...line, line, parts, growth, groups: new Map(), count: 0, bytes: 0 };
      for (const { groups } of parts) for (const group of groups.values()) addGroup(merged, group);
      return merged;
    }),
  );

/** What the objects are. Where an engine uploads everything from its render loop, only this tells them apart. */
export function holdingsOf({ groups }: Site): Holding[] {
  const alike = largestFirst([...groups.values()]);
  const others = groupBy(alike.splice(MAX_LABELS), ({ kind }) => `other ${kind}`).map(([label, members]) => ({
    label,
    bytes: bytesOf(members),
    count: members.reduce((sum, { count }) => sum + count, 0),
  }));
  return [...alike, ...largestFirst(others)].map(({ label, bytes, count }) => ({ label, bytes, count }));
}

/** For the log. The small ones are merged, so that a leak through a thousand callers is not left off the list. */
export const listSites = (sites: Site[]): MemorySite[] =>
  largestFirst([...sites.slice(0, MAX_LISTED), ...mergeByLine(sites.slice(MAX_LISTED)).slice(0, MAX_LISTED)]).map(
    (site) => ({
      stack: site.stack,
      bytes: site.bytes,
      count: site.count,
      growth: site.growth,
      holdings: holdingsOf(site),
    }),
  );

import type { Gpu } from '../lifecycle/gpu.ts';
import type { Holding, MemorySite, Stack } from '../log/events.ts';
import { ownFrame } from '../log/own-frame.ts';
import { type LedgerEntry, ledgerOf } from './ledger.ts';

/** This many sites are listed whole, and as many again merged. */
const MAX_LISTED = 50;
const MAX_LABELS = 8;
/** A number that stands alone in a label, as in `tile 17`, but not one of `512x512 2D`. */
const SERIAL = /(^|[^a-z\d])\d+(?![a-z\d])/gi;

/** The live objects that one stack created. */
export interface Site {
  key: string;
  stack: Stack;
  /** The innermost call of the page's own code. */
  line: Pick<Site, 'key' | 'stack'>;
  entries: LedgerEntry[];
  bytes: number;
  /** Since it was first seen. `followGrowth` sets it. */
  growth: number;
}

/** By content: equal stacks are not always one array. */
const keyOf = (stack: Stack): string => stack.map(({ url, line, column }) => `${line}:${column} ${url}`).join();

const places = new WeakMap<Stack, Pick<Site, 'key' | 'stack' | 'line'>>();

function placeOf({ stack = [] }: LedgerEntry) {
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
const largestFirst = <T extends { bytes: number }>(items: T[]): T[] => items.sort((a, b) => b.bytes - a.bytes);

export function sitesOf(gpu: Gpu): Site[] {
  const holding = [...ledgerOf(gpu).entries].filter(({ stack, bytes }) => stack && bytes);
  return largestFirst(
    groupBy(holding, (entry) => placeOf(entry).key).map(([, entries]) => ({
      ...placeOf(entries[0]),
      entries,
      bytes: bytesOf(entries),
      growth: 0,
    })),
  );
}

/** One site for each line of the page's own code, whoever called it and whichever way a library went on from it. */
export const mergeByLine = (sites: Site[]): (Site & { parts: Site[] })[] =>
  largestFirst(
    groupBy(sites, ({ line }) => line.key).map(([, parts]) => ({
      ...parts[0].line,
      line: parts[0].line,
      parts,
      entries: parts.flatMap(({ entries }) => entries),
      bytes: bytesOf(parts),
      growth: parts.reduce((sum, { growth }) => sum + growth, 0),
    })),
  );

/** What the objects are. Where an engine uploads everything from its render loop, only this tells them apart. */
export function holdingsOf({ entries }: Site): Holding[] {
  const objects = entries.map(({ resource, kind, bytes }) => ({
    kind,
    bytes,
    label: resource.deref()?.summary().label ?? kind,
  }));
  const total = (list: typeof objects, nameOf: (object: (typeof objects)[number]) => string) =>
    largestFirst(groupBy(list, nameOf).map(([label, members]) => ({ label, members, bytes: bytesOf(members) })));
  const alike = total(objects, ({ label }) => label.replace(SERIAL, '$1#'));
  const rest = alike.splice(MAX_LABELS).flatMap(({ members }) => members);
  return [...alike, ...total(rest, ({ kind }) => `other ${kind}`)].map(({ label, members, bytes }) => ({
    label,
    bytes,
    count: members.length,
  }));
}

/** For the log. The small ones are merged, so that a leak through a thousand callers is not left off the list. */
export const listSites = (sites: Site[]): MemorySite[] =>
  largestFirst([...sites.slice(0, MAX_LISTED), ...mergeByLine(sites.slice(MAX_LISTED)).slice(0, MAX_LISTED)]).map(
    (site) => ({
      stack: site.stack,
      bytes: site.bytes,
      count: site.entries.length,
      growth: site.growth,
      holdings: holdingsOf(site),
    }),
  );

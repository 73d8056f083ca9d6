/** Who holds GPU memory: the creation sites of `memory` events as a tree, alone or against those of an earlier moment. */
import type { EventOf, Holding, Stack } from './events.ts';
import { type Frame, isOwn } from './own-frame.ts';

/** Past this column a line is minified code, in which one line is many places. */
const MINIFIED_COLUMN = 500;

export type Snapshot = Pick<EventOf<'memory'>, 'memUsed' | 'sites'>;

interface Step {
  /** `library`: a file that allocated by itself. `objects`: what was allocated. */
  kind: 'call' | 'library' | 'objects' | 'unlisted';
  id: string;
  name: string;
  /** As the page ran it, not as a source map gives it. */
  frame?: Stack[number];
  /** The library function that this call went into, if it was always the same. */
  via?: string;
}

/** With an earlier moment, `change` and `countChange` are since then. Without one they equal the totals. */
interface Amounts {
  bytes: number;
  count: number;
  change: number;
  countChange: number;
}

export interface Holder extends Step, Amounts {
  /** The same for the same path at any moment. */
  key: string;
  /** The greatest change first. Under a call are its callers, and under the outermost what was allocated. */
  children: Holder[];
  /** What is held here and below, in the same order. */
  holdings: (Amounts & { label: string })[];
}

export interface TreeOptions {
  since?: Snapshot[];
  /** Puts what was allocated at the top, and the calls below. */
  objectsFirst?: boolean;
  /** Default true. */
  foldLibraries?: boolean;
  /** Takes a frame through source maps. */
  resolve?(frame: Frame): Frame;
}

const fileOf = (url: string): string => url.slice(url.lastIndexOf('/') + 1) || '(index)';

/** The package if the path names one, since a package's own files are many. */
const libraryOf = (url: string): string =>
  /.*\/node_modules\/((?:@[^/]+\/)?[^./][^/]*)\//.exec(url)?.[1] ?? fileOf(url);

function callsOf(stack: Stack, { foldLibraries = true, resolve = (frame) => frame }: TreeOptions): Step[] {
  const frames = stack.map(resolve);
  const steps: Step[] = [];
  frames.forEach((frame, index) => {
    if (foldLibraries && !isOwn(frame)) return;
    const { name, url, line, column } = frame;
    const id = `${url}:${line}:${column > MINIFIED_COLUMN ? column : name}`;
    const via = steps.length === 0 && index > 0 ? frames[index - 1].name : undefined;
    // Recursion would make a branch of each depth.
    if (!steps.some((step) => step.id === id))
      steps.push({ kind: 'call', id, name: name || '(anonymous)', frame: stack[index], via });
  });
  if (steps.length > 0) return steps;
  if (frames.length === 0) return [{ kind: 'unlisted', id: 'unknown', name: 'No known caller' }];
  const name = libraryOf(frames[frames.length - 1].url);
  return [{ kind: 'library', id: name, name }];
}

const NOTHING: Amounts = { bytes: 0, count: 0, change: 0, countChange: 0 };

function count(amounts: Amounts, holding: Holding, isEarlier: boolean): void {
  const sign = isEarlier ? -1 : 1;
  amounts.change += sign * holding.bytes;
  amounts.countChange += sign * holding.count;
  if (isEarlier) return;
  amounts.bytes += holding.bytes;
  amounts.count += holding.count;
}

/** Each amount of memory with its path in the tree. Together they make up `memUsed`. */
function* pathsOf({ memUsed, sites = [] }: Snapshot, options: TreeOptions): Iterable<[Step[], Holding]> {
  for (const site of sites) {
    const calls = callsOf(site.stack, options);
    // Format 1 did not say what a site holds.
    for (const holding of site.holdings ?? [{ ...site, label: 'object' }]) {
      const objects: Step = { kind: 'objects', id: holding.label, name: holding.label };
      yield [options.objectsFirst ? [objects, ...calls] : [...calls, objects], holding];
    }
  }
  const bytes = sites.reduce((rest, site) => rest - site.bytes, memUsed);
  const name = sites.length > 0 ? 'Smaller sites' : 'Not traced';
  if (bytes > 0) yield [[{ kind: 'unlisted', id: 'rest', name }], { label: '', bytes, count: 0 }];
}

const changed = <T extends Amounts>(items: T[]): T[] =>
  items.filter(({ change, countChange }) => change || countChange).sort((a, b) => b.change - a.change);

/** The top rows are the lines that allocate, so one function with many callers is one row. What did not change is left out. */
export function holdersOf(snapshots: Snapshot[], options: TreeOptions = {}): Holder[] {
  const top: Holder[] = [];
  const byKey = new Map<string, Holder>();
  const holdings = new Map<string, Holder['holdings'][number]>();

  function add(path: Step[], holding: Holding, isEarlier: boolean): void {
    const { label } = holding;
    let parent: Holder | undefined;
    for (const step of path) {
      const key = `${parent?.key ?? ''}\n${step.kind} ${step.id}`;
      const holder = byKey.get(key) ?? { ...step, ...NOTHING, key, children: [], holdings: [] };
      if (!byKey.has(key)) (parent?.children ?? top).push(holder);
      byKey.set(key, holder);
      if (holder.via !== step.via) holder.via = undefined;
      const held = holdings.get(`${key}\0${label}`) ?? { ...NOTHING, label };
      if (label && !holdings.has(`${key}\0${label}`)) holder.holdings.push(held);
      holdings.set(`${key}\0${label}`, held);
      for (const amounts of [holder, held]) count(amounts, holding, isEarlier);
      parent = holder;
    }
  }

  for (const snapshot of snapshots) for (const path of pathsOf(snapshot, options)) add(...path, false);
  for (const snapshot of options.since ?? []) for (const path of pathsOf(snapshot, options)) add(...path, true);
  for (const holder of byKey.values()) {
    holder.children = changed(holder.children);
    holder.holdings = changed(holder.holdings);
  }
  return changed(top);
}

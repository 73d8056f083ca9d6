import type { ResourceSummary } from '../../log/events.ts';
import type { Content } from '../shadow/content.ts';
import { summaryOf } from '../shadow/over-budget.ts';
import { drawingBufferOf } from '../shadow/picture.ts';
import { Program } from '../shadow/programs.ts';
import { type Resource, resourcesOf } from '../shadow/resource.ts';
import { Surface } from '../shadow/surface.ts';
import type { Context } from '../track/context.ts';
import type { Usage } from './usage.ts';

/** What is known of an object, in terms that also fit the one that the page makes in its place. */
export interface Item {
  /** Null for the drawing buffer. */
  resource: Resource | null;
  summary: ResourceSummary;
  /** Its size and kind, or a program's source. */
  shape: string;
  /** Where its content came from; null if it has none. */
  origin: Content['origin'];
  /** Each frame builds on the one before. */
  accumulates: boolean;
  inUse: boolean;
}

function originOf(parts: Content[]): Content['origin'] {
  // Generated mip levels count as written by the GPU, whatever they were made from.
  const images = parts.filter((part) => part instanceof Surface || part.owner?.kind === 'buffer');
  return images.some(({ origin }) => origin === 'gpu') ? 'gpu' : (images.find(({ origin }) => origin)?.origin ?? null);
}

export function takeInventory(context: Context, usage: Usage): Item[] {
  const resources = resourcesOf(context);
  // One target that is read a frame late is only out of date. It takes two to feed each other.
  const feedsBack = resources.filter((resource) => resource.contents().some(({ fedBack }) => fedBack)).length > 1;
  // Coverage cannot be measured under a depth test, and a scene that has one is rarely a painting.
  const unmeasuredCovers = usage.capabilities.has('DEPTH_TEST');
  const accumulates = ({ origin, version, scratch, fedBack, drawnOver, overdrawn, streak }: Content): boolean =>
    origin === 'gpu' &&
    version > 2 &&
    ((fedBack && feedsBack) || (!scratch && drawnOver && streak > 1 && !(overdrawn ?? unmeasuredCovers)));
  const items = resources.map((resource): Item => {
    const parts = resource.contents();
    const source = resource instanceof Program && resource.link?.source.shaders.map(({ text }) => text).join();
    return {
      resource,
      summary: resource.summary(),
      shape: source || resource.describe(),
      origin: originOf(parts),
      accumulates: parts.some(accumulates),
      inUse: usage.entries.has(resource.entry),
    };
  });
  const { picture } = drawingBufferOf(context);
  if (picture) {
    const summary = summaryOf(picture);
    items.push({ resource: null, summary, shape: '', origin: 'gpu', accumulates: accumulates(picture), inUse: true });
  }
  return items;
}

/** From the surest likeness to the loosest. A target may have been resized, or be out of use for now. */
const LIKENESSES: ((item: Item, isNew: boolean) => string | false)[] = [
  ({ shape, origin, inUse }) => shape + origin + inUse,
  ({ shape, inUse }) => shape + inUse,
  ({ summary, origin, inUse }) => summary.kind + origin + inUse,
  // A texture whose upload was refused has no shape. It is a likelier heir than a look-alike that nothing uses.
  ({ summary, origin, inUse }, isNew) => summary.kind === 'texture' && inUse && isNew === !origin && 'sampled',
  ({ shape, origin }) => shape + origin,
  ({ shape }) => shape,
];

/** Pairs each old object with the new one that most likely stands for it. */
export function pairUp(before: Item[], after: Item[]): Map<Item, Item> {
  const pairs = new Map<Item, Item>();
  const free = new Set(after);
  const wanting = [...before].sort((a, b) => +b.inUse - +a.inUse);
  for (const keyOf of LIKENESSES) {
    const alike = new Map<string, Item[]>();
    for (const item of [...free].reverse()) {
      const key = keyOf(item, true);
      if (key !== false && !alike.get(key)?.push(item)) alike.set(key, [item]);
    }
    for (const item of wanting) {
      const key = !pairs.has(item) && keyOf(item, false);
      const heir = key !== false && alike.get(key)?.pop();
      if (!heir) continue;
      pairs.set(item, heir);
      free.delete(heir);
    }
  }
  return pairs;
}

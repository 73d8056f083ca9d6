import type { Content } from '../content/content.ts';
import type { Context } from '../context.ts';
import type { Driver } from '../gl/driver.ts';
import { notify } from '../host.ts';
import type { MemoryKind, ResourceKind, ResourceSummary, Stack } from '../log/events.ts';
import { noteAllocation } from '../memory/state.ts';
import { type Weak, weakly } from '../platform.ts';
import { isObject, Stamp } from '../stamp.ts';

/** What the context knows of a resource even after it has been collected. */
export interface LedgerEntry {
  readonly id: number;
  readonly kind: ResourceKind;
  readonly resource: Weak<Resource>;
  stack?: Stack;
  bytes: number;
  resident: number;
  copies: number;
  /** The number of its latest allocation, and when and by how much it last grew. */
  allocation: number;
  grewAt: number;
  growth: number;
}

/** The shadow of one GL object. The page keeps `handle` for good; `backing` is the native object behind it now. */
export abstract class Resource {
  /** The context epoch in which `backing` is valid. */
  epoch: number;
  backing: object;
  deleted = false;
  /** `is*` says no until the first bind, so a rebuild must not bind what the page never did. */
  everBound = false;
  /** The target at which a fast path may bind it: set once it has been bound, until it is deleted. */
  quickAs = -1;
  /** Attachments and uses that keep it alive after it is deleted. */
  holders = 0;
  era: number;
  readonly entry: LedgerEntry;

  constructor(
    readonly context: Context,
    readonly kind: ResourceKind,
    readonly handle: object,
  ) {
    this.backing = handle;
    this.epoch = context.epoch;
    this.era = context.era;
    this.entry = {
      id: ++context.resourcesMade,
      kind,
      resource: weakly(this),
      bytes: 0,
      resident: 0,
      copies: 0,
      allocation: 0,
      grewAt: 0,
      growth: 0,
    };
    ResourceStamp.put(handle, this);
  }

  get freed(): boolean {
    return this.deleted && this.holders === 0;
  }

  /** A new native object with nothing in it. */
  create(gl: Driver): object | null {
    return gl[`create${capitalised(this.kind)}`]();
  }

  /** Brings a new backing up to date. It may leave bindings changed. */
  rebuild(_gl: Driver): void {}

  /** Called by `backingOf` for a resource that a rebuild left for later. */
  revive(): void {
    renew(this);
  }

  /** What deleting does to the context's bindings. */
  unbind(): void {}

  /** Lets go of what it holds. */
  release(): void {}

  contents(): Content[] {
    return [];
  }

  describe(): string {
    return this.kind;
  }

  summary(): ResourceSummary {
    const { id, kind, bytes, stack } = this.entry;
    return { id, kind, bytes, stack, label: labelOf(this) || this.describe() };
  }
}

class ResourceStamp extends Stamp {
  #resource?: Resource;

  static put(target: object, resource: Resource): void {
    (#resource in target ? target : new ResourceStamp(target)).#resource = resource;
  }

  static read(value: unknown): Resource | undefined {
    return isObject(value) && #resource in value ? value.#resource : undefined;
  }

  static quick(value: object): Resource | undefined {
    return value && #resource in value ? value.#resource : undefined;
  }
}

/** The resource behind a handle or a backing. */
export const resourceOf = ResourceStamp.read;
/** For the fast paths, whose look-ups stay quick by seeing only two kinds of object. */
export const quickResourceOf = ResourceStamp.quick;

export const capitalised = (word: string): string => word[0].toUpperCase() + word.slice(1);

export function labelOf({ handle }: Resource): string {
  const { label } = handle as { label?: unknown };
  return typeof label === 'string' ? label.slice(0, 200) : '';
}

/** Gives the resource a new native object in the present epoch. */
export function renew(resource: Resource, backing = resource.create(resource.context.gl)): void {
  resource.epoch = resource.context.epoch;
  resource.context.translated = true;
  if (!backing) return;
  resource.backing = backing;
  ResourceStamp.put(backing, resource);
}

export function backingOf(resource: Resource | null | undefined): object | null {
  if (!resource) return null;
  if (resource.epoch !== resource.context.epoch) resource.revive();
  return resource.backing;
}

/** Turns a getter's native object back into the page's handle. */
export const toHandle = (_context: Context, result: unknown): unknown => resourceOf(result)?.handle ?? result;

function uncount(context: Context, entry: LedgerEntry): boolean {
  const { shadow } = context;
  if (!shadow.ledger.delete(entry)) return false;
  if (entry.bytes) shadow.bytes[entry.kind as MemoryKind] -= entry.bytes;
  shadow.resident -= entry.resident;
  shadow.copies -= entry.copies;
  context.memory.starved.delete(entry);
  return true;
}

export function forgetCollected(context: Context, entry: LedgerEntry): void {
  if (uncount(context, entry)) notify('collected', context, entry);
}

export function free(resource: Resource): void {
  const { context, entry } = resource;
  for (const content of resource.contents()) content.discard();
  resource.release();
  context.collector.unregister(entry);
  if (uncount(context, entry)) notify('freed', context, resource);
}

/** Moves a hold from one resource to another, and returns the new one. */
export function swapHold<T extends Resource | null>(previous: Resource | null | undefined, next: T): T {
  if (next) next.holders++;
  if (previous && --previous.holders === 0 && previous.deleted) free(previous);
  return next;
}

/** Storage was specified, and now takes this many bytes. */
export function setBytes(resource: Resource, bytes: number): void {
  const { context, entry } = resource;
  const growth = bytes - entry.bytes;
  entry.bytes = bytes;
  context.shadow.bytes[entry.kind as MemoryKind] += growth;
  context.clock.allocatedSinceProbe = true;
  noteAllocation(context, entry);
  notify('allocated', context, resource, growth);
}

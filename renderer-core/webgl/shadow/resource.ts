import { type Holder, Job } from '../../lifecycle/hooks.ts';
import type { ResourceKind, ResourceSummary } from '../../log/events.ts';
import { type LedgerEntry, newEntry, noteSize, objectsOf, untrack } from '../../memory/ledger.ts';
import { Stamp } from '../../platform/stamp.ts';
import { capitalised, isObject } from '../../platform/values.ts';
import * as GL from '../gl/constants.ts';
import type { Driver } from '../gl/driver.ts';
import type { Context } from '../track/context.ts';
import type { Content } from './content.ts';

/** The shadow of one GL object. The page keeps `handle` for good; `backing` is the native object behind it now. */
export abstract class Resource {
  /** The driver on which `backing` is valid. */
  driverId: number;
  backing: object;
  deleted = false;
  /** `is*` says no until the first bind, so a rebuild must not bind what the page never did. */
  everBound = false;
  /** The driver on which a fast path may bind it: set when it is bound, until it is deleted or released. */
  quickOn = 0;
  /** Attachments and uses that keep it alive after it is deleted. */
  holders = 0;
  /** The context's shadow when it was made, or null if the context was lost. It is stale once that has gone. */
  shadow: Holder | null;
  readonly entry: LedgerEntry;

  constructor(
    readonly context: Context,
    readonly kind: ResourceKind,
    readonly handle: object,
  ) {
    this.backing = handle;
    this.driverId = context.driverId;
    this.shadow = context.shadow;
    this.entry = newEntry(this, ++context.resourcesMade, kind);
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

  static bound(value: unknown): Resource | undefined {
    return isObject(value) && #resource in value ? value.#resource : undefined;
  }

  static quick(value: object): Resource | undefined {
    return value && #resource in value ? value.#resource : undefined;
  }
}

/** The resource behind a handle or a backing. */
export const resourceOf = ResourceStamp.read;
/** For the fast paths. A look-up stays quick only while it sees at most four kinds of object, so they have their own. */
export const quickResourceOf = ResourceStamp.quick;
export const boundResourceOf = ResourceStamp.bound;

/** What GL says is bound. Browsers answer this without a round trip. */
export const askBinding = <T extends Resource>({ gl }: Context, pname: number): T | null =>
  (resourceOf(gl.getParameter(pname)) as T | undefined) ?? null;

export function labelOf({ handle }: Resource): string {
  const { label } = handle as { label?: unknown };
  return typeof label === 'string' ? label.slice(0, 200) : '';
}

/** Gives the resource a new native object on the present driver. */
export function renew(resource: Resource, backing = resource.create(resource.context.gl)): void {
  resource.driverId = resource.context.driverId;
  resource.context.translated = true;
  if (!backing) return;
  resource.backing = backing;
  ResourceStamp.put(backing, resource);
}

/** Makes a resource that a rebuild left for later, or that was released for want of room. */
export const reviveResource = new Job<Context, [Resource]>();

export function backingOf(resource: Resource | null | undefined): object | null {
  if (!resource) return null;
  if (resource.driverId !== resource.context.driverId) reviveResource.run(resource.context, resource);
  return resource.backing;
}

/** Turns a getter's native object back into the page's handle. */
export const toHandle = (_context: Context, result: unknown): unknown => resourceOf(result)?.handle ?? result;

export function free(resource: Resource): void {
  for (const content of resource.contents()) content.discard();
  resource.release();
  untrack(resource.context, resource);
}

/** Moves a hold from one resource to another, and returns the new one. */
export function swapHold<T extends Resource | null>(previous: Resource | null | undefined, next: T): T {
  if (next) next.holders++;
  if (previous && --previous.holders === 0 && previous.deleted) free(previous);
  return next;
}

export const setBytes = ({ context, entry }: Resource, bytes: number): void => noteSize(context, entry, bytes);

export const allocateStorage = new Job<Context, [Resource, bytes: number, doubtful: boolean], boolean>();

/**
 * Makes the running call, after which the resource takes `bytes`. Returns whether the shadow should record it.
 * `doubtful` is for the rare call that only the driver can judge.
 */
export const allocate = (resource: Resource, bytes: number, doubtful = false): boolean =>
  !!allocateStorage.run(resource.context, resource, bytes, doubtful);

/** The live resources, in order of creation. */
export const resourcesOf = (context: Context): Resource[] => objectsOf(context) as Resource[];

/** A driver that threw on the delete does not know of it. */
export const withDeleteStatus = (_: Context, result: unknown, { deleted }: Resource, pname: number): unknown =>
  pname === GL.DELETE_STATUS && result === false ? deleted : result;

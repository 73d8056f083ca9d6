import { Stamp } from '../../platform/stamp.ts';
import { isObject, type Native } from '../../platform/values.ts';
import { type Access, NONE } from './content.ts';
import { calls } from './native-device.ts';
import type { Shadow } from './shadow.ts';

/** The call that made an object. The arguments are our copies, and hold the page's own objects. */
export interface Recipe {
  maker: object;
  method: string;
  args: unknown[];
}

/** An object of the page's: how it was made, and the native one that is behind it now. */
export class Kept {
  backing: object;
  epoch: number;

  constructor(
    readonly shadow: Shadow,
    handle: object,
    readonly recipe: Recipe,
  ) {
    this.backing = handle;
    this.epoch = shadow.epoch;
    KeptStamp.put(handle, this);
  }

  /** What a command may read through it, and what it may write. */
  get reads(): readonly Access[] {
    return NONE;
  }

  get writes(): readonly Access[] {
    return NONE;
  }

  native(): object {
    return this.epoch === this.shadow.epoch ? this.backing : this.refresh();
  }

  /** A new native object like it. */
  make(): object {
    return follow(this.recipe);
  }

  protected refresh(): object {
    this.backing = this.shadow.remake(() => this.make());
    this.epoch = this.shadow.epoch;
    return this.backing;
  }
}

class KeptStamp extends Stamp {
  #kept?: Kept;

  static put(handle: object, kept: Kept): void {
    (#kept in handle ? handle : new KeptStamp(handle)).#kept = kept;
  }

  static read(handle: unknown): Kept | undefined {
    return isObject(handle) && #kept in handle ? handle.#kept : undefined;
  }

  // The same for the most frequent calls. Code that sees only one class of object is many times quicker.

  static readBuffer(handle: unknown): Kept | undefined {
    return isObject(handle) && #kept in handle ? handle.#kept : undefined;
  }

  static nativeBuffer(handle: unknown): unknown {
    const kept = KeptStamp.readBuffer(handle);
    return kept ? (kept.epoch === kept.shadow.epoch ? kept.backing : kept.native()) : handle;
  }

  static nativeGroup(handle: unknown): unknown {
    const kept = isObject(handle) && #kept in handle && handle.#kept;
    return kept ? (kept.epoch === kept.shadow.epoch ? kept.backing : kept.native()) : handle;
  }
}

type Reader = <K extends Kept = Kept>(handle: unknown) => K | undefined;

export const keptOf = KeptStamp.read as Reader;
export const keptBuffer = KeptStamp.readBuffer as Reader;
export const { nativeBuffer, nativeGroup } = KeptStamp;

/** For a wrapper's `this`: undefined during calls of our own. */
export const calledOn = <K extends Kept = Kept>(handle: unknown): K | undefined =>
  calls.areDirect ? undefined : keptOf<K>(handle);

export const nativeOf = <T>(handle: T): T => (keptOf(handle)?.native() as T) ?? handle;

/** A copy of our copy of some arguments, with native objects in place of the page's. */
export function translate<T>(value: T): T {
  if (!isObject(value)) return value;
  if (Array.isArray(value)) return value.map(translate) as T;
  if (Object.getPrototypeOf(value) !== Object.prototype) return nativeOf(value);
  const copy = { ...value };
  for (const name in copy) copy[name] = translate(copy[name]);
  return copy;
}

export const callOn = (native: object, method: string, args: unknown[]): object =>
  (native as Record<string, Native>)[method](...translate(args));

export const follow = ({ maker, method, args }: Recipe): object => callOn(nativeOf(maker), method, args);

/** The device and its queue, which only a rebuild replaces. */
export class KeptRoot extends Kept {
  constructor(shadow: Shadow, handle: object, part: 'raw' | 'queue') {
    super(shadow, handle, { maker: handle, method: part, args: [] });
  }

  override native(): object {
    const { native } = this.shadow;
    return this.recipe.method === 'raw' ? native.raw : native.queue;
  }
}

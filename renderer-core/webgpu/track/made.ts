import { Hook } from '../../lifecycle/hooks.ts';
import { boundary } from '../../platform/stack.ts';
import { Stamp } from '../../platform/stamp.ts';
import { outsideZones } from '../../platform/timing.ts';
import { isObject, type Native } from '../../platform/values.ts';
import type { Device } from './device.ts';

interface Owner {
  readonly device: Device;
  readonly shadow: object;
}

/** What we know of a WebGPU object. A device, its queue and its encoders share one, and so do a texture and its views. */
export class Made implements Owner {
  readonly device: Device;
  /** The device's, which it keeps until the page sees a loss. */
  readonly shadow: object;

  constructor(
    { device, shadow }: Owner,
    readonly kind: string,
    /** What it was made from. The browser keeps those alive for as long as this one, and so do we. */
    readonly holds: Made[] = [],
  ) {
    this.device = device;
    this.shadow = shadow;
  }

  /** The page can know that its device is lost. */
  get isStale(): boolean {
    return this.shadow !== this.device.shadow;
  }
}

let isOurs = false;

/** A private field is invisible to the page, and cheaper than a `WeakMap` for objects that last one frame. */
class MadeStamp extends Stamp {
  #made?: Made;

  static put(raw: object, made: Made | undefined): void {
    (#made in raw ? raw : new MadeStamp(raw)).#made = made;
  }

  static read(raw: unknown): Made | undefined {
    return isObject(raw) && #made in raw && !isOurs ? raw.#made : undefined;
  }

  /** The same once more. A look-up that sees only one class of object is many times quicker. */
  static readBuffer(raw: unknown): Made | undefined {
    return isObject(raw) && #made in raw ? raw.#made : undefined;
  }
}

export const stamp = MadeStamp.put;
export const madeOf = MadeStamp.read;
export const madeOfBuffer = MadeStamp.readBuffer;

export const isUnseen = (): boolean => isOurs;

/** Runs calls of our own. No object is known meanwhile, so every wrapper passes them through. */
export function unseen<T>(work: () => T): T {
  const wasOurs = isOurs;
  isOurs = true;
  try {
    return outsideZones(work);
  } finally {
    isOurs = wasOurs;
  }
}

/** The page has called this method on something of a lost device. */
export const calledWhileDead = new Hook<Device, Made, string>();
/** The page has given an object of a lost device to this method of a live one. */
export const staleUse = new Hook<Device, Made, string>();

let method = '';

/** Looks up an argument of the present call. A call on a lost device does nothing to its arguments. */
export function given(owner: Made, raw: unknown): Made | undefined {
  const made = owner.isStale ? undefined : madeOf(raw);
  if (made?.isStale) staleUse.notify(made.device, made, method);
  return made;
}

/** The method that the page is calling. */
export const presentMethod = (): string => method;

type Follow<Args, Result, Self> = (self: Self, args: Args, result: Result) => void;

/** Follows a method on the objects that we know. `follow` runs once the browser has taken the call without throwing. */
export const after =
  <Args extends unknown[], Result, Self extends Made = Made>(follow: Follow<Args, Result, Self>) =>
  (native: Native, name = native.name): Native =>
    function (this: Record<string, Native>, ...args: Args) {
      const self = madeOf(this);
      if (!self) return native.apply(this, args);
      // Other wrappers may lie around this one.
      boundary.entry = this[name];
      if (self.isStale) calledWhileDead.notify(self.device, self, name);
      const result = native.apply(this, args);
      method = name;
      try {
        follow(self as Self, args, result);
      } catch (error) {
        self.device.fault(error);
      }
      return result;
    };

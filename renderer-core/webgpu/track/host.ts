import type { Host } from '../../lifecycle/host.ts';
import type { Native } from '../../platform/values.ts';
import type { Device } from './device.ts';

export type Wrap = (native: Native) => Native;
/** By the names of a class and a method. A getter is named as in `get lost`. */
export type Wrappers = Record<string, Record<string, Wrap>>;

/** How near to the browser a wrapper lies. Faults are below all that watches, which must take them to be real. */
export const LEVELS = { protection: 0, faults: 1, watching: 2 } as const;

export interface WebGpuHost extends Host<Device> {
  /** Patches the browser's prototypes until `uninstall`, or until the returned function is called. */
  wrap(wrappers: Wrappers, level?: number): () => void;
  /** Patches at the lowest level, once protection is asked for. */
  wrapToProtect(wrappers: () => Wrappers): void;
}

/** The same wrapper for several methods, whose names spaces separate. */
export const each = (names: string, wrap: Wrap): Record<string, Wrap> =>
  Object.fromEntries(names.split(' ').map((name) => [name, wrap]));

/** Undefined in a browser without WebGPU, and on a page that is not secure. */
export const prototypeOf = (className: string): object | undefined => Reflect.get(globalThis, className)?.prototype;

/** Returns a function that takes the wrappers off, and leaves the methods as quick as they were. */
export function wrapForAWhile(host: WebGpuHost, wrappers: Wrappers): () => void {
  const unwrap = host.wrap(wrappers);
  return () => {
    unwrap();
    // V8 stops treating a method as constant once it has been replaced, until its holder loses a property.
    const key = Symbol();
    for (const prototype of Object.keys(wrappers).flatMap((name) => prototypeOf(name) ?? [])) {
      Reflect.set(prototype, key, 0);
      Reflect.deleteProperty(prototype, key);
    }
  };
}

import type { Host } from '../../lifecycle/host.ts';
import type { Native } from '../../platform/values.ts';
import type { Device } from './device.ts';

export type Wrap = (native: Native) => Native;
/** By the names of a class and a method. A getter is named as in `get lost`. */
export type Wrappers = Record<string, Record<string, Wrap>>;

export interface WebGpuHost extends Host<Device> {
  /** Patches the browser's prototypes until `uninstall`, or until the returned function is called. */
  wrap(wrappers: Wrappers): () => void;
}

/** The same wrapper for several methods, whose names spaces separate. */
export const each = (names: string, wrap: Wrap): Record<string, Wrap> =>
  Object.fromEntries(names.split(' ').map((name) => [name, wrap]));

import { Stamp } from '../../platform/stamp.ts';
import { isObject } from '../../platform/values.ts';
import type { Context } from './context.ts';
import type { FastPaths } from './fast-paths.ts';

/** Ties a native context to ours with a private field: invisible to the page, and quicker than a `WeakMap`. */
class ContextStamp extends Stamp {
  #context?: Context | null;
  #fast?: FastPaths;

  static put(raw: object, context: Context | null | undefined): void {
    const stamped = #context in raw ? raw : new ContextStamp(raw);
    stamped.#context = context;
    stamped.#fast = context?.fast;
  }

  static read(raw: unknown): Context | null | undefined {
    return isObject(raw) && #context in raw ? raw.#context : undefined;
  }

  static fast(raw: object): FastPaths | undefined {
    return #fast in raw ? raw.#fast : undefined;
  }
}

/** Undefined for a context that we have not seen; null for one of our own. */
export const contextOf = ContextStamp.read;
/** For the wrappers. It throws a `TypeError` on a primitive, as the native call would. */
export const fastPathsOf = ContextStamp.fast;
export const stampContext = ContextStamp.put;

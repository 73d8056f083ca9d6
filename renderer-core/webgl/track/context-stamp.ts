import { Stamp } from '../../platform/stamp.ts';
import { isObject } from '../../platform/values.ts';
import type { Context } from './context.ts';

/** Ties a native context to ours with a private field: invisible to the page, and quicker than a `WeakMap`. */
class ContextStamp extends Stamp {
  #context?: Context | null;

  static put(raw: object, context: Context | null | undefined): void {
    (#context in raw ? raw : new ContextStamp(raw)).#context = context;
  }

  static read(raw: unknown): Context | null | undefined {
    return isObject(raw) && #context in raw ? raw.#context : undefined;
  }

  static quick(raw: object): Context | null {
    return #context in raw ? (raw.#context as Context) : null;
  }
}

/** Undefined for a context that we have not seen; null for one of our own. */
export const contextOf = ContextStamp.read;
/** For the fast paths. It throws a `TypeError` on a primitive, as the native call would. */
export const quickContextOf = ContextStamp.quick;
export const stampContext = ContextStamp.put;

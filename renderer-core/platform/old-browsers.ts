/**
 * Built-ins that Chrome 69 lacks. The build puts these in place of `globalThis`, `Object.fromEntries` and
 * `Object.hasOwn` wherever the layer names one, so the page's own built-ins stay untouched.
 */

declare const global: object;

/** A server that imports the layer has no `self`. */
export const realm = typeof self === 'object' ? self : global;

export function fromEntries<T>(entries: Iterable<readonly [PropertyKey, T]>): Record<PropertyKey, T> {
  const object: Record<PropertyKey, T> = {};
  // Assigning would throw for a name such as `toString` where `Object.prototype` is frozen.
  for (const [key, value] of entries)
    Object.defineProperty(object, key, { value, writable: true, enumerable: true, configurable: true });
  return object;
}

export const hasOwn = (object: object, key: PropertyKey): boolean => !!Object.getOwnPropertyDescriptor(object, key);

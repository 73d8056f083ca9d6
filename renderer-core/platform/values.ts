// biome-ignore lint/suspicious/noExplicitAny: the browser's methods are looked up by name, so their types are not known here
export type Native = (...args: any[]) => any;

export const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;

/** Old versions of Safari give the DOM's objects no tag. */
const DOM_HAS_TAGS = !globalThis.Event || Symbol.toStringTag in Event.prototype;

/** By tag, not `instanceof`: the array may come from another frame. */
export const tagOf = (value: unknown): string | undefined =>
  (value as { [Symbol.toStringTag]?: string } | null)?.[Symbol.toStringTag] ??
  (DOM_HAS_TAGS || typeof value !== 'object' ? undefined : value?.constructor?.name);

export const within = (value: number, lowest: number, highest: number): boolean => value >= lowest && value <= highest;

export const capitalised = (word: string): string => word[0].toUpperCase() + word.slice(1);

export function refuse(problem: string): never {
  throw new RangeError(`GPU Vitals: ${problem}.`);
}

// Weak references, where an old browser may lack them.

export interface Weak<T> {
  deref(): T | undefined;
}

/** Without `WeakRef` the object is held for as long as the reference is. */
export const weakly = <T extends object>(target: T): Weak<T> =>
  typeof WeakRef === 'function' ? new WeakRef(target) : { deref: () => target };

export type Collector<T> = Pick<FinalizationRegistry<T>, 'register' | 'unregister'>;

export const onCollection = <T>(collected: (held: T) => void): Collector<T> =>
  typeof FinalizationRegistry === 'function'
    ? new FinalizationRegistry(collected)
    : { register() {}, unregister: () => false };

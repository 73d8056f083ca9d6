/** What the layer needs of the JavaScript platform, where a page may replace it or an old browser may lack it. */

export type Timer = ReturnType<typeof setTimeout>;

export interface Timing {
  /** As `performance.now()`. */
  now(): number;
  /** As `Date.now()`. */
  date(): number;
  setTimeout<A extends unknown[]>(run: (...args: A) => void, delayMs?: number, ...args: A): Timer;
  clearTimeout(timer: Timer | undefined): void;
  queueMicrotask(run: () => void): void;
}

/** zone.js keeps what it replaced under another name. Through its own, each of our timers would wake the page's app. */
function original<T>(name: string): T {
  const realm = globalThis as unknown as Record<string, ((...args: unknown[]) => unknown) | undefined>;
  return (realm[`__zone_symbol__${name}`] ?? realm[name])?.bind(globalThis) as T;
}

interface Zone {
  run<T>(work: () => T): T;
  wrap<T>(callback: T, source: string): T;
}

const zones = (): Partial<Record<'root' | 'current', Zone>> | undefined => Reflect.get(globalThis, 'Zone');

/** Under zone.js, a listener or promise made in a call of the page's would belong to its app, and wake it. */
export function outsideZones<T>(work: () => T): T {
  const root = zones()?.root;
  return root?.run ? root.run(work) : work();
}

/** For a callback of the page's that we run later: it stays in its app's zone. */
export const inPresentZone = <T>(callback: T): T => zones()?.current?.wrap?.(callback, 'gpu-vitals') ?? callback;

const presentTiming = (): Timing => ({
  now: performance.now.bind(performance),
  date: Date.now,
  setTimeout: original('setTimeout'),
  clearTimeout: original('clearTimeout'),
  queueMicrotask: original('queueMicrotask') ?? ((run) => void outsideZones(() => Promise.resolve().then(run))),
});

/** Fake timers and video capture replace the page's clocks. The layer keeps those that it was installed with. */
export const timing: Timing = presentTiming();

export function takeTiming(): void {
  Object.assign(timing, presentTiming());
}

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

// The clock and timers of the layer, which a page may replace for itself.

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

/** Tests pass their own. */
export function takeTiming(source = presentTiming()): void {
  Object.assign(timing, source);
}

// How a feature keeps its own state, and how a lower room reaches a higher one without importing it.

/** Something on which features can keep state. */
export class Holder {
  readonly slots: unknown[] = [];
}

let slotCount = 0;
export const newSlot = (): number => slotCount++;

/** Declares state that each holder gets on first use. It is an array look-up, since fast paths use it. */
export function stateOn<H extends Holder, T>(make: (holder: H) => T): (holder: H) => T {
  const index = newSlot();
  return (holder) => {
    holder.slots[index] ??= make(holder);
    return holder.slots[index] as T;
  };
}

interface Subject {
  readonly host: Holder & { readonly installed: boolean };
}

type HostOf<S> = Holder & { contexts(): S[] };

/** News for any number of features. Their faults reach neither the page nor each other. It stops at `uninstall`. */
export class Hook<S extends Subject, A = void, B = void> {
  private readonly listenersOf = stateOn((): ((subject: never, a: A, b: B) => void)[] => []);

  on<T extends S>(host: HostOf<T>, listener: (subject: T, a: A, b: B) => void): void {
    this.listenersOf(host).push(listener);
  }

  notify(subject: S, a: A, b: B): void {
    const listeners = this.listenersOf(subject.host);
    for (let index = 0; index < listeners.length && subject.host.installed; index++) {
      try {
        listeners[index](subject as never, a, b);
      } catch (error) {
        console.warn('GPU Vitals:', error);
      }
    }
  }
}

/** A job that one feature does for a lower room. It outlasts `uninstall`, as a rebuilt context does. */
export class Job<S extends Subject, A extends unknown[] = [], R = void> {
  private readonly workerOf = stateOn((): { work?: (subject: never, ...args: A) => R } => ({}));

  doneBy<T extends S>(host: HostOf<T>, work: (subject: T, ...args: A) => R): void {
    this.workerOf(host).work = work;
  }

  /** Undefined if no feature does it. */
  run(subject: S, ...args: A): R | undefined {
    return this.workerOf(subject.host).work?.(subject as never, ...args);
  }
}

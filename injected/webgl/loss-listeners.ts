import { isOwnListener, ownListener } from '../../renderer-core/platform/own-listener.ts';
import { outsideZones } from '../../renderer-core/platform/timing.ts';
import type { Native } from '../../renderer-core/platform/values.ts';
import { LOST, RESTORED } from '../../renderer-core/webgl/gl/driver.ts';
import type { Patcher } from '../patcher.ts';

export const FLAT_LOST = 'contextlost';
export const FLAT_RESTORED = 'contextrestored';
const TYPES = [LOST, RESTORED, FLAT_LOST, FLAT_RESTORED];

interface Entry {
  type: string;
  listener: unknown;
  capture: boolean;
  signal?: AbortSignal;
}

function entryOf([type, listener, options]: unknown[]): Entry {
  const { capture, signal } = (typeof options === 'object' ? (options ?? {}) : { capture: options }) as Partial<Entry>;
  return { type: type as string, listener, capture: !!capture, signal };
}

const isSame = (a: Entry, b: Entry): boolean =>
  a.type === b.type && a.listener === b.listener && a.capture === b.capture;

/** Knows which of the page's canvases have a listener for a loss, however it was added, and hears of losses first. */
export class LossListeners {
  private readonly entries = new WeakMap<object, Entry[]>();
  private add: Native = globalThis.EventTarget?.prototype.addEventListener;

  constructor(
    patcher: Patcher,
    private readonly onEvent: (event: Event) => void,
  ) {
    // Another copy of the layer may be listening too, and must not take ours for the page's.
    ownListener(onEvent);
    const self = this;
    const prototype = globalThis.EventTarget?.prototype;
    patcher.patch(prototype, 'addEventListener', (native) => {
      return function (this: EventTarget | undefined, ...args: unknown[]) {
        if (!TYPES.includes(args[0] as string)) return native.apply(this, args);
        const target = this ?? globalThis;
        // Ours must be there first, and engines add theirs before they ask for a context.
        self.listen(target);
        const result = native.apply(this, args);
        const entry = entryOf(args);
        if (entry.listener && !isOwnListener(entry.listener))
          self.entries.set(target, [...self.others(target, entry), entry]);
        return result;
      };
    });
    patcher.patch(prototype, 'removeEventListener', (native) => {
      return function (this: EventTarget | undefined, ...args: unknown[]) {
        const target = this ?? globalThis;
        if (TYPES.includes(args[0] as string) && self.entries.has(target))
          self.entries.set(target, self.others(target, entryOf(args)));
        return native.apply(this, args);
      };
    });
  }

  private others(target: object, entry: Entry): Entry[] {
    return this.entries.get(target)?.filter((other) => !isSame(other, entry) && !other.signal?.aborted) ?? [];
  }

  listen(target: EventTarget): void {
    for (const type of TYPES) outsideZones(() => this.add.call(target, type, this.onEvent, true));
  }

  stopListening(target: EventTarget): void {
    for (const type of TYPES) target.removeEventListener?.(type, this.onEvent, true);
  }

  /** Whether the page listens for any of these on the canvas or on what contains it. */
  has(canvas: object, ...types: string[]): boolean {
    type Link = { parentNode?: object | null; defaultView?: object | null };
    for (let node: Link | null | undefined = canvas; node; node = node.parentNode ?? node.defaultView) {
      if (this.entries.get(node)?.some(({ type, signal }) => types.includes(type) && !signal?.aborted)) return true;
    }
    return false;
  }
}

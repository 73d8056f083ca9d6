import type { Native } from '../renderer-core/platform/values.ts';

type Part = 'value' | 'get' | 'set';

/** Objects that the page has frozen, wholly or in part, so that a patch failed. */
export const locked = new Set<object>();
export const lockListeners = new Set<() => void>();

/** What each wrapper that has been undone lay on. One that another covered at the time goes with that. */
const undone = new WeakMap<Native, Native>();

/** Replaces functions on prototypes, and can put them back. An object gets all of its patches or none. */
export class Patcher {
  private readonly undos = new Map<object, (() => void)[]>();

  /** Replaces a method, getter or setter. One that the holder only inherits is shadowed. */
  patch(holder: object | undefined, name: string, wrap: (native: Native) => Native, part: Part = 'value'): void {
    if (!holder || !(name in holder) || locked.has(holder)) return;
    const own = Object.getOwnPropertyDescriptor(holder, name);
    // Looked up on each call, since others may patch the prototype that it comes from after we have.
    const inherited = function (this: unknown, ...args: unknown[]): unknown {
      return Object.getPrototypeOf(holder)[name].apply(this, args);
    };
    const native: Native | undefined = own ? own[part] : inherited;
    const original: Native | undefined = own ? native : Reflect.get(holder, name);
    // A page may switch a feature off by setting it to undefined.
    if (!native || typeof original !== 'function') return;
    const wrapper = wrap(native);
    for (const key of ['name', 'length'] as const) Reflect.defineProperty(wrapper, key, { value: original[key] });
    const descriptor = own ? { [part]: wrapper } : { value: wrapper, writable: true, configurable: true };
    if (!Reflect.defineProperty(holder, name, descriptor)) {
      this.giveUp(holder);
      return;
    }
    const undos = this.undos.get(holder) ?? [];
    this.undos.set(holder, undos);
    undos.push(() => {
      let below = native;
      while (undone.has(below)) below = undone.get(below) as Native;
      if (own) undone.set(wrapper, below);
      // Someone has wrapped ours: taking it out would take theirs too.
      if (Object.getOwnPropertyDescriptor(holder, name)?.[part] !== wrapper) return;
      // If the page has frozen it since, ours stays and passes calls through.
      if (own) Reflect.defineProperty(holder, name, { [part]: below });
      else Reflect.deleteProperty(holder, name);
    });
  }

  private giveUp(holder: object): void {
    this.undoOn(holder);
    locked.add(holder);
    for (const listener of lockListeners) listener();
  }

  private undoOn(holder: object): void {
    for (const undo of this.undos.get(holder)?.reverse() ?? []) undo();
    this.undos.delete(holder);
  }

  undo(): void {
    for (const holder of this.undos.keys()) this.undoOn(holder);
  }
}

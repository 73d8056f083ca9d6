import type { Native } from '../renderer-core/gl/driver.ts';

type Part = 'value' | 'get' | 'set';

/** Replaces functions on prototypes, and can put them back. */
export class Patcher {
  private readonly undos: (() => void)[] = [];

  /** Replaces a method, getter or setter. One that the holder only inherits is shadowed. */
  patch(holder: object | undefined, name: string, wrap: (native: Native) => Native, part: Part = 'value'): void {
    if (!holder || !(name in holder)) return;
    const own = Object.getOwnPropertyDescriptor(holder, name);
    // Looked up on each call, since others may patch the prototype that it comes from after we have.
    const inherited = function (this: unknown, ...args: unknown[]): unknown {
      return Object.getPrototypeOf(holder)[name].apply(this, args);
    };
    const native: Native | undefined = own ? own[part] : inherited;
    if (!native) return;
    const wrapper = wrap(native);
    const original: Native = own ? native : Reflect.get(holder, name);
    Object.defineProperties(wrapper, { name: { value: original.name }, length: { value: original.length } });
    Object.defineProperty(
      holder,
      name,
      own ? { [part]: wrapper } : { value: wrapper, writable: true, configurable: true },
    );
    this.undos.push(() => {
      // Someone has wrapped ours: taking it out would take theirs too.
      if (Object.getOwnPropertyDescriptor(holder, name)?.[part] !== wrapper) return;
      if (own) Object.defineProperty(holder, name, { [part]: native });
      else Reflect.deleteProperty(holder, name);
    });
  }

  undo(): void {
    for (const undo of this.undos.splice(0).reverse()) undo();
  }
}

import type { Native } from '../../platform/values.ts';
import { copying, copyOf } from '../shadow/arguments.ts';
import { calledOn, type Kept, keptOf, type Recipe, translate } from '../shadow/kept.ts';
import { storedAt } from '../shadow/stored.ts';
import { KeptTexture } from '../shadow/textures.ts';
import { BUFFER, TEXTURE } from '../track/flags.ts';
import { prototypeOf, type Wrap } from '../track/host.ts';

/** A call of the page's on an object that we keep. */
export class Call<K extends Kept = Kept> implements Recipe {
  /** Our copies of the arguments, once `copy` has made them. */
  // biome-ignore lint/suspicious/noExplicitAny: each method has arguments of its own
  args: any[];
  /** The browser must get our copies. Otherwise it gets the page's own, for as long as those will do. */
  isChanged = false;

  constructor(
    readonly self: K,
    readonly maker: object,
    readonly method: string,
    readonly native: Native,
    private readonly given: unknown[],
  ) {
    this.args = given;
  }

  get recipe(): Recipe {
    const { maker, method, args } = this;
    return { maker, method, args };
  }

  /** `skipped` is an argument that is not copied, and `plain` a dictionary for which a WebGPU object may stand. */
  copy(plain = -1, skipped = -1): this {
    copying.tookIterator = false;
    const { given } = this;
    this.args = [];
    for (let at = 0; at < given.length; at++)
      this.args.push(at === skipped ? given[at] : copyOf(given[at], at === plain ? 'size' : ''));
    this.isChanged = copying.tookIterator;
    return this;
  }

  /** A use that the page's own flags forbid must still fail, so it gets an object that has only those. */
  forbid(holder: object, key: string | number, use: 'COPY_SRC' | 'COPY_DST' | 'TEXTURE_BINDING'): void {
    const held = Reflect.get(Object(holder), key);
    if (held && !keptOf(held)) {
      if (typeof key === 'number') this.forbid(held, held.texture ? 'texture' : 'buffer', use);
      return;
    }
    const stored = storedAt(held);
    const flags: Record<string, number> = stored instanceof KeptTexture ? TEXTURE : BUFFER;
    if (!stored || !(stored.added & flags[use])) return;
    Reflect.set(holder, key, stored.decoy());
    this.isChanged = true;
  }

  /** Makes the call on the native object that is behind the page's now. */
  // biome-ignore lint/suspicious/noExplicitAny: each method has a result of its own
  make(): any {
    const { self, args } = this;
    return this.native.apply(self.native(), self.shadow.epoch ? translate(args) : this.isChanged ? args : this.given);
  }

  /** A fault of ours must not reach the page. */
  keep(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.self.shadow.device.fault(error);
    }
  }
}

export const intercept =
  <K extends Kept = Kept>(handle: (call: Call<K>) => unknown): Wrap =>
  (native) => {
    const { name } = native;
    return function (this: object, ...args: unknown[]) {
      const self = calledOn<K>(this);
      return self ? handle(new Call(self, this, name, native, args)) : native.apply(this, args);
    };
  };

/** The same wrapper for each method that this browser gives a class, so that none reaches a dead device. */
export function everyMethod(className: string, wrap: Wrap): Record<string, Wrap> {
  const members = Object.entries(Object.getOwnPropertyDescriptors(prototypeOf(className) ?? {}));
  const names = members.flatMap(([name, { value }]) =>
    typeof value === 'function' && name !== 'constructor' ? name : [],
  );
  return Object.fromEntries(names.map((name) => [name, wrap]));
}

import { type Access, type Content, END } from './content.ts';
import { Kept, keptOf, nativeOf, type Recipe } from './kept.ts';
import { directly, type NativeDevice } from './native-device.ts';
import type { Shadow } from './shadow.ts';

type Destroyable = GPUBuffer | GPUTexture | GPUQuerySet;

/** A buffer, texture or query set: an object with content, which a new device alone may replace. */
export class Stored extends Kept {
  /** The flags that the page gave, and those that we have added to read it and to fill it. */
  usage = 0;
  added = 0;
  /** The device that its backing belongs to. */
  madeOn: NativeDevice | undefined;

  constructor(
    shadow: Shadow,
    handle: object,
    recipe: Recipe,
    readonly content: Content,
  ) {
    super(shadow, handle, recipe);
    this.madeOn = shadow.native;
  }

  override get reads(): readonly Access[] {
    return [this.content.whole];
  }

  /** Has its next use make a new backing. */
  discard(): void {
    if (this.madeOn === this.shadow.native) directly(() => (this.backing as Destroyable).destroy());
    this.madeOn = undefined;
    this.epoch = -1;
  }

  /** An object with the page's flags alone, for a call that must fail as it would without ours. */
  decoy(): object {
    const { shadow, recipe } = this;
    const descriptor = { ...(recipe.args[0] as object), usage: this.usage };
    const handle = shadow.remake(() => this.create(descriptor)) as Destroyable;
    handle.destroy();
    new Kept(shadow, handle, { ...recipe, args: [descriptor] });
    return handle;
  }

  protected create(descriptor: object): object {
    const { maker, method } = this.recipe;
    return nativeOf(maker as GPUDevice)[method as 'createBuffer'](descriptor as GPUBufferDescriptor);
  }

  protected override refresh(): object {
    const { shadow } = this;
    if (this.madeOn !== shadow.native) {
      const backing = super.refresh() as Destroyable;
      this.madeOn = shadow.native;
      // A redo may need it still, and destroys it afterwards.
      if (this.content.destroyedAt < END && !shadow.isRedoing) backing.destroy();
    }
    this.epoch = shadow.epoch;
    return this.backing;
  }
}

export function storedAt(handle: unknown): Stored | undefined {
  const kept = keptOf(handle);
  return kept instanceof Stored ? kept : undefined;
}

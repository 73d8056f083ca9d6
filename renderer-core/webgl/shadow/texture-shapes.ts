import type { MipRange } from './mipmaps.ts';
import type { Level } from './texture-levels.ts';
import type { Texture } from './textures.ts';

/** A texture's storage at one time. A redo uses the page's texture while it has this shape, and otherwise makes one. */
export interface Shape {
  readonly texture: Texture;
  readonly immutable: number;
  readonly levels: Level[];
  /** The levels that `generateMipmap` made, if any. */
  readonly mips: MipRange | null;
}

const shapes = new WeakMap<Texture, Shape>();

function stillFits({ texture, immutable, levels, mips }: Shape): boolean {
  const { base = -1, last, hint } = texture.mipmaps ?? {};
  return (
    immutable === texture.immutable &&
    levels.length === texture.levels.length &&
    texture.levels.every((level, index) => level === levels[index]) &&
    (mips ? mips.base === base && mips.last === last && mips.hint === hint : base < 0)
  );
}

/** The same object for as long as the texture keeps its shape. */
export function shapeOf(texture: Texture): Shape {
  let shape = shapes.get(texture);
  if (!shape || !stillFits(shape)) {
    const { immutable, levels, mipmaps } = texture;
    const mips = mipmaps && mipmaps.base >= 0 ? { base: mipmaps.base, last: mipmaps.last, hint: mipmaps.hint } : null;
    shape = { texture, immutable, levels: levels.slice(), mips };
    shapes.set(texture, shape);
  }
  return shape;
}

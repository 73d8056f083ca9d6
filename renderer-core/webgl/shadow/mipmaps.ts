import * as GL from '../gl/constants.ts';
import { type Format, isDepthOrStencil, isInteger } from '../gl/formats.ts';
import { allocating, type CallTable } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { Content } from './content.ts';
import { allocate, setBytes } from './resource.ts';
import { slotFor } from './state.ts';
import type { Level, TextureSurface } from './texture-levels.ts';
import { boundTexture, type Texture } from './textures.ts';

/**
 * The levels that `generateMipmap` made. They need no copy while the base is unchanged. Once it changes they are
 * dirty, and unless they are generated again soon, each is read back like anything else that only the GPU has.
 */
export class Mipmaps extends Content {
  /** -1 when no level can be generated again. */
  base = -1;
  last = -1;
  /** The hint that they were made under, which picks the driver's filter. */
  hint: number = GL.DONT_CARE;

  constructor(readonly texture: Texture) {
    super(texture.context, texture);
  }

  override get saveable(): boolean {
    return true;
  }

  /** Levels that are wrong stay so until they are generated again, and are not worth reading back. */
  outdate(): void {
    if (!this.tainted) this.noteGpuWrite(true, false);
  }

  /** A rebuild generates the levels from the base, so they share its loss. */
  followLoss({ level, loss }: TextureSurface): void {
    if (level.index !== this.base || this.tainted) return;
    this.loss = loss;
    this.setTainted(true);
  }

  /** The page can also reach the levels one by one, through a framebuffer. */
  override setTainted(tainted: boolean): void {
    super.setTainted(tainted);
    for (const surface of tainted ? this.generatedSurfaces() : []) {
      surface.loss ??= this.loss;
      surface.setTainted(true);
    }
  }

  /** The images of the derived levels that no upload has replaced. */
  private generatedSurfaces(): TextureSurface[] {
    return this.texture.levels
      .filter(({ derived }) => derived)
      .flatMap((level) => Array.from({ length: level.depth }, (_, layer) => level.surfaceAt(layer) ?? []).flat())
      .filter(({ covered }) => !covered);
  }

  /** From now on the derived levels stand on their own. */
  abandon(): void {
    const { tainted, texture } = this;
    this.base = -1;
    this.noteUpload(true);
    const surfaces = this.generatedSurfaces();
    for (const level of texture.levels) if (level) level.derived = false;
    for (const surface of surfaces) surface.noteGpuWrite(false, tainted);
  }
}

export type MipRange = Pick<Mipmaps, 'base' | 'last' | 'hint'>;

/** Makes the levels again in the bound texture, and leaves its range of levels at the default. */
export function generateLevels({ gl, webgl2 }: Context, target: number, { base, last, hint }: MipRange): void {
  const setRange = (from: number, to: number): void => {
    if (!webgl2) return;
    gl.texParameteri(target, GL.TEXTURE_BASE_LEVEL, from);
    gl.texParameteri(target, GL.TEXTURE_MAX_LEVEL, to);
  };
  setRange(base, last);
  gl.hint(GL.GENERATE_MIPMAP_HINT, hint);
  gl.generateMipmap(target);
  gl.hint(GL.GENERATE_MIPMAP_HINT, GL.DONT_CARE);
  setRange(0, 1000);
}

const isPowerOfTwo = (side: number): boolean => !(side & (side - 1));
export const hasPowerOfTwoSides = (width: number, height: number): boolean =>
  isPowerOfTwo(width) && isPowerOfTwo(height);

const mayFilter = (format: Format): boolean => !format.compressed && !isDepthOrStencil(format) && !isInteger(format);

const sameShape = (a: Level | undefined, b: Level): boolean =>
  a?.format === b.format && a.width === b.width && a.height === b.height;

function generateMipmap(context: Context, target: number): void {
  const texture = boundTexture(context, target);
  if (!texture) return;
  const { baseLevel: base, faces } = texture;
  const source = texture.levelAt(faces[0], base);
  if (!source?.bytes || !mayFilter(source.format)) return;
  const { format, width, height, depth } = source;
  if (!context.webgl2 && !hasPowerOfTwoSides(width, height)) return;
  if (!faces.every((face) => sameShape(texture.levelAt(face, base), source))) return;
  const shrinksInDepth = target === GL.TEXTURE_3D;
  const last = Math.min(
    texture.maxLevel,
    base + Math.floor(Math.log2(Math.max(width, height, shrinksInDepth ? depth : 1))),
  );
  // Beyond the core formats it depends on extensions and on the driver, which is asked until it has once agreed.
  const doubtful = (format.renderable !== true || format.available !== true) && texture.mipmaps?.base !== base;
  if (last <= base || !allocate(texture, texture.bytesWith(faces, format, source, last), doubtful)) return;

  if (!texture.mipmaps) {
    texture.mipmaps = new Mipmaps(texture);
    texture.adopt(texture.mipmaps);
  }
  const { mipmaps } = texture;
  if (mipmaps.base !== base || mipmaps.last > last) mipmaps.abandon();
  let tainted = false;
  for (const face of faces) {
    for (const surface of texture.levelAt(face, base)?.surfaces ?? []) if (surface?.rely()) tainted = true;
    for (let index = base + 1; index <= last; index++) {
      const shrunk = (side: number): number => Math.max(1, side >> (index - base));
      const level = texture.define(
        face,
        index,
        format,
        shrunk(width),
        shrunk(height),
        shrinksInDepth ? shrunk(depth) : depth,
      );
      for (const surface of level.surfaces) surface?.discard();
      level.derived = true;
    }
  }
  mipmaps.base = base;
  mipmaps.last = last;
  mipmaps.hint = slotFor(context, 'hint', GL.GENERATE_MIPMAP_HINT)?.args[1] ?? GL.DONT_CARE;
  mipmaps.noteUpload(true);
  mipmaps.setTainted(tainted);
  if (texture.bytes !== texture.entry.bytes) setBytes(texture, texture.bytes);
}

export const mipmapCalls: CallTable = { generateMipmap: allocating('u', generateMipmap) };

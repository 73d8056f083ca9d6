import { Job } from '../../lifecycle/hooks.ts';
import { contains } from '../gl/box.ts';
import * as GL from '../gl/constants.ts';
import type { Driver } from '../gl/driver.ts';
import { type Format, imageBytes, isDepthOrStencil } from '../gl/formats.ts';
import { deleteQuietly } from '../gl/link.ts';
import { arrayFor } from '../gl/pixel-types.ts';
import { readPlan } from '../gl/read-formats.ts';
import type { Context } from '../track/context.ts';
import type { Loss } from './content.ts';
import { type Patch, uploadPatch } from './patches.ts';
import type { Revision } from './redo-log.ts';
import { Surface } from './surface.ts';
import { type Shape, shapeOf } from './texture-shapes.ts';
import type { Texture } from './textures.ts';

export const isLayered = (target: number): boolean => target === GL.TEXTURE_3D || target === GL.TEXTURE_2D_ARRAY;

/** One mip level of one face, with a surface for each layer that has been written. */
export class Level {
  readonly surfaces: TextureSurface[] = [];
  /** `generateMipmap` filled it, so a rebuild can do the same. Its surfaces' patches go on top. */
  derived = false;

  constructor(
    readonly texture: Texture,
    /** As an upload names it: a cube face, or the texture's own target. */
    readonly target: number,
    readonly index: number,
    readonly format: Format,
    readonly width: number,
    readonly height: number,
    readonly depth: number,
  ) {}

  get bytes(): number {
    return imageBytes(this.format, this.width, this.height) * this.depth;
  }

  surfaceAt(layer: number): TextureSurface | undefined {
    if (layer >= this.depth || !this.width || !this.height) return;
    if (!this.surfaces[layer]) {
      const surface = new TextureSurface(this, isLayered(this.target) ? layer : -1);
      this.surfaces[layer] = surface;
      this.texture.adopt(surface);
    }
    return this.surfaces[layer];
  }

  /** Specifies it in the bound texture. A compressed level cannot be empty, and takes `blocks` or zeros. */
  specify(gl: Driver, blocks?: Uint8Array): void {
    const { target, index, format, width, height, depth } = this;
    const layered = isLayered(target);
    const size = [target, index, format.internal, width, height, ...(layered ? [depth] : []), 0];
    const method: string = `${format.compressed ? 'compressedTex' : 'tex'}Image${layered ? 3 : 2}D`;
    if (format.compressed) gl[method](...size, blocks ?? new Uint8Array(this.bytes));
    else gl[method](...size, format.layout, format.types[0], null);
  }

  /** Specifies it in the bound texture, unless the storage is immutable, and uploads its patches. */
  restore(gl: Driver): void {
    const { texture, target, index, format } = this;
    if (!texture.immutable && !this.derived) {
      // Some compressed formats take no partial upload.
      const whole = format.compressed && !isLayered(target) ? this.surfaces[0]?.patches[0]?.data : undefined;
      this.specify(gl, whole);
      if (whole) return;
    }
    this.surfaces.forEach((surface) => {
      for (const patch of surface.patches) {
        if (patch.snapshot?.intact?.() === false) surface.noteLost();
        else uploadPatch(texture.context, target, index, surface.layer, patch);
      }
    });
  }

  /** ANGLE on Vulkan drops a 3D texture's queued uploads when the page clears one layer. A read carries them out. */
  commit(gl: Driver): void {
    if (this.format.compressed) return;
    const { layout, type } = readPlan(this.format);
    const framebuffer = gl.createFramebuffer();
    gl.bindFramebuffer(GL.FRAMEBUFFER, framebuffer);
    for (let layer = 0; layer < this.depth; layer++) {
      gl.framebufferTextureLayer(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, this.texture.backing, this.index, layer);
      if (!layer && gl.checkFramebufferStatus(GL.FRAMEBUFFER) !== GL.FRAMEBUFFER_COMPLETE) break;
      gl.readPixels(0, 0, 1, 1, layout, type, new (arrayFor(type))(4));
    }
    deleteQuietly(gl, 'deleteFramebuffer', framebuffer);
  }
}

/** Gives the bound texture immutable storage of this many levels, the first of which is `level`. */
export function fixStorage(gl: Driver, target: number, count: number, { format, width, height, depth }: Level): void {
  if (isLayered(target)) gl.texStorage3D(target, count, format.internal, width, height, depth);
  else gl.texStorage2D(target, count, format.internal, width, height);
}

/** The page has written to part of an image that held the revision. */
export const recordTextureUpload = new Job<Context, [Revision, Patch]>();

export class TextureSurface extends Surface {
  constructor(
    readonly level: Level,
    /** -1 in a 2D or cube texture. */
    readonly layer: number,
  ) {
    super(level.texture.context, level.texture, level.format, level.width, level.height);
  }

  protected override get blank(): boolean {
    // A new depth image holds ones.
    return !this.level.derived && !this.scratch;
  }

  override get saveable(): boolean {
    return isDepthOrStencil(this.format) ? this.context.webgl2 : super.saveable;
  }

  override get mayBeTarget(): boolean {
    return this.writtenFrame === this.context.clock.frame;
  }

  override get shape(): Shape {
    return shapeOf(this.level.texture);
  }

  override recordPatch(before: Revision, patch: Patch): void {
    if (!this.level.derived) recordTextureUpload.run(this.context, before, patch);
  }

  /** Whether its patches alone give every pixel. */
  get covered(): boolean {
    return this.patches.some((patch) => contains(patch, this));
  }

  protected override markLost(loss: Loss): void {
    super.markLost(loss);
    this.level.texture.mipmaps?.followLoss(this);
  }

  protected override changed(): void {
    this.level.texture.levelChanged(this.level);
  }
}

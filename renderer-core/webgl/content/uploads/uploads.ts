import { memoryOf } from '../../../memory/state.ts';
import { within } from '../../../platform/values.ts';
import { type Box, contains } from '../../gl/box.ts';
import * as GL from '../../gl/constants.ts';
import { FORMATS, type Format, isDepthOrStencil, isInteger, unsizedFormat } from '../../gl/formats.ts';
import { channelsOf } from '../../gl/pixel-types.ts';
import { boundBuffer } from '../../shadow/buffers.ts';
import { framebuffersOf } from '../../shadow/framebuffers.ts';
import { hasPowerOfTwoSides } from '../../shadow/mipmaps.ts';
import type { RenderbufferSurface } from '../../shadow/renderbuffers.ts';
import { allocate, setBytes } from '../../shadow/resource.ts';
import { isLayered, type Level } from '../../shadow/texture-levels.ts';
import { bindingTargetOf, boundTexture, largestSide, type Texture } from '../../shadow/textures.ts';
import { allocating, type CallTable, command } from '../../track/call.ts';
import type { Context } from '../../track/context.ts';
import { isRefusedOnTrial } from '../../track/errors.ts';
import { hasExtension } from '../../track/extensions.ts';
import { isTaken } from '../coverage.ts';
import { readSurface } from '../picture-frames.ts';
import { copyTarget, readFramebuffer, reading } from '../redo/bindings.ts';
import { noteWrite, recordCall } from '../redo/record.ts';
import { noteStrayCopy, withResult } from './converted.ts';
import { sizeOf } from './image-sizes.ts';
import { blockWriter, eraser, flat, gpuWriter, type Region, region, type Writer, writerFor } from './unpacking.ts';

const textureFor = (context: Context, { target, layered }: Region): Texture | null =>
  isLayered(target) === layered ? boundTexture(context, bindingTargetOf(target)) : null;

function fitsLimits(
  context: Context,
  { target }: Texture,
  format: Format,
  { index, width, height, depth }: Region,
): boolean {
  const largest = within(index, 0, 31) ? largestSide(context, target) >> index : 0;
  const deepest = target === GL.TEXTURE_2D_ARRAY ? context.limits.MAX_ARRAY_TEXTURE_LAYERS : largest;
  if (!largest || !within(width, 0, largest) || !within(height, 0, largest) || !within(depth, 0, deepest)) return false;
  if (target === GL.TEXTURE_CUBE_MAP && width !== height) return false;
  if (!hasExtension(context, format.available) || format.layout === GL.STENCIL_INDEX8) return false;
  if (target === GL.TEXTURE_3D && isDepthOrStencil(format)) return false;
  // These formats have whole blocks at the top level.
  if (/s3tc|rgtc|bptc/.test(`${format.available}`) && ((width << index) % 4 || (height << index) % 4)) return false;
  if (context.webgl2) return true;
  return isDepthOrStencil(format) ? target === GL.TEXTURE_2D && !index : !index || hasPowerOfTwoSides(width, height);
}

function clearLevels(texture: Texture): void {
  for (const content of texture.contents()) content.discard();
  texture.release();
  texture.immutable = 0;
}

/** Immutable storage that the driver refused binds nobody: the page may try again, with a smaller size. */
function isFixed(texture: Texture): boolean {
  if (texture.immutable && memoryOf(texture.context).starved.has(texture.entry)) {
    clearLevels(texture);
    setBytes(texture, 0);
  }
  return texture.immutable > 0;
}

/** Returns whether GL takes the call. */
function specify(
  context: Context,
  where: Region,
  format: Format | undefined,
  doubtful: boolean,
  write: Writer | undefined,
): boolean {
  const texture = textureFor(context, where);
  if (!texture || isFixed(texture) || !format || !write || !fitsLimits(context, texture, format, where)) return false;
  if (isDepthOrStencil(format) && !context.webgl2 && write !== eraser) return false;
  // Browsers differ on whether a side of 0 is a power of two.
  const emptyLevel = where.index > 0 && !(where.width && where.height);
  if (!allocate(texture, texture.bytesWith([where.target], format, where, where.index), doubtful || emptyLevel))
    return false;
  write(texture.define(where.target, where.index, format, where.width, where.height, where.depth));
  setBytes(texture, texture.bytes);
  return true;
}

function levelFor(context: Context, where: Region): Level | undefined {
  const { x, y, z, width, height, depth } = where;
  const level = where.index < 0 ? undefined : textureFor(context, where)?.levelAt(where.target, where.index);
  if (!level || Math.min(width, height, depth) < 0) return;
  if (within(x, 0, level.width - width) && within(y, 0, level.height - height) && within(z, 0, level.depth - depth))
    return level;
}

const takes = (format: Format | undefined, layout: number, type: number): boolean =>
  format?.layout === layout && format.types.includes(type);

function texImage(
  context: Context,
  where: Region,
  internal: number,
  border: number,
  layout: number,
  type: number,
  pixels: unknown,
  offset = 0,
): void {
  const format = internal === layout ? unsizedFormat(layout, type) : context.webgl2 ? FORMATS.get(internal) : undefined;
  // Both are errors by the specification, but a browser may ignore the border, or take null for the offset 0.
  const stray = (pixels === null || pixels === undefined) && !!boundBuffer(context, GL.PIXEL_UNPACK_BUFFER);
  const doubtful = !!border || stray || (pixels !== null && type === GL.FLOAT_32_UNSIGNED_INT_24_8_REV);
  if (takes(format, layout, type)) {
    const known = withResult(where, type, pixels, writerFor(context, where, layout, type, stray ? 0 : pixels, offset));
    // For null it may skip its other checks too, and then only the GPU knows what it got.
    const write = stray && !known ? gpuWriter(where, () => false, false) : known;
    if (specify(context, where, format, doubtful, write)) return;
  }
  if (where.width) noteStrayCopy(textureFor(context, where)?.levelAt(where.target, where.index), pixels);
}

/** In WebGL 2 an unsized format stands for a sized one, which may take more types. */
const EFFECTIVE: Record<number, number | undefined> = {
  [GL.UNSIGNED_SHORT_5_6_5]: GL.RGB565,
  [GL.UNSIGNED_SHORT_4_4_4_4]: GL.RGBA4,
  [GL.UNSIGNED_SHORT_5_5_5_1]: GL.RGB5_A1,
};

function texSubImage(context: Context, where: Region, layout: number, type: number, pixels: unknown, offset = 0): void {
  const level = levelFor(context, where);
  if (!level || pixels === null || pixels === undefined || (isDepthOrStencil(level.format) && !context.webgl2)) return;
  const effective = context.webgl2 ? FORMATS.get(EFFECTIVE[level.format.types[0]] ?? 0) : undefined;
  const write =
    takes(effective ?? level.format, layout, type) && writerFor(context, where, layout, type, pixels, offset);
  if (write) withResult(where, type, pixels, write)?.(level);
  else noteStrayCopy(level, pixels, where);
}

function compressedImage(
  context: Context,
  where: Region,
  internal: number,
  border: number,
  data: ArrayBufferView | number,
  offset: number,
  length: number,
): void {
  const format = FORMATS.get(internal);
  if (format?.compressed)
    specify(
      context,
      where,
      format,
      !!border || where.layered,
      blockWriter(context, where, format, data, offset, length),
    );
}

function compressedSubImage(
  context: Context,
  where: Region,
  internal: number,
  data: ArrayBufferView | number,
  offset: number,
  length: number,
): void {
  const level = levelFor(context, where);
  if (level?.format.internal !== internal || !level.format.compressed || level.format.available === 'etc1') return;
  const { x, y, width, height } = where;
  const { blockWidth, blockHeight } = level.format;
  if (x % blockWidth || (width % blockWidth && x + width !== level.width)) return;
  if (y % blockHeight || (height % blockHeight && y + height !== level.height)) return;
  blockWriter(context, where, level.format, data, offset, length)?.(level);
}

const isFloat = ({ types }: Format): boolean => types.includes(GL.FLOAT) || types.includes(GL.HALF_FLOAT_OES);

/** `from` is where a partial copy reads. What lies outside the source leaves the texture as it was. */
function copyWriter(context: Context, where: Region, format: Format | undefined, from?: Box): Writer | undefined {
  if (!format || format.compressed || isDepthOrStencil(format)) return;
  const source = readSurface(context);
  const needsAlpha = format.layout === GL.ALPHA || format.layout === GL.LUMINANCE_ALPHA;
  if (source) {
    if ((needsAlpha ? 4 : channelsOf(format.layout)) > channelsOf(source.format.layout)) return;
    if (isInteger(format) !== isInteger(source.format) || (source as RenderbufferSurface).samples) return;
    if (context.webgl2 && isFloat(format) !== isFloat(source.format)) return;
  } else if (framebuffersOf(context).readFramebuffer && isRefusedOnTrial(context)) return;
  return (level) => {
    const tainted = !!source?.rely();
    const target = where.width && where.height && level.surfaceAt(where.z);
    if (!target) return;
    const isWhole = contains(where, target) && (!source || !from || contains(source, from));
    noteWrite(target, isWhole && isTaken(target), tainted, where);
    recordCall(context, () => [reading(source), readFramebuffer, copyTarget(target)]);
  };
}

function copyTexImage2D(
  context: Context,
  target: number,
  index: number,
  internal: number,
  _x: number,
  _y: number,
  width: number,
  height: number,
  border: number,
): void {
  const where = flat(target, index, 0, 0, width, height);
  const format = unsizedFormat(internal, GL.UNSIGNED_BYTE) ?? (context.webgl2 ? FORMATS.get(internal) : undefined);
  const level = levelFor(context, where);
  // Whether a copy is allowed turns on the source's completeness and exact format, so a new shape is left to GL.
  const reshapes = level?.format !== format || level?.width !== width || level.height !== height;
  specify(context, where, format, reshapes || !!border, copyWriter(context, where, format));
}

function copySubImage(context: Context, where: Region, x: number, y: number): void {
  const level = levelFor(context, where);
  if (level) copyWriter(context, where, level.format, { ...where, x, y })?.(level);
}

function texStorage(
  context: Context,
  target: number,
  count: number,
  internal: number,
  width: number,
  height: number,
  depth?: number,
): void {
  const texture = boundTexture(context, target);
  const format = FORMATS.get(internal);
  const where = region(depth !== undefined, target, 0, 0, 0, 0, width, height, depth ?? 1);
  if (!texture || isFixed(texture) || !format || isLayered(target) !== where.layered) return;
  const shrinksInDepth = target === GL.TEXTURE_3D;
  const longest = Math.max(width, height, shrinksInDepth ? where.depth : 1);
  if (
    !width ||
    !height ||
    !where.depth ||
    !within(count, 1, Math.log2(longest) + 1) ||
    !fitsLimits(context, texture, format, where) ||
    !allocate(texture, texture.bytesWith(texture.faces, format, where, count - 1), format.compressed && where.layered)
  )
    return;
  clearLevels(texture);
  texture.immutable = count;
  for (let index = 0; index < count; index++) {
    const shrunk = (side: number): number => Math.max(1, side >> index);
    for (const face of texture.faces) {
      texture.define(
        face,
        index,
        format,
        shrunk(width),
        shrunk(height),
        shrinksInDepth ? shrunk(where.depth) : where.depth,
      );
    }
  }
  setBytes(texture, texture.bytes);
}

export const uploadCalls: CallTable = {
  texImage2D: allocating(
    'uiuiiiuuIl',
    (context, target, index, internal, width, height, border, layout, type, pixels, offset) =>
      texImage(context, flat(target, index, 0, 0, width, height), internal, border, layout, type, pixels, offset),
    {
      shorter: allocating('uiuuuI', (context, target, index, internal, layout, type, source) =>
        texImage(context, flat(target, index, 0, 0, ...sizeOf(source)), internal, 0, layout, type, source),
      ),
    },
  ),
  texImage3D: allocating(
    'uiuiiiiuuIl',
    (context, target, index, internal, width, height, depth, border, layout, type, pixels, offset) =>
      texImage(
        context,
        region(true, target, index, 0, 0, 0, width, height, depth),
        internal,
        border,
        layout,
        type,
        pixels,
        offset,
      ),
  ),
  texSubImage2D: command(
    'uiiiiiuuIl',
    (context, target, index, x, y, width, height, layout, type, pixels, offset) =>
      texSubImage(context, flat(target, index, x, y, width, height), layout, type, pixels, offset),
    {
      shorter: command('uiiiuuI', (context, target, index, x, y, layout, type, source) =>
        texSubImage(context, flat(target, index, x, y, ...sizeOf(source)), layout, type, source),
      ),
    },
  ),
  texSubImage3D: command(
    'uiiiiiiiuuIl',
    (context, target, index, x, y, z, width, height, depth, layout, type, pixels, offset) =>
      texSubImage(context, region(true, target, index, x, y, z, width, height, depth), layout, type, pixels, offset),
  ),
  compressedTexImage2D: allocating(
    'uiuiii.lu',
    (context, target, index, internal, width, height, border, data, offset, length) =>
      compressedImage(context, flat(target, index, 0, 0, width, height), internal, border, data, offset, length),
  ),
  compressedTexImage3D: allocating(
    'uiuiiii.lu',
    (context, target, index, internal, width, height, depth, border, data, offset, length) =>
      compressedImage(
        context,
        region(true, target, index, 0, 0, 0, width, height, depth),
        internal,
        border,
        data,
        offset,
        length,
      ),
  ),
  compressedTexSubImage2D: command(
    'uiiiiiu.lu',
    (context, target, index, x, y, width, height, internal, data, offset, length) =>
      compressedSubImage(context, flat(target, index, x, y, width, height), internal, data, offset, length),
  ),
  compressedTexSubImage3D: command(
    'uiiiiiiiu.lu',
    (context, target, index, x, y, z, width, height, depth, internal, data, offset, length) =>
      compressedSubImage(
        context,
        region(true, target, index, x, y, z, width, height, depth),
        internal,
        data,
        offset,
        length,
      ),
  ),
  copyTexImage2D: allocating('uiuiiiii', copyTexImage2D),
  copyTexSubImage2D: command('uiiiiiii', (context, target, index, x, y, fromX, fromY, width, height) =>
    copySubImage(context, flat(target, index, x, y, width, height), fromX, fromY),
  ),
  copyTexSubImage3D: command('uiiiiiiii', (context, target, index, x, y, z, fromX, fromY, width, height) =>
    copySubImage(context, region(true, target, index, x, y, z, width, height, 1), fromX, fromY),
  ),
  texStorage2D: allocating('uiuii', texStorage),
  texStorage3D: allocating('uiuiii', texStorage),
};

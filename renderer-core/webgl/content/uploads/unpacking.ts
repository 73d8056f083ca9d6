import { tagOf, within } from '../../../platform/values.ts';
import { type Box, contains } from '../../gl/box.ts';
import * as GL from '../../gl/constants.ts';
import { type Format, imageBytes } from '../../gl/formats.ts';
import { arrayFor, bytesOf, carries, elementBytes, pixelBytes } from '../../gl/pixel-types.ts';
import { boundBuffer, usableBuffer } from '../../shadow/buffers.ts';
import { pixelStore } from '../../shadow/state.ts';
import type { Surface } from '../../shadow/surface.ts';
import type { Level } from '../../shadow/texture-levels.ts';
import { running } from '../../track/call.ts';
import type { Context } from '../../track/context.ts';
import { isRefusedOnTrial } from '../../track/errors.ts';
import { isTaken } from '../coverage.ts';
import { likelySizeOf, measure } from './image-sizes.ts';
import { storeSource } from './sources.ts';

// Where an upload's pixels come from, under the pixel-store settings.

/** The part of a level that a call writes. */
export interface Region extends Box {
  layered: boolean;
  target: number;
  index: number;
  z: number;
  depth: number;
}

/** Writes a call's pixels into a level. A call that GL rejects has none. */
export type Writer = (level: Level) => void;

export const region = (
  layered: boolean,
  target: number,
  index: number,
  x: number,
  y: number,
  z: number,
  width: number,
  height: number,
  depth: number,
): Region => ({ layered, target, index, x, y, z, width, height, depth });
export const flat = (target: number, index: number, x: number, y: number, width: number, height: number): Region =>
  region(false, target, index, x, y, 0, width, height, 1);

function eachSurface(
  level: Level,
  { z, depth, width, height }: Region,
  write: (surface: Surface, layer: number) => void,
): void {
  for (let layer = 0; layer < depth && width && height; layer++) write(level.surfaceAt(z + layer) as Surface, layer);
}

export const gpuWriter =
  (where: Region, tainted: () => boolean, whole = true): Writer =>
  (level) => {
    const taint = tainted();
    eachSurface(level, where, (surface) =>
      surface.noteGpuWrite(whole && contains(where, surface) && isTaken(surface), taint, whole ? where : undefined),
    );
  };

/** Pixels from the page's array, or from the unpack buffer if `pixels` is an offset. */
function rowWriter(
  context: Context,
  where: Region,
  pixels: ArrayBufferView | number,
  start: number,
  length: number,
  stride: number,
  layerStride: number,
  layout: number,
  type: number,
): Writer | undefined {
  const flip = !!type && !!pixelStore(context, GL.UNPACK_FLIP_Y_WEBGL);
  const premultiply = !!type && !!pixelStore(context, GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL);
  const fromBuffer = typeof pixels === 'number';
  const content = fromBuffer ? usableBuffer(context, GL.PIXEL_UNPACK_BUFFER)?.content : undefined;
  const offset = fromBuffer ? Math.trunc(pixels) || 0 : 0;
  const from = start + offset;
  if (offset < 0 || (fromBuffer && (!content || offset % arrayFor(type).BYTES_PER_ELEMENT))) return;
  if ((flip || premultiply) && (fromBuffer || where.layered)) return;
  if (start < 0 || (length && from + length > (content?.size ?? (pixels as ArrayBufferView).byteLength))) return;
  if (content && (!content.exact || content.tainted)) return gpuWriter(where, () => content.rely());
  return (level) => {
    if (!length) return;
    const source = content
      ? (content.store ?? new Uint8Array(context.protecting ? content.size : 0))
      : bytesOf(pixels as ArrayBufferView);
    eachSurface(level, where, (surface, layer) =>
      surface.writeRows(where, { source, start: from + layer * layerStride, stride, layout, type, flip, premultiply }),
    );
  };
}

export const eraser: Writer = (level) => {
  for (const surface of level.surfaces) surface?.discard();
};

/** Images, canvases and videos become bytes, packed colours or floats, and nothing else. */
const takesImages = (layout: number, type: number): boolean =>
  type === GL.UNSIGNED_BYTE ||
  !(
    within(type, GL.BYTE, GL.UNSIGNED_INT) ||
    type === GL.UNSIGNED_INT_5_9_9_9_REV ||
    [GL.RGBA_INTEGER, GL.DEPTH_COMPONENT, GL.DEPTH_STENCIL].includes(layout)
  );

/** Which of the source's pixels the settings pick for a region. */
function selectionOf(
  context: Context,
  { height, depth, layered }: Region,
): Record<'skipPixels' | 'skipRows' | 'imageHeight' | 'firstRow' | 'rows', number> {
  const skipPixels = pixelStore(context, GL.UNPACK_SKIP_PIXELS);
  const imageHeight = (layered && pixelStore(context, GL.UNPACK_IMAGE_HEIGHT)) || height;
  const skipRows = pixelStore(context, GL.UNPACK_SKIP_ROWS);
  const firstRow = skipRows + (layered ? pixelStore(context, GL.UNPACK_SKIP_IMAGES) * imageHeight : 0);
  const rows = imageHeight * (depth - 1) + height;
  return { skipPixels, skipRows, imageHeight, firstRow, rows };
}

/** The overloads that state a size have at least this many arguments. */
const SIZED_ARGUMENTS = 9;

/** Pixels from a canvas, image, bitmap or video. A call that states no size gets the source's, in `where`. */
function sourceWriter(
  context: Context,
  where: Region,
  layout: number,
  type: number,
  source: TexImageSource,
): Writer | undefined {
  if (!takesImages(layout, type)) return;
  const sizeless = running.args.length < SIZED_ARGUMENTS;
  const measured = measure(context, source);
  const size = measured ?? likelySizeOf(source);
  if (sizeless) [where.width, where.height] = size;
  const { x, y, z, width, height, depth } = where;
  const { skipPixels, skipRows, imageHeight, firstRow, rows } = selectionOf(context, where);
  if (measured && (!size[0] || skipPixels + width > size[0] || skipRows + rows > size[1])) return;
  // Browsers differ on whether none of an image may be uploaded.
  if (!(width && height && depth) && isRefusedOnTrial(context)) return;
  // Browsers differ on skipping images of such a source, so only the GPU knows what it got.
  if (!measured || firstRow !== skipRows) return gpuWriter(where, () => false, !!measured);
  return (level) => {
    if (!width || !height || !depth || x + width > level.width || y + height > level.height) return;
    storeSource(context, level, { x, y, width, height }, z, depth, layout, type, source, size, firstRow, imageHeight);
  };
}

export const isImageSource = (value: unknown): boolean => /Canvas|Image|Video/.test(tagOf(value) ?? '');

/** Whatever fits no other overload is converted to a number. */
const isOffset = (value: unknown): boolean =>
  value !== null && value !== undefined && !ArrayBuffer.isView(value) && !isImageSource(value);

/** Follows "Pixel Storage Parameters" and "Pixel store parameter constraints" in the WebGL specifications. */
export function writerFor(
  context: Context,
  where: Region,
  layout: number,
  type: number,
  given: unknown,
  offset: number,
): Writer | undefined {
  const { width, height, depth, layered } = where;
  const fromBuffer = !!boundBuffer(context, GL.PIXEL_UNPACK_BUFFER);
  const pixels = fromBuffer && isOffset(given) ? Number(given) : given;
  if (fromBuffer !== (typeof pixels === 'number')) return;
  if (pixels === null || pixels === undefined) return eraser;
  if (typeof pixels !== 'number' && !ArrayBuffer.isView(pixels))
    return sourceWriter(context, where, layout, type, pixels as TexImageSource);
  const { skipPixels, skipRows, imageHeight, firstRow, rows } = selectionOf(context, where);
  const isView = ArrayBuffer.isView(pixels);
  const rowLength = pixelStore(context, GL.UNPACK_ROW_LENGTH) || width;
  if (skipPixels + width > rowLength || (layered && skipRows + height > imageHeight)) return;
  // No array carries this type, so a copy could not be uploaded again.
  if (type === GL.FLOAT_32_UNSIGNED_INT_24_8_REV) return isView ? undefined : gpuWriter(where, () => false, false);
  if (isView && !carries(pixels, type)) return;
  const unit = pixelBytes(layout, type);
  const alignment = pixelStore(context, GL.UNPACK_ALIGNMENT);
  const stride = Math.ceil((rowLength * unit) / alignment) * alignment;
  const start = (isView && context.webgl2 ? offset * elementBytes(pixels) : 0) + firstRow * stride + skipPixels * unit;
  const length = width && height && depth && (rows - 1) * stride + width * unit;
  return rowWriter(context, where, pixels, start, length, stride, stride * imageHeight, layout, type);
}

/** False unless the range has this size. It counts elements by the specification, and bytes in Chromium. */
function startOfBlocks(
  context: Context,
  data: ArrayBufferView,
  offset: number,
  length: number,
  bytes: number,
): number | false {
  if (!context.webgl2 || !(offset || length)) return data.byteLength === bytes && 0;
  const unit = [1, elementBytes(data)].find((unit) => (length * unit || data.byteLength - offset * unit) === bytes);
  const isRefused = elementBytes(data) > 1 && isRefusedOnTrial(context);
  return !!unit && !isRefused && offset * unit;
}

/** From the unpack buffer, `data` is the size in bytes and `offset` is in that buffer. */
export function blockWriter(
  context: Context,
  where: Region,
  format: Format,
  given: unknown,
  offset: number,
  length: number,
): Writer | undefined {
  // Whatever is not an array is converted to a size.
  const data = ArrayBuffer.isView(given) ? given : (given as number) | 0;
  const fromBuffer = typeof data === 'number';
  if (!!boundBuffer(context, GL.PIXEL_UNPACK_BUFFER) !== fromBuffer) return;
  const layerBytes = imageBytes(format, where.width, where.height);
  const bytes = layerBytes * where.depth;
  const start = fromBuffer ? data === bytes && 0 : startOfBlocks(context, data, offset, length, bytes);
  if (start === false) return;
  const stride = Math.ceil(where.width / format.blockWidth) * format.bytes;
  return rowWriter(context, where, fromBuffer ? offset : data, start, bytes, stride, layerBytes, format.layout, 0);
}

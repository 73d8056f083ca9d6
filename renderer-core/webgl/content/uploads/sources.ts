import { outsideZones } from '../../../platform/timing.ts';
import { tagOf } from '../../../platform/values.ts';
import { type Box, contains } from '../../gl/box.ts';
import * as GL from '../../gl/constants.ts';
import type { Snapshot } from '../../shadow/patches.ts';
import { pixelStore } from '../../shadow/state.ts';
import type { Level, TextureSurface } from '../../shadow/texture-levels.ts';
import type { Context } from '../../track/context.ts';
import { hasRasterUrl, hasVectorUrl, isImage, likelySizeOf, type Size, samenessTest } from './image-sizes.ts';
import { bitmapsOutliveTheGpu, cloneBitmap, decodeImage } from './kept-bitmaps.ts';
import { copyThroughCanvas, copyThroughGl } from './source-bytes.ts';
import { checkForWipe } from './wiped-canvases.ts';

/** An image replaced this often is a stream: copying each frame would cost more than reading back the last. */
const STREAM_GAP_MS = 120;
/** A large image is a stream at a slower pace, since each copy stalls the page for longer. */
const STREAM_BYTES_PER_MS = 16_000;
/** A source is kept whole only if it is at most this much larger than the part that was used. */
const MAX_SURPLUS = 1.1;

/** A small stream that something builds up from is copied all the same, so that those strokes can be redone. */
const MAX_BRUSH_BYTES = 2 ** 18;
const STREAMABLE = [GL.RGBA, GL.RGB, GL.RGBA8, GL.RGB8, GL.SRGB8_ALPHA8];
const FLOAT_TYPES = [GL.FLOAT, GL.HALF_FLOAT, GL.HALF_FLOAT_OES];

/** An upload as the page made it, of which `width` by `rows` pixels were used. */
interface Upload {
  context: Context;
  original: Snapshot;
  size: Size;
  width: number;
  rows: number;
  /** It fills a whole image that can always be read back. */
  readable: boolean;
  /** Asks for a readback to replace the copy. */
  readBack(): void;
}

const throughGl = ({ context, original, width, rows }: Upload): Snapshot | undefined =>
  copyThroughGl(context, original, width, rows);

/** Only the part that was used. The rows to skip count from the bottom of an image that is flipped. */
function copyImageData({ original, width, rows }: Upload): Snapshot {
  const { source, flip, skipPixels, skipRows } = original;
  const { data, width: fullWidth, height, colorSpace, pixelFormat } = source as ImageData & { pixelFormat?: string };
  const top = flip ? height - skipRows - rows : skipRows;
  const part = new ImageData(width, rows, { colorSpace, pixelFormat } as ImageDataSettings);
  for (let row = 0; row < rows; row++) {
    const start = ((top + row) * fullWidth + skipPixels) * 4;
    part.data.set(data.subarray(start, start + width * 4), row * width * 4);
  }
  return { ...original, source: part, skipPixels: 0, skipRows: 0 };
}

const isMostlyUsed = ([width, height]: Size, usedPixels: number): boolean => width * height <= usedPixels * MAX_SURPLUS;

/** Whether decoding it again gives what GL got. Not so for SVG, which any URL that names no format may hold. */
function canDecode(source: TexImageSource, [width, height]: Size): boolean {
  if (!isImage(source) || source.naturalWidth !== width || source.naturalHeight !== height) return false;
  return hasRasterUrl(source) && bitmapsOutliveTheGpu();
}

function copyImage(upload: Upload): Snapshot {
  const { context, original, size, width, rows, readable, readBack } = upload;
  const image = original.source as HTMLImageElement;
  const isWhole = isMostlyUsed(size, width * rows);
  const decodes = isWhole && canDecode(image, size);
  // Waiting for a readback spares the page a stall, but a vector image is often redrawn at once, at another size.
  const canWait = decodes || (isWhole && readable && !hasVectorUrl(image) && size[0] === image.naturalWidth);
  const bytes = canWait ? undefined : throughGl(upload);
  if (bytes) return bytes;
  // The element itself serves until there is a copy.
  const isSame = samenessTest(image);
  const snapshot = { ...original, borrowed: true, intact: () => image.complete && isSame(image) };
  if (decodes) void outsideZones(() => decodeImage(context, snapshot, readBack));
  else readBack();
  return snapshot;
}

/** Undefined if there is no way to make a true copy. */
function copySource(upload: Upload): Snapshot | undefined {
  const { context, original, size, width, rows } = upload;
  const tag = tagOf(original.source);
  if (tag === 'ImageData') return copyImageData(upload);
  if (tag === 'ImageBitmap')
    return isKeptWhole(original.source, size, width * rows) ? cloneBitmap(context, original) : throughGl(upload);
  if (tag === 'HTMLImageElement') return copyImage(upload);
  // A video's colours may be converted a little differently on the way to a texture.
  if (tag?.includes('Video')) upload.readBack();
  return copyThroughCanvas(original, width, rows, size) ?? throughGl(upload);
}

/** A source that is kept whole serves every layer. Any other may be taller than a texture, so each layer gets a copy. */
function isKeptWhole(source: TexImageSource, size: Size, usedPixels: number): boolean {
  const tag = tagOf(source);
  if (!isMostlyUsed(size, usedPixels)) return false;
  if (tag === 'ImageData') return true;
  return tag === 'ImageBitmap' ? bitmapsOutliveTheGpu() : canDecode(source, size);
}

/** A copy rounds to bytes where an upload need not: in a wider colour space, and in applying or undoing alpha for floats. */
function isOnlyClose(copy: Snapshot, { source, premultiply, colorSpace }: Snapshot, type: number): boolean {
  if (copy.borrowed) return false;
  if (copy.colorSpace === 'display-p3') return true;
  if (tagOf(copy.source) === tagOf(source) || !FLOAT_TYPES.includes(type)) return false;
  if (colorSpace === 'display-p3') return true;
  // A canvas holds premultiplied colour, and an image does not.
  const convertsAlpha = 'getContext' in source ? !premultiply : isImage(source);
  return convertsAlpha && (copy.source as ImageData).data.some((value, at) => at % 4 === 3 && value % 255);
}

function isStream({ streak, gap, pace, bytes, needed, isFastPaced }: TextureSurface, source: TexImageSource): boolean {
  if (needed && bytes <= MAX_BRUSH_BYTES) return false;
  // A video that has been a stream and plays again need not prove it again.
  if (pace && (source as HTMLVideoElement).paused === false) return true;
  return streak > 2 && isFastPaced && gap < Math.max(STREAM_GAP_MS, bytes / STREAM_BYTES_PER_MS);
}

/** Records an upload from a canvas, image, bitmap or video. `imageHeight` is the rows from one layer to the next. */
export function storeSource(
  context: Context,
  level: Level,
  box: Box,
  z: number,
  depth: number,
  layout: number,
  type: number,
  source: TexImageSource,
  size: Size,
  skipRows: number,
  imageHeight: number,
): void {
  if (depth > 1 && !isKeptWhole(source, size, box.width * box.height * depth)) {
    for (let layer = 0; layer < depth; layer++)
      storeSource(
        context,
        level,
        box,
        z + layer,
        1,
        layout,
        type,
        source,
        size,
        skipRows + layer * imageHeight,
        imageHeight,
      );
    return;
  }
  const first = level.surfaceAt(z);
  if (!first) return;
  const covers = contains(box, first);
  const readable = covers && depth === 1 && !level.index && STREAMABLE.includes(level.format.internal);
  if (readable) {
    first.countFrame();
    if (isStream(first, source)) {
      first.noteGpuWrite(true, false);
      first.drawnOver = false;
      first.origin = 'upload';
      if (context.protecting) checkForWipe(source, [first]);
      return;
    }
  }
  const surfaces = Array.from({ length: depth }, (_, layer) => level.surfaceAt(z + layer) as TextureSurface);
  const befores = surfaces.map(({ revision }) => (covers ? null : revision));
  for (const surface of surfaces) surface.noteUpload(covers);
  if (!context.protecting) return;
  const original: Snapshot = {
    source,
    flip: !!pixelStore(context, GL.UNPACK_FLIP_Y_WEBGL),
    premultiply: !!pixelStore(context, GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL),
    conversion: pixelStore(context, GL.UNPACK_COLORSPACE_CONVERSION_WEBGL),
    colorSpace: context.gl['get unpackColorSpace']?.(),
    skipPixels: pixelStore(context, GL.UNPACK_SKIP_PIXELS),
    skipRows,
  };
  const readBack = (): void => {
    for (const surface of surfaces) if (!surface.owner?.freed) surface.saveSoon();
  };
  const rows = imageHeight * (depth - 1) + box.height;
  let snapshot: Snapshot | undefined;
  try {
    // The budget is asked before the memory is taken.
    if (surfaces.some((surface) => surface.hasRoomFor(box)))
      snapshot = copySource({ context, original, size, width: box.width, rows, readable, readBack });
  } catch {
    // The browser had no room for a copy, or would not draw the source.
  }
  const close = snapshot && isOnlyClose(snapshot, original, type);
  const [width, height] = snapshot?.borrowed ? size : likelySizeOf(snapshot?.source ?? source);
  const bytes = (width * height * 4) / depth;
  surfaces.forEach((surface, layer) => {
    const patch = { ...box, layout, type, premultiply: false, bytes, snapshot, firstRow: layer * imageHeight };
    const before = befores[layer];
    if (snapshot && !surface.overBudget && surface.add(patch) && before) surface.recordPatch(before, patch);
    // Without a true copy, it is content that only the GPU has.
    if ((!snapshot && !surface.overBudget) || close) surface.noteGpuWrite(!snapshot && covers, false);
  });
  checkForWipe(source, surfaces);
}

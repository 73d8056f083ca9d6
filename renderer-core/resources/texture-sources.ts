import { type Box, contains, type Snapshot } from '../content/patches.ts';
import type { Context } from '../context.ts';
import * as GL from '../gl/constants.ts';
import { tagOf } from '../gl/pixel-types.ts';
import { pixelStore } from './state.ts';
import type { Level, TextureSurface } from './texture-levels.ts';
import { checkForWipe } from './wiped-canvases.ts';

/** An image replaced this often is a stream: copying each frame would cost more than reading back the last. */
const STREAM_GAP_MS = 120;
const STREAMABLE = [GL.RGBA, GL.RGB, GL.RGBA8, GL.RGB8, GL.SRGB8_ALPHA8];
const FLOAT_TYPES = [GL.FLOAT, GL.HALF_FLOAT, GL.HALF_FLOAT_OES];

const isVector = (source: TexImageSource): boolean =>
  /^data:image\/svg|\.svgz?([?#]|$)/i.test((source as HTMLImageElement).currentSrc ?? '');

/** The size that WebGL gives a source. An SVG image takes its element's size, a video its frame's. */
export function sizeOf(source: TexImageSource): [width: number, height: number] {
  const { naturalWidth, naturalHeight, videoWidth, videoHeight, displayWidth, displayHeight, width, height } =
    source as unknown as Record<string, number>;
  if (naturalWidth !== undefined && isVector(source)) return [width, height];
  return [naturalWidth ?? videoWidth ?? displayWidth ?? width, naturalHeight ?? videoHeight ?? displayHeight ?? height];
}

/** Paints part of the source on a software canvas and reads it. Until it is read, a GPU crash can still wipe it. */
function copyPixels(snapshot: Snapshot, width: number, rows: number): void {
  const { source, flip, skipPixels, skipRows, colorSpace } = snapshot;
  const [fullWidth, fullHeight] = sizeOf(source);
  const canvas = new OffscreenCanvas(width, rows).getContext('2d', {
    willReadFrequently: true,
    colorSpace,
  }) as OffscreenCanvasRenderingContext2D;
  canvas.drawImage(
    source as CanvasImageSource,
    -skipPixels,
    flip ? rows + skipRows - fullHeight : -skipRows,
    fullWidth,
    fullHeight,
  );
  const pixels = canvas.getImageData(0, 0, width, rows);
  const { data } = pixels;
  // The canvas held premultiplied colour. Rounding, which an upload need not do, gives exactly that back.
  for (let alpha = 3; snapshot.premultiply && alpha < data.length; alpha += 4) {
    if (data[alpha] === 255) continue;
    for (let channel = alpha - 3; channel < alpha; channel++) data[channel] = (data[channel] * data[alpha]) / 255;
  }
  Object.assign(snapshot, { source: pixels, premultiply: false, skipPixels: 0, skipRows: 0 });
}

/** A 2D canvas would premultiply, which damages data textures, so an image is decoded again with the upload's settings. */
function copyImage(snapshot: Snapshot, failed: () => void): void {
  const image = snapshot.source as HTMLImageElement;
  const { currentSrc, src } = image;
  const [width, height] = sizeOf(image);
  snapshot.intact = () => image.complete && image.currentSrc === currentSrc && image.src === src;
  createImageBitmap(image, {
    ...(snapshot.flip && { imageOrientation: 'flipY' }),
    premultiplyAlpha: snapshot.premultiply ? 'premultiply' : 'none',
    colorSpaceConversion: snapshot.conversion ? 'default' : 'none',
  }).then((bitmap) => {
    if (bitmap.width !== width || bitmap.height !== height) failed();
    else Object.assign(snapshot, { source: bitmap, flip: false, intact: undefined });
  }, failed);
}

/** Returns the bytes that the copy takes. */
function copySource(snapshot: Snapshot, width: number, rows: number, readBack: () => void): number {
  const { source } = snapshot;
  const [fullWidth, fullHeight] = sizeOf(source);
  const tag = tagOf(source);
  // A clone of a bitmap is in main memory even if the original is on the GPU.
  if (tag === 'ImageData' || tag === 'ImageBitmap') snapshot.source = structuredClone(source);
  else if (tag === 'HTMLImageElement' && !isVector(source)) copyImage(snapshot, readBack);
  else {
    copyPixels(snapshot, width, rows);
    // A video's colours may be converted a little differently on the way to a texture.
    if (tag?.includes('Video')) readBack();
    return width * rows * 4;
  }
  return fullWidth * fullHeight * 4;
}

/** A 2D canvas rounds to bytes where an upload need not: in a wider colour space, and in undoing alpha for floats. */
function isOnlyClose(copy: Snapshot, source: TexImageSource, type: number, premultiplied: boolean): boolean {
  if (copy.colorSpace === 'display-p3') return true;
  if (premultiplied || !FLOAT_TYPES.includes(type) || !('getContext' in source)) return false;
  return (copy.source as ImageData).data.some((value, at) => at % 4 === 3 && value % 255);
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
  skipRows: number,
  imageHeight: number,
): void {
  if (depth > 1 && 'getContext' in source) {
    // A canvas may be taller than any copy of it that GL would take, so each layer gets its own.
    for (let layer = 0; layer < depth; layer++)
      storeSource(context, level, box, z + layer, 1, layout, type, source, skipRows + layer * imageHeight, imageHeight);
    return;
  }
  const first = level.surfaceAt(z);
  if (!first) return;
  const covers = contains(box, first);
  if (covers && depth === 1 && !level.index && STREAMABLE.includes(level.format.internal)) {
    first.countFrame();
    if (first.streak > 2 && first.gap < STREAM_GAP_MS) {
      first.noteGpuWrite(true, false);
      first.drawnOver = false;
      first.origin = 'upload';
      if (context.protecting) checkForWipe(source, [first]);
      return;
    }
  }
  const surfaces = Array.from({ length: depth }, (_, layer) => level.surfaceAt(z + layer) as TextureSurface);
  for (const surface of surfaces) surface.noteUpload(covers);
  if (!context.protecting) return;
  const snapshot: Snapshot = {
    source,
    flip: !!pixelStore(context, GL.UNPACK_FLIP_Y_WEBGL),
    premultiply: !!pixelStore(context, GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL),
    conversion: pixelStore(context, GL.UNPACK_COLORSPACE_CONVERSION_WEBGL),
    colorSpace: context.gl['get unpackColorSpace']?.(),
    skipPixels: pixelStore(context, GL.UNPACK_SKIP_PIXELS),
    skipRows,
  };
  const premultiplied = snapshot.premultiply;
  const readBack = (): void => {
    for (const surface of surfaces) if (!surface.owner?.freed) surface.saveSoon();
  };
  try {
    const bytes = copySource(snapshot, box.width, imageHeight * (depth - 1) + box.height, readBack) / depth;
    const close = snapshot.source !== source && isOnlyClose(snapshot, source, type, premultiplied);
    surfaces.forEach((surface, layer) => {
      if (!surface.overBudget)
        surface.add({ ...box, layout, type, premultiply: false, bytes, snapshot, firstRow: layer * imageHeight });
      if (close) surface.noteGpuWrite(false, false);
    });
  } catch {
    // No copy could be made here, so it is content that only the GPU has.
    for (const surface of surfaces) surface.noteGpuWrite(covers, false);
  }
  checkForWipe(source, surfaces);
}

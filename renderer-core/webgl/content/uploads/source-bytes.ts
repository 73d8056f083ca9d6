import { canvasReadsAreHonest, scratchPen } from '../../../platform/scratch-canvas.ts';
import * as GL from '../../gl/constants.ts';
import { tryQuietly } from '../../shadow/borrow.ts';
import { type Snapshot, uploadPatch } from '../../shadow/patches.ts';
import type { Context } from '../../track/context.ts';
import { readNow } from '../batch.ts';
import { fillScratch, withScratchTexture } from '../scratch-texture.ts';

// The two ways to turn part of a canvas, image, bitmap or video into bytes.

/** Under `borrow`: what an 8-bit texture gets from the snapshot. Undefined where reads are falsified. */
export function uploadAndRead(
  context: Context,
  snapshot: Snapshot,
  width: number,
  height: number,
): Uint8Array | undefined {
  let pixels: Uint8Array | undefined;
  const patch = { x: 0, y: 0, width, height, layout: GL.RGBA, type: GL.UNSIGNED_BYTE, premultiply: false, bytes: 0 };
  withScratchTexture(
    context,
    () => {
      fillScratch(context, width, height, null);
      uploadPatch(context, GL.TEXTURE_2D, 0, -1, { ...patch, snapshot });
    },
    () => {
      pixels = readNow(context, width, height);
    },
  );
  return pixels;
}

/** Exactly what GL makes of the source, at the price of waiting for the GPU. */
export function copyThroughGl(
  context: Context,
  original: Snapshot,
  width: number,
  height: number,
): Snapshot | undefined {
  let pixels: Uint8Array | undefined;
  const worked = tryQuietly(context, () => {
    pixels = uploadAndRead(context, original, width, height);
  });
  if (!worked || !pixels) return;
  return {
    source: new ImageData(new Uint8ClampedArray(pixels.buffer as ArrayBuffer), width),
    flip: false,
    premultiply: false,
    conversion: GL.NONE,
    colorSpace: original.colorSpace && 'srgb',
    skipPixels: 0,
    skipRows: 0,
  };
}

/** Paints the source on a software canvas and reads it. Until it is read, a GPU crash can still wipe it. */
export function copyThroughCanvas(
  original: Snapshot,
  width: number,
  height: number,
  [fullWidth, fullHeight]: number[],
): Snapshot | undefined {
  const { source, flip, premultiply, skipPixels, skipRows, colorSpace } = original;
  const pen = canvasReadsAreHonest() && scratchPen(width, height, colorSpace);
  if (!pen) return;
  const top = flip ? height + skipRows - fullHeight : -skipRows;
  pen.drawImage(source as CanvasImageSource, -skipPixels, top, fullWidth, fullHeight);
  const pixels = pen.getImageData(0, 0, width, height);
  const { data } = pixels;
  // The canvas held premultiplied colour. Rounding, which an upload need not do, gives exactly that back.
  for (let alpha = 3; premultiply && alpha < data.length; alpha += 4) {
    if (data[alpha] === 255) continue;
    for (let channel = alpha - 3; channel < alpha; channel++) data[channel] = (data[channel] * data[alpha]) / 255;
  }
  return { ...original, source: pixels, premultiply: false, skipPixels: 0, skipRows: 0 };
}

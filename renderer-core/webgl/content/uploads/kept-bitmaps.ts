import { isTestPattern, PATTERN_SIDE, type Pen, patternImage, scratchPen } from '../../../platform/scratch-canvas.ts';
import * as GL from '../../gl/constants.ts';
import type { Driver } from '../../gl/driver.ts';
import type { Snapshot } from '../../shadow/patches.ts';
import type { Context } from '../../track/context.ts';
import { uploadAndRead } from './source-bytes.ts';

// A bitmap is the cheapest copy of an image, but some browsers keep bitmaps in the GPU process, and they die with it.

let trusted: boolean | undefined;

/** A browser that cannot report the loss of a 2D canvas has made no promise about what outlives its GPU process. */
export function bitmapsOutliveTheGpu(): boolean {
  if (trusted === undefined) {
    const pen = scratchPen(1, 1);
    const reportsLoss = !!pen && 'isContextLost' in pen && 'oncontextlost' in pen.canvas;
    const canCopy = typeof structuredClone === 'function' && typeof createImageBitmap === 'function';
    trusted = reportsLoss && canCopy && 'transferToImageBitmap' in pen.canvas;
  }
  return trusted;
}

/** A bitmap of known pixels, made as our copies are and before them. If it comes through a loss, so have they. */
class Canary {
  private checkedOn: Driver | undefined;
  private alive = true;

  constructor(private readonly source: ImageBitmap) {}

  /** Under `borrow`. It looks once for each rebuild. */
  isAlive(context: Context): boolean {
    if (!this.alive || this.checkedOn === context.gl) return this.alive;
    this.checkedOn = context.gl;
    const settings = { flip: false, premultiply: false, conversion: GL.NONE, colorSpace: undefined };
    const snapshot: Snapshot = { source: this.source, ...settings, skipPixels: 0, skipRows: 0 };
    const pixels = uploadAndRead(context, snapshot, PATTERN_SIDE, PATTERN_SIDE);
    if (pixels && !isTestPattern(pixels)) this.alive = trusted = false;
    return this.alive;
  }
}

let cloned: Canary | undefined;
let decoded: Promise<Canary> | undefined;

/** A clone is in main memory even if the original is on the GPU. */
export function cloneBitmap(context: Context, original: Snapshot): Snapshot {
  if (!cloned) {
    const pen = scratchPen(PATTERN_SIDE, PATTERN_SIDE) as Pen;
    pen.putImageData(patternImage(), 0, 0);
    cloned = new Canary(structuredClone(pen.canvas.transferToImageBitmap()));
  }
  const canary = cloned;
  return { ...original, source: structuredClone(original.source), intact: () => canary.isAlive(context) };
}

/**
 * Replaces the snapshot's image with a bitmap, decoded again with the upload's settings. A 2D canvas would
 * premultiply, which damages data textures.
 */
export async function decodeImage(context: Context, snapshot: Snapshot, failed: () => void): Promise<void> {
  const image = snapshot.source as HTMLImageElement;
  const { naturalWidth, naturalHeight } = image;
  try {
    decoded ??= (async () => new Canary(await createImageBitmap(patternImage())))();
    const bitmap = await createImageBitmap(image, {
      ...(snapshot.flip && { imageOrientation: 'flipY' }),
      premultiplyAlpha: snapshot.premultiply ? 'premultiply' : 'none',
      colorSpaceConversion: snapshot.conversion ? 'default' : 'none',
    });
    const canary = await decoded;
    if (bitmap.width !== naturalWidth || bitmap.height !== naturalHeight) return failed();
    Object.assign(snapshot, { source: bitmap, flip: false, borrowed: false, intact: () => canary.isAlive(context) });
  } catch {
    failed();
  }
}

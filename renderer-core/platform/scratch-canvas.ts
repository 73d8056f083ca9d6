/** 2D canvases of our own, and whether what is read from them is true. */

import type { Canvas } from './canvas.ts';

export type Pen = OffscreenCanvasRenderingContext2D;

const scratches = new WeakSet<Canvas>();

export const isScratch = (canvas: Canvas): boolean => scratches.has(canvas);

/** A 2D context in main memory. Null in a worker of a browser that has none there. */
export function scratchPen(width: number, height: number, colorSpace?: string): Pen | null {
  const settings = { willReadFrequently: true, colorSpace };
  // Some browsers had `OffscreenCanvas` for years before it could draw in 2D.
  const canvas =
    globalThis.OffscreenCanvas && globalThis.OffscreenCanvasRenderingContext2D
      ? new OffscreenCanvas(width, height)
      : globalThis.document && Object.assign(globalThis.document.createElement('canvas'), { width, height });
  if (!canvas) return null;
  scratches.add(canvas);
  return canvas.getContext('2d', settings) as Pen | null;
}

/** Without this, a canvas that was ever copied or exported gives blank copies for good after a GPU crash. */
export function dropCachedCopy(canvas: Canvas): void {
  if ('getAttribute' in canvas) {
    const width = canvas.getAttribute('width');
    canvas.setAttribute('width', width ?? `${canvas.width}`);
    if (width === null) canvas.removeAttribute('width');
  } else {
    // An offscreen canvas keeps it until it is copied at another size.
    const { width, height } = canvas;
    Object.assign(canvas, { width: width === 1 ? 2 : 1, height: 1 });
    scratchPen(1, 1)?.drawImage(canvas, 0, 0);
    Object.assign(canvas, { width, height });
  }
}

/** Noise against fingerprinting may touch only a few pixels in thousands, and spares flat colour. */
export const PATTERN_SIDE = 64;

/** Opaque pixels, each unlike its neighbours. */
export const testPattern = (): Uint8Array<ArrayBuffer> =>
  new Uint8Array(PATTERN_SIDE ** 2 * 4).map((_, at) => (at % 4 === 3 ? 255 : (at * 7919) % 251));

export const patternImage = (): ImageData => new ImageData(new Uint8ClampedArray(testPattern().buffer), PATTERN_SIDE);

export const isTestPattern = (pixels: ArrayLike<number>): boolean =>
  testPattern().every((value, at) => value === pixels[at]);

function readsPatternBack(): boolean {
  const [source, copy] = [0, 1].map(() => scratchPen(PATTERN_SIDE, PATTERN_SIDE));
  if (!source || !copy) return false;
  // A browser may add noise only to what comes from a canvas that has drawn text.
  source.fillText('.', 0, PATTERN_SIDE);
  source.putImageData(patternImage(), 0, 0);
  copy.drawImage(source.canvas, 0, 0);
  return isTestPattern(copy.getImageData(0, 0, PATTERN_SIDE, PATTERN_SIDE).data);
}

let honest: boolean | undefined;

/** False where a browser or an extension falsifies or refuses `getImageData`, to defeat fingerprinting. */
export function canvasReadsAreHonest(): boolean {
  try {
    honest ??= readsPatternBack();
  } catch {
    honest = false;
  }
  return honest;
}

import { canvasReadsAreHonest, scratchPen } from '../platform/scratch-canvas.ts';

const PROBE_SIDE = 128;

/** A copy in main memory. Null if the source is from another origin, or the browser falsifies what it gives. */
export function readImage(
  source: CanvasImageSource,
  width: number,
  height: number,
  colorSpace?: string,
): ImageData | null {
  try {
    const pen = width && height && canvasReadsAreHonest() ? scratchPen(width, height, colorSpace) : null;
    if (pen) pen.imageSmoothingQuality = 'medium';
    pen?.drawImage(source, 0, 0, width, height);
    return pen?.getImageData(0, 0, width, height) ?? null;
  } catch {
    return null;
  }
}

/** Transparent, or black throughout if it is opaque: what a GPU crash leaves. */
export const isBlankImage = ({ data }: ImageData): boolean =>
  data.every((value, at) => value === (at % 4 === 3 ? data[3] : 0));

export function isBlank(source: CanvasImageSource): boolean {
  const image = readImage(source, PROBE_SIDE, PROBE_SIDE);
  return !!image && isBlankImage(image);
}

/** Small pictures of a canvas, and what two of them have in common. */

export const LONGEST_SIDE = 160;
/** A channel may be off by this much before its pixel counts as different. */
const TOLERANCE = 16;

/** Shares of the picture. A caret or a counter may change without anything being wrong. */
export const SAME = 0.001;
export const NEGLIGIBLE = 0.005;
/** A moving object can cover some of what stood still. */
export const COVERED = 0.15;

export const isFlat = ({ data }: ImageData): boolean => data.every((value, at) => Math.abs(value - data[at & 3]) < 4);

function differs(a: ImageData, b: ImageData, at: number, tolerance: number): boolean {
  for (let index = at; index < at + 4; index++) if (Math.abs(a.data[index] - b.data[index]) > tolerance) return true;
  return false;
}

function share({ data: { length } }: ImageData, test: (at: number) => boolean): number {
  let count = 0;
  for (let at = 0; at < length; at += 4) if (test(at)) count++;
  return (count * 4) / length;
}

export const sameSize = (a: ImageData, b: ImageData): boolean => a.width === b.width && a.height === b.height;

export const difference = (a: ImageData, b: ImageData, tolerance = TOLERANCE): number =>
  sameSize(a, b) ? share(a, (at) => differs(a, b, at, tolerance)) : 1;

/** Three bits of each colour and one of alpha. */
const shade = ({ data }: ImageData, at: number): number =>
  ((data[at] >> 5) << 7) | ((data[at + 1] >> 5) << 4) | ((data[at + 2] >> 5) << 1) | (data[at + 3] >> 7);

function palette(image: ImageData): Int32Array {
  const counts = new Int32Array(1024);
  for (let at = 0; at < image.data.length; at += 4) counts[shade(image, at)]++;
  return counts;
}

/** The share of pixels that held still from `earlier` to `before`, in colours that `after` no longer has anywhere. */
export function coloursGone(earlier: ImageData, before: ImageData, after: ImageData): number {
  const left = palette(after);
  return share(before, (at) => !differs(earlier, before, at, 0) && left[shade(before, at)]-- <= 0);
}

/** Painting turns common colours into rare ones. This is whether any pixel went the other way. */
export function inkVanished(before: ImageData, after: ImageData): boolean {
  const counts = palette(after);
  const faded = (at: number): boolean => counts[shade(after, at)] > counts[shade(before, at)];
  return share(before, (at) => faded(at) && differs(before, after, at, TOLERANCE)) > 0;
}

/** A worker has no way to do this at once. */
export function toDataUrl(image: ImageData): string | Promise<string> {
  const { width, height } = image;
  const canvas = globalThis.document?.createElement('canvas') ?? new OffscreenCanvas(1, 1);
  Object.assign(canvas, { width, height });
  (canvas as HTMLCanvasElement).getContext('2d', { willReadFrequently: true })?.putImageData(image, 0, 0);
  if (canvas.toDataURL) return canvas.toDataURL();
  return (canvas as unknown as OffscreenCanvas)
    .convertToBlob()
    .then((blob) => new FileReaderSync().readAsDataURL(blob));
}

declare const FileReaderSync: new () => { readAsDataURL(blob: Blob): string };

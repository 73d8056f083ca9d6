import pixelmatch from 'pixelmatch';
import { PNG } from 'pngjs';

export interface Picture {
  width: number;
  height: number;
  /** RGBA. */
  data: Buffer;
}

/** Above the rounding that differs between two runs of a shader, below what the eye notices. */
const MATCH = { threshold: 0.02, includeAA: true };
const BITS = 3;

const sameSize = (a: Picture, b: Picture) => a.width === b.width && a.height === b.height;

export const identical = (a: Picture, b: Picture): boolean => sameSize(a, b) && a.data.equals(b.data);

export const isFlat = ({ data }: Picture): boolean => data.subarray(4).equals(data.subarray(0, -4));

/** The share of pixels that differ. */
export function pixelDistance(a: Picture, b: Picture): number {
  if (!sameSize(a, b)) return 1;
  return pixelmatch(a.data, b.data, undefined, a.width, a.height, MATCH) / (a.width * a.height);
}

function histogram({ data }: Picture): Float64Array {
  const shares = new Float64Array(2 ** (3 * BITS));
  const level = (at: number) => data[at] >> (8 - BITS);
  for (let at = 0; at < data.length; at += 4) {
    shares[(level(at) << (2 * BITS)) | (level(at + 1) << BITS) | level(at + 2)] += 4 / data.length;
  }
  return shares;
}

/** The share of pixels that would have to change colour if they were free to move. Motion alone keeps it near 0. */
export function colourDistance(a: Picture, b: Picture): number {
  const other = histogram(b);
  return histogram(a).reduce((sum, share, bin) => sum + Math.abs(share - other[bin]), 0) / 2;
}

/** `a`, faded, with the pixels that differ in red. */
export function differencePicture(a: Picture, b: Picture): Picture {
  const { width, height } = a;
  const data = Buffer.alloc(a.data.length, Buffer.of(255, 0, 0, 255));
  if (sameSize(a, b)) pixelmatch(a.data, b.data, data, width, height, MATCH);
  return { width, height, data };
}

export function toDataUrl({ width, height, data }: Picture): string {
  const png = Object.assign(new PNG({ width, height }), { data });
  return `data:image/png;base64,${PNG.sync.write(png).toString('base64')}`;
}

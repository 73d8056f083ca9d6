import pixelmatch from 'pixelmatch';
import { PNG } from 'pngjs';

/** The share of pixels, 0 to 1, that differ between two PNG files. Pictures of different sizes differ wholly. */
export function difference(first, second, threshold = 0.02) {
  const [a, b] = [first, second].map((file) => PNG.sync.read(file));
  if (a.width !== b.width || a.height !== b.height) return 1;
  return (
    pixelmatch(a.data, b.data, undefined, a.width, a.height, { threshold, includeAA: true }) / (a.width * a.height)
  );
}

/** `[r, g, b, a]` of a PNG file, counted from the top left. */
export function pixelAt(file, x, y) {
  const { data, width } = PNG.sync.read(file);
  const start = (y * width + x) * 4;
  return [...data.subarray(start, start + 4)];
}

/** Guards a comparison against two equally blank pictures. */
export function colourCount(file) {
  const { data } = PNG.sync.read(file);
  const colours = new Set();
  for (let start = 0; start < data.length; start += 4) colours.add(data.readUInt32LE(start));
  return colours.size;
}

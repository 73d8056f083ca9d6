/** Part of an image. Part of a buffer is a box one row high, in bytes. */
export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export type Size = Pick<Box, 'width' | 'height'>;

export const areaOf = ({ width, height }: Size): number => width * height;

export const contains = (outer: Box, inner: Box): boolean =>
  outer.x <= inner.x &&
  outer.y <= inner.y &&
  outer.x + outer.width >= inner.x + inner.width &&
  outer.y + outer.height >= inner.y + inner.height;

export const byteRange = (offset: number, length: number): Box => ({ x: offset, y: 0, width: length, height: 1 });

type Choice = (a: number, b: number) => number;

const combiner =
  (start: Choice, end: Choice) =>
  (a: Box, b: Box): Box => {
    const [x, y] = [start(a.x, b.x), start(a.y, b.y)];
    const width = Math.max(0, end(a.x + a.width, b.x + b.width) - x);
    return { x, y, width, height: Math.max(0, end(a.y + a.height, b.y + b.height) - y) };
  };

export const overlapOf = combiner(Math.max, Math.min);
export const boundsOf = combiner(Math.min, Math.max);

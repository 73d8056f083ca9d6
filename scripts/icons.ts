import { PNG } from 'pngjs';

type Point = [x: number, y: number];
type Colour = [red: number, green: number, blue: number];

const CHIP: Colour = [22, 40, 72];
const PINS: Colour = [120, 144, 180];
const PULSE: Colour = [74, 235, 160];

/** In a square from -1 to 1, y downwards. */
const PULSE_LINE: Point[] = [
  [-0.58, 0.06],
  [-0.32, 0.06],
  [-0.14, -0.46],
  [0.12, 0.48],
  [0.3, 0.06],
  [0.58, 0.06],
];
const PIN_LINES = [-0.44, 0, 0.44].flatMap((at): Point[][] => [
  [
    [at, -0.9],
    [at, 0.9],
  ],
  [
    [-0.9, at],
    [0.9, at],
  ],
]);

function distanceToLine([x, y]: Point, line: Point[]): number {
  const distances = line.slice(1).map(([toX, toY], index) => {
    const [fromX, fromY] = line[index];
    const [dx, dy] = [toX - fromX, toY - fromY];
    const along = Math.min(1, Math.max(0, ((x - fromX) * dx + (y - fromY) * dy) / (dx * dx + dy * dy)));
    return Math.hypot(x - fromX - along * dx, y - fromY - along * dy);
  });
  return Math.min(...distances);
}

function colourAt(point: Point): Colour | undefined {
  if (distanceToLine(point, PULSE_LINE) < 0.085) return PULSE;
  if (Math.hypot(...point.map((value) => Math.max(0, Math.abs(value) - 0.58))) < 0.2) return CHIP;
  if (PIN_LINES.some((pin) => distanceToLine(point, pin) < 0.08)) return PINS;
}

const SAMPLES = 4;

/** A chip with a pulse, as a PNG. */
export function drawIcon(size: number): Buffer {
  const image = new PNG({ width: size, height: size });
  const position = (pixel: number, sample: number) => ((pixel + (sample + 0.5) / SAMPLES) / size) * 2 - 1;
  for (let pixel = 0; pixel < size * size; pixel++) {
    const colours = Array.from({ length: SAMPLES ** 2 }, (_, sample) =>
      colourAt([
        position(pixel % size, sample % SAMPLES),
        position(Math.floor(pixel / size), Math.floor(sample / SAMPLES)),
      ]),
    ).filter((colour) => colour !== undefined);
    const mean = (channel: number) => colours.reduce((sum, colour) => sum + colour[channel], 0) / (colours.length || 1);
    image.data.set([mean(0), mean(1), mean(2), (255 * colours.length) / SAMPLES ** 2], pixel * 4);
  }
  return PNG.sync.write(image);
}

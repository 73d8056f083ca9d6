import type { Pen } from '../platform/scratch-canvas.ts';
import { isObject, tagOf } from '../platform/values.ts';

// What each member of a 2D context does, and how a call is kept so that it can be made again.

export type PenKind = 'paint' | 'path' | 'state' | 'set' | 'read';

const KINDS: [PenKind | null, string][] = [
  ['read', 'getImageData getTransform getLineDash isPointInPath isPointInStroke'],
  ['path', 'beginPath closePath moveTo lineTo arc arcTo ellipse rect roundRect bezierCurveTo quadraticCurveTo'],
  ['state', 'save restore clip scale rotate translate transform setTransform resetTransform setLineDash'],
  [null, 'createConicGradient createLinearGradient createRadialGradient createImageData createPattern'],
  [null, 'constructor getContextAttributes isContextLost measureText'],
];

/** Null for a method that neither changes the canvas nor depends on it. One that we do not know may paint. */
export const kindOfMethod = (name: string): PenKind | null =>
  (KINDS.find(([, names]) => names.split(' ').includes(name)) ?? ['paint' as const])[0];

export interface PenCall {
  kind: PenKind;
  name: string;
  args: unknown[];
  /** For an image, whose address the page may change. */
  src?: string;
}

type Members = Record<string, unknown>;

export function makeCall(pen: Pen, { kind, name, args }: PenCall): unknown {
  if (kind === 'set') return Reflect.set(pen, name, args[0]);
  return Reflect.apply((pen as unknown as Members)[name] as () => unknown, pen, args);
}

/** By tag. Canvases, patterns, bitmaps, videos and pixels are not here: they may change or be wiped. */
const KEEPERS: Record<string, ((value: never) => unknown) | undefined> = {
  CanvasGradient: (value) => value,
  HTMLImageElement: (image: HTMLImageElement) => (image.complete ? image : undefined),
  Path2D: (path: Path2D) => new Path2D(path),
  DOMMatrix: (matrix: DOMMatrix) => DOMMatrix.fromMatrix(matrix),
};

/** Undefined if an argument may change before the call is made again. */
export function keepCall(kind: PenKind, name: string, args: unknown[]): PenCall | undefined {
  if (!args.some(isObject)) return { kind, name, args };
  const kept = args.map((value) => {
    if (!isObject(value)) return value ?? null;
    return Array.isArray(value) ? value.slice() : KEEPERS[tagOf(value) ?? '']?.(value as never);
  });
  if (!kept.includes(undefined)) return { kind, name, args: kept, src: (args[0] as HTMLImageElement)?.currentSrc };
}

export const isStillTrue = ({ args, src }: PenCall): boolean => (args[0] as HTMLImageElement)?.currentSrc === src;

/** The calls that give a new context the attributes, transform and dashes of this one. */
export function stateOf(pen: Pen, attributes: string[]): PenCall[] {
  return [
    ...attributes.map((name): PenCall => ({ kind: 'set', name, args: [(pen as unknown as Members)[name]] })),
    { kind: 'state', name: 'setTransform', args: [pen.getTransform()] },
    { kind: 'state', name: 'setLineDash', args: [pen.getLineDash()] },
  ];
}

function boxOf(name: string, args: unknown[]): number[] | undefined {
  const { width, height } = (args[0] ?? {}) as ImageData;
  if (name === 'clearRect' || name === 'fillRect') return args as number[];
  if (name !== 'drawImage' && !(name === 'putImageData' && args.length === 3)) return;
  return (args.length === 3 ? [args[1], args[2], width, height] : args.slice(-4)) as number[];
}

/** Whether a paint leaves nothing of what was there. An image or a gradient does so only if it is opaque. */
export function coverOf(pen: Pen, name: string, args: unknown[]): 'surely' | 'likely' | null {
  const box = boxOf(name, args);
  if (!box) return name === 'reset' ? 'surely' : null;
  const [x, y, width, height] = box;
  const { a = 1, b = 0, c = 0, d = 1, e = 0, f = 0 } = name === 'putImageData' ? {} : pen.getTransform();
  const spans = (from: number, to: number, side: number): boolean =>
    Math.min(from, to) < 0.01 && Math.max(from, to) > side - 0.01;
  if (b || c || !spans(x * a + e, (x + width) * a + e, pen.canvas.width)) return null;
  if (!spans(y * d + f, (y + height) * d + f, pen.canvas.height)) return null;
  if (name === 'clearRect' || name === 'putImageData' || pen.globalCompositeOperation === 'copy') return 'surely';
  if (pen.globalAlpha < 1 || pen.globalCompositeOperation !== 'source-over') return null;
  if (name === 'drawImage' || typeof pen.fillStyle !== 'string') return 'likely';
  // A colour is written with a hash only if it is opaque.
  return pen.fillStyle[0] === '#' ? 'surely' : null;
}

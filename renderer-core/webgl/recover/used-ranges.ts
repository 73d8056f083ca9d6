import * as GL from '../gl/constants.ts';
import { elementBytes, type NumberArray, PIXEL_TYPES, pixelBytes } from '../gl/pixel-types.ts';
import { slotOf } from '../gl/uniforms.ts';
import { pixelStoreAfterJournal } from '../shadow/pending.ts';
import { type Call, isOneOf } from '../track/call.ts';
import type { Context } from '../track/context.ts';

// A page may pass its whole heap and have a call read a few bytes of it. These narrow a call's arguments to what it
// reads, without copying anything yet. Input that is too short stays too short, so that GL raises the same error.

type List = NumberArray | DataView | unknown[];
type Narrower = (args: unknown[], context: Context) => void;

const isList = (value: unknown): value is List => ArrayBuffer.isView(value) || Array.isArray(value);
const lengthOf = (list: List): number => ('length' in list ? list.length : list.byteLength);
/** The browser wraps sizes, counts and enums into 32 bits, and offsets into 64. */
const whole = (value: unknown): number => Number(value) | 0;
const offsetOf = (value: unknown): number => Math.trunc(Number(value)) || 0;

function part(list: List, start: number, count: number): List {
  if (Array.isArray(list)) return list.slice(start, start + count);
  if ('length' in list) return list.subarray(start, start + count);
  // A view of a detached buffer cannot be made, and has nothing to leave out.
  return list.byteLength ? new DataView(list.buffer, list.byteOffset + start, count) : list;
}

/** Keeps `count` elements of the list at `at`, or all that remain. Its offset is the next argument, if it has one. */
function keep(args: unknown[], at: number, hasOffset: boolean, count?: number): void {
  const list = args[at];
  if (!isList(list)) return;
  const start = hasOffset ? offsetOf(args[at + 1]) : 0;
  const remaining = lengthOf(list) - start;
  const startsInside = start >= 0 && remaining >= 0;
  const wanted = count ?? remaining;
  args[at] = startsInside && wanted >= 0 && wanted <= remaining ? part(list, start, wanted) : part(list, 0, 0);
  if (start) args[at + 1] = startsInside ? 0 : 1;
}

/** WebGL 2's `srcOffset` and `length`, where a length of 0 means the rest. */
const ranged =
  (at: number, offsetAt = at + 1): Narrower =>
  (args, { webgl2 }) => {
    if (!webgl2 || args.length <= offsetAt) return;
    const pair = [args[at], args[offsetAt]];
    keep(pair, 0, true, whole(args[offsetAt + 1]) || undefined);
    [args[at], args[offsetAt]] = pair;
  };

/** Browsers agree on the range of a compressed image only in an array of bytes. */
const blocks =
  (at: number): Narrower =>
  (args, context) => {
    if ((args[at] as Uint8Array | null)?.BYTES_PER_ELEMENT === 1) ranged(at)(args, context);
  };

const attribute =
  (count: number): Narrower =>
  (args) =>
    keep(args, 1, false, count);

const uniform =
  (at: number): Narrower =>
  (args, context) => {
    const given = args[at];
    ranged(at)(args, context);
    const list = args[at];
    if (!isList(list) || !isList(given)) return;
    // An empty list is an error even with no location, which a range past the end is not.
    if (!lengthOf(list) && lengthOf(given)) args.splice(at, 2, part(given, 0, 1), 1);
    // Values past the uniform's end are ignored. Whether there are any, and whether they are whole elements, matters.
    // Every setter's size divides this number.
    const period = 144;
    const needed = slotOf(args[0])?.values.length ?? 0;
    const surplus = Math.max(0, Math.floor((lengthOf(list) - needed - 1) / period)) * period;
    if (!surplus) return;
    args[at] = part(list, 0, lengthOf(list) - surplus);
    if (args.length > at + 2) args[at + 2] = 0;
  };

/** Each list is followed by its offset, which must lie inside it even when nothing is drawn. */
const multiDraw: Narrower = (args) => {
  const lastList = args.map(isList).lastIndexOf(true);
  const count = Math.max(1, whole(args[lastList + 2]));
  for (let at = 1; at <= lastList; at++) keep(args, at, true, count);
};

/** The rows that an upload reads from a larger image. `starts` are in bytes from the start of `pixels`. */
export class ScatteredRows {
  constructor(
    readonly pixels: NumberArray,
    readonly starts: number[],
    readonly rowBytes: number,
  ) {}
}

/** Under this size, leaving out the gaps between rows is not worth the work. */
const SMALL_BYTES = 1024;

/** Follows "Pixel store parameter constraints" in the WebGL 2 specification. */
const upload =
  (sizeAt: number, at: number, layered = false): Narrower =>
  (args, context) => {
    const pixels = args[at];
    const [layout, type] = [whole(args[at - 2]), whole(args[at - 1])];
    if (!ArrayBuffer.isView(pixels) || !PIXEL_TYPES[type]) return;

    const [width, height, depth = 1] = args.slice(sizeAt, sizeAt + (layered ? 3 : 2)).map(whole);
    const setting = (pname: number): number => pixelStoreAfterJournal(context, pname);
    const unit = pixelBytes(layout, type);
    const alignment = setting(GL.UNPACK_ALIGNMENT);
    const stride = Math.ceil(((setting(GL.UNPACK_ROW_LENGTH) || width) * unit) / alignment) * alignment;
    const layerStride = ((layered && setting(GL.UNPACK_IMAGE_HEIGHT)) || height) * stride;
    const first =
      (layered ? setting(GL.UNPACK_SKIP_IMAGES) * layerStride : 0) +
      setting(GL.UNPACK_SKIP_ROWS) * stride +
      setting(GL.UNPACK_SKIP_PIXELS) * unit;
    const rowBytes = width * unit;
    const isEmpty = Math.min(width, height, depth) <= 0;
    // An array with nothing in it counts as no array, which can change the error.
    const end = isEmpty ? 1 : first + (depth - 1) * layerStride + (height - 1) * stride + rowBytes;
    keep(args, at, context.webgl2, Math.ceil(end / elementBytes(pixels)));

    const kept = args[at] as NumberArray;
    if (kept.byteLength <= SMALL_BYTES || kept.byteLength <= 2 * rowBytes * height * depth || !('length' in kept))
      return;
    const starts = Array.from(
      { length: height * depth },
      (_, row) => first + Math.floor(row / height) * layerStride + (row % height) * stride,
    );
    args[at] = new ScatteredRows(kept, starts, rowBytes);
  };

const NARROWERS: [calls: string[], narrow: Narrower][] = [
  [['bufferData'], ranged(1, 3)],
  [['bufferSubData'], ranged(2)],
  [['texImage2D'], upload(3, 8)],
  [['texImage3D'], upload(3, 9, true)],
  [['texSubImage2D'], upload(4, 8)],
  [['texSubImage3D'], upload(5, 10, true)],
  [['compressedTexImage2D'], blocks(6)],
  [['compressedTexImage3D', 'compressedTexSubImage2D'], blocks(7)],
  [['compressedTexSubImage3D'], blocks(9)],
  [['uniformVector'], uniform(1)],
  [['uniformMatrix'], uniform(2)],
  [['vertexAttrib1fv'], attribute(1)],
  [['vertexAttrib2fv'], attribute(2)],
  [['vertexAttrib3fv'], attribute(3)],
  [['vertexAttrib4fv', 'vertexAttribI4iv', 'vertexAttribI4uiv'], attribute(4)],
  [
    ['clearBufferfv', 'clearBufferiv', 'clearBufferuiv'],
    (args) => keep(args, 2, true, whole(args[0]) === GL.COLOR ? 4 : 1),
  ],
  [['draw'], multiDraw],
];

export function usedRanges(context: Context, call: Call, args: unknown[]): unknown[] {
  const narrowed = [...args];
  NARROWERS.find(([calls]) => isOneOf(call, calls))?.[1](narrowed, context);
  return narrowed;
}

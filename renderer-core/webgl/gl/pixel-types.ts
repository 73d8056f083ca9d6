import { tagOf } from '../../platform/values.ts';
import * as GL from './constants.ts';

export type NumberArray = Int8Array | Uint8Array | Int16Array | Uint16Array | Int32Array | Uint32Array | Float32Array;

export interface NumberArrayConstructor {
  new (length: number): NumberArray;
  new (buffer: ArrayBufferLike, byteOffset?: number, length?: number): NumberArray;
  readonly BYTES_PER_ELEMENT: number;
  readonly name: string;
}

/** The array that carries a type and, for a packed type, each channel's bits. */
export const PIXEL_TYPES: Record<number, [array: NumberArrayConstructor, bits?: number[]] | undefined> = {
  [GL.BYTE]: [Int8Array],
  [GL.UNSIGNED_BYTE]: [Uint8Array],
  [GL.SHORT]: [Int16Array],
  [GL.UNSIGNED_SHORT]: [Uint16Array],
  [GL.INT]: [Int32Array],
  [GL.UNSIGNED_INT]: [Uint32Array],
  [GL.FLOAT]: [Float32Array],
  [GL.HALF_FLOAT]: [Uint16Array],
  [GL.HALF_FLOAT_OES]: [Uint16Array],
  [GL.UNSIGNED_SHORT_5_6_5]: [Uint16Array, [5, 6, 5]],
  [GL.UNSIGNED_SHORT_4_4_4_4]: [Uint16Array, [4, 4, 4, 4]],
  [GL.UNSIGNED_SHORT_5_5_5_1]: [Uint16Array, [5, 5, 5, 1]],
  [GL.UNSIGNED_INT_2_10_10_10_REV]: [Uint32Array, [10, 10, 10, 2]],
  [GL.UNSIGNED_INT_10F_11F_11F_REV]: [Uint32Array, [11, 11, 10]],
  [GL.UNSIGNED_INT_5_9_9_9_REV]: [Uint32Array, [9, 9, 9, 5]],
  [GL.UNSIGNED_INT_24_8]: [Uint32Array, [24, 8]],
  [GL.FLOAT_32_UNSIGNED_INT_24_8_REV]: [Uint32Array],
};

export const arrayFor = (type: number): NumberArrayConstructor => PIXEL_TYPES[type]?.[0] ?? Uint8Array;

export const COLOR_LAYOUTS = [GL.RED, GL.RG, GL.RGB, GL.RGBA];
export const INTEGER_LAYOUTS = [GL.RED_INTEGER, GL.RG_INTEGER, GL.RGB_INTEGER, GL.RGBA_INTEGER];

const OTHER_CHANNELS: Record<number, number> = {
  [GL.LUMINANCE_ALPHA]: 2,
  [GL.DEPTH_STENCIL]: 2,
  [GL.SRGB_EXT]: 3,
  [GL.SRGB_ALPHA_EXT]: 4,
};

/** A layout is what GL calls an upload's `format`: which channels there are. */
export const channelsOf = (layout: number): number =>
  COLOR_LAYOUTS.indexOf(layout) + 1 || INTEGER_LAYOUTS.indexOf(layout) + 1 || OTHER_CHANNELS[layout] || 1;

export const pixelBytes = (layout: number, type: number): number =>
  arrayFor(type).BYTES_PER_ELEMENT * (PIXEL_TYPES[type]?.[1] ? 1 : channelsOf(layout));

export const carries = (view: ArrayBufferView, type: number): boolean =>
  tagOf(view) === arrayFor(type).name || (type === GL.UNSIGNED_BYTE && tagOf(view) === 'Uint8ClampedArray');

export const elementBytes = (view: ArrayBufferView): number => (view as NumberArray).BYTES_PER_ELEMENT ?? 1;

export const bytesOf = (view: ArrayBufferView): Uint8Array =>
  view instanceof Uint8Array ? view : new Uint8Array(view.buffer, view.byteOffset, view.byteLength);

/** The bytes as the kind of array that carries the type. */
export function viewAs(type: number, { buffer, byteOffset, length }: Uint8Array): NumberArray {
  const array = arrayFor(type);
  return new array(buffer, byteOffset, length / array.BYTES_PER_ELEMENT);
}

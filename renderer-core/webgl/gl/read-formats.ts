import * as GL from './constants.ts';
import { type Format, isInteger } from './formats.ts';
import { arrayFor, channelsOf, type NumberArray, PIXEL_TYPES } from './pixel-types.ts';

/** The one way that `readPixels` must accept for a format, and the type that our copy is kept and uploaded in. */
export interface ReadPlan {
  layout: number;
  type: number;
  keptType: number;
}

const SIGNED = [GL.BYTE, GL.SHORT, GL.INT];
const HALVES = [GL.HALF_FLOAT, GL.HALF_FLOAT_OES];
const PACKED_FLOATS = [GL.UNSIGNED_INT_10F_11F_11F_REV, GL.UNSIGNED_INT_5_9_9_9_REV];

export function readPlan(format: Format): ReadPlan {
  const [own] = format.types;
  if (isInteger(format))
    return { layout: GL.RGBA_INTEGER, type: SIGNED.includes(own) ? GL.INT : GL.UNSIGNED_INT, keptType: own };
  if (PACKED_FLOATS.includes(own)) return { layout: GL.RGBA, type: GL.FLOAT, keptType: GL.HALF_FLOAT };
  const packedShort = PIXEL_TYPES[own]?.[1] && own !== GL.UNSIGNED_INT_2_10_10_10_REV;
  return {
    layout: GL.RGBA,
    type: HALVES.includes(own) ? GL.FLOAT : packedShort ? GL.UNSIGNED_BYTE : own,
    keptType: own,
  };
}

/** Exact for a float that was a half, which is all that we give it. */
export function toHalf(bits: number): number {
  const sign = (bits >>> 16) & 0x8000;
  const exponent = ((bits >>> 23) & 0xff) - 112;
  const fraction = bits & 0x7fffff;
  if (exponent >= 31) return sign | 0x7c00 | (fraction && 0x200);
  if (exponent > 0) return sign | (exponent << 10) | (fraction >>> 13);
  return exponent < -10 ? sign : sign | ((fraction | 0x800000) >>> (14 - exponent));
}

/** The commonest case, as of an opaque canvas. Four pixels at a time become three words. */
function dropAlpha(pixels: ArrayBuffer): Uint8Array {
  const from = new Int32Array(pixels);
  const to = new Int32Array(Math.ceil((from.length * 3) / 4));
  for (let read = 0, write = 0; read < from.length; read += 4, write += 3) {
    to[write] = (from[read] & 0xffffff) | (from[read + 1] << 24);
    to[write + 1] = ((from[read + 1] >> 8) & 0xffff) | (from[read + 2] << 16);
    to[write + 2] = ((from[read + 2] >> 16) & 0xff) | (from[read + 3] << 8);
  }
  return new Uint8Array(to.buffer, 0, from.length * 3);
}

/** Turns four-channel pixels from `readPixels` into the format's own channels and size. Undefined if they have those. */
export function narrowing(
  format: Format,
  { type, keptType }: ReadPlan,
): ((pixels: ArrayBuffer) => NumberArray) | undefined {
  const channels = channelsOf(format.layout);
  if (type === keptType && channels === 4) return;
  if (type === GL.UNSIGNED_BYTE && keptType === type && channels === 3) return dropAlpha;
  const bits = PIXEL_TYPES[keptType]?.[1];
  const half = HALVES.includes(keptType);
  return (pixels) => {
    const source = half ? new Uint32Array(pixels) : new (arrayFor(type))(pixels);
    const count = source.length / 4;
    const kept = new (arrayFor(keptType))(bits ? count : count * channels);
    for (let pixel = 0; pixel < count; pixel++) {
      for (let channel = 0; channel < channels; channel++) {
        const value = source[pixel * 4 + channel];
        if (!bits) kept[pixel * channels + channel] = half ? toHalf(value) : value;
        else if (type !== GL.UNSIGNED_BYTE) kept[pixel] |= value << (channel * 10);
        else kept[pixel] = (kept[pixel] << bits[channel]) | Math.round((value * ((1 << bits[channel]) - 1)) / 255);
      }
    }
    return kept;
  };
}

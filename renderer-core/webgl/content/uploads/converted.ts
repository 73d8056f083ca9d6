import { isObject, tagOf } from '../../../platform/values.ts';
import { type Format, isInteger } from '../../gl/formats.ts';
import { PIXEL_TYPES } from '../../gl/pixel-types.ts';
import type { Surface } from '../../shadow/surface.ts';
import type { Level } from '../../shadow/texture-levels.ts';
import type { Context } from '../../track/context.ts';
import { save } from '../checkpoints.ts';
import { isImageSource, type Region, type Writer } from './unpacking.ts';

// A browser may convert a source on the GPU, with other results than our copy of that source would give.

/** An image is read back at once only if that moves little more than the upload did. */
const SMALL_BYTES = 2 ** 16;
const MAX_PIXELS_PER_UPLOADED = 4;

const isPacked = (type: number): boolean => !!PIXEL_TYPES[type]?.[1];

/** The GPU filters a video's colours in its own way, and rounds to packed and integer formats unlike the CPU. */
function mayDiffer(source: unknown, format: Format, type: number): boolean {
  const tag = tagOf(source) ?? '';
  // Bytes may be given for a packed format.
  const rounds = isInteger(format) || isPacked(type) || (format.renderable === true && isPacked(format.types[0]));
  return tag.includes('Video') || (rounds && /Canvas|Bitmap/.test(tag));
}

const holdsSnapshot = ({ patches }: Surface): boolean => patches.some(({ snapshot }) => snapshot);

function readResult(context: Context, surface: Surface, { width, height }: Region): void {
  // A stream gets no copy.
  if (!holdsSnapshot(surface) || (surface.dirty && surface.origin === 'upload')) return;
  const isCheap =
    surface.bytes <= SMALL_BYTES || surface.width * surface.height <= width * height * MAX_PIXELS_PER_UPLOADED;
  if (isCheap) save(context, [surface], true);
  if (!holdsSnapshot(surface)) return;
  surface.noteGpuWrite(false, false);
  surface.saveSoon();
}

/** Follows such an upload by reading back what it made. */
export function withResult(
  where: Region,
  type: number,
  source: unknown,
  write: Writer | undefined,
): Writer | undefined {
  if (!write || !isObject(source) || ArrayBuffer.isView(source) || !where.width || !where.height) return write;
  return (level) => {
    write(level);
    const { context } = level.texture;
    if (!context.protecting || !mayDiffer(source, level.format, type)) return;
    for (const surface of level.surfaces.slice(where.z, where.z + where.depth)) readResult(context, surface, where);
  };
}

/** Chromium makes some uploads of a source that it should refuse, such as one that names another format. */
export function noteStrayCopy(level: Level | undefined, source: unknown, where?: Region): void {
  if (!isImageSource(source)) return;
  const { z = 0, depth = 1 } = where ?? {};
  for (let layer = z; layer < z + depth; layer++) level?.surfaceAt(layer)?.noteGpuWrite(false, false);
}

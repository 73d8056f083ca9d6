import type { Box } from '../gl/box.ts';
import * as GL from '../gl/constants.ts';
import type { Format } from '../gl/formats.ts';
import { readPlan } from '../gl/read-formats.ts';
import { tryQuietly } from '../shadow/borrow.ts';
import { Digests, gridOf } from '../shadow/digests.ts';
import { specifyLike } from '../shadow/quad.ts';
import type { Surface } from '../shadow/surface.ts';
import { unitsOf } from '../shadow/textures.ts';
import type { Batch, PixelForm, TwoRounds } from './batch.ts';
import { digestShader } from './digest-shaders.ts';
import { canDrawAside, drawAside } from './draw-aside.ts';
import { withScratchTexture } from './scratch-texture.ts';
import { setAside } from './set-aside.ts';

// A brush stroke and a full-screen pass are the same calls, so only the GPU knows what a draw has changed. It gives a
// digest of each tile, and the tiles whose digests are new are read.

/** Reading this much is cheaper than finding out what to leave. */
const SMALL_BYTES = 2 ** 20;
/** An image that changes all over is compared twice in a row, and then read whole up to this many times. */
const MAX_REST = 16;

interface Luck {
  /** How many comparisons in a row have found that most had changed. */
  misses: number;
  /** How many reads are to be made without one. */
  rest: number;
}

const lucks = new WeakMap<Surface, Luck>();

function noteComparison(surface: Surface, hasMissed: boolean): void {
  const misses = hasMissed ? (lucks.get(surface)?.misses ?? 0) + 1 : 0;
  lucks.set(surface, { misses, rest: misses && misses % 2 === 0 ? Math.min(misses, MAX_REST) : 0 });
}

/** The first read of an image that was cleared and drawn is often its only one, and has to take it all. */
function isWorthComparing(surface: Surface): boolean {
  if (surface.unsavedBytes <= SMALL_BYTES || !(surface.drawnOver || surface.patches.length)) return false;
  const luck = lucks.get(surface);
  return !(luck && luck.rest-- > 0) && canDrawAside(surface.context);
}

type Keeper = (data: Uint8Array[], parts?: Box[]) => boolean;

/** Returns whether it could begin. */
function readChangedTiles(surface: Surface, batch: Batch, format: Format, form: PixelForm, keep: Keeper): boolean {
  const { context } = surface;
  const { gl } = context;
  const shader = digestShader(context, format, surface);
  const aside = shader && setAside(context, format, surface);
  if (!aside) return false;
  const grid = gridOf(surface);
  let digests: Digests | undefined;
  let parts: Box[] | undefined;
  const rounds: TwoRounds = {
    first: { size: grid, form: readPlan(shader.format) },
    form,
    choose(bytes) {
      digests = bytes && new Digests(surface, shader.format.bytes / 4, new Int32Array(bytes.buffer));
      const earlier = surface.hasBlankCopy ? digests?.ofBlank() : surface.digests;
      const changed = earlier && digests?.changedSince(earlier);
      noteComparison(surface, !changed);
      parts = surface.ifTheyFit(changed);
      return parts;
    },
    receive(...data) {
      const isKept = keep(data, parts);
      if (isKept) surface.digests = digests;
      return isKept;
    },
  };
  const drawDigests = (): void =>
    drawAside(context, shader.source, () => {
      gl.bindTexture(GL.TEXTURE_2D, aside.texture);
      gl.bindSampler?.(unitsOf(context).active, null);
      gl.viewport(0, 0, grid.width, grid.height);
    });
  withScratchTexture(
    context,
    () => specifyLike(context, { ...grid, format: shader.format }),
    () => {
      // If GL refuses the draw, no digest is known and all is read.
      tryQuietly(context, drawDigests);
      batch.readInTwoRounds(surface, aside, rounds);
    },
  );
  return true;
}

/** Reads the bound framebuffer, which has this format, into the surface's copy as pixels of `keptType`. */
export function readImage(surface: Surface, batch: Batch, format: Format, form: PixelForm, keptType: number): true {
  const keep: Keeper = (data, parts) => data.every((bytes, index) => surface.keep(keptType, bytes, parts?.[index]));
  if (!batch.atOnce && isWorthComparing(surface) && readChangedTiles(surface, batch, format, form, keep)) return true;
  const parts = surface.unsavedParts;
  batch.readPixels(surface, form, surface, (...data) => keep(data, parts), { parts, format });
  return true;
}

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
/** Where two comparisons in a row have come to nothing, up to this many reads are made without one. */
const MAX_REST = 16;

interface Misses {
  count: number;
  /** How many reads are still to be made without a comparison. */
  rest: number;
}

const misses = new WeakMap<Surface, Misses>();

function noteMiss(surface: Surface): void {
  const count = (misses.get(surface)?.count ?? 0) + 1;
  misses.set(surface, { count, rest: count % 2 ? 0 : Math.min(count, MAX_REST) });
}

/** Returns whether this read is one of a rest. */
function takeRest(surface: Surface): boolean {
  const missed = misses.get(surface);
  return !!missed && missed.rest-- > 0;
}

/** The first read of an image that was cleared and drawn is often its only one, and has to take it all. */
const isWorthComparing = ({ unsavedBytes, drawnOver, patches, context }: Surface): boolean =>
  unsavedBytes > SMALL_BYTES && (drawnOver || patches.length > 0) && canDrawAside(context);

type Keeper = (data: Uint8Array[], parts?: Box[]) => boolean;

/** Returns whether it could begin. */
function readChangedTiles(surface: Surface, batch: Batch, format: Format, form: PixelForm, keep: Keeper): boolean {
  const { context, copyEdits } = surface;
  const { gl } = context;
  const shader = digestShader(context, format, surface);
  const aside = shader && setAside(context, format, surface);
  if (!aside) return false;
  const grid = gridOf(surface);
  let digests: Digests | undefined;
  let changed: Box[] | undefined;
  let parts: Box[] | undefined;
  const rounds: TwoRounds = {
    first: { size: grid, form: readPlan(shader.format) },
    form,
    choose(bytes) {
      digests = bytes && new Digests(surface, shader.format.bytes / 4, new Int32Array(bytes.buffer));
      const earlier = surface.hasBlankCopy ? digests?.ofBlank() : surface.digests;
      // Parts cannot go on a copy that an upload has changed meanwhile.
      changed = earlier && surface.copyEdits === copyEdits ? digests?.changedSince(earlier) : undefined;
      noteMiss(surface);
      parts = surface.ifTheyFit(changed);
      return parts;
    },
    receive(...data) {
      const isKept = keep(data, parts);
      if (isKept) surface.digests = digests;
      if (changed) misses.delete(surface);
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
  const compares = !batch.atOnce && isWorthComparing(surface) && !takeRest(surface);
  if (compares && readChangedTiles(surface, batch, format, form, keep)) return true;
  const parts = surface.unsavedParts;
  batch.readPixels(surface, form, surface, (...data) => keep(data, parts), { parts, format });
  return true;
}

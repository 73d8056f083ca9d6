import { Hook, stateOn } from '../../lifecycle/hooks.ts';
import type { Program } from '../shadow/programs.ts';
import type { Texture } from '../shadow/textures.ts';
import type { Context } from '../track/context.ts';

/** Which draws are looked at closely, to see what they sample. The rest keep their fast path. */
export const inspectionOf = stateOn((_: Context) => ({
  /** Every draw up to this frame. */
  untilFrame: 0,
  /** When that was last asked for. */
  at: Number.NEGATIVE_INFINITY,
  /** And this many more, in whatever frame. */
  draws: 0,
  /** Whether a draw replaces its whole target is measured even without protection. */
  coverage: false,
}));

/** An inspected draw that GL can run. */
export const drew = new Hook<Context, Program>();
/** That draw samples the texture. */
export const sampled = new Hook<Context, Texture>();

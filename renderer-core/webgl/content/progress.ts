import type { Clock } from '../../lifecycle/clock.ts';
import type { Circumstances } from '../../lifecycle/cycle.ts';
import { stateOn } from '../../lifecycle/hooks.ts';
import { timing } from '../../platform/timing.ts';
import * as GL from '../gl/constants.ts';
import { isAlive } from '../gl/driver.ts';
import type { Link } from '../gl/link.ts';
import { borrow } from '../shadow/borrow.ts';
import { drawingBufferOf } from '../shadow/picture.ts';
import { programsOf } from '../shadow/programs.ts';
import { scratchTarget } from '../shadow/quad.ts';
import type { Context } from '../track/context.ts';

/** What our own waits for the GPU have shown of how it gets on with the page's work. */
class Progress {
  /** All that was asked of it before this time is done. */
  finishedAt = 0;
  /** How long it had kept us waiting when we last looked, or when it died. */
  stalledMs = 0;
  /** For how much of that time the page had begun no frame. A GPU that is only slow lets frames go on. */
  frozenMs = 0;

  constructor(private readonly clock: Clock) {}

  /** We have waited since `askedAt`. */
  noteWait(askedAt: number, finished: boolean): void {
    const now = timing.now();
    this.stalledMs = finished ? 0 : Math.max(this.stalledMs, now - askedAt);
    this.frozenMs = Math.min(this.stalledMs, now - this.clock.frameStart);
    if (finished) this.finishedAt = Math.max(this.finishedAt, askedAt);
  }

  /** Whether the GPU has never been seen to finish work with this link. */
  isUntried(link: Link | null | undefined): boolean {
    return !!link && link.firstUsedAt > this.finishedAt;
  }
}

/** Waits until the GPU has done all that it was given. False if it died instead. */
export function finishWork(context: Context): boolean {
  const askedAt = timing.now();
  // Browsers take `finish` for a flush. A read cannot be answered early.
  borrow(context, (gl) => {
    gl.flush();
    const { release } = scratchTarget(context, 1, 1);
    gl.readPixels(0, 0, 1, 1, GL.RGBA, GL.UNSIGNED_BYTE, new Uint8Array(4));
    release();
  });
  const finished = isAlive(context.gl);
  progressOf(context).noteWait(askedAt, finished);
  return finished;
}

export const progressOf = stateOn(({ clock }: Context) => new Progress(clock));

/** Drivers reset a GPU that has hung for 2 s or more, and we may not start waiting for it at once. */
const HANG_MS = 1500;
/** A page is still animating if it drew this recently, or within three of its own frames. */
const ANIMATED_MS = 500;

export function workAtLoss(context: Context): Pick<Circumstances, 'animated' | 'hung'> {
  const progress = progressOf(context);
  const { stalledMs, frozenMs } = progress;
  const { picture } = drawingBufferOf(context);
  const pace = picture && picture.streak > 2 ? picture.gap : 0;
  return {
    hung: stalledMs >= HANG_MS && (frozenMs >= HANG_MS / 2 || progress.isUntried(programsOf(context).current?.link)),
    // A hung GPU holds the page's frames up.
    animated: !!picture?.perFrame && timing.now() - picture.writtenAt - stalledMs < Math.max(ANIMATED_MS, pace * 3),
  };
}

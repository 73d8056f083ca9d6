import type { Clock } from '../clock.ts';
import type { Context } from '../context.ts';
import * as GL from '../gl/constants.ts';
import { isAlive } from '../gl/driver.ts';
import { timing } from '../platform.ts';
import { borrow } from '../recovery/borrow.ts';
import type { Link } from '../resources/link.ts';
import { scratchTarget } from './quad.ts';

/** What our own waits for the GPU have shown of how it gets on with the page's work. */
export class Progress {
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
  context.progress.noteWait(askedAt, finished);
  return finished;
}

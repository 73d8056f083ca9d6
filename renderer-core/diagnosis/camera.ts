import type { Context } from '../context.ts';
import { timing } from '../platform.ts';
import { isSoftware } from './causes.ts';
import { type Exposure, expose } from './exposure.ts';
import { difference, isFlat } from './thumbnail.ts';
import type { Usage } from './usage.ts';

/** The share of a realm's time that pictures may take, and what a context can save up. */
const TIME_SHARE = 0.004;
const SAVINGS_MS = 160;
/** A longer wait for the GPU is the page's own frame being finished. */
const MOST_WAIT_MS = 16;
/** For the GPU's own time, which we cannot see. */
const PIXELS_PER_MS = 500_000;
const SOFTWARE_PIXELS_PER_MS = 150_000;
const SPACING_MS = 400;
/** A run of frames that is longer than this is an animation, and is not expected to stop. */
const SHORT_RUN_FRAMES = 60;

export interface Shot {
  /** How many frames the camera had seen, this one included. */
  frame: number;
  time: number;
  /** Changes with what the page asks to be drawn. */
  scene: number;
  image: ImageData;
}

/**
 * Takes thumbnails of a canvas at the end of its frames, since a presented frame can no longer be read and a loss gives
 * no notice. Any frame may be the last, so it takes as many as its time allowance pays for.
 */
export class Camera {
  frames = 0;
  latest: Shot | undefined;
  /** Well before `latest`: together they tell whether the picture moves. */
  earlier: Shot | undefined;
  /** Still on the GPU, where a loss takes it. */
  private pending: (Omit<Shot, 'image'> & { exposure: Exposure }) | undefined;
  private takenAt = Number.NEGATIVE_INFINITY;
  private credit = SAVINGS_MS;
  private creditedAt = timing.now();

  /** The drawing buffer holds a new frame. `atOnce` takes its picture whatever that costs. */
  frameDrawn(context: Context, usage: Usage, atOnce: boolean): void {
    const { canvas, shadow } = context;
    const time = timing.now();
    const spaced = time - this.takenAt >= SPACING_MS;
    const mayStop = (shadow.picture?.streak ?? 0) < SHORT_RUN_FRAMES;
    const frame = ++this.frames;
    if (!atOnce && !(spaced ? this.credit > 0 : mayStop && this.credit > SAVINGS_MS / 2)) return;
    const exposure = expose(context, atOnce || frame === 1);
    if (!exposure) return;
    this.pending?.exposure.discard();
    this.pending = { frame, time, scene: usage.scene(context), exposure };
    this.takenAt = time;
    this.develop();
    const speed = isSoftware(context.gpu.renderer) ? SOFTWARE_PIXELS_PER_MS : PIXELS_PER_MS;
    this.credit -= Math.min(MOST_WAIT_MS, timing.now() - time) + (canvas.width * canvas.height) / speed;
  }

  /** Between frames. */
  rest(context: Context): void {
    const now = timing.now();
    const earned = ((now - this.creditedAt) * TIME_SHARE) / context.host.contexts().length;
    this.credit = Math.min(SAVINGS_MS, this.credit + earned);
    this.creditedAt = now;
    if (!this.pending) return;
    this.develop();
    this.credit -= Math.min(MOST_WAIT_MS, timing.now() - now);
    context.clock.wake();
  }

  private develop(): void {
    const { pending, latest, earlier } = this;
    if (!pending?.exposure.isReady()) return;
    this.pending = undefined;
    const { exposure, ...shot } = pending;
    const image = exposure.develop();
    if (!image) return;
    if (latest && (!earlier || shot.time - latest.time >= SPACING_MS || latest.time - earlier.time >= SPACING_MS))
      this.earlier = latest;
    this.latest = { ...shot, image };
  }
}

export const showSamePicture = ({ latest: before }: Camera, { latest: after }: Camera): boolean =>
  !!before && !!after && !isFlat(before.image) && difference(before.image, after.image) === 0;

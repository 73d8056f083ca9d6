import type { Gpu } from '../lifecycle/gpu.ts';
import { isSoftware } from '../lifecycle/inference.ts';
import type { VerdictReport } from '../log/events.ts';
import type { Canvas } from '../platform/canvas.ts';
import { timing } from '../platform/timing.ts';
import { difference, isFlat, sameSize, toDataUrl } from './thumbnail.ts';
import { delayVerdict } from './verdicts.ts';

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
export const SHORT_RUN_FRAMES = 60;

export interface Shot {
  /** How many frames the camera had seen, this one included. */
  frame: number;
  time: number;
  /** Changes with what the page asks to be drawn. */
  scene: number;
  image: ImageData;
}

/** A thumbnail on its way from the GPU. */
export interface PendingThumbnail {
  isReady(): boolean;
  /** Undefined if a loss took it. */
  read(): ImageData | undefined;
  discard(): void;
}

/** What a camera needs of a graphics API. */
export interface View {
  readonly canvas: Canvas;
  /** How many frames in a row have drawn the picture. */
  streak(): number;
  /** A number that changes with what the page asks to be drawn. */
  scene(): number;
  /** Begins reading the present picture. With `wait` it is ready at once. */
  takeThumbnail(wait: boolean): PendingThumbnail | undefined;
}

/**
 * Takes thumbnails of a canvas at the end of its frames, since a presented frame can no longer be read and a loss gives
 * no notice. Any frame may be the last, so it takes as many as its time allowance pays for.
 */
export class Camera {
  frames = 0;
  latest: Shot | undefined;
  /** Before `latest`: together they tell whether the picture moves. */
  earlier: Shot | undefined;
  /** The `earlier` that this one replaced. It tells how far the picture moves while those two are close together. */
  earliest: Shot | undefined;
  /** Still on the GPU, where a loss takes it. */
  private pending: (Omit<Shot, 'image'> & { thumbnail: PendingThumbnail }) | undefined;
  private takenAt = Number.NEGATIVE_INFINITY;
  private credit = SAVINGS_MS;
  private creditedAt = timing.now();

  /** The canvas holds a new frame. `atOnce` takes its picture whatever that costs. */
  frameDrawn(gpu: Gpu, view: View, atOnce: boolean): void {
    const { canvas } = view;
    const time = timing.now();
    const spaced = time - this.takenAt >= SPACING_MS;
    const mayStop = view.streak() < SHORT_RUN_FRAMES;
    const frame = ++this.frames;
    if (!atOnce && !(spaced ? this.credit > 0 : mayStop && this.credit > SAVINGS_MS / 2)) return;
    const thumbnail = view.takeThumbnail(atOnce || frame === 1);
    if (!thumbnail) return;
    this.pending?.thumbnail.discard();
    this.pending = { frame, time, scene: view.scene(), thumbnail };
    this.takenAt = time;
    this.collect();
    const speed = isSoftware(gpu.hardware.renderer) ? SOFTWARE_PIXELS_PER_MS : PIXELS_PER_MS;
    this.credit -= Math.min(MOST_WAIT_MS, timing.now() - time) + (canvas.width * canvas.height) / speed;
  }

  /** A loss has taken whatever was still on the GPU. */
  noteLoss(): void {
    this.pending = undefined;
  }

  /** Between frames. */
  rest(gpu: Gpu): void {
    const now = timing.now();
    const earned = ((now - this.creditedAt) * TIME_SHARE) / gpu.host.contexts().length;
    this.credit = Math.min(SAVINGS_MS, this.credit + earned);
    this.creditedAt = now;
    if (!this.pending) return;
    this.collect();
    this.credit -= Math.min(MOST_WAIT_MS, timing.now() - now);
    gpu.clock.wake();
  }

  private collect(): void {
    const { pending, latest, earlier } = this;
    if (!pending?.thumbnail.isReady()) return;
    this.pending = undefined;
    const { thumbnail, ...shot } = pending;
    const image = thumbnail.read();
    if (!image) return;
    if (latest && (!earlier || shot.time - latest.time >= SPACING_MS || latest.time - earlier.time >= SPACING_MS)) {
      this.earliest = earlier;
      this.earlier = latest;
    }
    this.latest = { ...shot, image };
  }
}

export const moves = ({ earlier, latest }: Camera): boolean =>
  !!earlier && !!latest && difference(earlier.image, latest.image, 0) > 0;

export const showSamePicture = ({ latest: before }: Camera, { latest: after }: Camera): boolean =>
  !!before && !!after && !isFlat(before.image) && difference(before.image, after.image) === 0;

/** Adds the thumbnails. In a worker they come a moment later, and the verdict waits for them. */
export function illustrate({ host }: Gpu, report: VerdictReport, earlier: Camera, later: Camera): void {
  const before = earlier.latest?.image;
  // A restored context that nobody draws to is blank.
  const after =
    later.latest?.image ??
    (before && report.recoveredBy && !later.frames ? new ImageData(before.width, before.height) : undefined);
  if (before && after && sameSize(before, after)) report.difference = difference(before, after);
  if (host.settings.thumbnails === false) return;
  const attach = ([beforeUrl, afterUrl]: (string | undefined)[]): void => {
    report.before = beforeUrl;
    report.after = afterUrl;
  };
  const urls = [before, after].map((image) => image && toDataUrl(image));
  if (urls.some((url) => url instanceof Promise))
    delayVerdict(
      report,
      Promise.all(urls).then(attach, () => {}),
    );
  else attach(urls as string[]);
}

/** An outage lasts longer than the time between two shots, so the picture may have moved that much further. */
const DRIFT_FACTOR = 4;
const LEAST_CHANGE = 0.15;

/** The share of the picture that its own motion may change over an outage. All of it, if that motion is not known. */
export function expectedChange({ earliest, earlier, latest }: Camera): number {
  if (!earlier || !latest) return 1;
  const from = latest.time - earlier.time < SPACING_MS ? (earliest ?? earlier) : earlier;
  const motion = difference(from.image, latest.image, 0);
  // Two shots close together show only part of the motion, and if they are the same they show nothing.
  const shortfall = Math.max(1, SPACING_MS / (latest.time - from.time));
  return !motion && shortfall > 1 ? 1 : Math.max(LEAST_CHANGE, DRIFT_FACTOR * motion * shortfall);
}

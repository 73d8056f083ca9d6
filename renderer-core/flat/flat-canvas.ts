import { checkpointInterval, QUIET_MS } from '../memory/checkpoints.ts';
import { otherCopiesOf, withinBudget } from '../memory/copy-budget.ts';
import type { Canvas } from '../platform/canvas.ts';
import { type Timer, timing } from '../platform/timing.ts';
import { type Weak, weakly } from '../platform/weak.ts';
import type { FlatHost } from './host.ts';
import { isBlankImage, readImage } from './pixels.ts';

/** Paints closer together than this are an animation, which is copied once it stops. */
const ANIMATED_GAP_MS = 250;
/** How a canvas differs from what it would hold without a loss. */
export interface FlatDamage {
  /** It builds up over frames, and all but its latest strokes came back. */
  checkpointed: boolean;
  blank: boolean;
  ageMs: number;
}

export const WIPED: FlatDamage = { checkpointed: false, blank: true, ageMs: 0 };

/**
 * A 2D or `bitmaprenderer` canvas. A GPU crash wipes these too, so those that show WebGL's output or may feed it
 * are copied and put back. This class alone keeps no copy: it serves in `observe`, and for a context that we have not seen.
 */
export class FlatCanvas {
  /** The ids of the contexts whose output it shows. */
  readonly shows = new Set<string>();
  /** It has been uploaded to a texture. */
  feeds = false;
  /** The browser has taken it and not yet given it back. */
  lost = false;
  damage: FlatDamage | null = null;

  /** An object of its own, so that it can be read once the canvas is collected. */
  readonly account = { bytes: 0 };

  protected image: ImageData | null = null;
  /** We can give back exactly what it holds. */
  protected known = false;
  /** Each frame replaces all of it. */
  protected repaints = false;
  protected animated = false;
  protected paintedAt = Number.NEGATIVE_INFINITY;
  protected copiedAt = Number.NEGATIVE_INFINITY;
  private unknownSince = 0;
  private timer: Timer | undefined;

  constructor(
    protected readonly host: FlatHost,
    readonly canvas: Canvas,
  ) {}

  /** One without an element may belong to a placeholder, which we cannot see. */
  get mayBeSeen(): boolean {
    return (this.canvas as HTMLCanvasElement).isConnected ?? true;
  }

  /** What to read in its place. */
  get source(): Canvas {
    return this.canvas;
  }

  /** The browser's `contextlost`. */
  noteLost(): void {
    this.damage = WIPED;
  }

  /** The browser's `contextrestored`. */
  noteRestored(): void {}

  /** A GPU has come back. For canvases that are wiped with no event. */
  checkAfterLoss(): void {}

  /** Its width or height was set, or its pixels were taken. */
  noteBlanked(_keepsState: boolean): void {
    this.damage = null;
  }

  protected get size(): [width: number, height: number] {
    return [this.canvas.width, this.canvas.height];
  }

  protected get colorSpace(): string | undefined {
    return undefined;
  }

  protected get bytes(): number {
    return this.size[0] * this.size[1] * 4;
  }

  protected get isWorthCopying(): boolean {
    return false;
  }

  protected get isLinked(): boolean {
    return this.shows.size > 0 || this.feeds;
  }

  protected get isCheckpointDue(): boolean {
    if (!this.isLinked) return false;
    const since = this.known ? this.copiedAt : Math.max(this.copiedAt, this.unknownSince);
    return timing.now() - since >= checkpointInterval(this.bytes);
  }

  /** For the first paint of a task. */
  protected noteFrame(covers: boolean): void {
    const now = timing.now();
    this.animated = now - this.paintedAt < ANIMATED_GAP_MS;
    this.repaints = covers;
    this.paintedAt = now;
  }

  protected noteUnknown(): void {
    if (this.known) this.unknownSince = timing.now();
    this.known = false;
  }

  /** The damage if it were wiped now. */
  protected get atStake(): FlatDamage | null {
    const { known, image, animated, repaints, unknownSince, damage } = this;
    if (known) return damage;
    return { checkpointed: !!image && animated && !repaints, blank: !image, ageMs: timing.now() - unknownSince };
  }

  protected keep(image: ImageData | null): void {
    const bytes = image?.data.length ?? 0;
    otherCopiesOf(this.host).bytes += bytes - this.account.bytes;
    this.account.bytes = bytes;
    this.image = image;
  }

  /** Copies it once it comes to rest, or now and then if it never does and builds up. */
  copySoon(): void {
    if (this.known || this.lost || this.copiedAt > this.paintedAt || this.timer || !this.isWorthCopying) return;
    this.timer = timing.setTimeout(FlatCanvas.copyIfDue, QUIET_MS, weakly(this));
  }

  private static copyIfDue(reference: Weak<FlatCanvas>): void {
    const flat = reference.deref();
    if (!flat) return;
    flat.timer = undefined;
    const atRest = timing.now() - flat.paintedAt >= (flat.animated ? ANIMATED_GAP_MS : QUIET_MS);
    if (!flat.known && (atRest || (!flat.repaints && flat.isCheckpointDue))) flat.copy();
    flat.copySoon();
  }

  protected copy(): void {
    const { host } = this;
    const contexts = host.gpus();
    if (this.lost || !this.isWorthCopying || contexts.some(({ inOutage }) => inOutage)) return;
    this.copiedAt = timing.now() + 0.001;
    const fits = withinBudget(host, this.bytes - this.account.bytes);
    const image = fits ? readImage(this.canvas, ...this.size, this.colorSpace) : null;
    // A dying GPU process gives a blank picture, which must never replace a good one.
    const witness = contexts.find(({ phase }) => phase === 'live');
    if (!image || (isBlankImage(image) && !witness?.responds())) return;
    this.keep(image);
    this.noteCopied();
  }

  protected noteCopied(): void {
    this.known = true;
  }
}

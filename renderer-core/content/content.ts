import type { Context } from '../context.ts';
import { timing } from '../platform.ts';
import type { Resource } from '../resources/resource.ts';
import { noteOverBudget, withinBudget } from './budget.ts';
import type { Batch } from './readback.ts';

/** Writes this close together belong to one run. */
const STREAK_GAP_MS = 500;
/** So do writes in neighbouring frames of a slow page. */
const SLOW_FRAME_MS = 2000;
const URGENT_BYTES = 2 ** 20;

/** The bytes of a buffer or one 2D image, and how our copy of them stands to what the GPU has. */
export class Content {
  /** The GPU has something newer than our copy. */
  dirty = false;
  /** When the copy was last true. */
  dirtySince = 0;
  /** Counts writes, so that a readback can tell whether it was overtaken. */
  version = 0;
  /** Who gave it its content; null while it is as allocated. */
  origin: 'upload' | 'gpu' | null = null;
  /** Frames in a row that wrote it, and the time between the last two. */
  streak = 0;
  gap = 0;
  /** Every frame writes it, however far apart they are: a GPU often hangs for seconds before it is reset. */
  perFrame = false;
  writtenFrame = 0;
  writtenAt = 0;
  /** Each frame builds on what an earlier one left, by drawing over it or by sampling it. */
  drawnOver = false;
  fedBack = false;
  /** Measured: the frame's first draw replaces every pixel, though nothing cleared it. */
  overdrawn: boolean | undefined;
  copyBytes = 0;
  /** There was no room for its copy. */
  overBudget = false;

  /** It is not what it would have been without a loss. */
  tainted = false;
  /** The page has relied on it since. */
  relied = false;
  /** What the last loss found: null if the copy was exact. `once` content has no known next write. */
  loss: { ageMs: number; hadCopy: boolean; once: boolean; noticed: boolean } | null = null;

  constructor(
    readonly context: Context,
    /** Null for the drawing buffer. */
    readonly owner: Resource | null,
  ) {}

  /** Depth, stencil and the like: nearly always cleared before use, so their loss counts only if they are not. */
  get scratch(): boolean {
    return true;
  }

  get saveable(): boolean {
    return false;
  }

  /** Starts a readback; false if there is no way to read it. */
  save(_batch: Batch): boolean {
    return false;
  }

  /** What a readback would move. */
  get bytes(): number {
    return 0;
  }

  protected dropCopy(): void {}

  /** It is about to differ from what it was. */
  protected changed(): void {}

  /** Accounts for a copy of this size. Past the budget the copy is given up, and the answer is no. */
  reserve(bytes: number): boolean {
    const growth = bytes - this.copyBytes;
    if (growth > 0 && !withinBudget(this.context, growth)) {
      this.reserve(0);
      this.dropCopy();
      if (!this.overBudget) noteOverBudget(this);
      this.overBudget = true;
      return false;
    }
    this.copyBytes = bytes;
    this.context.shadow.copies += growth;
    if (this.owner) this.owner.entry.copies += growth;
    return true;
  }

  /** Back to how it was allocated. */
  discard(): void {
    this.reserve(0);
    this.dropCopy();
    this.noteUpload(true);
    this.origin = null;
  }

  /** The page wrote data that we could copy. */
  noteUpload(covers: boolean): void {
    this.changed();
    this.version++;
    this.context.drawReady = false;
    if (covers || !this.origin) this.origin = 'upload';
    if (!covers) return;
    this.overBudget = false;
    this.markSaved();
    this.setTainted(false);
  }

  /** The GPU wrote it; `tainted` says that the inputs were. */
  noteGpuWrite(covers: boolean, tainted: boolean): void {
    const { clock } = this.context;
    this.changed();
    if (this.writtenFrame !== clock.frame) this.drawnOver = !covers;
    this.countFrame();
    this.version++;
    this.origin = 'gpu';
    if (!this.dirty) {
      this.dirtySince = clock.frameStart;
      this.saveSoon();
    }
    this.dirty = true;
    this.setTainted(tainted || (!covers && this.tainted));
    this.rely();
  }

  countFrame(): void {
    const { frame, frameStart } = this.context.clock;
    if (this.writtenFrame === frame) return;
    this.gap = frameStart - this.writtenAt;
    const neighbouring = frame - this.writtenFrame <= 2;
    const continues = this.gap < (neighbouring ? SLOW_FRAME_MS : STREAK_GAP_MS);
    this.perFrame = neighbouring && (this.perFrame || this.streak > 1);
    this.streak = continues ? this.streak + 1 : 1;
    this.writtenFrame = frame;
    this.writtenAt = frameStart;
  }

  saveSoon(): void {
    const { context } = this;
    if (!context.protecting || !this.saveable) return;
    context.shadow.unsaved.add(this);
    if (this.urgent) context.clock.hurry();
    else context.clock.wake();
  }

  /** Written once, and so small that reading it at once costs little even if the next frame replaces it. */
  get urgent(): boolean {
    return this.streak === 1 && this.bytes > 0 && this.bytes <= URGENT_BYTES;
  }

  markSaved(): void {
    this.context.shadow.unsaved.delete(this);
    this.dirty = false;
  }

  /** A loss took it, and our copy is not what it was. */
  noteLost(): void {
    const { dirty, owner, streak, perFrame } = this;
    this.loss = {
      ageMs: dirty ? timing.now() - this.dirtySince : 0,
      hadCopy: this.copyBytes > 0,
      once: !!owner && !this.scratch && (!dirty || (streak < 2 && !perFrame)),
      noticed: false,
    };
    this.markSaved();
    this.setTainted(true);
  }

  /** The page is using it. Returns whether it is tainted. */
  rely(): boolean {
    if (!this.tainted) return false;
    const { loss, context } = this;
    this.relied = true;
    if (loss && !loss.noticed) {
      loss.noticed = true;
      context.cycle?.reconsider(context);
    }
    return true;
  }

  setTainted(tainted: boolean): void {
    if (tainted === this.tainted) return;
    const { owner, context } = this;
    this.tainted = tainted;
    this.relied = false;
    context.drawReady = false;
    if (owner && owner.kind !== 'renderbuffer') context.shadow.taintedInputs += tainted ? 1 : -1;
  }
}

import { shadowState } from '../../lifecycle/gpu.ts';
import { Hook } from '../../lifecycle/hooks.ts';
import { withinBudget } from '../../memory/copy-budget.ts';
import { ledgerOf } from '../../memory/ledger.ts';
import { timing } from '../../platform/timing.ts';
import { areaOf, type Box, byteRange, overlapOf } from '../gl/box.ts';
import type { Context } from '../track/context.ts';
import { Changes } from './changes.ts';
import { noteOverBudget } from './over-budget.ts';
import type { Patch } from './patches.ts';
import { RedoLog, type Revision } from './redo-log.ts';
import type { Resource } from './resource.ts';

/** Writes this close together belong to one run. */
const STREAK_GAP_MS = 500;
/** So do writes in neighbouring frames of a slow page. */
const SLOW_FRAME_MS = 2000;
/** Content stays needed until both have passed. */
const NEEDED_MS = 1000;
const NEEDED_FRAMES = 8;
/** Content written faster than this is being animated, and is read once that stops. */
const ANIMATED_GAP_MS = 400;
const URGENT_BYTES = 2 ** 20;

/** Our copy of a content at one time: an image's patches, or a buffer's store. With neither it is as allocated. */
export interface Copy {
  bytes: number;
  patches: Patch[];
  store?: Uint8Array | null;
  size?: number;
}

/** What a loss did to a content that could not be given back as it was. */
export interface Loss {
  /** How long it had differed from our copy. */
  ageMs: number;
  hadCopy: boolean;
  /** It builds on itself, and all but its latest writes came back. */
  checkpointed: boolean;
  /** It is wrong only if a depth or stencil image mattered to it. */
  doubtful: boolean;
  /** The page has no known reason to write it again. */
  once: boolean;
  /** The page has relied on it. */
  noticed: boolean;
  /** The page has not replaced it since. It may still be wrong, through what it is made from. */
  outstanding: boolean;
}

export const copiesOf = shadowState((_: Context) => ({
  /** Content that only the GPU has and that is waiting to be read back. */
  unsaved: new Set<Content>(),
  redo: new RedoLog(),
  /** Parts of textures and buffers that a loss left wrong. While there are any, draws follow where they go. */
  taintedInputs: 0,
}));

/** The page has used something that a loss left wrong, for the first time. */
export const lostContentUsed = new Hook<Context>();

/** The bytes of a buffer or one 2D image, and how our copy of them stands to what the GPU has. */
export class Content {
  /** The GPU has something newer than our copy. */
  dirty = false;
  /** When the copy was last true. */
  dirtySince = 0;
  /** Counts writes, so that a readback can tell whether it was overtaken. */
  version = 0;
  /** Where it differs from our copy. Without this it may be anywhere. */
  changes: Changes | undefined;
  /** Counts what has been done to our copy, so that a readback of some parts can tell whether the rest still fits. */
  copyEdits = 0;
  /** Who gave it its content; null while it is as allocated. */
  origin: 'upload' | 'gpu' | null = null;
  /** Frames in a row that wrote it, and the time between the last two. */
  streak = 0;
  gap = 0;
  /** That time, when it was last animated. */
  pace = 0;
  /** Every frame writes it, however far apart they are: a GPU often hangs for seconds before it is reset. */
  perFrame = false;
  writtenFrame = 0;
  writtenAt = 0;
  /** Each frame builds on what an earlier one left, by drawing over it or by sampling it. */
  drawnOver = false;
  fedBack = false;
  /** Measured: the frame's first draw replaces every pixel, though nothing cleared it. */
  overdrawn: boolean | undefined;
  /** The page reads it later, as with a pixel buffer. */
  awaited = false;
  private neededAt = Number.NEGATIVE_INFINITY;
  private neededFrame = Number.NEGATIVE_INFINITY;
  /** What it holds now, and what our copy holds, while the redo log refers to them. */
  revision: Revision | null = null;
  copiedRevision: Revision | null = null;
  copyBytes = 0;
  /** There was no room for its copy. */
  overBudget = false;

  /** It is not what it would have been without a loss. */
  tainted = false;
  /** The page has relied on it since. */
  relied = false;
  /** What the last loss found: null if it came back exact. */
  loss: Loss | null = null;

  constructor(
    readonly context: Context,
    /** Null for the drawing buffer. */
    readonly owner: Resource | null,
  ) {}

  /** Depth, stencil and the like: nearly always cleared before use, so their loss counts only if they are not. */
  get scratch(): boolean {
    return true;
  }

  get isFastPaced(): boolean {
    return this.gap < ANIMATED_GAP_MS;
  }

  get isAnimated(): boolean {
    return this.dirty && this.streak >= 3 && this.isFastPaced;
  }

  /** Whether draws that skip our notice may be writing it. */
  get mayBeTarget(): boolean {
    return true;
  }

  /** Depth or stencil. */
  get isTestBuffer(): boolean {
    return false;
  }

  /** Each frame builds on what the one before left in it. */
  get accumulates(): boolean {
    return !this.isTestBuffer && (this.fedBack || (this.drawnOver && !this.overdrawn));
  }

  /** Something that accumulates, or that the page reads, has lately been made from it. */
  get needed(): boolean {
    const { frame, frameStart } = this.context.clock;
    return frameStart - this.neededAt < NEEDED_MS || frame - this.neededFrame < NEEDED_FRAMES;
  }

  noteNeeded(): void {
    const wasNeeded = this.needed;
    this.neededAt = this.context.clock.frameStart;
    this.neededFrame = this.context.clock.frame;
    if (this.dirty && !wasNeeded) this.saveSoon();
  }

  /** The storage that it is part of, where that can be replaced while the content stays. */
  get shape(): object | null {
    return null;
  }

  /** Our copy as it is now. It shares memory with ours until `unshare`. */
  freeze(): Copy {
    return { bytes: 0, patches: [] };
  }

  /** Stops writing into memory that a frozen copy holds. */
  protected unshare(): void {}

  get saveable(): boolean {
    return false;
  }

  /** What a readback would move. */
  get bytes(): number {
    return 0;
  }

  get extent(): Box {
    return byteRange(0, this.bytes);
  }

  /** The parts whose readback would make our copy true. Undefined if that takes all of it. */
  get unsavedParts(): Box[] | undefined {
    return this.overBudget ? undefined : this.changes?.parts;
  }

  get unsavedBytes(): number {
    const area = this.unsavedParts?.reduce((sum, part) => sum + areaOf(part), 0);
    return area === undefined ? this.bytes : (this.bytes * area) / areaOf(this.extent);
  }

  protected dropCopy(): void {}

  /** It is about to differ from what it was. */
  protected changed(): void {}

  /** Accounts for a copy of this size. Past the budget the copy is given up, and the answer is no. */
  reserve(bytes: number): boolean {
    const growth = bytes - this.copyBytes;
    if (growth > 0 && !withinBudget(this.context.host, growth)) {
      this.giveUpCopy();
      if (!this.dirty) this.revision = null;
      if (!this.overBudget) noteOverBudget(this);
      this.overBudget = true;
      return false;
    }
    this.copyBytes = bytes;
    ledgerOf(this.context).copies += growth;
    if (this.owner) this.owner.entry.copies += growth;
    return true;
  }

  private giveUpCopy(): void {
    this.reserve(0);
    this.dropCopy();
    this.copiedRevision = null;
    this.copyEdits++;
  }

  /** Back to how it was allocated. */
  discard(): void {
    this.giveUpCopy();
    this.noteUpload(true);
    this.origin = null;
  }

  /** A clear has left it as it was allocated. */
  noteErased(): void {
    this.giveUpCopy();
    this.noteUpload(true);
    this.countFrame();
    this.drawnOver = false;
  }

  /** Our copy is about to change, and the redo log may still need it as it is. */
  private leaveCopyToLog(covers: boolean): void {
    const { context, copiedRevision } = this;
    if (!copiedRevision || !copiesOf(context).redo.charge(context, this.copyBytes)) return;
    if (covers) this.giveUpCopy();
    else this.unshare();
    this.copiedRevision = null;
  }

  /** The page wrote data that we could copy. */
  noteUpload(covers: boolean): void {
    this.changed();
    this.leaveCopyToLog(covers);
    this.revision = null;
    this.version++;
    this.copyEdits++;
    if (this.mayBeTarget) this.context.fast.forgetDraw();
    if (covers || !this.origin) this.origin = 'upload';
    if (!covers) return;
    this.overBudget = false;
    this.markSaved();
    this.setTainted(false);
  }

  /** The GPU wrote it; `tainted` says that the inputs were. Nothing outside `box` has changed. */
  noteGpuWrite(covers: boolean, tainted: boolean, box?: Box): void {
    const { clock } = this.context;
    this.changed();
    if (this.writtenFrame !== clock.frame) this.drawnOver = !covers;
    this.countFrame();
    this.version++;
    this.revision = null;
    this.origin = 'gpu';
    if (box) this.changes ??= new Changes(this.dirty ? this.version - 1 : 0);
    this.changes?.note(this.version, box && overlapOf(box, this.extent));
    if (!this.dirty) {
      this.dirtySince = clock.frameStart;
      this.saveSoon();
    }
    this.dirty = true;
    if (covers && this.loss) this.loss.outstanding = false;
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
    if (this.isAnimated) this.pace = this.gap;
    this.writtenFrame = frame;
    this.writtenAt = frameStart;
  }

  saveSoon(): void {
    const { context } = this;
    if (!context.protecting || !this.saveable) return;
    copiesOf(context).unsaved.add(this);
    if (this.urgent) context.clock.hurry();
    else context.clock.wake();
  }

  /** Written once, and so small that reading it at once costs little even if the next frame replaces it. */
  get urgent(): boolean {
    return this.streak === 1 && this.bytes > 0 && this.bytes <= URGENT_BYTES;
  }

  markSaved(): void {
    copiesOf(this.context).unsaved.delete(this);
    this.dirty = false;
    this.changes = undefined;
  }

  /** A loss took it, and our copy is not what it was. */
  noteLost(): void {
    const { dirty, owner, streak, perFrame, scratch } = this;
    const hadCopy = this.copyBytes > 0;
    const checkpointed = dirty && hadCopy && this.accumulates;
    this.markLost({
      ageMs: dirty ? timing.now() - this.dirtySince : 0,
      hadCopy,
      checkpointed,
      doubtful: this.isTestBuffer,
      once: !!owner && !scratch && (!dirty || (streak < 2 && !perFrame)),
      noticed: false,
      outstanding: true,
    });
    this.revision = null;
    this.markSaved();
  }

  /** It is redone after a loss, but against a depth or stencil image that is gone. */
  noteGuessed(): void {
    this.markLost({
      ageMs: 0,
      hadCopy: true,
      checkpointed: false,
      doubtful: true,
      once: false,
      noticed: false,
      outstanding: true,
    });
  }

  protected markLost(loss: Loss): void {
    this.loss = loss;
    this.setTainted(true);
  }

  /** The page is using it. Returns whether it is tainted. */
  rely(): boolean {
    if (!this.tainted) return false;
    const { loss, context } = this;
    this.relied = true;
    if (loss && !loss.noticed) {
      loss.noticed = true;
      lostContentUsed.notify(context);
    }
    return true;
  }

  setTainted(tainted: boolean): void {
    if (tainted === this.tainted) return;
    const { owner, context } = this;
    this.tainted = tainted;
    this.relied = false;
    if (!tainted && this.loss) this.loss.outstanding = false;
    context.fast.forgetDraw();
    if (owner && owner.kind !== 'renderbuffer') copiesOf(context).taintedInputs += tainted ? 1 : -1;
  }
}

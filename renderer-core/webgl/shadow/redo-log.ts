import { timing } from '../../platform/timing.ts';
import type { Context } from '../track/context.ts';
import type { Content, Copy } from './content.ts';

/** The budget of one context's log. */
const MAX_STEPS = 4096;
/** Recording a step costs far more than making it, so only a burst may go past the steady rate. */
const STEPS_A_FRAME = 256;
const MAX_BURST = 1024;
const MAX_BYTES = 32 * 2 ** 20;
const SHARE_OF_COPY_BUDGET = 1 / 4;
/** A page that outruns the budget pays for recording less and less often. */
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 16_000;
const SWEEP_EVERY_MS = 250;

/** What a content held at one time. It can be had again from its copy or by its step; with neither it is unknown. */
export class Revision {
  step: Step | null = null;

  constructor(
    readonly content: Content,
    /** For part of a texture. */
    readonly shape: object | null,
    public copy: Copy | null,
  ) {}
}

/** One write, with all that it takes to make it again. */
export interface Step {
  readonly needs: Revision[];
  readonly makes: Revision[];
  /** Main memory that it holds, apart from the copies of its needs. */
  bytes: number;
  /** Its needs have been marked as needed. */
  needed: boolean;
  /** It is given the stage of content/redo/. */
  run(stage: never): void;
}

/** The writes whose results have not been read back yet, oldest first. */
export class RedoLog {
  steps: Step[] = [];
  private bytes = 0;
  /** Contents that have a revision. */
  private readonly revised = new Set<Content>();
  private frame = 0;
  /** The steps that were added in that frame. */
  private added = 0;
  private allowance = MAX_BURST;
  private sweptAt = 0;
  private pausedUntil = 0;
  private pauseMs = FIRST_PAUSE_MS;

  get halfFull(): boolean {
    return this.steps.length > MAX_STEPS / 2 || this.bytes > MAX_BYTES / 2;
  }

  isOpen({ protecting, clock }: Context): boolean {
    return protecting && clock.frameStart >= this.pausedUntil;
  }

  /** Gives the content a new present revision. */
  revise(content: Content, copy: Copy | null): Revision {
    content.revision = new Revision(content, content.shape, copy);
    if (copy) content.copiedRevision = content.revision;
    this.revised.add(content);
    // The next draw must end it.
    content.context.fast.forgetDraw();
    content.context.clock.wake();
    return content.revision;
  }

  present(content: Content): Revision {
    const { revision, dirty, overBudget } = content;
    if (revision && revision.shape === content.shape) return revision;
    return this.revise(content, dirty || overBudget ? null : content.freeze());
  }

  add(context: Context, step: Step): void {
    const { frame } = context.clock;
    this.allowance = Math.min(MAX_BURST, this.allowance + (frame - this.frame) * STEPS_A_FRAME) - 1;
    this.added = this.addedIn(frame) + 1;
    this.frame = frame;
    this.steps.push(step);
    if (this.allowance < 0) this.giveUp();
    else this.charge(context, step.bytes);
  }

  addedIn(frame: number): number {
    return frame === this.frame ? this.added : 0;
  }

  /** Returns whether the log can go on holding this much more. If not, it has been given up. */
  charge(context: Context, bytes: number): boolean {
    const most = Math.min(MAX_BYTES, context.host.settings.copyBudget * SHARE_OF_COPY_BUDGET);
    this.bytes += bytes;
    if (this.steps.length <= MAX_STEPS && this.bytes <= most) return true;
    this.sweep();
    this.bytes += bytes;
    // With less room than this, it would be swept at every step.
    if (this.steps.length <= MAX_STEPS * 0.9 && this.bytes <= most * 0.9) return true;
    this.giveUp();
    return false;
  }

  private giveUp(): void {
    const now = timing.now();
    if (now - this.pausedUntil > LONGEST_PAUSE_MS) this.pauseMs = FIRST_PAUSE_MS;
    this.pausedUntil = now + this.pauseMs;
    this.pauseMs = Math.min(this.pauseMs * 2, LONGEST_PAUSE_MS);
    this.clear();
  }

  /** From now on, writes to this content and to all that it was made from are recorded and checkpointed. */
  need(revision: Revision): void {
    for (const pending = [revision]; pending.length; ) {
      const { content, step } = pending.pop() as Revision;
      content.noteNeeded();
      if (!step || step.needed) continue;
      step.needed = true;
      for (const need of step.needs) pending.push(need);
    }
  }

  /** A readback has made the content's copy this revision, so the steps that led to it can go. */
  noteCopied(revision: Revision): void {
    revision.copy = revision.content.freeze();
    revision.step = null;
    revision.content.copiedRevision = revision;
    this.revised.add(revision.content);
  }

  /** A checkpoint is being taken, so content that the page uploads can start again from its copy. */
  rebase(): void {
    for (const content of this.revised) if (!content.dirty && content.revision?.step) content.revision = null;
  }

  /** Between frames. At rest, all that can be read back has been. */
  tidy(now: number, atRest: boolean): void {
    if (!this.revised.size) return;
    if (atRest) this.clear();
    else if (now - this.sweptAt >= SWEEP_EVERY_MS) {
      this.sweptAt = now;
      this.sweep();
    }
  }

  clear(): void {
    for (const step of this.steps.splice(0)) forget(step);
    this.sweep();
  }

  /** Keeps only the steps that lead to content that is not saved. */
  private sweep(): void {
    const wanted = new Set<Revision | null>();
    for (const { dirty, revision } of this.revised) if (dirty) wanted.add(revision);
    this.steps = stepsFor(this.steps, wanted, forget);
    this.bytes = this.steps.reduce((sum, { bytes }) => sum + bytes, 0);
    const copied = new Set<Content>();
    for (const revision of wanted) {
      if (!revision?.copy) continue;
      copied.add(revision.content);
      if (revision !== revision.content.copiedRevision) this.bytes += revision.copy.bytes;
    }
    for (const content of this.revised) {
      if (!wanted.has(content.revision)) content.revision = null;
      if (!copied.has(content)) content.copiedRevision = null;
      if (!content.revision && !content.copiedRevision) this.revised.delete(content);
    }
  }
}

function forget(step: Step): void {
  for (const made of step.makes) if (made.step === step) made.step = null;
}

/** The steps that it takes to make the wanted revisions, in order. What they need is added to `wanted`. */
export function stepsFor(steps: Step[], wanted: Set<Revision | null>, unwanted?: (step: Step) => void): Step[] {
  const kept: Step[] = [];
  for (let index = steps.length - 1; index >= 0; index--) {
    const step = steps[index];
    if (step.makes.some((made) => made.step === step && wanted.has(made))) {
      kept.push(step);
      for (const need of step.needs) wanted.add(need);
    } else unwanted?.(step);
  }
  return kept.reverse();
}

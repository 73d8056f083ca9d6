import { saveWhatIsDue } from './content/checkpoints.ts';
import { endPictureFrame } from './content/picture.ts';
import type { Context } from './context.ts';
import { notify } from './host.ts';
import { type Timer, timing, type Weak, weakly } from './platform.ts';
import { probeIfDue } from './probe.ts';
import { appealIfRepaired, judgeIfSettled } from './recovery/judge.ts';
import { noticeLoss } from './recovery/lifecycle.ts';
import { journalFrameEnd } from './recovery/outage.ts';

const TICK_MS = 50;
/** This long without a call ends a burst of rendering. */
const IDLE_MS = 250;

/** Divides a context's calls into frames, and runs our own work between them. A frame is one task's calls. */
export class Clock {
  frame = 1;
  /** When the present or latest frame began. */
  frameStart = 0;
  frameEnd = 0;
  inFrame = false;
  /** Up to this frame, every draw reports what it samples. */
  inspectUntil = 0;
  /** So do this many more draws, in whatever frame. */
  drawsToInspect = 0;
  inspectedAt = Number.NEGATIVE_INFINITY;
  probedFrame = 1;
  probedAt = timing.now();
  allocatedSinceProbe = false;
  /** Reads that ride on the page's own are paid for with the time since this. */
  stallCreditFrom = Number.NEGATIVE_INFINITY;
  private readonly reference = weakly(this);
  private hurried = false;
  private timer: Timer | undefined;

  constructor(private readonly context: Context) {}

  /** The page made a call that does something. */
  touch(): void {
    if (this.inFrame) return;
    this.inFrame = true;
    this.frameStart = timing.now();
    timing.queueMicrotask(this.afterCalls);
  }

  endFrame(): void {
    const { context } = this;
    context.drawReady = false;
    if (context.phase !== 'lost') {
      endPictureFrame(context);
      appealIfRepaired(context);
      notify('frameEnded', context);
    }
    this.frame++;
  }

  /** Asks for a tick. Ticks stop when nobody asks, and the timer does not keep a dropped context alive. */
  wake(): void {
    this.timer ??= timing.setTimeout(Clock.tickIfAlive, TICK_MS, this.reference);
  }

  /** Asks for a tick as soon as the page's task is over. */
  hurry(): void {
    if (this.hurried) return;
    this.hurried = true;
    timing.clearTimeout(this.timer);
    this.timer = timing.setTimeout(Clock.tickIfAlive, 0, this.reference);
  }

  private static tickIfAlive(clock: Weak<Clock>): void {
    clock.deref()?.tick();
  }

  private readonly afterCalls = (): void => {
    const { context } = this;
    try {
      if (context.phase === 'waiting') journalFrameEnd(context);
      else this.endFrame();
    } catch (error) {
      context.fault(error);
    }
    this.inFrame = false;
    this.frameEnd = timing.now();
    this.wake();
  };

  private readonly tick = (): void => {
    const { context } = this;
    this.timer = undefined;
    this.hurried = false;
    const now = timing.now();
    const idle = now - this.frameEnd >= IDLE_MS;
    if (!idle) this.wake();
    try {
      if (context.phase === 'live') probeIfDue(context, now, idle);
      if (context.phase === 'live' || context.phase === 'standIn') saveWhatIsDue(context, now);
      if (context.phase === 'live' && !judgeIfSettled(context, now)) noticeLoss(context);
    } catch (error) {
      context.fault(error);
    }
    notify('tick', context, idle);
  };
}

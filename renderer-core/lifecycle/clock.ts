import { type Timer, timing } from '../platform/timing.ts';
import { type Weak, weakly } from '../platform/weak.ts';
import type { Gpu } from './gpu.ts';
import { Hook, Job } from './hooks.ts';

const TICK_MS = 50;
/** This long without a call ends a burst of rendering. */
const IDLE_MS = 250;

/** The page's task has ended, after calls that did something. */
export const finishTask = new Job<Gpu>();
/** In a microtask after the page's calls, while its picture can still be read. */
export const frameEnded = new Hook<Gpu>();
/** Between frames, from the first call of a burst until the GPU is idle. `wake` asks for another. */
export const tick = new Hook<Gpu, boolean>();

/** Divides a GPU's calls into frames, and runs our own work between them. A frame is one task's calls. */
export class Clock {
  frame = 1;
  /** When the present or latest frame began. */
  frameStart = 0;
  inFrame = false;
  private frameEnd = 0;
  private readonly reference = weakly(this);
  private hurried = false;
  private timer: Timer | undefined;

  constructor(private readonly gpu: Gpu) {}

  /** The page made a call that does something. */
  touch(): void {
    if (!this.inFrame) this.beginFrame();
  }

  private beginFrame(): void {
    this.inFrame = true;
    this.frameStart = timing.now();
    timing.queueMicrotask(this.afterCalls);
  }

  endFrame(): void {
    if (this.gpu.phase !== 'lost') frameEnded.notify(this.gpu);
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
    try {
      finishTask.run(this.gpu);
    } catch (error) {
      this.gpu.fault(error);
    }
    this.inFrame = false;
    this.frameEnd = timing.now();
    this.wake();
  };

  private tick(): void {
    this.timer = undefined;
    this.hurried = false;
    const idle = timing.now() - this.frameEnd >= IDLE_MS;
    if (!idle) this.wake();
    tick.notify(this.gpu, idle);
  }
}

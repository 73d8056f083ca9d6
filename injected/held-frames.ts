import { stageChanged } from '../renderer-core/lifecycle/losses.ts';
import { inPresentZone, type Timer, timing } from '../renderer-core/platform/timing.ts';
import type { GpuWatcher } from './watcher.ts';

/** A real outage takes a little over a second. A longer one must not freeze the page's loop for good. */
const MAX_HOLD_MS = 2000;

/**
 * During a hidden outage, holds back the next animation frame of a loop that draws to the lost context: nobody could
 * see it, and it would lengthen the journal. Every other loop runs on.
 */
export class HeldFrames {
  private holding = false;
  private active = false;
  private deadline: Timer | undefined;
  /** By the id that the page was given. */
  private readonly held = new Map<number, FrameRequestCallback>();
  private request: ((callback: FrameRequestCallback) => number) | undefined;

  constructor(host: GpuWatcher) {
    const self = this;
    const { held } = this;
    const { patcher } = host;
    /** Whether the page's present task has used a lost context, and no live one. */
    const drawsOnlyToLost = (): boolean => {
      const used = host.contexts().filter(({ clock }) => clock.inFrame);
      return used.length > 0 && used.every(({ inOutage }) => inOutage);
    };
    stageChanged.on(host, () => this.setOutage(host.contexts().some(({ inOutage }) => inOutage)));
    host.cleanups.push(() => this.setOutage(false));
    patcher.patch(globalThis, 'requestAnimationFrame', (native) => {
      this.request = (callback) => native.call(globalThis, callback);
      return function (this: unknown, callback: FrameRequestCallback) {
        if (!self.holding || typeof callback !== 'function') return native.call(this, callback);
        // A loop asks for its next frame either before it draws or after.
        let waits = drawsOnlyToLost();
        timing.queueMicrotask(() => {
          waits ||= drawsOnlyToLost();
        });
        const id: number = native.call(this, (time: number) => {
          if (waits && self.holding) held.set(id, inPresentZone(callback));
          else callback(time);
        });
        return id;
      };
    });
    patcher.patch(
      globalThis,
      'cancelAnimationFrame',
      (native) =>
        function (this: unknown, id: number) {
          held.delete(id);
          return native.call(this, id);
        },
    );
  }

  private setOutage(active: boolean): void {
    if (active === this.active) return;
    this.active = active;
    timing.clearTimeout(this.deadline);
    if (!active) this.release();
    else {
      this.holding = true;
      this.deadline = timing.setTimeout(() => this.release(), MAX_HOLD_MS);
    }
  }

  private release(): void {
    this.holding = false;
    for (const id of this.held.keys()) {
      this.request?.((time) => {
        const callback = this.held.get(id);
        this.held.delete(id);
        callback?.(time);
      });
    }
  }
}

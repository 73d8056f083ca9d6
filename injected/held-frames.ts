import { type Timer, timing } from '../renderer-core/platform.ts';
import type { Patcher } from './patcher.ts';

/** A real outage takes a little over a second. A longer one must not freeze the rest of the page. */
const MAX_HOLD_MS = 2000;

/** Holds animation frames back during a hidden outage: nobody could see them, and each would lengthen the journal. */
export class HeldFrames {
  private holding = false;
  private active = false;
  private deadline: Timer | undefined;
  /** By the id that the page was given. */
  private readonly held = new Map<number, FrameRequestCallback>();
  private request: ((callback: FrameRequestCallback) => number) | undefined;

  constructor(patcher: Patcher) {
    const self = this;
    const { held } = this;
    patcher.patch(globalThis, 'requestAnimationFrame', (native) => {
      this.request = (callback) => native.call(globalThis, callback);
      return function (this: unknown, callback: FrameRequestCallback) {
        if (!self.holding || typeof callback !== 'function') return native.call(this, callback);
        // An empty request, for an id that is the browser's own.
        const id: number = native.call(this, () => {});
        held.set(id, callback);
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

  setOutage(active: boolean): void {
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

import { created, Gpu } from '../../renderer-core/lifecycle/gpu.ts';
import { loseDeliberately, noteDelivered, noteRestored, noticeLoss } from '../../renderer-core/lifecycle/losses.ts';
import { ownListener } from '../../renderer-core/platform/own-listener.ts';
import { boundary } from '../../renderer-core/platform/stack.ts';
import { outsideZones, timing } from '../../renderer-core/platform/timing.ts';
import {
  apiOf,
  type Driver,
  isAlive,
  LOSE_CONTEXT_CALLED,
  LOST,
  type RawContext,
  RESTORED,
} from '../../renderer-core/webgl/gl/driver.ts';
import { readGpuInfo } from '../../renderer-core/webgl/gl/gpu-info.ts';
import { ContextWatcher } from './watcher.ts';

/** A context whose calls we do not see. */
class MonitoredContext extends Gpu {
  constructor(
    host: MonitorHost,
    readonly raw: RawContext,
    readonly canvas = raw.canvas,
  ) {
    super(host, apiOf(raw));
  }

  isGone(): boolean {
    return this.raw.isContextLost();
  }

  responds(): boolean {
    return isAlive(this.raw as Driver);
  }
}

/** Follows contexts by their events alone. It wraps `getContext` and the loss extension, and no call that a frame makes. */
export class MonitorHost extends ContextWatcher<MonitoredContext> {
  private readonly byExtension = new WeakMap<object, MonitoredContext>();
  private isExtensionPatched = false;

  protected adopt(raw: RawContext): void {
    if (!this.claim(raw)) return;
    const context = new MonitoredContext(this, raw);
    this.readGpu(context);
    for (const type of [LOST, RESTORED]) outsideZones(() => raw.canvas.addEventListener(type, this.onEvent, true));
    this.announce(context, 'observe');
    created.notify(context);
  }

  /** After a restore it may be another GPU, and WebKit then has a new loss extension. */
  private readGpu(context: MonitoredContext): void {
    const { raw } = context;
    context.hardware = readGpuInfo(raw, raw as Driver);
    const extension = raw.getExtension('WEBGL_lose_context');
    if (!extension) return;
    this.byExtension.set(extension, context);
    if (!this.isExtensionPatched) this.patchLoseExtension(Object.getPrototypeOf(extension));
  }

  private patchLoseExtension(prototype: object): void {
    const { patcher, byExtension } = this;
    this.isExtensionPatched = true;
    patcher.patch(prototype, 'loseContext', (native) => {
      return function loseContext(this: object) {
        const context = byExtension.get(this);
        boundary.entry = loseContext;
        // A loss that has already happened is not the page's doing.
        if (context?.isAlive) loseDeliberately(context, LOSE_CONTEXT_CALLED, () => native.call(this));
        else native.call(this);
      };
    });
  }

  private readonly onEvent = ownListener((event: Event): void => {
    const context = this.byCanvas.get(event.target as object);
    if (!context || !event.isTrusted) return;
    if (event.type === LOST) noticeLoss(context);
    const { cycle } = context;
    if (!cycle) return;
    if (event.type === LOST) timing.setTimeout(() => noteDelivered(context, cycle, event.defaultPrevented));
    else {
      this.readGpu(context);
      noteRestored(context, cycle, timing.now());
    }
  });
}

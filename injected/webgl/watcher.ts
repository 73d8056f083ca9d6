import type { LossLabel } from '../../renderer-core/lifecycle/cycle.ts';
import type { Gpu } from '../../renderer-core/lifecycle/gpu.ts';
import { noticeLoss } from '../../renderer-core/lifecycle/losses.ts';
import type { Mode } from '../../renderer-core/log/events.ts';
import { type Canvas, labelOfCanvas } from '../../renderer-core/platform/canvas.ts';
import { boundary, callerStack } from '../../renderer-core/platform/stack.ts';
import type { Native } from '../../renderer-core/platform/values.ts';
import { isContext, type RawContext } from '../../renderer-core/webgl/gl/driver.ts';
import type { Layer } from '../layer.ts';
import { MADE_TOO_EARLY } from '../settings.ts';
import { GpuWatcher } from '../watcher.ts';
import { canvasPrototypes, describeEviction, requestContext } from './requests.ts';

/** Finds a page's WebGL contexts as it asks for them. */
export abstract class ContextWatcher<C extends Gpu & { canvas: Canvas }> extends GpuWatcher<C> {
  readonly family = 'webgl';
  readonly byCanvas = new WeakMap<object, C>();
  /** The unpatched `getContext` of each kind of canvas. */
  protected readonly getContexts = new Map<object | undefined, Native>();
  /** The canvas whose context is being made just now, and so has no history. */
  protected creating: Canvas | null = null;
  /** Those whose contexts count against one limit, this one included. */
  sharers = (): this[] => [this];

  constructor(layer: Layer) {
    super(layer);
    const self = this;
    for (const prototype of canvasPrototypes()) {
      this.patcher.patch(prototype, 'getContext', (native) => {
        this.getContexts.set(prototype, native);
        return function getContext(this: Canvas, ...args: unknown[]) {
          const request = (): RawContext | null => native.apply(this, args);
          const isWebGl = /webgl/.test(String(args[0]));
          if (isWebGl) boundary.entry = getContext;
          const context = isWebGl ? self.create(this, request) : request();
          if (context) self.noteAnyContext(this, context);
          return context;
        };
      });
    }
  }

  /** Begins following a context, if `claim` allows it. */
  protected abstract adopt(raw: RawContext): void;

  /** The page has been given a context of any kind. */
  protected noteAnyContext(_canvas: Canvas, _context: object): void {}

  /** Whether it is ours to follow. No other watcher takes it afterwards. */
  protected claim(raw: RawContext): boolean {
    const { claimed } = this.layer;
    if (!this.installed || this.retired || !isContext(raw) || !raw.canvas || claimed.has(raw)) return false;
    claimed.add(raw);
    return true;
  }

  protected announce(context: C, mode: Mode): void {
    const { id: contextId, api, canvas, hardware: gpu } = context;
    const { width, height } = canvas;
    this.add(context);
    this.byCanvas.set(canvas, context);
    this.emit('contextCreated', {
      contextId,
      api,
      label: labelOfCanvas(canvas),
      width,
      height,
      mode,
      gpu,
      stack: callerStack(),
    });
  }

  /** For each live context, what to call once another has been made. It may be called from another frame. */
  expectEvictions(): ((label: LossLabel) => void)[] {
    return this.contexts()
      .filter(({ isAlive }) => isAlive)
      .map((context) => (label) => {
        if (!context.isGone()) return;
        // An object of another frame's would keep that whole frame alive.
        context.expectedLoss = { label: JSON.parse(JSON.stringify(label)) };
        noticeLoss(context);
      });
  }

  private create(canvas: Canvas, request: () => RawContext | null): RawContext | null {
    if (this.byCanvas.has(canvas) || !this.installed || !(canvas instanceof EventTarget)) return request();
    const others = this.sharers().flatMap((watcher) => watcher.expectEvictions());
    const stack = callerStack();
    this.creating = canvas;
    try {
      const [raw, message] = requestContext(canvas, request);
      if (raw) this.adopt(raw);
      else if (message && !this.retired) this.emit('contextCreationFailed', { message, stack });
      const evidence = [describeEviction(raw && canvas, others.length)];
      for (const noteIfEvicted of others) noteIfEvicted({ cause: 'evicted', certain: true, evidence, stack });
      return raw;
    } finally {
      this.creating = null;
    }
  }

  protected labelOf({ canvas }: C): string {
    return labelOfCanvas(canvas);
  }

  /** A context cannot gain protection once it exists, and the log says so. */
  applySettings(): void {
    for (const context of this.contexts()) {
      context.clock.wake();
      const mode = this.modeFor(context.canvas);
      if (context.mode === mode) continue;
      context.mode = mode;
      context.stopProtecting('installedLate', MADE_TOO_EARLY);
    }
  }
}

import { created } from '../../renderer-core/lifecycle/gpu.ts';
import { noticeLoss } from '../../renderer-core/lifecycle/losses.ts';
import { figuresOf } from '../../renderer-core/memory/figures.ts';
import { blankLike, type Canvas } from '../../renderer-core/platform/canvas.ts';
import type { Native } from '../../renderer-core/platform/values.ts';
import * as GL from '../../renderer-core/webgl/gl/constants.ts';
import { isContext, LOST, type RawContext, RESTORED } from '../../renderer-core/webgl/gl/driver.ts';
import { outageOf } from '../../renderer-core/webgl/recover/outage.ts';
import { Context } from '../../renderer-core/webgl/track/context.ts';
import { contextOf, stampContext } from '../../renderer-core/webgl/track/context-stamp.ts';
import { extensionsOf } from '../../renderer-core/webgl/track/extensions.ts';
import type { WebGlHost } from '../../renderer-core/webgl/track/host.ts';
import type { ContextInfo } from '../api.ts';
import { HeldFrames } from '../held-frames.ts';
import type { Layer } from '../layer.ts';
import { locked } from '../patcher.ts';
import { CanvasPatches } from './canvas-patches.ts';
import { FlatPatches } from './flat-patches.ts';
import { GlPatches } from './gl-patches.ts';
import { FLAT_RESTORED } from './loss-listeners.ts';
import { ContextWatcher } from './watcher.ts';

/** What a context that is already in use is likely to have bound. */
const USED_BINDINGS = [GL.CURRENT_PROGRAM, GL.ARRAY_BUFFER_BINDING, GL.TEXTURE_BINDING_2D];

/** The page or worker as the WebGL rooms see it. It follows every call, and owns every patch. */
export class PageHost extends ContextWatcher<Context> implements WebGlHost {
  private readonly gl = new GlPatches((raw) => this.adopt(raw));
  private readonly flatPatches = new FlatPatches(this.patcher, this);
  private readonly canvases = new CanvasPatches(this.patcher, this, this.byCanvas);
  private makingStandIn = false;

  constructor(layer: Layer) {
    super(layer);
    new HeldFrames(this);
  }

  protected override noteAnyContext(canvas: Canvas, context: object): void {
    this.flatPatches.noteContext(canvas, context);
  }

  protected adopt(raw: RawContext): Context | null {
    const known = contextOf(raw);
    if (known !== undefined) return known;
    // We would see none of the calls on a frozen prototype.
    if (this.makingStandIn || !isContext(raw) || locked.has(Object.getPrototypeOf(raw))) return null;
    if (!this.claim(raw)) {
      // Another watcher has it, so its calls need not ask again.
      if (this.installed && this.layer.claimed.has(raw)) stampContext(raw, null);
      return null;
    }
    const context = new Context(this, raw);
    const { canvas, gl } = context;
    stampContext(raw, context);
    this.canvases.listeners.listen(canvas);
    const used =
      this.creating !== canvas || gl.isContextLost() || USED_BINDINGS.some((pname) => gl.getParameter(pname));
    context.seenFromStart = !used;
    this.announce(context, used ? 'observe' : context.mode);
    if (used)
      context.stopProtecting('installedLate', 'This context is older than the layer, which can only observe it.');
    created.notify(context);
    // Its GPU process died as it was made, so none of its limits are known.
    if (context.protecting && !context.fixedAnswers) noticeLoss(context);
    return context;
  }

  protected override describe(context: Context): ContextInfo {
    return { ...super.describe(context), ...figuresOf(context) };
  }

  nativesOf(object: object): Record<string, Native> {
    return this.gl.nativesOf(object);
  }

  givesContexts(context: Context): boolean {
    if (!this.hasFreePlace()) return true;
    const raw = this.createStandIn(context);
    if (raw) context.discard(raw);
    return !!raw;
  }

  /** Every context that is coming back needs its place. */
  placesTaken(): number {
    const inUse = this.contexts().filter(({ phase }) => phase !== 'lost');
    return inUse.length + inUse.filter((context) => outageOf(context)?.standIn).length;
  }

  /** A context of ours must never cost another its place. */
  private hasFreePlace(): boolean {
    return this.sharers().reduce((sum, host) => sum + host.placesTaken(), 0) < this.contextLimit;
  }

  createStandIn({ canvas, api, attributes }: Context): RawContext | null {
    if (!this.hasFreePlace()) return null;
    this.makingStandIn = true;
    try {
      const blank = blankLike(canvas);
      const raw = this.getContexts.get(Object.getPrototypeOf(blank))?.call(blank, api, attributes);
      if (raw) stampContext(raw, null);
      return raw;
    } finally {
      this.makingStandIn = false;
    }
  }

  resetCanvas(canvas: Canvas): void {
    this.canvases.dropCachedCopy(canvas);
  }

  hasRestoreListener(canvas: Canvas): boolean {
    return this.canvases.listeners.has(canvas, RESTORED);
  }

  hasLossHandler(canvas: Canvas): boolean {
    return this.canvases.listeners.has(canvas, LOST, RESTORED);
  }

  repaintsItself(canvas: Canvas): boolean {
    return !!canvas.oncontextrestored || this.canvases.listeners.has(canvas, FLAT_RESTORED);
  }

  watchFlat(canvas: Canvas): void {
    this.canvases.listeners.listen(canvas);
  }

  contextOf(canvas: Canvas): Context | undefined {
    return this.byCanvas.get(canvas);
  }

  imageSource(source: unknown): unknown {
    return this.canvases.imageSource(source);
  }

  /** A context that we have rebuilt works only through us, so its own wrappers stay. Nothing else does. */
  override uninstall(): void {
    super.uninstall();
    let keepsAny = false;
    for (const context of this.contexts()) {
      const { raw, translated, inOutage, errors } = context;
      context.mode = 'observe';
      if (translated || inOutage || errors.size) {
        keepsAny = true;
        const extensions = [...extensionsOf(context).enabled.values()].map(({ handle }) => handle);
        for (const object of [raw, ...extensions]) this.gl.keepOn(object);
      } else {
        context.enter('lost');
        stampContext(raw, undefined);
        this.byCanvas.delete(context.canvas);
      }
    }
    this.gl.undo();
    if (!keepsAny) this.canvases.listeners.stopListening(globalThis);
  }
}

import { labelOfCanvas } from '../renderer-core/canvas-label.ts';
import { Context } from '../renderer-core/context.ts';
import { Flats } from '../renderer-core/flat/flats.ts';
import * as GL from '../renderer-core/gl/constants.ts';
import type { Canvas, Native, RawContext } from '../renderer-core/gl/driver.ts';
import { tagOf } from '../renderer-core/gl/pixel-types.ts';
import { type Host, notify, type Observer, type Settings } from '../renderer-core/host.ts';
import type { Emit } from '../renderer-core/log/events.ts';
import { onCollection, outsideZones, type Weak, weakly } from '../renderer-core/platform.ts';
import { noticeLoss } from '../renderer-core/recovery/lifecycle.ts';
import { callerStack } from '../renderer-core/stack.ts';
import { CanvasPatches, isContext } from './canvas-patches.ts';
import { contextOf, stampContext } from './context-stamp.ts';
import { GlPatches } from './gl-patches.ts';
import { HeldFrames } from './held-frames.ts';
import { FLAT_RESTORED, LOST, RESTORED } from './loss-listeners.ts';
import { locked, Patcher } from './patcher.ts';

/** What a context that is already in use is likely to have bound. */
const USED_BINDINGS = [GL.CURRENT_PROGRAM, GL.ARRAY_BUFFER_BINDING, GL.TEXTURE_BINDING_2D];

/** The page or worker as the core sees it: it finds the contexts and owns every patch. */
export class PageHost implements Host {
  readonly flats = new Flats(this);
  readonly observers: Observer[] = [this.flats];
  readonly isWorker = !globalThis.document;
  /** Browsers do not say. These are Chromium's, the lowest known. */
  readonly contextLimit = this.isWorker ? 4 : /Android/.test(navigator.userAgent) ? 8 : 16;
  everyCall = false;
  readonly patcher = new Patcher();
  private readonly frames = new HeldFrames(this.patcher, () => this.drawsOnlyToLost());
  private readonly gl = new GlPatches((raw) => this.adopt(raw));
  private readonly canvases = new CanvasPatches(this.patcher, this, {
    create: (canvas, request) => this.create(canvas, request),
  });
  /** Weak, so that a context that the page drops is collected and frees its place. */
  private readonly known = new Map<string, Weak<Context>>();
  private readonly collector = onCollection((contextId: string) => {
    this.known.delete(contextId);
    this.emit('contextCollected', { contextId });
  });
  private made = 0;
  /** The canvas whose context is being made just now, and so has no history. */
  private creating: Canvas | null = null;
  private makingStandIn = false;
  private installed = true;

  constructor(
    readonly realm: string,
    readonly settings: Settings,
    readonly emit: Emit,
  ) {}

  contexts(): Context[] {
    const contexts: Context[] = [];
    for (const reference of this.known.values()) {
      const context = reference.deref();
      if (context) contexts.push(context);
    }
    return contexts;
  }

  private create(canvas: Canvas, request: () => RawContext | null): RawContext | null {
    if (this.canvases.contexts.has(canvas) || !this.installed || !(canvas instanceof EventTarget)) return request();
    let message = '';
    const onError = (event: Event): void => {
      message = (event as WebGLContextEvent).statusMessage;
    };
    const others = this.contexts().filter(({ phase, home }) => phase === 'live' && !home.isContextLost());
    const stack = callerStack();
    outsideZones(() => canvas.addEventListener('webglcontextcreationerror', onError));
    this.creating = canvas;
    try {
      const raw = request();
      if (!raw && message) this.emit('contextCreationFailed', { message: message.slice(0, 4000), stack });
      const context = raw && (contextOf(raw) ?? this.adopt(raw));
      for (const other of others) {
        if (!other.home.isContextLost()) continue;
        const evidence = [
          `It was lost as ${context ? labelOfCanvas(canvas) : 'another context'} was created, with ${others.length} alive.`,
        ];
        other.nextLoss = { cause: 'evicted', certain: true, evidence, stack };
        noticeLoss(other);
      }
      return raw;
    } finally {
      this.creating = null;
      canvas.removeEventListener('webglcontextcreationerror', onError);
    }
  }

  private adopt(raw: RawContext): Context | null {
    if (!this.installed || this.makingStandIn || !isContext(raw) || !raw.canvas) return null;
    // We would see none of its calls.
    if (locked.has(Object.getPrototypeOf(raw))) return null;
    const id = `${this.realm}.${++this.made}`;
    const context = new Context(this, id, raw, tagOf(raw) === 'WebGL2RenderingContext' ? 'webgl2' : 'webgl');
    const { canvas, api, gpu, gl } = context;
    stampContext(raw, context);
    this.known.set(id, weakly(context));
    this.collector.register(context, id);
    this.canvases.contexts.set(canvas, context);
    this.canvases.listeners.listen(canvas);
    const used =
      this.creating !== canvas || gl.isContextLost() || USED_BINDINGS.some((pname) => gl.getParameter(pname));
    context.seenFromStart = !used;
    const { width, height } = canvas;
    const mode = used ? 'observe' : context.mode;
    this.emit('contextCreated', {
      contextId: id,
      api,
      label: labelOfCanvas(canvas),
      width,
      height,
      mode,
      gpu,
      stack: callerStack(),
    });
    if (used)
      context.stopProtecting('installedLate', 'This context is older than the layer, which can only observe it.');
    notify('created', context);
    // Its GPU process died as it was made, so none of its limits are known.
    if (context.protecting && !context.fixedAnswers) noticeLoss(context);
    return context;
  }

  nativesOf(object: object): Record<string, Native> {
    return this.gl.nativesOf(object);
  }

  givesContexts(context: Context): boolean {
    if (!this.hasFreePlace()) return true;
    const raw = this.createStandIn(context);
    const extension = raw && context.bindNatives(raw).getExtension('WEBGL_lose_context');
    if (extension) context.bindNatives(extension).loseContext();
    return !!raw;
  }

  /** Every context that is coming back needs its place, and one of ours must never cost another its own. */
  private hasFreePlace(): boolean {
    const places = this.contexts().reduce(
      (sum, { phase, outage }) => sum + +(phase !== 'lost') + +!!outage?.standIn,
      0,
    );
    return places < this.contextLimit;
  }

  createStandIn(context: Context): RawContext | null {
    if (!this.hasFreePlace()) return null;
    this.makingStandIn = true;
    try {
      const raw = this.canvases.twin(context);
      if (raw) stampContext(raw, null);
      return raw;
    } finally {
      this.makingStandIn = false;
    }
  }

  resetCanvas(canvas: Canvas): void {
    this.canvases.dropCachedCopy(canvas);
  }

  isHidden(): boolean {
    return !!globalThis.document?.hidden;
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
    return this.canvases.contexts.get(canvas);
  }

  blankLike(canvas: Canvas): Canvas {
    const { width, height } = canvas;
    return 'ownerDocument' in canvas
      ? Object.assign(document.createElement('canvas'), { width, height })
      : new OffscreenCanvas(width, height);
  }

  private drawsOnlyToLost(): boolean {
    const used = this.contexts().filter(({ clock }) => clock.inFrame);
    return used.length > 0 && used.every(({ outage }) => outage);
  }

  imageSource(source: unknown): unknown {
    return this.canvases.imageSource(source);
  }

  outageChanged(): void {
    this.frames.setOutage(this.contexts().some(({ outage }) => outage));
  }

  /** A context that we have rebuilt works only through us, so its own wrappers stay. Nothing else does. */
  uninstall(): void {
    this.installed = false;
    this.observers.length = 0;
    this.flats.forgetAll();
    this.everyCall = false;
    this.settings.mode = 'observe';
    for (const context of this.contexts()) {
      const { raw, translated, outage, errors, shadow } = context;
      context.mode = 'observe';
      if (translated || outage || errors.size) {
        for (const object of [raw, ...[...shadow.extensions.values()].map(({ handle }) => handle)])
          this.gl.keepOn(object);
      } else {
        context.enter('lost');
        stampContext(raw, undefined);
        this.canvases.contexts.delete(context.canvas);
      }
    }
    this.patcher.undo();
    this.gl.undo();
  }
}

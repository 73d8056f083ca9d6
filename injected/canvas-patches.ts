import { beforePictureIsTaken, notePictureTaken } from '../renderer-core/content/picture.ts';
import type { Context } from '../renderer-core/context.ts';
import type { Canvas, Native, RawContext } from '../renderer-core/gl/driver.ts';
import { tagOf } from '../renderer-core/gl/pixel-types.ts';
import { type Host, notify } from '../renderer-core/host.ts';
import { onLostEvent, onRestoredEvent } from '../renderer-core/recovery/lifecycle.ts';
import { followCanvasSize, moveToStandIn, noteBlanked, noteSameSize } from '../renderer-core/recovery/outage.ts';
import { taintLateUploads } from '../renderer-core/resources/wiped-canvases.ts';
import { scratchPen } from '../renderer-core/scratch-canvas.ts';
import { boundary } from '../renderer-core/stack.ts';
import { FlatPatches } from './flat-patches.ts';
import { FLAT_LOST, FLAT_RESTORED, LOST, LossListeners, RESTORED } from './loss-listeners.ts';
import type { Patcher } from './patcher.ts';

export interface CanvasHooks {
  /** Around the page's request for a WebGL context. */
  create(canvas: Canvas, request: () => RawContext | null): RawContext | null;
}

export const isContext = (value: unknown): value is RawContext => /^WebGL2?RenderingContext$/.test(tagOf(value) ?? '');

/** What we need of canvases: their contexts, their loss events before the page, their resizes, and their pixels. */
export class CanvasPatches {
  readonly contexts = new WeakMap<object, Context>();
  readonly listeners: LossListeners;
  private readonly getContexts = new Map<object, Native>();
  /** WebGL canvases that the page has used as an image. */
  private readonly copied = new WeakSet<object>();
  private readonly seen = new WeakSet<Event>();

  constructor(
    patcher: Patcher,
    private readonly host: Host,
    hooks: CanvasHooks,
  ) {
    const self = this;
    const flatPatches = new FlatPatches(patcher, host);
    this.listeners = new LossListeners(patcher, this.onEvent);
    for (const prototype of [globalThis.HTMLCanvasElement?.prototype, globalThis.OffscreenCanvas?.prototype]) {
      patcher.patch(prototype, 'getContext', (native) => {
        this.getContexts.set(prototype, native);
        return function getContext(this: Canvas, ...args: unknown[]) {
          const request = (): RawContext | null => native.apply(this, args);
          const isWebGl = /webgl/.test(String(args[0]));
          if (isWebGl) boundary.entry = getContext;
          const context = isWebGl ? hooks.create(this, request) : request();
          if (context) flatPatches.noteContext(this, context);
          return context;
        };
      });
      for (const side of ['width', 'height'] as const) {
        const wrap = (native: Native): Native =>
          function (this: Canvas, value: unknown) {
            const before = this[side];
            native.call(this, value);
            self.noteSizeSet(this, this[side] !== before);
          };
        patcher.patch(prototype, side, wrap, 'set');
      }
      for (const method of ['toDataURL', 'toBlob', 'convertToBlob']) {
        patcher.patch(prototype, method, (native) => {
          return function (this: Canvas, ...args: unknown[]) {
            return native.apply(self.imageSource(this), args);
          };
        });
      }
      patcher.patch(prototype, 'transferToImageBitmap', (native) => {
        return function (this: Canvas) {
          return self.takePixels(this, native);
        };
      });
    }
    // A capturing listener of the page's on an ancestor would run before one on the canvas.
    if (globalThis.document) this.listeners.listen(globalThis);
  }

  private noteSizeSet(canvas: Canvas, changed: boolean): void {
    const context = this.contexts.get(canvas);
    if (!context) this.host.flats.of(canvas)?.noteBlanked(false);
    else if (!changed) noteSameSize(context);
    else {
      notify('resized', context);
      noteBlanked(context);
    }
  }

  private takePixels(canvas: Canvas, transfer: Native): ImageBitmap {
    const { flats } = this.host;
    const context = this.contexts.get(canvas);
    const source = this.imageSource(canvas);
    const origin = flats.originOf(canvas);
    if (context) beforePictureIsTaken(context);
    const bitmap = transfer.call(source);
    flats.noteBitmap(bitmap, origin);
    if (context) notePictureTaken(context);
    else if (source === canvas) flats.of(canvas)?.noteBlanked(true);
    return bitmap;
  }

  private readonly onEvent = (event: Event): void => {
    const { type, target, isTrusted } = event;
    const context = this.contexts.get(target as object);
    const flat = this.host.flats.of(target);
    if (!isTrusted || this.seen.has(event)) return;
    this.seen.add(event);
    try {
      if (context && type === LOST) onLostEvent(context, event);
      if (context && type === RESTORED) onRestoredEvent(context, event);
      if (flat && type === FLAT_LOST) {
        flat.noteLost();
        taintLateUploads(flat);
      }
      if (flat && type === FLAT_RESTORED) flat.noteRestored();
    } catch (error) {
      if (context) context.fault(error);
      else console.warn('GPU Vitals:', error);
    }
  };

  /** Without this, a canvas that was ever copied or exported gives blank copies for good after a GPU crash. */
  dropCachedCopy(canvas: Canvas): void {
    if ('getAttribute' in canvas) {
      const width = canvas.getAttribute('width');
      canvas.setAttribute('width', width ?? `${canvas.width}`);
      if (width === null) canvas.removeAttribute('width');
    } else if (this.copied.has(canvas)) {
      // An offscreen canvas keeps it until it is copied at another size.
      const { width, height } = canvas;
      const context = this.contexts.get(canvas) as Context;
      // This hides our own calls from the patches.
      this.contexts.delete(canvas);
      Object.assign(canvas, { width: width === 1 ? 2 : 1, height: 1 });
      scratchPen(1, 1)?.drawImage(canvas, 0, 0);
      Object.assign(canvas, { width, height });
      this.contexts.set(canvas, context);
    }
  }

  /** A context like this one, on a canvas like its own, that nothing watches. */
  twin({ canvas, api, attributes }: Context): RawContext | null {
    const blank = this.host.blankLike(canvas);
    return this.getContexts.get(Object.getPrototypeOf(blank))?.call(blank, api, attributes);
  }

  /** A lost canvas is blank to whatever copies from it, so while that is hidden its stand-in is read. */
  imageSource<T>(source: T): T | Canvas {
    const context = this.contexts.get(source as object);
    if (!context) return this.host.flats.sourceFor(source);
    this.copied.add(context.canvas);
    if (!context.outage || !moveToStandIn(context, 'Reading the canvas')) return source;
    followCanvasSize(context);
    return context.outage.standIn?.canvas ?? source;
  }
}

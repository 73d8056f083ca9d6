import { flatsOf } from '../../renderer-core/flat/flats.ts';
import { resized } from '../../renderer-core/lifecycle/gpu.ts';
import type { Canvas } from '../../renderer-core/platform/canvas.ts';
import { dropCachedCopy } from '../../renderer-core/platform/scratch-canvas.ts';
import { boundary } from '../../renderer-core/platform/stack.ts';
import type { Native } from '../../renderer-core/platform/values.ts';
import { beforePictureIsTaken, notePictureTaken } from '../../renderer-core/webgl/content/picture-frames.ts';
import { taintLateUploads } from '../../renderer-core/webgl/content/uploads/wiped-canvases.ts';
import { LOST, RESTORED } from '../../renderer-core/webgl/gl/driver.ts';
import { onLostEvent, onRestoredEvent } from '../../renderer-core/webgl/recover/loss-events.ts';
import { followCanvasSize, moveToStandIn, outageOf } from '../../renderer-core/webgl/recover/outage.ts';
import { noteBlanked, noteSameSize } from '../../renderer-core/webgl/recover/resizes.ts';
import type { Context } from '../../renderer-core/webgl/track/context.ts';
import type { WebGlHost } from '../../renderer-core/webgl/track/host.ts';
import type { Patcher } from '../patcher.ts';
import { FLAT_LOST, FLAT_RESTORED, LossListeners } from './loss-listeners.ts';
import { canvasPrototypes } from './requests.ts';

/** What we need of canvases: their loss events before the page, their resizes, and their pixels. */
export class CanvasPatches {
  readonly listeners: LossListeners;

  /** WebGL canvases that the page has used as an image. */
  private readonly copied = new WeakSet<object>();
  private readonly seen = new WeakSet<Event>();

  constructor(
    patcher: Patcher,
    private readonly host: WebGlHost,
    private readonly contexts: WeakMap<object, Context>,
  ) {
    const self = this;

    this.listeners = new LossListeners(patcher, this.onEvent);
    for (const prototype of canvasPrototypes()) {
      for (const side of ['width', 'height'] as const) {
        const wrap = (native: Native): Native =>
          function setSize(this: Canvas, value: unknown) {
            boundary.entry = setSize;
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
    if (!context) flatsOf(this.host).of(canvas)?.noteBlanked(false);
    else if (!changed) noteSameSize(context);
    else {
      resized.notify(context);
      noteBlanked(context);
    }
  }

  private takePixels(canvas: Canvas, transfer: Native): ImageBitmap {
    const flats = flatsOf(this.host);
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
    const flat = flatsOf(this.host).of(target);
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

  dropCachedCopy(canvas: Canvas): void {
    if (!('getAttribute' in canvas || this.copied.has(canvas))) return;
    const context = this.contexts.get(canvas) as Context;
    // This hides our own calls from the patches.
    this.contexts.delete(canvas);
    dropCachedCopy(canvas);
    this.contexts.set(canvas, context);
  }

  /** A lost canvas is blank to whatever copies from it, so while that is hidden its stand-in is read. */
  imageSource<T>(source: T): T | Canvas {
    const context = this.contexts.get(source as object);
    if (!context) return flatsOf(this.host).sourceFor(source);
    this.copied.add(context.canvas);
    if (!context.inOutage || !moveToStandIn(context, 'Reading the canvas')) return source;
    followCanvasSize(context);
    return outageOf(context)?.standIn?.canvas ?? source;
  }
}

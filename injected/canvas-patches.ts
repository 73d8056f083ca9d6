import type { Context } from '../renderer-core/context.ts';
import type { Canvas, Native, RawContext } from '../renderer-core/gl/driver.ts';
import { tagOf } from '../renderer-core/gl/pixel-types.ts';
import { notify } from '../renderer-core/host.ts';
import { onLostEvent, onRestoredEvent } from '../renderer-core/recovery/lifecycle.ts';
import { followCanvasSize, moveToStandIn, noteBlanked, noteSameSize } from '../renderer-core/recovery/outage.ts';
import { boundary } from '../renderer-core/stack.ts';
import { Patcher } from './patcher.ts';

const LOST = 'webglcontextlost';
const RESTORED = 'webglcontextrestored';

export interface CanvasHooks {
  /** Around the page's request for a WebGL context. */
  create(canvas: Canvas, request: () => RawContext | null): RawContext | null;
}

export const isContext = (value: unknown): value is RawContext => /^WebGL2?RenderingContext$/.test(tagOf(value) ?? '');

/** What we need of canvases: their contexts, their loss events before the page, their resizes, and their pixels. */
export class CanvasPatches {
  readonly contexts = new WeakMap<object, Context>();
  private readonly restoreListeners = new WeakMap<object, Set<unknown>>();
  private readonly getContexts = new Map<object, Native>();
  private readonly duringOutage = new Patcher();
  private readonly seen = new WeakSet<Event>();
  private outage = false;

  constructor(patcher: Patcher, hooks: CanvasHooks) {
    const self = this;
    for (const prototype of [globalThis.HTMLCanvasElement?.prototype, globalThis.OffscreenCanvas?.prototype]) {
      patcher.patch(prototype, 'getContext', (native) => {
        this.getContexts.set(prototype, native);
        return function getContext(this: Canvas, ...args: unknown[]) {
          if (!/webgl/.test(String(args[0]))) return native.apply(this, args);
          boundary.entry = getContext;
          return hooks.create(this, () => native.apply(this, args));
        };
      });
      patcher.patch(
        prototype,
        'addEventListener',
        (native) =>
          function (this: Canvas, ...args: unknown[]) {
            const [type, listener] = args;
            // Ours must be there first, and engines add theirs before they ask for a context.
            if (type === LOST || type === RESTORED) self.listen(this);
            if (type === RESTORED && listener)
              self.restoreListeners.set(this, (self.restoreListeners.get(this) ?? new Set()).add(listener));
            return native.apply(this, args);
          },
      );
      patcher.patch(
        prototype,
        'removeEventListener',
        (native) =>
          function (this: Canvas, ...args: unknown[]) {
            if (args[0] === RESTORED) self.restoreListeners.get(this)?.delete(args[1]);
            return native.apply(this, args);
          },
      );
      for (const side of ['width', 'height'] as const) {
        const wrap = (native: Native): Native =>
          function (this: Canvas, value: unknown) {
            const before = this[side];
            native.call(this, value);
            const context = self.contexts.get(this);
            if (!context) return;
            if (this[side] === before) return noteSameSize(context);
            notify('resized', context);
            noteBlanked(context);
          };
        patcher.patch(prototype, side, wrap, 'set');
      }
      for (const method of ['toDataURL', 'toBlob', 'convertToBlob', 'transferToImageBitmap']) {
        patcher.patch(
          prototype,
          method,
          (native) =>
            function (this: Canvas, ...args: unknown[]) {
              const result = native.apply(self.imageSource(this), args);
              const context = method === 'transferToImageBitmap' && self.contexts.get(this);
              // Transferring takes the pixels with it.
              if (context) noteBlanked(context);
              return result;
            },
        );
      }
    }
    // A capturing listener of the page's on an ancestor would run before one on the canvas.
    if (globalThis.document) this.listen(globalThis);
  }

  listen(target: EventTarget): void {
    for (const type of [LOST, RESTORED]) EventTarget.prototype.addEventListener.call(target, type, this.onEvent, true);
  }

  private readonly onEvent = (event: Event): void => {
    const context = this.contexts.get(event.target as object);
    if (!context || !event.isTrusted || this.seen.has(event)) return;
    this.seen.add(event);
    try {
      (event.type === LOST ? onLostEvent : onRestoredEvent)(context, event);
    } catch (error) {
      context.fault(error);
    }
  };

  hasRestoreListener(canvas: Canvas): boolean {
    return !!this.restoreListeners.get(canvas)?.size;
  }

  /** A context like this one, on a canvas like its own, that nothing watches. */
  twin({ canvas, api, attributes }: Context): RawContext | null {
    const { width, height } = canvas;
    const blank =
      'ownerDocument' in canvas
        ? Object.assign(document.createElement('canvas'), { width, height })
        : new OffscreenCanvas(width, height);
    return this.getContexts.get(Object.getPrototypeOf(blank))?.call(blank, api, attributes);
  }

  imageSource<T>(source: T): T | Canvas {
    const context = this.contexts.get(source as object);
    if (!context?.outage || !moveToStandIn(context, 'Reading the canvas')) return source;
    followCanvasSize(context);
    return context.outage.standIn?.canvas ?? source;
  }

  /** A lost canvas is blank to whatever copies from it. Only for as long as that is hidden do we touch 2D contexts. */
  setOutage(active: boolean): void {
    if (active === this.outage) return;
    this.outage = active;
    this.duringOutage.undo();
    if (!active) return;
    const self = this;
    const wrap = (native: Native): Native =>
      function (this: unknown, ...args: unknown[]) {
        return native.apply(
          this,
          args.map((value) => self.imageSource(value)),
        );
      };
    this.duringOutage.patch(globalThis, 'createImageBitmap', wrap);
    for (const api of [globalThis.CanvasRenderingContext2D, globalThis.OffscreenCanvasRenderingContext2D]) {
      for (const method of ['drawImage', 'createPattern']) this.duringOutage.patch(api?.prototype, method, wrap);
    }
  }
}

import { BitmapCanvas } from '../../renderer-core/flat/bitmap-canvas.ts';
import { flatsOf } from '../../renderer-core/flat/flats.ts';
import { kindOfMethod, makeCall, type PenKind } from '../../renderer-core/flat/pen-calls.ts';
import { PenCanvas } from '../../renderer-core/flat/pen-canvas.ts';
import type { Mode } from '../../renderer-core/log/events.ts';
import type { Canvas } from '../../renderer-core/platform/canvas.ts';
import type { Pen } from '../../renderer-core/platform/scratch-canvas.ts';
import { type Native, tagOf } from '../../renderer-core/platform/values.ts';
import type { WebGlHost } from '../../renderer-core/webgl/track/host.ts';
import { locked, type Patcher } from '../patcher.ts';

const isSoftware = (pen: Pen): boolean =>
  !!(pen as unknown as Partial<CanvasRenderingContext2D>).getContextAttributes?.().willReadFrequently;

/** Follows 2D and `bitmaprenderer` canvases and the bitmaps between them, from the page's first context of any kind. */
export class FlatPatches {
  /** Null for a canvas in main memory, which a crash leaves alone. */
  private readonly pens = new WeakMap<object, PenCanvas | null>();
  private patchedFor: Mode | undefined;

  constructor(
    private readonly patcher: Patcher,
    private readonly host: WebGlHost,
  ) {}

  /** The page has been given a context of any kind. */
  noteContext(canvas: Canvas, context: object): void {
    const { host } = this;
    this.patch(host.settings.mode);
    if (host.settings.mode !== 'protect') return;
    if (locked.has(Object.getPrototypeOf(context))) return;
    const tag = tagOf(context) ?? '';
    if (/2D$/.test(tag) && !this.pens.has(context)) this.adopt(context as Pen, !flatsOf(host).of(canvas));
    if (/^ImageBitmap/.test(tag) && host.modeFor(canvas) === 'protect')
      this.bitmapCanvasOf(context as ImageBitmapRenderingContext);
  }

  private adopt(pen: Pen, isNew: boolean, evenInSoftware = false): PenCanvas | null {
    const isKept = (evenInSoftware || !isSoftware(pen)) && this.host.modeFor(pen.canvas) === 'protect';
    const flat = isKept ? flatsOf(this.host).add(new PenCanvas(this.host, pen, isNew)) : null;
    this.pens.set(pen, flat);
    return flat;
  }

  private penCanvasOf(pen: Pen, source: unknown): PenCanvas | null {
    const flat = this.pens.get(pen);
    if (flat === undefined) return pen?.canvas ? this.adopt(pen, false) : null;
    // Even a canvas in main memory is wiped once it shows what is on the GPU.
    const showsWebGl =
      !flat &&
      source &&
      (pen.canvas as unknown as Node).isConnected &&
      flatsOf(this.host).originOf(source)?.shows.length;
    return showsWebGl ? this.adopt(pen, false, true) : flat;
  }

  private bitmapCanvasOf(renderer: ImageBitmapRenderingContext): BitmapCanvas {
    const { host } = this;
    const flat = flatsOf(host).of(renderer.canvas);
    return flat instanceof BitmapCanvas ? flat : flatsOf(host).add(new BitmapCanvas(host, renderer.canvas, renderer));
  }

  private wrapPenCall(kind: PenKind, name: string, native: Native): Native {
    const self = this;
    const draws = name === 'drawImage';
    return function (this: Pen, ...args: unknown[]) {
      const flat = self.penCanvasOf(this, draws && args[0]);
      const given = draws && args.length ? [self.host.imageSource(args[0]), ...args.slice(1)] : args;
      const standIn = flat?.divert();
      if (standIn && kind === 'set') native.apply(this, given);
      const result = standIn ? makeCall(standIn, { kind, name, args: given }) : native.apply(this, given);
      try {
        flat?.note(kind, name, args);
      } catch {
        flat?.noteFault();
      }
      return result;
    };
  }

  private patchPens(prototype: object): void {
    const { patcher, host } = this;
    for (const [name, { value, set }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
      const kind = set ? 'set' : typeof value === 'function' ? kindOfMethod(name) : null;
      if (kind) patcher.patch(prototype, name, (native) => this.wrapPenCall(kind, name, native), set ? 'set' : 'value');
    }
    patcher.patch(prototype, 'createPattern', (native) => {
      return function (this: unknown, ...args: unknown[]) {
        return native.apply(
          this,
          args.map((value) => host.imageSource(value)),
        );
      };
    });
  }

  private watchDrawnImages(prototype: object): void {
    const { patcher, host } = this;
    patcher.patch(prototype, 'drawImage', (native) => {
      return function (this: Pen, ...args: unknown[]) {
        const result = native.apply(this, args);
        flatsOf(host).noteShown(args[0], this.canvas);
        return result;
      };
    });
  }

  private patch(mode: Mode): void {
    const { patchedFor } = this;
    if (patchedFor === mode || patchedFor === 'protect') return;
    this.patchedFor = mode;
    for (const api of [globalThis.CanvasRenderingContext2D, globalThis.OffscreenCanvasRenderingContext2D]) {
      if (api && mode === 'protect') this.patchPens(api.prototype);
      else if (api) this.watchDrawnImages(api.prototype);
    }
    if (!patchedFor) this.patchBitmaps();
  }

  private patchBitmaps(): void {
    const self = this;
    const { patcher, host } = this;
    patcher.patch(globalThis.ImageBitmapRenderingContext?.prototype, 'transferFromImageBitmap', (native) => {
      return function (this: ImageBitmapRenderingContext, ...args: [ImageBitmap | null]) {
        // The call empties the bitmap, and throws for one that is empty already.
        if (host.modeFor(this.canvas) !== 'protect') flatsOf(host).noteShown(args[0], this.canvas);
        else if (args[0] === null || args[0]?.width) self.bitmapCanvasOf(this).noteTransfer(args[0]);
        return native.apply(this, args);
      };
    });
    patcher.patch(globalThis, 'createImageBitmap', (native) => {
      return function (this: unknown, ...args: unknown[]) {
        const origin = flatsOf(host).originOf(args[0]);
        if (!origin) return native.apply(this, args);
        const made: Promise<ImageBitmap> = native.call(this, host.imageSource(args[0]), ...args.slice(1));
        return made.then((bitmap) => {
          flatsOf(host).noteBitmap(bitmap, origin);
          return bitmap;
        });
      };
    });
  }
}

import type { Pen } from '../../renderer-core/platform/scratch-canvas.ts';
import { prototypeOf } from '../../renderer-core/webgpu/track/host.ts';
import type { Patcher } from '../patcher.ts';

export const penPrototypes = (): (object | undefined)[] =>
  ['CanvasRenderingContext2D', 'OffscreenCanvasRenderingContext2D'].map(prototypeOf);

/** Follows pixels between canvases and bitmaps. What `read` says of a source, if anything, goes to `pass`. */
export function followPixels<T>(
  patcher: Patcher,
  read: (source: object) => T | undefined | false,
  pass: (said: T, target: object, pen?: Pen) => void,
): void {
  const draws = (prototype: object | undefined, name: string): void =>
    patcher.patch(prototype, name, (native) => {
      return function (this: Pen, ...args: object[]) {
        native.apply(this, args);
        const said = read(args[0]);
        if (said) pass(said, this.canvas, this);
      };
    });
  for (const prototype of penPrototypes()) draws(prototype, 'drawImage');
  draws(prototypeOf('ImageBitmapRenderingContext'), 'transferFromImageBitmap');

  const passTo = (said: T | undefined | false, bitmap: ImageBitmap): ImageBitmap => {
    if (said) pass(said, bitmap);
    return bitmap;
  };
  patcher.patch(prototypeOf('OffscreenCanvas'), 'transferToImageBitmap', (native) => {
    return function (this: OffscreenCanvas) {
      return passTo(read(this), native.call(this));
    };
  });
  patcher.patch(globalThis, 'createImageBitmap', (native) => {
    return function (this: unknown, ...args: object[]) {
      const said = read(args[0]);
      const made: Promise<ImageBitmap> = native.apply(this, args);
      return said ? made.then((bitmap) => passTo(said, bitmap)) : made;
    };
  });
}

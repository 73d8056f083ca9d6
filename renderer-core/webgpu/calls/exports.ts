import { handOver } from '../../lifecycle/losses.ts';
import type { Canvas } from '../../platform/canvas.ts';
import { deferred } from '../../platform/deferred.ts';
import { isScratch, type Pen } from '../../platform/scratch-canvas.ts';
import { inPresentZone, timing } from '../../platform/timing.ts';
import { damageBehind } from '../content/gaps.ts';
import { pictureIn } from '../content/showings.ts';
import { canvasOf } from '../shadow/canvases.ts';
import type { Wrap } from '../track/host.ts';
import { answerTruly } from './answers.ts';

// A lost device's canvas is blank to whatever reads it. That must not pass for its picture.

/** A page that reads a copy later than this is not reading the device through it. */
const FRESH_MS = 2000;

/**
 * For a device's canvas, or one that its picture was just copied to. `again` reads it from the new device, which serves
 * if the page has not drawn since. Otherwise the page is told of the loss.
 */
function readTruly<T>(source: Canvas, first: T | Promise<T>, again?: () => Promise<T>): T | Promise<T> {
  const picture = pictureIn(source);
  const shadow = picture?.showings.shadow.deref();
  if (!picture || !shadow || shadow.isOver || timing.now() - picture.uncheckedSince > FRESH_MS || isScratch(source))
    return first;
  const { device } = shadow;
  const shown = canvasOf(source)?.shown;
  picture.uncheckedSince = Number.NEGATIVE_INFINITY;
  return answerTruly(shadow, async () => {
    // Only a real loss can have come before we knew of it.
    if (device.generation === picture.generation || !(picture.isBlank || device.cycle?.mayBeReal)) return first;
    if (again && shown?.isWanted && !damageBehind(shadow, { parts: [shown.whole] }).length) return again();
    handOver(device, 'readOfLostContent', 'The page read a picture that went with the device.');
    return first;
  });
}

const readAtOnce: Wrap = (native) =>
  function (this: Canvas | Pen, ...args: unknown[]) {
    const result = native.apply(this, args);
    void readTruly('getContext' in this ? this : this.canvas, 0);
    return result;
  };

export const EXPORTS: Record<string, Wrap> = {
  toDataURL: readAtOnce,
  getImageData: readAtOnce,
  convertToBlob: (native) =>
    function (this: Canvas, ...args: unknown[]) {
      const convert = (): Promise<Blob> => native.apply(this, args);
      return readTruly(this, convert(), convert);
    },
  toBlob(native) {
    const general = readAtOnce(native);
    return function (this: Canvas, ...args: [BlobCallback, ...unknown[]]) {
      const [callback, ...rest] = args;
      if (!canvasOf(this) || typeof callback !== 'function') return general.apply(this, args);
      const convert = (): Promise<Blob | null> => {
        const { promise, resolve } = deferred<Blob | null>();
        native.call(this, resolve, ...rest);
        return promise;
      };
      const deliver = inPresentZone(callback);
      // In a microtask of its own, what the callback throws is an uncaught error, as it would be without us.
      void Promise.resolve(readTruly(this, convert(), convert)).then((blob) =>
        timing.queueMicrotask(() => deliver(blob)),
      );
    };
  },
};

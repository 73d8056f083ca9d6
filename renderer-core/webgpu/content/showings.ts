import { Job, stateOn } from '../../lifecycle/hooks.ts';
import { type Canvas, isInDocument } from '../../platform/canvas.ts';
import { timing } from '../../platform/timing.ts';
import { type Weak, weakly } from '../../platform/weak.ts';
import { canvasOf, type KeptCanvas } from '../shadow/canvases.ts';
import type { Shadow } from '../shadow/shadow.ts';
import type { Device } from '../track/device.ts';

// Where a device's pictures show besides its own canvases: on the 2D and `bitmaprenderer` canvases that they are copied to.

/** Whether a 2D or `bitmaprenderer` canvas has been given back all that a crash wiped. */
export const isFlatRestored = new Job<Device, [Canvas], boolean>();
/** Whether the browser has yet to give back a 2D canvas. */
export const awaitsFlats = new Job<Device, [], boolean>();

/** The offscreen canvases that were constructed here. Any other may stand for an element. */
export const freeCanvases = new WeakSet<object>();

class Showings {
  canvases: Weak<Canvas>[] = [];
  /** The last one that was made into a bitmap, which may have left this realm. */
  taken: Picture | undefined;
  /** The generation of the device that last crashed. */
  crashedIn = -1;

  constructor(readonly shadow: Weak<Shadow>) {}
}

/** Pixels that were copied from a device's canvas. */
interface Picture {
  showings: Showings;
  generation: number;
  /** The device was lost at the time. */
  isBlank: boolean;
  /** When it was copied, until a read of it has made us ask whether the device was alive. */
  uncheckedSince: number;
}

const showingsOf = stateOn((shadow: Shadow) => new Showings(weakly(shadow)));
const pictures = new WeakMap<object, Picture>();

const mayHaveElement = (canvas: Canvas): boolean => !('isConnected' in canvas || freeCanvases.has(canvas));
const isWiped = ({ showings, generation }: Picture): boolean => generation <= showings.crashedIn;

export function pictureIn(source: object): Picture | undefined {
  const shadow = canvasOf(source)?.shadow;
  if (!shadow) return pictures.get(source);
  const { generation, isAlive } = shadow.device;
  return { showings: showingsOf(shadow), generation, isBlank: !isAlive, uncheckedSince: timing.now() };
}

/** `target` is a canvas or a bitmap. */
export function noteShown(picture: Picture, target: object): void {
  const { showings } = picture;
  if (!('getContext' in target)) showings.taken = picture;
  else if (pictures.get(target)?.showings !== showings && !freeCanvases.has(target))
    showings.canvases = [...showings.canvases.filter((each) => each.deref()), weakly(target as Canvas)];
  pictures.set(target, picture);
}

/** A 2D canvas may learn of a crash long after the device. */
export function noteWiped(canvas: object): void {
  const picture = pictures.get(canvas);
  if (picture) pictures.set(canvas, { ...picture, generation: -1 });
}

export function noteCrash(shadow: Shadow): void {
  showingsOf(shadow).crashedIn = shadow.device.generation;
}

/** `blank` are the canvases that lack a picture which was copied to them. `isUnseen` if one that we cannot see may. */
export function screenOf(shadow: Shadow, own: KeptCanvas[]): { blank: Canvas[]; isUnseen: boolean } {
  const showings = showingsOf(shadow);
  const { taken, crashedIn } = showings;
  const canvases = own.map(({ context }) => context.canvas);
  const visible = showings.canvases
    .flatMap((reference) => reference.deref() ?? [])
    .filter(
      (canvas) => pictures.get(canvas)?.showings === showings && (isInDocument(canvas) || mayHaveElement(canvas)),
    );
  const blank = visible.filter((canvas) => {
    const picture = pictures.get(canvas) as Picture;
    return picture.isBlank || (isWiped(picture) && !isFlatRestored.run(shadow.device, canvas));
  });
  const hasLeft = !!taken && (taken.isBlank || isWiped(taken)) && !visible.length && !canvases.some(isInDocument);
  // Chromium never again shows what a device draws to a canvas that an element has transferred.
  return { blank, isUnseen: hasLeft || (crashedIn >= 0 && canvases.some(mayHaveElement)) };
}

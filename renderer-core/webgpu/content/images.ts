import { isBlank } from '../../flat/pixels.ts';
import type { Cycle } from '../../lifecycle/cycle.ts';
import { Job } from '../../lifecycle/hooks.ts';
import { timing } from '../../platform/timing.ts';
import { tagOf } from '../../platform/values.ts';
import { type Weak, weakly } from '../../platform/weak.ts';
import { type Access, Content } from '../shadow/content.ts';
import { keptOf, nativeOf, type Recipe } from '../shadow/kept.ts';
import { logOf } from '../shadow/log.ts';
import type { NativeDevice } from '../shadow/native-device.ts';
import type { Shadow } from '../shadow/shadow.ts';
import { type Damage, Step } from '../shadow/step.ts';
import { Stored } from '../shadow/stored.ts';
import { extentOf, type KeptTexture, originOf } from '../shadow/textures.ts';
import type { Device } from '../track/device.ts';
import { TEXTURE } from '../track/flags.ts';
import { keepIfItFits } from './budget.ts';
import { takesWrite } from './texels.ts';

// An image stands in for a texture's content only until that has been read back.

/** A source that fills the same texture this often, in frames that are this close, is a stream and is not copied. */
const STREAM_FRAMES = 3;
const STREAM_GAP_MS = 250;

type Source = GPUCopyExternalImageSource;

/** Gives what to copy in place of a 2D canvas that is lost, and says if a crash has damaged it. */
export const prepareImage = new Job<Device, [Source], { source: Source; damage?: Damage }>();

/** Changes when an image or a video shows something else. Nothing tells that of a canvas. */
function markOf(source: Source): unknown {
  const { currentSrc, currentTime } = source as HTMLVideoElement;
  return currentSrc === undefined ? ((source as VideoFrame).format ?? {}) : `${currentSrc} ${currentTime}`;
}

/** A crash wipes 2D canvases, and bitmaps that were made from them. */
const seemsWiped = (cycle: Cycle | null, source: Source): boolean =>
  !!cycle?.mayBeReal && /Canvas|Bitmap/.test(tagOf(source) ?? '') && isBlank(source as ImageBitmap);

const lastCycles = new WeakMap<Source, Cycle | null>();

/** Looks at a source that the page had used before a hidden loss, when it first uses it again. */
function wipeOf({ cycle }: Device, source: Source): Damage | undefined {
  const isBack = lastCycles.has(source) && lastCycles.get(source) !== cycle && cycle?.isHidden;
  lastCycles.set(source, cycle);
  return isBack && seemsWiped(cycle, source) ? { state: 'missing' } : undefined;
}

/** An image of the page's, or our copy of one. */
class Borrowed extends Step {
  readonly kind = 'image';
  readonly writes: readonly Access[];
  private readonly mark: unknown;

  /** `isCopy` if the source cannot change. `use` gives the image to the new device. */
  constructor(
    private readonly shadow: Shadow,
    access: Access,
    private readonly source: Source,
    private readonly isCopy: boolean,
    private readonly use: (native: NativeDevice, handle: object) => void,
  ) {
    super();
    this.writes = [access];
    this.mark = markOf(source);
  }

  redo(native: NativeDevice): void {
    const { source, isCopy } = this;
    const handle = this.writes[0].content.handle.deref();
    if (!handle) return;
    this.use(native, handle);
    // The page may have drawn from a wiped canvas before we knew of the crash.
    const isWiped = seemsWiped(this.shadow.device.cycle, source);
    if (isWiped || (!isCopy && this.mark !== markOf(source)))
      this.damage ??= { state: isWiped && !isCopy ? 'missing' : 'stale' };
  }
}

/** A bitmap never changes, so the tiles that are cut from one share its copy. */
const clones = new WeakMap<object, Weak<ImageBitmap>>();
const streams = new WeakMap<Content, { source: Weak<object>; frames: number; frame: number; at: number }>();

function isStream({ content, shadow }: KeptTexture, source: Source, { replaces }: Access): boolean {
  const { frame } = shadow.device.clock;
  const at = timing.now();
  const last = streams.get(content);
  const goesOn = last?.source.deref() === source && at - last.at < STREAM_GAP_MS;
  const frames = goesOn ? last.frames + +(frame !== last.frame) : 1;
  streams.set(content, { source: goesOn ? last.source : weakly(source), frames, frame, at });
  return replaces && frames > STREAM_FRAMES;
}

/** The part that is used, in main memory. */
function snapshot(source: Source, [x, y]: number[], [width, height]: number[], colorSpace?: PredefinedColorSpace) {
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext('2d', { willReadFrequently: true, colorSpace })?.drawImage(source as ImageBitmap, -x, -y);
  return canvas;
}

/** Whether the standard lets an image be copied to this box. */
export const takesImage = (texture: KeptTexture, place: GPUCopyExternalImageDestInfo, extent: GPUExtent3D): boolean =>
  takesWrite(texture, place, extentOf(extent)) &&
  !!(texture.usage & TEXTURE.RENDER_ATTACHMENT) &&
  texture.shape.dimension === '2d' &&
  /^(?!.*(int|snorm))[rb]/.test(texture.shape.format);

export function keepImage(
  texture: KeptTexture,
  { source, ...from }: GPUCopyExternalImageSourceInfo,
  { texture: _, ...place }: GPUCopyExternalImageDestInfo,
  extent: GPUExtent3D,
  damage: Damage | undefined,
): void {
  const { shadow } = texture;
  const size = extentOf(extent);
  const access = texture.region(place, size);
  if (size.includes(0)) return;
  const tag = tagOf(source);
  const isCloned = tag === 'ImageBitmap' || tag === 'ImageData';
  const isBorrowed = tag === 'HTMLImageElement' || isStream(texture, source, access);
  const known = clones.get(source)?.deref();
  const [width, height] = isCloned ? [(source as ImageData).width, (source as ImageData).height] : size;
  const bytes = isBorrowed || known ? 0 : width * height * 4;

  keepIfItFits(shadow, bytes, access, () => {
    let info = { ...from, source: known ?? source };
    if (bytes && isCloned) info.source = structuredClone(source);
    else if (bytes)
      info = { flipY: from.flipY, source: snapshot(source, originOf(from.origin), size, place.colorSpace) };
    if (bytes && tag === 'ImageBitmap') clones.set(source, weakly(info.source as ImageBitmap));
    const step = new Borrowed(shadow, access, info.source, info.source !== source, ({ queue }, handle) =>
      queue.copyExternalImageToTexture(info, { ...place, texture: nativeOf(handle) as GPUTexture }, size),
    );
    return Object.assign(step, { bytes, damage: damage ?? wipeOf(shadow.device, source) });
  });
}

/** A frame of a video. It is imported again, which gives the same picture only if the video has not moved. */
export class ExternalTexture extends Stored {
  constructor(shadow: Shadow, handle: object, recipe: Recipe) {
    const content = new Content(handle, 0);
    super(shadow, handle, recipe, content);
    content.canBeRead = false;
    // It expires, so it matters only to the work that has read it.
    content.isShown = () => false;
    const { source } = recipe.args[0] as GPUExternalTextureDescriptor;
    if (shadow.keeps) logOf(shadow).add(new Borrowed(shadow, content.whole, source, false, importAgain));
  }
}

const importAgain = (_: NativeDevice, handle: object): void => void keptOf(handle)?.native();

export const isImage = (source: unknown): boolean => /Image|Video|Canvas(Element)?$/.test(tagOf(source) ?? '');

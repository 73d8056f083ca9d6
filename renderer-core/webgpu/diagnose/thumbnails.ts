import { Camera, type PendingThumbnail, type View } from '../../diagnosis/camera.ts';
import { LONGEST_SIDE } from '../../diagnosis/thumbnail.ts';
import type { Canvas } from '../../platform/canvas.ts';
import { timing } from '../../platform/timing.ts';
import { nativeOf } from '../shadow/kept.ts';
import { directly } from '../shadow/native-device.ts';
import { quietly } from '../track/errors.ts';
import { BUFFER, MAP, ROW_ALIGNMENT, TEXTURE } from '../track/flags.ts';
import { each, type WebGpuHost, type Wrap } from '../track/host.ts';
import { madeOf, unseen } from '../track/made.ts';
import { Screen, screensOf } from '../track/screens.ts';
import { workOf } from '../track/tracking.ts';

// Once Chromium has copied a canvas, with `drawImage` or in any other way, every copy after a GPU crash is blank, and
// an offscreen one stays blank on the screen too. So pictures are read from its texture, which needs a usage flag that
// the page may not have set. We add that, and hide it.

/** While a verdict is awaited, this many frames of a run are all taken, and later ones this often. */
const FIRST_FRAMES = 10;
const AWAITED_SPACING_MS = 150;

/** What the camera sees of a canvas. */
class ScreenView implements View {
  readonly camera = new Camera();
  /** Its usage as the page gave it, if we have added to that. */
  pageUsage: number | undefined;
  isOpaque = true;
  takenAt = 0;

  constructor(private readonly screen: Screen) {}

  get canvas(): Canvas {
    return this.screen.canvas;
  }

  streak(): number {
    return workOf(this.screen.device).streak;
  }

  scene(): number {
    return 0;
  }

  /** Nothing can wait for WebGPU, so it is never ready at once. */
  takeThumbnail(): PendingThumbnail | undefined {
    const { device, texture } = this.screen;
    if (!texture || !device.isAlive) return;
    this.takenAt = timing.now();
    let result: { image?: ImageData } | undefined;
    const finish = (image?: ImageData): void => {
      result = { image };
      this.camera.rest(device);
    };
    // On the native objects, so that `protect` keeps none of it.
    directly(() => readRows(this.screen, texture, this.isOpaque).then(finish, () => finish()));
    return { isReady: () => !!result, read: () => result?.image, discard() {} };
  }
}

const views = new WeakMap<Screen, ScreenView>();

function viewOf(screen: Screen): ScreenView {
  const view = views.get(screen) ?? new ScreenView(screen);
  views.set(screen, view);
  return view;
}

export const cameraOf = (screen: Screen): Camera => viewOf(screen).camera;

/** A half float as 0 to 255. */
const fromHalf = (bits: number): number =>
  bits & 0x8000 ? 0 : 2 ** ((bits >> 10) - 15) * (1 + (bits & 1023) / 1024) * 255;

/** The GPU copies only the rows that the thumbnail needs, which takes no shader. A lost device rejects. */
async function readRows({ device }: Screen, handle: GPUTexture, isOpaque: boolean): Promise<ImageData | undefined> {
  const raw = device.backing;
  const texture = nativeOf(handle);
  const { width, height, format } = texture;
  const isHalf = format === 'rgba16float';
  const step = Math.max(1, width / LONGEST_SIDE, height / LONGEST_SIDE);
  const image = new ImageData(Math.round(width / step) || 1, Math.round(height / step) || 1);
  const at = (position: number, side: number): number => Math.min(side - 1, Math.floor(position * step));
  const rowBytes = Math.ceil((width * (isHalf ? 8 : 4)) / ROW_ALIGNMENT) * ROW_ALIGNMENT;

  let buffer!: GPUBuffer;
  let mapped!: Promise<unknown>;
  const failed = quietly({ raw }, () => {
    buffer = raw.createBuffer({ size: rowBytes * image.height, usage: BUFFER.MAP_READ | BUFFER.COPY_DST });
    const encoder = raw.createCommandEncoder();
    for (let y = 0; y < image.height; y++)
      encoder.copyTextureToBuffer({ texture, origin: [0, at(y + 0.5, height)] }, { buffer, offset: y * rowBytes }, [
        width,
      ]);
    raw.queue.submit([encoder.finish()]);
    mapped = buffer.mapAsync(MAP.READ);
  });
  try {
    const [error] = await Promise.all([failed, mapped]);
    // The page has resized the canvas since it drew, for one.
    if (error) return;
    const values = new (isHalf ? Uint16Array : Uint8Array)(buffer.getMappedRange());
    const level = (index: number): number => (isHalf ? fromHalf(values[index]) : values[index]);
    const order = format.startsWith('bgra') ? [2, 1, 0, 3] : [0, 1, 2, 3];
    for (let y = 0, out = 0; y < image.height; y++) {
      const row = (y * rowBytes) / values.BYTES_PER_ELEMENT;
      for (let x = 0; x < image.width; x++, out += 4) {
        const left = row + at(x + 0.25, width) * 4;
        const right = row + at(x + 0.75, width) * 4;
        const alpha = isOpaque ? 255 : (level(left + 3) + level(right + 3)) / 2;
        for (let channel = 0; channel < 3; channel++)
          image.data[out + channel] =
            ((level(left + order[channel]) + level(right + order[channel])) / 2) * (255 / (alpha || 255));
        image.data[out + 3] = alpha;
      }
    }
    return image;
  } finally {
    buffer.destroy();
  }
}

/** The canvas holds a new frame. */
export function photograph(screen: Screen, isAwaited: boolean): void {
  const view = viewOf(screen);
  const isDue = view.streak() < FIRST_FRAMES || timing.now() - view.takenAt >= AWAITED_SPACING_MS;
  screen.drawnTo = false;
  view.camera.frameDrawn(screen.device, view, isAwaited && isDue);
}

function pageUsageOf(object: unknown): number | undefined {
  const screen = madeOf(object);
  return screen instanceof Screen ? viewOf(screen).pageUsage : undefined;
}

const configure: Wrap = (native) =>
  function (this: GPUCanvasContext, ...args: [GPUCanvasConfiguration]) {
    const [configuration] = args;
    const owner = madeOf(configuration?.device);
    if (!owner) return native.apply(this, args);
    const usage = (configuration.usage ?? TEXTURE.RENDER_ATTACHMENT) >>> 0;
    const isAdded = usage > 0 && !(usage & TEXTURE.COPY_SRC);
    native.call(
      this,
      isAdded ? Object.create(configuration, { usage: { value: usage | TEXTURE.COPY_SRC } }) : configuration,
    );
    const view = viewOf(madeOf(this) as Screen);
    view.pageUsage = isAdded ? usage : undefined;
    view.isOpaque = configuration.alphaMode !== 'premultiplied';
  };

/** A copy that the page's own flags forbid must still fail, so it gets a source that has only those. */
const copyFromTexture: Wrap = (native) =>
  function (this: GPUCommandEncoder, ...args: [GPUTexelCopyTextureInfo, ...unknown[]]) {
    const [source, ...rest] = args;
    const usage = pageUsageOf(source?.texture);
    const screen = madeOf(source?.texture);
    if (usage === undefined || !screen || screen.isStale) return native.apply(this, args);
    const { raw } = screen.device;
    const { width, height, format } = source.texture;
    const texture = unseen(() => raw.createTexture({ label: 'canvas', size: [width, height], format, usage }));
    texture.destroy();
    return native.call(this, Object.create(source, { texture: { value: texture } }), ...rest);
  };

/** Makes the canvases of devices readable. `isAwaited` tells whether a verdict needs a canvas's pictures. */
export function readableCanvases(host: WebGpuHost, isAwaited: (screen: Screen) => boolean): void {
  host.wrap({
    GPUCanvasContext: {
      configure,
      getConfiguration: (native) =>
        function (this: GPUCanvasContext) {
          const configuration = native.call(this);
          if (configuration) configuration.usage = pageUsageOf(this) ?? configuration.usage;
          return configuration;
        },
    },
    GPUTexture: {
      'get usage': (native) =>
        function (this: GPUTexture) {
          return pageUsageOf(this) ?? native.call(this);
        },
    },
    GPUCommandEncoder: each('copyTextureToBuffer copyTextureToTexture', copyFromTexture),
    OffscreenCanvas: {
      // This takes the picture away before the frame ends.
      transferToImageBitmap: (native) =>
        function (this: OffscreenCanvas) {
          const screen = host
            .contexts()
            .flatMap(screensOf)
            .find(({ canvas }) => canvas === this);
          if (screen?.drawnTo) photograph(screen, isAwaited(screen));
          return native.call(this);
        },
    },
  });
}

import { shadowState } from '../../lifecycle/gpu.ts';
import type { Stack } from '../../log/events.ts';
import type { Canvas } from '../../platform/canvas.ts';
import { callerStack } from '../../platform/stack.ts';
import { type Weak, weakly } from '../../platform/weak.ts';
import type { Device } from './device.ts';
import { Made, madeOf, stamp, unseen } from './made.ts';

/** A canvas as configured for one device. Its context and its textures have this too. */
export class Screen extends Made {
  /** Commands have been encoded that draw to it, and no frame has ended since. */
  drawnTo = false;
  /** The one that the page was last given. */
  texture: GPUTexture | undefined;
  bytesPerPixel = 4;
  readonly stack: Stack = callerStack();

  constructor(
    owner: Made,
    readonly context: GPUCanvasContext,
  ) {
    super(owner, 'canvas texture');
  }

  get canvas(): Canvas {
    return this.context.canvas;
  }

  /** The page has not configured its context for another device since, nor unconfigured it. */
  get isCurrent(): boolean {
    return madeOf(this.context) === this;
  }
}

/** Weak, since a device may outlive many canvases. */
const knownOf = shadowState((_: Device) => new Set<Weak<Screen>>());

export function screensOf(device: Device): Screen[] {
  const known = knownOf(device);
  const screens: Screen[] = [];
  for (const reference of known) {
    const screen = reference.deref();
    if (screen?.isCurrent) screens.push(screen);
    else known.delete(reference);
  }
  return screens;
}

export function noteConfigured(context: GPUCanvasContext, { device, format }: GPUCanvasConfiguration): void {
  const owner = madeOf(device);
  let screen = madeOf(context) as Screen | undefined;
  if (screen?.shadow !== owner?.shadow) {
    screen = owner && new Screen(owner, context);
    stamp(context, screen);
    if (screen && !screen.isStale) knownOf(screen.device).add(weakly(screen));
  }
  if (screen) screen.bytesPerPixel = format === 'rgba16float' ? 8 : 4;
}

/** A crash blanks a device's canvases, and `destroy` leaves their last picture. */
export function blank(device: Device): void {
  for (const { context } of screensOf(device)) {
    unseen(() => {
      const configuration = context.getConfiguration?.();
      if (configuration) context.configure(configuration);
    });
  }
}

export const screenBytes = (device: Device): number =>
  screensOf(device).reduce((sum, { canvas, bytesPerPixel }) => sum + canvas.width * canvas.height * bytesPerPixel, 0);

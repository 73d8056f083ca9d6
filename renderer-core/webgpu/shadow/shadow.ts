import { shadowState } from '../../lifecycle/gpu.ts';
import { Holder, Hook } from '../../lifecycle/hooks.ts';
import { deferred } from '../../platform/deferred.ts';
import type { Device } from '../track/device.ts';
import { directly, NativeDevice } from './native-device.ts';

/** The device that stands behind the page's now has raised an error. */
export const nativeErred = new Hook<Device, GPUError>();

/** What makes one device of the page's outlast the native ones behind it. It ends when the page is told of a loss. */
export class Shadow extends Holder {
  native: NativeDevice;
  /** The page's. */
  readonly queue: GPUQueue;
  /** Rises with each rebuild and each edit of a shader. An object of an earlier epoch is made again when next used. */
  epoch = 0;
  /** Orders the page's submits and its calls of `destroy`. */
  serial = 0;
  /** The page has been told. Its objects are still translated, since Chromium ends a page that mixes devices. */
  isOver = false;
  isRedoing = false;
  /** What the page gets for `device.lost`, and whether it has asked for that. */
  readonly lost = deferred<GPUDeviceLostInfo>();
  isListenedTo = false;
  private isRemaking = false;

  constructor(
    readonly device: Device,
    readonly handle: GPUDevice,
  ) {
    super();
    this.native = new NativeDevice(handle);
    this.queue = this.native.queue;
  }

  /** Whether what the page does must be kept. */
  get keeps(): boolean {
    return !this.isOver && this.device.protecting;
  }

  /** Runs work that may make objects again, and resolves with the first error, which the page does not get. */
  attempt(work: () => void): Promise<GPUError | undefined> {
    this.isRemaking = true;
    try {
      return this.native.quietly(work);
    } finally {
      this.isRemaking = false;
    }
  }

  /** Makes an object again. If it was invalid before, the page has had that error already. */
  remake(make: () => object): object {
    if (this.isRemaking) return directly(make);
    const { native } = this;
    let made!: object;
    void this.attempt(() => {
      made = make();
    }).then((error) => error && native === this.native && nativeErred.notify(this.device, error));
    return made;
  }

  /** From now on the page's objects stand for others. */
  nextEpoch(): void {
    this.epoch++;
    this.device.translated = true;
  }
}

/** Empty for a device that is only observed. */
export const protectionOf = shadowState((_: Device): { shadow?: Shadow } => ({}));

/** Makes a hook's listener for the devices that have a shadow. */
export const withShadow =
  <Args extends unknown[]>(listener: (shadow: Shadow, ...args: Args) => void) =>
  (device: Device, ...args: Args): void => {
    const { shadow } = protectionOf(device);
    if (shadow) listener(shadow, ...args);
  };

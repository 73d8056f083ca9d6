import { Gpu } from '../../lifecycle/gpu.ts';
import { Job, stateOn } from '../../lifecycle/hooks.ts';
import type { Host } from '../../lifecycle/host.ts';
import { noticeLoss } from '../../lifecycle/losses.ts';
import type { Stack } from '../../log/events.ts';
import type { Canvas } from '../../platform/canvas.ts';
import type { Weak } from '../../platform/weak.ts';
import { type Identity, labelOfLoss, readAdapter } from './identity.ts';

/** Lost devices that may yet be replaced. */
export const awaitedOf = stateOn((_: Host): Device[] => []);

/** The adapters that we have asked for ourselves. Their devices are not the page's. */
export const ownAdapters = new WeakSet<GPUAdapter>();

/** Makes a loss that was simulated look like a real one, before anyone else hears of it. */
export const disguiseLoss = new Job<Device, [GPUDeviceLostInfo]>();

/** A device of the page's, and then each one that the page gets to replace it. */
export class Device extends Gpu implements Identity {
  /** The page's. */
  raw!: GPUDevice;
  queue!: GPUQueue;
  adapter!: GPUAdapter;
  /** The native one behind `raw`, which is another after a rebuild. */
  backing!: GPUDevice;
  /** What the browser said of the latest loss. */
  lossInfo: GPUDeviceLostInfo | undefined;
  stack: Stack = [];
  shownOn?: Weak<Canvas>;
  /** We have destroyed it. Of any other loss nothing can be known until `lost` resolves. */
  doomed = false;
  /** The page's objects work only through our wrappers. */
  translated = false;

  constructor(host: Host) {
    super(host, 'webgpu');
  }

  get canvas(): Canvas | undefined {
    return this.shownOn?.deref();
  }

  isGone(): boolean {
    return this.doomed;
  }

  /** Nothing can wait for a device's answer. */
  responds(): boolean {
    return false;
  }

  /** Call before the page has the device, so that we hear of its loss first. */
  follow(raw: GPUDevice, adapter: GPUAdapter, stack: Stack): void {
    Object.assign(this, { raw, queue: raw.queue, adapter, stack, mode: this.host.settings.mode, unprotected: null });
    this.runOn(raw, adapter);
  }

  runOn(backing: GPUDevice, adapter: GPUAdapter): void {
    Object.assign(this, { backing, hardware: readAdapter(adapter), doomed: false });
    void backing.lost.then((info) => this.noteLost(backing, info));
  }

  noteLost(backing: GPUDevice, info: GPUDeviceLostInfo): void {
    if (backing !== this.backing) return;
    if (this.doomed && this.cycle?.label.cause !== 'deliberate') disguiseLoss.run(this, info);
    if (this.phase !== 'live') return;
    this.lossInfo = info;
    this.expectedLoss ??= { label: labelOfLoss(info) };
    noticeLoss(this);
  }
}

import { Gpu } from '../../lifecycle/gpu.ts';
import { Job, stateOn } from '../../lifecycle/hooks.ts';
import type { Host } from '../../lifecycle/host.ts';
import { noticeLoss } from '../../lifecycle/losses.ts';
import type { Mode, Stack } from '../../log/events.ts';
import type { Canvas } from '../../platform/canvas.ts';
import type { Weak } from '../../platform/weak.ts';
import { awaitReplacement, type Identity, labelOfLoss, readAdapter } from './identity.ts';

/** Lost devices that may yet be replaced. */
export const awaitedOf = stateOn((_: Host): Device[] => []);

/** Changes what the page will be told of a loss that was simulated. */
export const disguiseLoss = new Job<Device, [GPUDeviceLostInfo]>();

/** A device of the page's, and then each one that the page gets to replace it. */
export class Device extends Gpu implements Identity {
  override mode: Mode = 'observe';
  raw!: GPUDevice;
  queue!: GPUQueue;
  stack: Stack = [];
  shownOn?: Weak<Canvas>;
  /** We have destroyed it. Of any other loss nothing can be known until `lost` resolves. */
  doomed = false;

  constructor(host: Host) {
    super(host, 'webgpu');
  }

  get canvas(): Canvas | undefined {
    return this.shownOn?.deref();
  }

  isGone(): boolean {
    return this.doomed;
  }

  responds(): boolean {
    return this.isAlive;
  }

  /** Call before the page has the device, so that we hear of its loss first. */
  follow(raw: GPUDevice, adapter: GPUAdapter, stack: Stack): void {
    Object.assign(this, { raw, queue: raw.queue, stack, hardware: readAdapter(adapter), doomed: false });
    void raw.lost.then((info) => {
      if (this.doomed) disguiseLoss.run(this, info);
      if (this.phase !== 'live') return;
      this.expectedLoss ??= { label: labelOfLoss(info) };
      if (this.expectedLoss.label.cause !== 'deliberate') awaitReplacement(awaitedOf(this.host), this);
      noticeLoss(this);
    });
  }
}

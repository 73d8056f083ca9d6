import type { LossLabel } from '../../lifecycle/cycle.ts';
import { stateOn } from '../../lifecycle/hooks.ts';
import type { Host } from '../../lifecycle/host.ts';
import { DEFAULT_OUTAGE_MS } from '../../lifecycle/simulated.ts';
import { pretend } from '../../platform/pretend.ts';
import { boundary } from '../../platform/stack.ts';
import { timing } from '../../platform/timing.ts';
import { protectionOf } from '../shadow/shadow.ts';
import type { Device } from '../track/device.ts';
import { unseen } from '../track/made.ts';
import { blank } from '../track/screens.ts';

/** When adapters can be had again. Infinite while there is none at all. */
export const outageOf = stateOn((_: Host) => ({ endsAt: 0, waiting: new Set<() => void>() }));

/** Resolves after `waitMs`, or at `endDeviceOutage`. */
export function waitOut(host: Host, waitMs: number): Promise<void> {
  const { waiting } = outageOf(host);
  return new Promise((resolve) => {
    const end = (): void => {
      waiting.delete(end);
      resolve();
    };
    waiting.add(end);
    timing.setTimeout(end, waitMs);
  });
}

export function endDeviceOutage(host: Host): void {
  const outage = outageOf(host);
  outage.endsAt = 0;
  for (const end of outage.waiting) end();
}

/** `destroy` is the only way to lose a device. It leaves the canvases as they were, and engines ignore its reason. */
export function disguise(device: Device, info: GPUDeviceLostInfo): void {
  pretend(info, { reason: 'unknown', message: 'GPU Vitals simulated the loss of this device.' });
  blank(device);
}

/** Really loses a live device. The page gets no new adapter until the outage is over; with null, none at all. */
export function loseDevice(device: Device, label: LossLabel, outageMs: number | null = DEFAULT_OUTAGE_MS): void {
  if (!device.isAlive) return;
  const outage = outageOf(device.host);
  outage.endsAt = timing.now() + (outageMs ?? Number.POSITIVE_INFINITY);
  device.expectedLoss = { label, outageMs };
  device.doomed = true;
  const { backing } = device;
  function destroy(): void {
    // A fault may strike within a call of the page's, whose stack is still to be taken.
    const { entry } = boundary;
    unseen(() => backing.destroy());
    boundary.entry = entry;
  }
  const native = protectionOf(device).shadow?.native;
  if (!native?.mappingsInUse) destroy();
  else {
    // That would detach the page's ranges, which a real loss does not do. So the device is given up now, and ends later.
    native.whenUnmapped = destroy;
    timing.setTimeout(() => device.noteLost(backing, Object.create(GPUDeviceLostInfo.prototype)));
  }
}

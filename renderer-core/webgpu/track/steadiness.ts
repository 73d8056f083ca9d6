import { frameEnded, tick } from '../../lifecycle/clock.ts';
import { shadowState } from '../../lifecycle/gpu.ts';
import { revealing } from '../../lifecycle/losses.ts';
import { allocated } from '../../memory/ledger.ts';
import type { Device } from './device.ts';
import type { WebGpuHost } from './host.ts';
import { workOf } from './tracking.ts';

/** Buffer writes are followed for this many frames after an allocation or a pause, and then in one frame of so many. */
const SETTLING_FRAMES = 10;
const SAMPLED_EVERY = 8;

/** The queue whose writes need not be followed in this frame. It is let go when its device is idle. */
export const steady: { queue?: GPUQueue } = { queue: undefined };

const growthOf = shadowState((_: Device) => ({ frame: 0 }));

function unsettle(device: Device): void {
  if (steady.queue === device.queue) steady.queue = undefined;
  growthOf(device).frame = workOf(device).frames;
}

export function followSteadiness(host: WebGpuHost): void {
  frameEnded.on(host, (device) => {
    const { frames, streak } = workOf(device);
    const hasSettled = Math.min(streak, frames - growthOf(device).frame) > SETTLING_FRAMES;
    steady.queue = hasSettled && frames % SAMPLED_EVERY ? device.queue : undefined;
  });
  tick.on(host, (device, isIdle) => isIdle && unsettle(device));
  allocated.on(host, unsettle);
  revealing.on(host, unsettle);
}

import { tick } from '../../lifecycle/clock.ts';
import type { Feature } from '../../lifecycle/host.ts';
import { lost } from '../../lifecycle/losses.ts';
import { foldError, reportFolded, reportOutOfMemory, suspectMemory } from '../../memory/incidents.ts';
import { untrack } from '../../memory/ledger.ts';
import { BURST_MS, memoryOf } from '../../memory/state.ts';
import { tagOf } from '../../platform/values.ts';
import type { Device } from '../track/device.ts';
import { errorSeen, type Span } from '../track/errors.ts';
import type { WebGpuHost } from '../track/host.ts';
import { type Storage, storageOf } from '../track/storage.ts';

/** Errors of a simulated budget, which has reported them itself. */
export const simulatedErrors = new WeakSet<GPUError>();

/** An error does not say which object it is about. It is the one that its message names, or else the largest. */
function blame(device: Device, { message }: GPUError, span?: Span): Storage | undefined {
  // The browser may not look at a call until the page next submits.
  const since = memoryOf(device).grewAt - BURST_MS;
  const isNamed = ({ label }: Storage): number => +message.includes(`"${label}"`);
  return storageOf(device)
    .filter(({ entry }) => (span ? entry.allocation > span[0] && entry.allocation <= span[1] : entry.grewAt >= since))
    .sort((a, b) => isNamed(a) - isNamed(b) || a.entry.bytes - b.entry.bytes)
    .pop();
}

function noteError(device: Device, error: GPUError, span?: Span): void {
  const name = tagOf(error) ?? 'GPUError';
  if (name !== 'GPUOutOfMemoryError') foldError(device, name);
  else if (!simulatedErrors.has(error)) {
    const failed = blame(device, error, span);
    if (failed) untrack(device, failed);
    reportOutOfMemory(device, failed, failed?.entry.bytes);
  }
  device.clock.wake();
}

/** Reports when a device runs out of memory, whether that ends in an error or in a loss. */
export const outOfMemory: Feature<WebGpuHost> = (host) => {
  errorSeen.on(host, noteError);
  lost.on(host, suspectMemory);
  tick.on(host, reportFolded);
};

import type { Faults } from '../../log/events.ts';
import { reportOutOfMemory } from '../../memory/incidents.ts';
import { ledgerOf } from '../../memory/ledger.ts';
import { megabytes, memoryOf } from '../../memory/state.ts';
import { pretend } from '../../platform/pretend.ts';
import { timing } from '../../platform/timing.ts';
import { simulatedErrors } from '../diagnose/out-of-memory.ts';
import type { Device } from '../track/device.ts';
import { quietly, raiseInScope } from '../track/errors.ts';
import type { Wrap } from '../track/host.ts';
import { madeOf } from '../track/made.ts';
import { shapeOf, textureBytes } from '../track/sizes.ts';
import { refused, type Storage } from '../track/storage.ts';
import { loseDevice } from './lose.ts';

type Descriptor = GPUBufferDescriptor | GPUTextureDescriptor;

/** The browser throws at a malformed descriptor, and that is left to it. */
function bytesFor(descriptor: Descriptor): number {
  try {
    return 'format' in descriptor ? textureBytes(shapeOf(descriptor)) : Number(descriptor.size);
  } catch {
    return 0;
  }
}

/** The error goes where a real one would. */
function raise(device: Device, object: object, bytes: number, message: string): void {
  const { raw } = device;
  const error = new GPUOutOfMemoryError(message);
  simulatedErrors.add(error);
  if (!raiseInScope(device, error))
    timing.setTimeout(() => raw.dispatchEvent(new GPUUncapturedErrorEvent('uncapturederror', { error })));
  // By then the object has been stamped.
  timing.queueMicrotask(() => {
    memoryOf(device).simulated = true;
    reportOutOfMemory(device, madeOf(object) as Storage, bytes);
  });
}

/** A GPU that has only so much memory for each device. What would pass that is an invalid object, or loses the device. */
export const withinBudget =
  (budgetOf: () => Faults['memoryBudget']): Wrap =>
  (native) =>
    function (this: GPUDevice, ...args: [Descriptor]) {
      const budget = budgetOf();
      const owner = budget && madeOf(this);
      const bytes = owner?.device.isAlive && !owner.isStale ? bytesFor(args[0]) : 0;
      if (!owner || !bytes || !(ledgerOf(owner.device).resident + bytes > budget.bytes))
        return native.apply(this, args);

      const { device } = owner;
      const message = `An allocation passed the simulated budget of ${megabytes(budget.bytes)}.`;
      if (budget.onExceeded === 'loss') {
        loseDevice(device, { cause: 'outOfMemory', certain: true, evidence: [message] });
        return native.apply(this, args);
      }
      let object = {};
      // With no usage it is invalid and takes no memory, as after a real failure.
      void quietly(device, () => {
        object = native.call(this, Object.create(args[0], { usage: { value: 0 } }));
      });
      pretend(object, { usage: args[0].usage });
      refused.add(object);
      raise(device, object, bytes, message);
      return object;
    };

import type { Faults } from '../../log/events.ts';
import { pretend } from '../../platform/pretend.ts';
import type { Wrap } from '../track/host.ts';

const weakened = new WeakSet<GPUAdapter>();

/** A device has only what was asked of its adapter, so the browser enforces whatever the adapter lacks. */
export function weaken(
  adapter: GPUAdapter,
  { limits = {}, withoutExtensions = [] }: NonNullable<Faults['weakerGpu']>,
): void {
  const lowered = Object.entries(limits).filter(([name, value]) => value < Reflect.get(adapter.limits, name));
  pretend(adapter.limits, Object.fromEntries(lowered));
  pretend(adapter, { features: new Set([...adapter.features].filter((name) => !withoutExtensions.includes(name))) });
  weakened.add(adapter);
}

/** Rejects with the errors that the standard gives a request for too much. */
export const refuseWhatItLacks: Wrap = (native) =>
  function (this: GPUAdapter, ...args: [GPUDeviceDescriptor?]) {
    const [descriptor] = args;
    if (!weakened.has(this) || !descriptor) return native.apply(this, args);
    const feature = Array.from(descriptor.requiredFeatures ?? []).find((name) => !this.features.has(name));
    const [limit, value] =
      Object.entries(descriptor.requiredLimits ?? {}).find(
        ([name, value = 0]) => Object.hasOwn(this.limits, name) && value > Reflect.get(this.limits, name),
      ) ?? [];
    if (feature) return Promise.reject(new TypeError(`The adapter has no feature ${feature}.`));
    if (limit)
      return Promise.reject(new DOMException(`The adapter's ${limit} is less than ${value}.`, 'OperationError'));
    return native.apply(this, args);
  };

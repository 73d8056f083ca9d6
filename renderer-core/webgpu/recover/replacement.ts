import { directly, NativeDevice } from '../shadow/native-device.ts';
import type { Shadow } from '../shadow/shadow.ts';
import { ownAdapters } from '../track/device.ts';

/** What the page asked for when it got each adapter. */
export const adapterOptions = new WeakMap<GPUAdapter, GPURequestAdapterOptions | undefined>();

/** Asks for a device as like the page's as the adapter allows. Undefined if there is none yet. */
export async function requestReplacement({
  device,
  handle,
  queue,
}: Shadow): Promise<[NativeDevice, GPUAdapter] | undefined> {
  const adapter = await directly(() => navigator.gpu.requestAdapter(adapterOptions.get(device.adapter)));
  if (!adapter) return;
  ownAdapters.add(adapter);
  const features = [...handle.features] as GPUFeatureName[];
  const lacks: string[] = features.filter((name) => !adapter.features.has(name));
  const requiredLimits: Record<string, number> = {};
  for (const name in handle.limits) {
    const [had, has]: number[] = [handle.limits, adapter.limits].map((limits) => Reflect.get(limits, name));
    if (had === undefined || has === undefined) continue;
    // A lower alignment is the better one.
    requiredLimits[name] = (name.startsWith('min') ? Math.max : Math.min)(had, has);
    if (requiredLimits[name] !== had) lacks.push(name);
  }
  const requiredFeatures = features.filter((name) => adapter.features.has(name));
  const descriptor = { label: handle.label, defaultQueue: { label: queue.label }, requiredFeatures, requiredLimits };
  const native = new NativeDevice(await directly(() => adapter.requestDevice(descriptor)));
  native.lacks = lacks;
  // A device can be born lost.
  return (await native.survives()) ? [native, adapter] : undefined;
}

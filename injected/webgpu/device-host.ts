import { created } from '../../renderer-core/lifecycle/gpu.ts';
import { loseDeliberately, noteRestored } from '../../renderer-core/lifecycle/losses.ts';
import type { Stack } from '../../renderer-core/log/events.ts';
import { figuresOf } from '../../renderer-core/memory/figures.ts';
import type { Canvas } from '../../renderer-core/platform/canvas.ts';
import { timing } from '../../renderer-core/platform/timing.ts';
import { weakly } from '../../renderer-core/platform/weak.ts';
import { awaitedOf, Device } from '../../renderer-core/webgpu/track/device.ts';
import type { WebGpuHost, Wrappers } from '../../renderer-core/webgpu/track/host.ts';
import {
  DESTROY_CALLED,
  labelOfDevice,
  ONLY_OBSERVED,
  takeReplaced,
  takesNameOf,
} from '../../renderer-core/webgpu/track/identity.ts';
import type { ContextInfo } from '../api.ts';
import type { Layer } from '../layer.ts';
import { Patcher } from '../patcher.ts';
import { GpuWatcher } from '../watcher.ts';
import { type DeviceListener, patchRequests, prototypeOf } from './requests.ts';

/** The page or worker as the WebGPU rooms see it. It finds the devices, and owns every patch. */
export class DeviceHost extends GpuWatcher<Device> implements WebGpuHost, DeviceListener {
  readonly family = 'webgpu';
  override readonly contextLimit = Number.POSITIVE_INFINITY;
  private readonly byRaw = new WeakMap<object, Device>();
  private readonly patchers = new Set<Patcher>();

  constructor(layer: Layer) {
    super(layer);
    patchRequests(this.patcher, this);
  }

  private liveDevice(raw: GPUDevice): Device | undefined {
    const device = this.byRaw.get(raw);
    return device?.raw === raw && device.isAlive ? device : undefined;
  }

  adopt(raw: GPUDevice, adapter: GPUAdapter, stack: Stack): void {
    // The monitor has taken it, to replace one of its own.
    if (!this.installed || this.layer.claimed.has(raw)) return;
    const device = takeReplaced(awaitedOf(this), raw, stack) ?? new Device(this);
    const { id: contextId, api, mode, cycle } = device;
    this.byRaw.set(raw, device);
    device.follow(raw, adapter, stack);
    if (cycle) {
      cycle.restoreAskedAt = timing.now();
      noteRestored(device, cycle, cycle.restoreAskedAt);
      return;
    }
    this.add(device);
    const label = labelOfDevice(device);
    this.emit('contextCreated', { contextId, api, label, width: 0, height: 0, mode, gpu: device.hardware, stack });
    created.notify(device);
    this.applySettings([device]);
  }

  destroying(raw: GPUDevice, destroy: () => void): void {
    const device = this.liveDevice(raw);
    if (device) loseDeliberately(device, DESTROY_CALLED, destroy);
    else destroy();
  }

  configured(raw: GPUDevice, canvas: Canvas): void {
    const device = this.liveDevice(raw);
    if (!device || !takesNameOf(device, canvas)) return;
    device.shownOn = weakly(canvas);
    const { width, height } = canvas;
    this.emit('contextConfigured', { contextId: device.id, label: labelOfDevice(device), width, height });
  }

  /** A device cannot be protected, and the log says so wherever that is asked for. */
  applySettings(devices = this.contexts()): void {
    if (this.settings.mode !== 'protect') return;
    for (const { id: contextId } of devices)
      this.emit('unprotected', { contextId, reason: 'webgpu', detail: ONLY_OBSERVED, resources: [] });
  }

  wrap(wrappers: Wrappers): () => void {
    const patcher = new Patcher();
    for (const [className, methods] of Object.entries(wrappers)) {
      for (const [name, wrap] of Object.entries(methods)) {
        const [, getter] = name.split('get ');
        patcher.patch(prototypeOf(className), getter ?? name, wrap, getter ? 'get' : 'value');
      }
    }
    this.patchers.add(patcher);
    return () => {
      patcher.undo();
      this.patchers.delete(patcher);
    };
  }

  protected labelOf(device: Device): string {
    return labelOfDevice(device);
  }

  protected override describe(device: Device): ContextInfo {
    return { ...super.describe(device), ...figuresOf(device) };
  }

  override uninstall(): void {
    for (const patcher of [...this.patchers].reverse()) patcher.undo();
    super.uninstall();
  }
}

import { created } from '../../renderer-core/lifecycle/gpu.ts';
import { loseDeliberately, noteRestored, revealing } from '../../renderer-core/lifecycle/losses.ts';
import type { Stack } from '../../renderer-core/log/events.ts';
import { figuresOf } from '../../renderer-core/memory/figures.ts';
import type { Canvas } from '../../renderer-core/platform/canvas.ts';
import { timing } from '../../renderer-core/platform/timing.ts';
import { weakly } from '../../renderer-core/platform/weak.ts';
import { awaitedOf, Device, ownAdapters } from '../../renderer-core/webgpu/track/device.ts';
import { LEVELS, type WebGpuHost, type Wrappers } from '../../renderer-core/webgpu/track/host.ts';
import {
  awaitReplacement,
  DESTROY_CALLED,
  labelOfDevice,
  takeReplaced,
  takesNameOf,
} from '../../renderer-core/webgpu/track/identity.ts';
import { isUnseen } from '../../renderer-core/webgpu/track/made.ts';
import type { ContextInfo } from '../api.ts';
import { HeldFrames } from '../held-frames.ts';
import type { Layer } from '../layer.ts';
import { MADE_TOO_EARLY } from '../settings.ts';
import { GpuWatcher } from '../watcher.ts';
import { Patches } from './patches.ts';
import { type DeviceListener, patchRequests } from './requests.ts';
import { followShowings } from './showings.ts';

/** The page or worker as the WebGPU rooms see it. It finds the devices, and owns every patch. */
export class DeviceHost extends GpuWatcher<Device> implements WebGpuHost, DeviceListener {
  readonly family = 'webgpu';
  override readonly contextLimit = Number.POSITIVE_INFINITY;
  /** Keeps each row for as long as the page has its device. */
  private readonly byRaw = new WeakMap<object, Device>();
  private readonly patches = new Patches();
  /** The wrappers that wait for protection to be asked for. */
  private protection: (() => Wrappers) | undefined;

  constructor(layer: Layer) {
    super(layer);
    patchRequests(this.patcher, this);
    revealing.on(
      this,
      (device, { label }) => label.cause === 'deliberate' || awaitReplacement(awaitedOf(this), device),
    );
  }

  private liveDevice(raw: GPUDevice): Device | undefined {
    return this.contexts().find((device) => device.isAlive && (device.raw === raw || device.backing === raw));
  }

  adopt(raw: GPUDevice, adapter: GPUAdapter, stack: Stack): void {
    // The monitor has taken it, to replace one of its own.
    if (!this.installed || this.layer.claimed.has(raw) || ownAdapters.has(adapter)) return;
    const device = takeReplaced(awaitedOf(this), raw, stack) ?? new Device(this);
    this.byRaw.set(raw, device);
    device.follow(raw, adapter, stack);
    const { id: contextId, api, mode, cycle } = device;
    if (cycle) {
      cycle.restoreAskedAt = timing.now();
      noteRestored(device, cycle, cycle.restoreAskedAt);
      return;
    }
    this.add(device);
    const label = labelOfDevice(device);
    this.emit('contextCreated', { contextId, api, label, width: 0, height: 0, mode, gpu: device.hardware, stack });
    created.notify(device);
  }

  destroying(raw: GPUDevice, destroy: () => void): void {
    const device = !isUnseen() && this.liveDevice(raw);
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

  applySettings(): void {
    if (this.settings.mode !== 'protect' || !this.protection) return;
    this.wrap(this.protection(), LEVELS.protection);
    this.protection = undefined;
    new HeldFrames(this);
    followShowings(this);
    for (const { id: contextId } of this.contexts())
      this.emit('unprotected', { contextId, reason: 'installedLate', detail: MADE_TOO_EARLY, resources: [] });
  }

  wrapToProtect(wrappers: () => Wrappers): void {
    this.protection = wrappers;
    this.applySettings();
  }

  wrap(wrappers: Wrappers, level: number = LEVELS.watching): () => void {
    return this.patches.add(wrappers, level);
  }

  protected labelOf(device: Device): string {
    return labelOfDevice(device);
  }

  protected override describe(device: Device): ContextInfo {
    return { ...super.describe(device), ...figuresOf(device) };
  }

  /** A device that we have rebuilt works only through us, so the wrappers of protection then stay. */
  override uninstall(): void {
    const isNeeded = this.contexts().some(({ translated, inOutage }) => translated || inOutage);
    for (const device of this.contexts()) device.mode = 'observe';
    this.patches.removeAbove(isNeeded ? LEVELS.protection : -1);
    super.uninstall();
  }
}

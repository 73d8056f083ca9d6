import type { Stack } from '../../renderer-core/log/events.ts';
import type { Canvas } from '../../renderer-core/platform/canvas.ts';
import { type Weak, weakly } from '../../renderer-core/platform/weak.ts';
import {
  awaitReplacement,
  DESTROY_CALLED,
  labelOfDevice,
  labelOfLoss,
  readAdapter,
  takeReplaced,
  takesNameOf,
} from '../../renderer-core/webgpu/track/identity.ts';
import type { Layer } from '../layer.ts';
import { type DeviceListener, patchRequests } from '../webgpu/requests.ts';
import { certainly, MonitorWatcher, type Row } from './watcher.ts';

interface DeviceRow extends Row {
  raw: GPUDevice;
  stack: Stack;
  shownOn?: Weak<Canvas>;
}

/** Follows WebGPU devices by their `lost` promises alone. */
export class DeviceMonitor extends MonitorWatcher<DeviceRow> implements DeviceListener {
  readonly family = 'webgpu';
  protected readonly limit = Number.POSITIVE_INFINITY;
  /** The live ones. */
  private readonly byRaw = new WeakMap<object, DeviceRow>();
  private readonly awaited: DeviceRow[] = [];

  constructor(layer: Layer) {
    super(layer);
    patchRequests(this.patcher, this);
  }

  protected labelOf(row: DeviceRow): string {
    return labelOfDevice(row);
  }

  adopt(raw: GPUDevice, adapter: GPUAdapter, stack: Stack): void {
    const replaced = takeReplaced(this.awaited, raw, stack);
    if (!replaced && this.retired) return;
    const gpu = readAdapter(adapter);
    const row: DeviceRow = replaced ?? {
      id: this.layer.newContextId(),
      api: 'webgpu',
      raw,
      stack,
      gpu,
      generation: 0,
      cycle: null,
      get canvas() {
        return this.shownOn?.deref();
      },
    };
    this.layer.claimed.add(raw);
    this.byRaw.set(raw, row);
    if (replaced) this.noteRestored(Object.assign(row, { raw, stack }), gpu, true);
    else this.add(row, stack);
    void raw.lost.then((info) => {
      if (!this.byRaw.delete(raw)) return;
      const label = labelOfLoss(info);
      if (!label.certain) awaitReplacement(this.awaited, row);
      this.noteLost(row, label);
    });
  }

  destroying(raw: GPUDevice, destroy: () => void): void {
    const row = this.byRaw.get(raw);
    this.byRaw.delete(raw);
    if (row) this.noteLost(row, certainly('deliberate', DESTROY_CALLED));
    destroy();
  }

  configured(raw: GPUDevice, canvas: Canvas): void {
    const row = this.byRaw.get(raw);
    if (!row || !takesNameOf(row, canvas)) return;
    row.shownOn = weakly(canvas);
    const { width, height } = canvas;
    this.layer.emit('contextConfigured', { contextId: row.id, label: labelOfDevice(row), width, height });
  }
}

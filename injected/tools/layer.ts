import type { FaultRegistry } from '../../renderer-core/webgl/faults/registry.ts';
import type { Protection, Vitals } from '../api.ts';
import type { Layer } from '../layer.ts';
import type { PageHost } from '../webgl/page-host.ts';
import type { DeviceHost } from '../webgpu/device-host.ts';
import type { Method } from '../workers/protocol.ts';

/** A worker whose contexts count as this realm's. */
export interface Remote extends Pick<Vitals, 'contexts' | 'simulateGpuSwitch' | 'setFaults'> {
  call(method: Method, ...args: unknown[]): Promise<unknown>;
  /** The worker has ended and cannot say so itself. */
  end(): void;
}

/** What the tools add to a layer. */
export interface Tools extends Omit<Vitals, keyof Protection> {
  readonly host: PageHost;
  readonly faults: FaultRegistry;
  /** The script of each worker that has linked. */
  readonly workersWithLayer: Set<string>;
  /** Under the extension, after a reload with faults: the sites of the tab's frames that are on. */
  sitesWithLayer?: string[];
  /** Set once the log is being kept across loads. */
  persists?: boolean;
}

export type FullLayer = Tools & { devices: DeviceHost } & Pick<Protection, 'contexts'> & Layer;

export const remotesOf = (layer: Layer): Remote[] => [...layer.remotes] as Remote[];

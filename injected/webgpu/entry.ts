import { exceptions } from '../../renderer-core/diagnosis/exceptions.ts';
import { explanations } from '../../renderer-core/diagnosis/explanations.ts';
import { causes } from '../../renderer-core/lifecycle/causes.ts';
import { droppedObjects } from '../../renderer-core/memory/leaks.ts';
import { memoryReports } from '../../renderer-core/memory/reports.ts';
import { diagnosis } from '../../renderer-core/webgpu/diagnose/diagnosis.ts';
import { moduleReports } from '../../renderer-core/webgpu/diagnose/module-reports.ts';
import { outOfMemory } from '../../renderer-core/webgpu/diagnose/out-of-memory.ts';
import { faults } from '../../renderer-core/webgpu/faults/faults.ts';
import { tracking } from '../../renderer-core/webgpu/track/tracking.ts';
import type { Part } from '../install.ts';
import type { FullLayer } from '../tools/layer.ts';
import { DeviceHost } from './device-host.ts';

/** Lets the layer's tools reach the devices. */
function joinTools(host: DeviceHost): void {
  (host.layer as FullLayer).devices = host;
}

export const DEVICES: Part<DeviceHost> = {
  family: 'webgpu',
  Watcher: DeviceHost,
  // Faults come first, so that they sit below all that follows the page's calls.
  features: [
    faults,
    tracking,
    causes,
    outOfMemory,
    exceptions,
    moduleReports,
    diagnosis,
    explanations,
    memoryReports,
    droppedObjects,
    joinTools,
  ],
};

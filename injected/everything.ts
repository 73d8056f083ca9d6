import { exceptionFindings } from '../renderer-core/diagnosis/exceptions.ts';
import { explanations } from '../renderer-core/diagnosis/explanations.ts';
import { droppedObjects, leaks } from '../renderer-core/memory/leaks.ts';
import { memoryReports } from '../renderer-core/memory/reports.ts';
import { boundary } from '../renderer-core/platform/stack.ts';
import { outsideZones } from '../renderer-core/platform/timing.ts';
import { clamping } from '../renderer-core/webgl/diagnose/clamping.ts';
import { diagnosis } from '../renderer-core/webgl/diagnose/diagnosis.ts';
import { foreignObjects } from '../renderer-core/webgl/diagnose/foreign-objects.ts';
import { programReports } from '../renderer-core/webgl/diagnose/program-reports.ts';
import { spotChecks } from '../renderer-core/webgl/diagnose/spot-checks.ts';
import { xrSwitch } from '../renderer-core/webgl/diagnose/xr-switch.ts';
import { diagnosis as deviceDiagnosis } from '../renderer-core/webgpu/diagnose/diagnosis.ts';
import { moduleReports } from '../renderer-core/webgpu/diagnose/module-reports.ts';
import { outOfMemory } from '../renderer-core/webgpu/diagnose/out-of-memory.ts';
import { faults } from '../renderer-core/webgpu/faults/faults.ts';
import { filling } from '../renderer-core/webgpu/track/filling.ts';
import type { InstallOptions, Vitals } from './api.ts';
import type { Entry, Part } from './install.ts';
import type { Installer } from './layer.ts';
import { installProtection, PROTECTING } from './protection.ts';
import { canvasOrigins } from './tools/canvas-origins.ts';
import type { FullLayer } from './tools/layer.ts';
import { persistLog } from './tools/persist-log.ts';
import { persistReports } from './tools/persist-reports.ts';
import { deviceTools, tools } from './tools/tools.ts';
import { CONTEXTS } from './webgl/entry.ts';
import type { PageHost } from './webgl/page-host.ts';
import { sharedLimit } from './webgl/shared-limit.ts';
import type { DeviceHost } from './webgpu/device-host.ts';
import { DEVICES } from './webgpu/entry.ts';
import { flatSources } from './webgpu/flat-sources.ts';
import { workers } from './workers/watch.ts';

/** An engine makes a texture a dozen calls below the page's own code, which is what diagnosis has to name. */
const STACK_DEPTH = 32;

const ALL_OF_WEBGL: Part<PageHost> = {
  ...CONTEXTS,
  features: [
    ...CONTEXTS.features,
    tools,
    programReports,
    diagnosis,
    spotChecks,
    explanations,
    canvasOrigins,
    clamping,
    foreignObjects,
    xrSwitch,
    sharedLimit,
    memoryReports,
    leaks,
    workers,
  ],
};

const ALL_OF_WEBGPU: Part<DeviceHost> = {
  ...DEVICES,
  features: [
    ...DEVICES.features,
    exceptionFindings,
    faults,
    // After the faults, which lie below it, or its wrappers would be made twice and run slower.
    filling,
    outOfMemory,
    moduleReports,
    deviceDiagnosis,
    explanations,
    memoryReports,
    droppedObjects,
    deviceTools,
    flatSources,
  ],
};

const EVERYTHING: Entry = {
  ...PROTECTING,
  depth: 2,
  options: [...PROTECTING.options, 'persistLog', 'thumbnails'],
  parts: [ALL_OF_WEBGL, ALL_OF_WEBGPU],
};

/** For the entries that run in a worker or for the extension, which need more than the public interface. */
export function installEverything(options: InstallOptions = {}, installer?: Installer): FullLayer {
  boundary.depth = STACK_DEPTH;
  const layer = installProtection(EVERYTHING, options, installer) as FullLayer;
  if (options.persistLog) for (const persist of [persistLog, persistReports]) outsideZones(() => persist(layer));
  return layer;
}

export const installForExtension = (options: InstallOptions): FullLayer => installEverything(options, 'extension');

/** Starts watching every WebGL context and WebGPU device made from now on. Every call in a page or worker gives the same layer. */
export const install = (options?: InstallOptions): Vitals => installEverything(options);

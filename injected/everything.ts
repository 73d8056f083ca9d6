import { explanations } from '../renderer-core/diagnosis/explanations.ts';
import { leaks } from '../renderer-core/memory/leaks.ts';
import { memoryReports } from '../renderer-core/memory/reports.ts';
import { boundary } from '../renderer-core/platform/stack.ts';
import { outsideZones } from '../renderer-core/platform/timing.ts';
import { clamping } from '../renderer-core/webgl/diagnose/clamping.ts';
import { diagnosis } from '../renderer-core/webgl/diagnose/diagnosis.ts';
import { programReports } from '../renderer-core/webgl/diagnose/program-reports.ts';
import { xrSwitch } from '../renderer-core/webgl/diagnose/xr-switch.ts';
import type { InstallOptions, Vitals } from './api.ts';
import type { Entry, Part } from './install.ts';
import type { Installer } from './layer.ts';
import { installProtection } from './should-protect.ts';
import type { FullLayer } from './tools/layer.ts';
import { persistLog } from './tools/persist-log.ts';
import { persistReports } from './tools/persist-reports.ts';
import { tools } from './tools/tools.ts';
import { CONTEXTS, WEBGL } from './webgl/entry.ts';
import type { PageHost } from './webgl/page-host.ts';
import { sharedLimit } from './webgl/shared-limit.ts';
import { DEVICES } from './webgpu/entry.ts';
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
    explanations,
    clamping,
    xrSwitch,
    sharedLimit,
    memoryReports,
    leaks,
    workers,
  ],
};

const EVERYTHING: Entry = {
  ...WEBGL,
  depth: 2,
  options: [...WEBGL.options, 'persistLog', 'thumbnails'],
  parts: [ALL_OF_WEBGL, DEVICES],
};

/** For the entries that run in a worker or for the extension, which need more than the public interface. */
export function installEverything(options: InstallOptions = {}, installer?: Installer): FullLayer {
  boundary.depth = STACK_DEPTH;
  const layer = installProtection(EVERYTHING, options, installer) as FullLayer;
  if (options.thumbnails === false) layer.settings.thumbnails = false;
  if (options.persistLog) for (const persist of [persistLog, persistReports]) outsideZones(() => persist(layer));
  return layer;
}

export const installForExtension = (options: InstallOptions): FullLayer => installEverything(options, 'extension');

/** Starts watching every WebGL context and WebGPU device made from now on. Every call in a page or worker gives the same layer. */
export const install = (options?: InstallOptions): Vitals => installEverything(options);

import { causes } from '../renderer-core/lifecycle/causes.ts';
import { refuse } from '../renderer-core/platform/values.ts';
import type { Monitor } from './api.ts';
import { type Entry, installEntry } from './install.ts';
import { MonitorHost } from './webgl/monitor-host.ts';

export type * from '../renderer-core/log/events.ts';
export type * from '../renderer-core/log/fleet/types.ts';
export type { ContextState, Monitor } from './api.ts';

const MONITOR: Entry = {
  depth: 0,
  options: ['mode', 'release'],
  parts: [{ family: 'webgl', Watcher: MonitorHost, features: [causes] }],
};

/** Starts reporting the losses and restores of every WebGL context made from now on. It changes nothing. */
export function install(options: { mode?: 'observe'; release?: string } = {}): Monitor {
  if ((options.mode ?? 'observe') !== 'observe')
    refuse("the monitor's only mode is 'observe'; gpu-vitals/webgl protects");
  return installEntry(MONITOR, { ...options, mode: 'observe' });
}

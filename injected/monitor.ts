import { refuse } from '../renderer-core/platform/values.ts';
import type { Monitor } from './api.ts';
import { type Entry, installEntry } from './install.ts';
import { MONITORED_CONTEXTS, MONITORED_DEVICES } from './monitor/parts.ts';

export type * from '../renderer-core/log/events.ts';
export type * from '../renderer-core/log/fleet/types.ts';
export type { ContextState, Monitor } from './api.ts';

const MONITOR: Entry = {
  depth: 0,
  options: ['mode', 'release'],
  // It has no use for these, and a deeper entry replaces them.
  settingsFrom: () => ({
    mode: 'observe',
    criticalThreshold: 0,
    copyBudget: 0,
    restoreDeadlineMs: 0,
    stacks: true,
  }),
  parts: [MONITORED_CONTEXTS, MONITORED_DEVICES],
};

/** Starts reporting the losses and restores of every context and device made from now on. It changes nothing. */
export function install(options: { mode?: 'observe'; release?: string } = {}): Monitor {
  if ((options.mode ?? 'observe') !== 'observe')
    refuse("the monitor's only mode is 'observe'; gpu-vitals/webgl and /webgpu protect");
  return installEntry(MONITOR, options);
}

import type { Protection } from './api.ts';
import type { Layer } from './layer.ts';
import { MONITORED_DEVICES } from './monitor/parts.ts';
import { installProtection, PROTECTING, type ProtectionOptions } from './protection.ts';
import { CONTEXTS } from './webgl/entry.ts';

export type * from '../renderer-core/log/events.ts';
export type * from '../renderer-core/log/fleet/types.ts';
export type { ContextInfo, Protection } from './api.ts';
export { calibrate } from './calibrate.ts';

/** Starts protecting every WebGL context made from now on, and monitoring every WebGPU device. */
export const install = (options: ProtectionOptions = {}): Protection =>
  installProtection({ ...PROTECTING, parts: [CONTEXTS, MONITORED_DEVICES] }, options) as Layer & Protection;

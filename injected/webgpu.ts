import type { Protection } from './api.ts';
import type { Layer } from './layer.ts';
import { MONITORED_CONTEXTS } from './monitor/parts.ts';
import { installProtection, PROTECTING, type ProtectionOptions } from './protection.ts';
import { DEVICES } from './webgpu/entry.ts';
import { wipedCanvases } from './webgpu/wiped-canvases.ts';

export type * from '../renderer-core/log/events.ts';
export type * from '../renderer-core/log/fleet/types.ts';
export type { ContextInfo, Protection } from './api.ts';

const DEVICES_ALONE = { ...DEVICES, features: [...DEVICES.features, wipedCanvases] };

/** Starts protecting every WebGPU device made from now on, and monitoring every WebGL context. */
export const install = (options: ProtectionOptions = {}): Protection =>
  installProtection({ ...PROTECTING, parts: [MONITORED_CONTEXTS, DEVICES_ALONE] }, options) as Layer & Protection;

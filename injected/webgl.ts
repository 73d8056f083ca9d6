import type { InstallOptions, Protection } from './api.ts';
import type { Layer } from './layer.ts';
import { installProtection } from './should-protect.ts';
import { WEBGL } from './webgl/entry.ts';

export type * from '../renderer-core/log/events.ts';
export type * from '../renderer-core/log/fleet/types.ts';
export type { ContextInfo, Protection } from './api.ts';
export { calibrate } from './calibrate.ts';

/** Starts protecting every WebGL context made from now on. */
export const install = (options: Omit<InstallOptions, 'persistLog' | 'thumbnails'> = {}): Protection =>
  installProtection(WEBGL, options) as Layer & Protection;

import type { InstallOptions, Protection } from './api.ts';
import { installEntry } from './install.ts';
import type { Layer } from './layer.ts';
import { WEBGL } from './webgl/entry.ts';

export type * from '../renderer-core/log/events.ts';
export type { ContextInfo, Protection } from './api.ts';
export { calibrate } from './calibrate.ts';

/** Starts protecting every WebGL context made from now on. */
export const install = (options: Omit<InstallOptions, 'persistLog'> = {}): Protection =>
  installEntry(WEBGL, options) as Layer & Protection;

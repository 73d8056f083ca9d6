export type * from '../renderer-core/log/events.ts';
export type * from '../renderer-core/log/fleet/types.ts';
export { Shader, ShaderError, type UniformInput } from '../renderer-core/shader/shader.ts';
export { ShaderEffect } from '../renderer-core/shader/shader-effect.ts';
export type * from './api.ts';
export { calibrate } from './calibrate.ts';
export { install } from './everything.ts';

import { shadowState } from '../../lifecycle/gpu.ts';
import { within } from '../../platform/values.ts';
import * as GL from '../gl/constants.ts';
import { type CallTable, command, enumQuery, plain } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { hasExtension } from '../track/extensions.ts';
import { Resource } from './resource.ts';
import { isComparison } from './state.ts';

type Check = (context: Context, value: number) => boolean;

const isFilter: Check = (_, value) => value === GL.NEAREST || value === GL.LINEAR;
const inWebgl2: Check = (context) => context.webgl2;
const isWrap: Check = (context, value) =>
  value === GL.REPEAT ||
  value === GL.CLAMP_TO_EDGE ||
  value === GL.MIRRORED_REPEAT ||
  (value === GL.MIRROR_CLAMP_TO_EDGE_EXT && hasExtension(context, 'mirror_clamp'));

const anisotropyLimits = new WeakMap<Context, { driverId: number; limit: number }>();

/** Asked once of each GPU, since it takes a round trip. */
function anisotropyLimit(context: Context): number {
  const { driverId, gl } = context;
  let known = anisotropyLimits.get(context);
  if (known?.driverId !== driverId) {
    known = { driverId, limit: gl.getParameter(GL.MAX_TEXTURE_MAX_ANISOTROPY_EXT) || Number.POSITIVE_INFINITY };
    anisotropyLimits.set(context, known);
  }
  return known.limit;
}

/** A parameter as the present GPU can take it. Past the limit, some drivers clamp a value and others refuse it. */
export const withinLimits = (context: Context, pname: number, value: number): number =>
  pname === GL.TEXTURE_MAX_ANISOTROPY_EXT ? Math.min(value, anisotropyLimit(context)) : value;

export function applySampling(context: Context, sampler: object, parameters: Iterable<[number, number]>): void {
  for (const [pname, value] of parameters)
    context.gl.samplerParameterf(sampler, pname, withinLimits(context, pname, value));
}

/** The parameters that textures and samplers share, and the values that GL takes for each. */
const SAMPLING: Record<number, Check | undefined> = {
  [GL.TEXTURE_MAG_FILTER]: isFilter,
  [GL.TEXTURE_MIN_FILTER]: (context, value) =>
    isFilter(context, value) || within(value, GL.NEAREST_MIPMAP_NEAREST, GL.LINEAR_MIPMAP_LINEAR),
  [GL.TEXTURE_WRAP_S]: isWrap,
  [GL.TEXTURE_WRAP_T]: isWrap,
  [GL.TEXTURE_WRAP_R]: (context, value) => context.webgl2 && isWrap(context, value),
  [GL.TEXTURE_COMPARE_FUNC]: (context, value) => context.webgl2 && isComparison(value),
  [GL.TEXTURE_COMPARE_MODE]: (context, value) => context.webgl2 && (!value || value === GL.COMPARE_REF_TO_TEXTURE),
  [GL.TEXTURE_MIN_LOD]: inWebgl2,
  [GL.TEXTURE_MAX_LOD]: inWebgl2,
  [GL.TEXTURE_MAX_ANISOTROPY_EXT]: (context, value) => value >= 1 && hasExtension(context, 'anisotropic'),
};

export const isSampling = (context: Context, pname: number, value: number): boolean =>
  !!SAMPLING[pname]?.(context, value);

export class Sampler extends Resource {
  readonly parameters = new Map<number, number>();

  override rebuild(): void {
    applySampling(this.context, this.backing, this.parameters);
  }

  override unbind(): void {
    const samplers = samplersOf(this.context);
    samplers.forEach((sampler, unit) => {
      if (sampler === this) samplers[unit] = null;
    });
  }
}

/** By unit. */
export const samplersOf = shadowState((_: Context): (Sampler | null)[] => []);

function setParameter(context: Context, sampler: Sampler, pname: number, value: number): void {
  if (!isSampling(context, pname, value)) return;
  const held = withinLimits(context, pname, value) < value && context.gl.getSamplerParameter(sampler.backing, pname);
  sampler.parameters.set(pname, held || value);
}

export const samplerCalls: CallTable = {
  bindSampler: plain('uO', (context, unit: number, sampler: Sampler | null) => {
    const { limits } = context;
    if (unit < limits.MAX_COMBINED_TEXTURE_IMAGE_UNITS) samplersOf(context)[unit] = sampler;
  }),
  samplerParameteri: command('Oui', setParameter, { numbers: 'enums' }),
  samplerParameterf: command('Ouf', setParameter, { numbers: 'enums' }),
  getSamplerParameter: enumQuery('O'),
};

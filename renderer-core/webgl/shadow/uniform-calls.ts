import { SETTER_TYPES, type UniformSlot, type UniformType } from '../gl/uniforms.ts';
import { type CallSpec, type CallTable, command, type Tier } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { programsOf } from './programs.ts';

/** Reused for scalar setters, in the setter's own type, so that values convert as they do for GL. */
const SCALARS = { f: new Float32Array(4), i: new Int32Array(4), u: new Uint32Array(4) };

function setUniform(
  context: Context,
  setter: UniformType,
  { link, uniform, offset }: UniformSlot,
  source: ArrayLike<number>,
  start: number,
  count: number,
  transpose = false,
): void {
  const { type, isArray, values } = uniform;
  const matches = type.boolean
    ? !setter.columns && setter.components === type.components
    : setter.setter === type.setter;
  if (!matches || link !== programsOf(context).current?.link) return;
  if (count <= 0 || start + count > source.length || count % type.components) return;
  if ((count > type.components && !isArray) || (transpose && !context.webgl2)) return;
  if (type.target) {
    const end = start + Math.min(count, values.length - offset);
    for (let index = start; index < end; index++) {
      if (source[index] >>> 0 >= context.limits.MAX_COMBINED_TEXTURE_IMAGE_UNITS) return;
    }
  }
  uniform.write(offset, source, start, count, transpose);
}

export const uniformCalls: CallTable = {};

for (const type of SETTER_TYPES) {
  const name = `uniform${type.setter}`;
  const traits = (tier: Tier): Partial<CallSpec> => ({ tier, role: 'uniform', numbers: 'values', setter: type });
  const setList = (
    context: Context,
    slot: UniformSlot,
    transpose: boolean,
    list: ArrayLike<number>,
    from: number,
    length: number,
  ): void => {
    const source = 'length' in list ? list : [...(list as Iterable<number>)];
    const start = context.webgl2 ? from : 0;
    setUniform(context, type, slot, source, start, (context.webgl2 && length) || source.length - start, transpose);
  };
  if (type.columns) {
    uniformCalls[`${name}v`] = command('Lb.uu', setList, traits('uniformMatrix'));
    continue;
  }
  uniformCalls[`${name}v`] = command(
    'L.uu',
    (context, slot, list, from, length) => setList(context, slot, false, list, from, length),
    traits('uniformVector'),
  );
  const scalars = SCALARS[type.setter[1] as keyof typeof SCALARS];
  uniformCalls[name] = command(
    'L....',
    (context, slot: UniformSlot, x: number, y: number, z: number, w: number) => {
      scalars[0] = x;
      scalars[1] = y;
      scalars[2] = z;
      scalars[3] = w;
      setUniform(context, type, slot, scalars, 0, type.components);
    },
    traits(type.components > 1 ? 'uniformScalars' : 'uniformScalar'),
  );
}

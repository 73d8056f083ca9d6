import type { UniformValue } from '../../log/events.ts';
import { Stamp } from '../../platform/stamp.ts';
import { isObject } from '../../platform/values.ts';
import * as GL from './constants.ts';
import type { RawContext } from './driver.ts';
import type { Link } from './link.ts';

export type UniformStore = Float32Array | Int32Array | Uint32Array;

export interface UniformType {
  glsl: string;
  /** What follows `uniform` in its setter's name, such as `3f` or `Matrix4f`. */
  setter: string;
  components: number;
  /** Of a matrix; 0 otherwise. */
  columns: number;
  boolean: boolean;
  /** For a sampler, the texture target that it reads. */
  target: number;
}

const TYPES = new Map<number, UniformType>();

const VECTORS: [scalar: string, prefix: string, suffix: string, types: number[]][] = [
  ['float', '', 'f', [GL.FLOAT, GL.FLOAT_VEC2, GL.FLOAT_VEC3, GL.FLOAT_VEC4]],
  ['int', 'i', 'i', [GL.INT, GL.INT_VEC2, GL.INT_VEC3, GL.INT_VEC4]],
  ['uint', 'u', 'ui', [GL.UNSIGNED_INT, GL.UNSIGNED_INT_VEC2, GL.UNSIGNED_INT_VEC3, GL.UNSIGNED_INT_VEC4]],
  ['bool', 'b', 'i', [GL.BOOL, GL.BOOL_VEC2, GL.BOOL_VEC3, GL.BOOL_VEC4]],
];
const MATRICES: Record<string, number> = {
  2: GL.FLOAT_MAT2,
  3: GL.FLOAT_MAT3,
  4: GL.FLOAT_MAT4,
  '2x3': GL.FLOAT_MAT2x3,
  '2x4': GL.FLOAT_MAT2x4,
  '3x2': GL.FLOAT_MAT3x2,
  '3x4': GL.FLOAT_MAT3x4,
  '4x2': GL.FLOAT_MAT4x2,
  '4x3': GL.FLOAT_MAT4x3,
};
/** Float, signed, unsigned and shadow samplers of each shape. */
const SAMPLERS: [shape: string, target: number, types: number[]][] = [
  ['2D', GL.TEXTURE_2D, [GL.SAMPLER_2D, GL.INT_SAMPLER_2D, GL.UNSIGNED_INT_SAMPLER_2D, GL.SAMPLER_2D_SHADOW]],
  ['3D', GL.TEXTURE_3D, [GL.SAMPLER_3D, GL.INT_SAMPLER_3D, GL.UNSIGNED_INT_SAMPLER_3D]],
  [
    'Cube',
    GL.TEXTURE_CUBE_MAP,
    [GL.SAMPLER_CUBE, GL.INT_SAMPLER_CUBE, GL.UNSIGNED_INT_SAMPLER_CUBE, GL.SAMPLER_CUBE_SHADOW],
  ],
  [
    '2DArray',
    GL.TEXTURE_2D_ARRAY,
    [GL.SAMPLER_2D_ARRAY, GL.INT_SAMPLER_2D_ARRAY, GL.UNSIGNED_INT_SAMPLER_2D_ARRAY, GL.SAMPLER_2D_ARRAY_SHADOW],
  ],
];

function addType(type: number, glsl: string, setter: string, components: number, columns = 0, target = 0): void {
  TYPES.set(type, { glsl, setter, components, columns, target, boolean: glsl[0] === 'b' });
}

for (const [scalar, prefix, suffix, types] of VECTORS) {
  for (const [index, type] of types.entries()) {
    addType(type, index ? `${prefix}vec${index + 1}` : scalar, `${index + 1}${suffix}`, index + 1);
  }
}
for (const [shape, type] of Object.entries(MATRICES)) {
  addType(type, `mat${shape}`, `Matrix${shape}f`, +shape[0] * +(shape[2] ?? shape[0]), +shape[0]);
}
for (const [shape, target, types] of SAMPLERS) {
  for (const [index, type] of types.entries()) {
    addType(type, `${['', 'i', 'u', ''][index]}sampler${shape}${index === 3 ? 'Shadow' : ''}`, '1i', 1, 0, target);
  }
}

/** One type for each setter that GL has. A setter's index here is its id. */
export const SETTER_TYPES: UniformType[] = [...TYPES.values()].filter((type) => !type.boolean && !type.target);

const MAX_SHOWN_VALUES = 64;

/** One active uniform. All its elements share one store, as they do in GL. */
export class Uniform {
  readonly name: string;
  readonly isArray: boolean;
  readonly type: UniformType;
  readonly values: UniformStore;

  constructor({ name, type, size }: WebGLActiveInfo) {
    this.isArray = name.endsWith('[0]');
    this.name = this.isArray ? name.slice(0, -3) : name;
    this.type = TYPES.get(type) as UniformType;
    const { setter, components } = this.type;
    const store = setter.endsWith('f') ? Float32Array : setter.endsWith('ui') ? Uint32Array : Int32Array;
    this.values = new store(size * components);
  }

  /** Copies `count` numbers in, as GL would: what runs past the end is ignored. */
  write(offset: number, source: ArrayLike<number>, start: number, count: number, transpose = false): void {
    const { values } = this;
    const { components, columns, boolean } = this.type;
    const rows = components / columns;
    const end = Math.min(count, values.length - offset);
    if (!transpose && !boolean) {
      for (let index = 0; index < end; index++) values[offset + index] = source[start + index];
      return;
    }
    for (let index = 0; index < end; index++) {
      const inner = index % components;
      const value =
        source[start + (transpose ? index - inner + (inner % rows) * columns + Math.floor(inner / rows) : index)];
      values[offset + index] = boolean ? +(+value !== 0) : value;
    }
  }

  /** Sets it in the current program. */
  send(gl: RawContext, location: WebGLUniformLocation | null, values = this.values): void {
    const method = `uniform${this.type.setter}v` as 'uniform1fv';
    if (this.type.columns) gl[method as 'uniformMatrix2fv'](location, false, values as Float32Array);
    else gl[method](location, values as Float32Array);
  }
}

export function describeUniform({ name, type, values, isArray }: Uniform): UniformValue {
  const shown = Array.from(values.subarray(0, MAX_SHOWN_VALUES), (value) =>
    type.boolean ? !!value : Number.isInteger(value) ? value : +value.toPrecision(6),
  );
  return {
    name,
    type: isArray ? `${type.glsl}[${values.length / type.components}]` : type.glsl,
    value: shown.join(', ') + (values.length > shown.length ? ', …' : ''),
  };
}

/** A uniform location. Every object that the page gets for one name of one link shares a slot. */
export class UniformSlot {
  /** The uniform's store, from this element on. */
  readonly values: UniformStore;
  readonly offset: number;
  /** The id of the setter that may take the fast path. A boolean has none. */
  readonly fastSetter: number;
  readonly isSampler: boolean;

  constructor(
    readonly link: Link,
    readonly uniform: Uniform,
    element: number,
    public backing: WebGLUniformLocation | null,
  ) {
    this.offset = element * uniform.type.components;
    this.values = uniform.values.subarray(this.offset);
    this.isSampler = !!uniform.type.target;
    this.fastSetter = SETTER_TYPES.indexOf(uniform.type);
  }
}

class SlotStamp extends Stamp {
  #slot?: UniformSlot;

  static put(location: object, slot: UniformSlot): void {
    (#slot in location ? location : new SlotStamp(location)).#slot = slot;
  }

  static read(value: unknown): UniformSlot | undefined {
    return isObject(value) && #slot in value ? value.#slot : undefined;
  }

  static quick(value: object): UniformSlot | undefined {
    return value && #slot in value ? value.#slot : undefined;
  }
}

export const slotOf = SlotStamp.read;
/** For the fast paths. It throws a `TypeError` on a primitive, as the native call would. */
export const quickSlotOf = SlotStamp.quick;
export const stampLocation = SlotStamp.put;

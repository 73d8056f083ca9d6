// biome-ignore-all lint/complexity/noArguments: overloads depend on the argument count, and rest arrays are garbage

import type { Native } from '../../platform/values.ts';
import { quickSlotOf, SETTER_TYPES, type UniformType } from '../gl/uniforms.ts';
import { boundResourceOf, quickResourceOf, resourceOf } from '../shadow/resource.ts';
import { type Texture, unitsOf } from '../shadow/textures.ts';
import { QUICK_VERTEX_ARRAY, type VertexArray, vertexArraysOf } from '../shadow/vertex-arrays.ts';
import type { Call, Tier } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { quickContextOf } from '../track/context-stamp.ts';

// The wrappers for the calls that a frame makes thousands of. Each takes only the plainly valid case and leaves the rest
// to `slower`. Each constant here is named for its tier, and the build copies it for each hot method: see `ownMakers`.
// The engine calls into the browser quickest when it can count the arguments, so they are written out.

type Maker = (native: Native, slower: Native, call: Call) => Native;

const idOf = (setter?: UniformType): number => SETTER_TYPES.indexOf(setter as UniformType);

const uniformScalar: Maker = (native, slower, { setter }) => {
  const id = idOf(setter);
  const setsUnits = setter?.setter === '1i';
  return function (this: unknown, location: object, x: number) {
    const slot = quickSlotOf(location);
    const fits = slot?.fastSetter === id || (setsUnits && slot?.isSampler && x >>> 0 < slot.link.units);
    if (!fits || slot.link.fastOn !== this || x === undefined) return slower.apply(this, arguments as never);
    native.call(this, slot.backing, x);
    slot.values[0] = x;
  };
};

const uniformScalars: Maker = (native, slower, { setter }) => {
  const id = idOf(setter);
  const count = setter?.components as number;
  return function (this: unknown, location: object, x: number, y: number, z: number, w: number) {
    const slot = quickSlotOf(location);
    if (slot?.fastSetter !== id || slot.link.fastOn !== this || arguments.length <= count)
      return slower.apply(this, arguments as never);
    if (count === 2) native.call(this, slot.backing, x, y);
    else if (count === 3) native.call(this, slot.backing, x, y, z);
    else native.call(this, slot.backing, x, y, z, w);
    const { values } = slot;
    values[0] = x;
    values[1] = y;
    if (count > 2) values[2] = z;
    if (count > 3) values[3] = w;
  };
};

const uniformVector: Maker = (native, slower, { setter }) => {
  const id = idOf(setter);
  const count = setter?.components as number;
  return function (this: unknown, location: object, list: ArrayLike<number>) {
    const slot = quickSlotOf(location);
    if (slot?.fastSetter !== id || slot.link.fastOn !== this || arguments.length > 2 || list?.length !== count)
      return slower.apply(this, arguments as never);
    native.call(this, slot.backing, list);
    const { values } = slot;
    for (let index = 0; index < count; index++) values[index] = list[index];
  };
};

const uniformMatrix: Maker = (native, slower, { setter }) => {
  const id = idOf(setter);
  const count = setter?.components as number;
  return function (this: unknown, location: object, transpose: boolean, list: ArrayLike<number>) {
    const slot = quickSlotOf(location);
    if (
      slot?.fastSetter !== id ||
      slot.link.fastOn !== this ||
      arguments.length > 3 ||
      transpose ||
      list?.length !== count
    )
      return slower.apply(this, arguments as never);
    native.call(this, slot.backing, false, list);
    slot.values.set(list);
  };
};

const draw: Maker = (native, slower) =>
  function (this: object, a: unknown, b: unknown, c: unknown, d: unknown, e: unknown) {
    if (!quickContextOf(this)?.fast.drawReady) slower.apply(this, arguments as never);
    else if (arguments.length === 3) native.call(this, a, b, c);
    else if (arguments.length === 4) native.call(this, a, b, c, d);
    else if (arguments.length === 5) native.call(this, a, b, c, d, e);
    else native.apply(this, arguments as never);
  };

const texture: Maker = (native, slower) =>
  function (this: unknown, target: number, handle: object) {
    const bound = quickResourceOf(handle) as Texture | undefined;
    if (bound && bound.quickAs === target) {
      const { context } = bound;
      if (context.raw === this && bound.driverId === context.fast.driverId) {
        const units = unitsOf(context);
        units.textures[units.active * 4 + bound.binding] = bound;
        bound.usedFrame = context.clock.frame;
        return native.call(this, target, bound.backing);
      }
    }
    return slower.apply(this, arguments as never);
  };

const vertexArray: Maker = (native, slower) =>
  function (this: unknown, handle: object) {
    const array = quickResourceOf(handle) as VertexArray | undefined;
    if (array?.quickAs === QUICK_VERTEX_ARRAY) {
      const { context } = array;
      if (context.raw === this && array.driverId === context.fast.driverId) {
        vertexArraysOf(context).bound = array;
        return native.call(this, array.backing);
      }
    }
    return slower.apply(this, arguments as never);
  };

const isWhole = (value: unknown): boolean => typeof value === 'number' && (value & 0x7fffffff) === value;

/** Whether the argument needs no converting, given its letter in the signature. Past the signature anything goes. */
const isPlain = (value: unknown, letter: string | undefined): boolean =>
  letter === undefined ||
  isWhole(value) ||
  (letter === 'f' ? typeof value === 'number' : letter === 'b' && typeof value === 'boolean');

/** The context, if its fast paths are on and none of the values is a constant of an extension that is being watched. */
function readyContext(raw: object, a: unknown, b?: unknown, c?: unknown, d?: unknown): Context | undefined {
  const context = quickContextOf(raw);
  if (!context || context.fast.driverId < 0) return;
  const enums = context.fast.watchedEnums;
  if (!enums || !(enums.has(a) || enums.has(b) || enums.has(c) || enums.has(d))) return context;
}

const numbers: Maker = (native, slower, { signature, record }) => {
  const count = signature.length;
  const [A, B, C, D, E, F] = signature;
  return function (this: object, a: unknown, b: unknown, c: unknown, d: unknown, e: unknown, f: unknown) {
    const context = readyContext(this, a, b, c, d);
    if (
      !context ||
      !(
        isPlain(a, A) &&
        (count < 2 || isPlain(b, B)) &&
        (count < 3 || (isPlain(c, C) && isPlain(d, D) && isPlain(e, E) && isPlain(f, F)))
      ) ||
      arguments.length > count
    )
      return slower.apply(this, arguments as never);
    if (count === 1) native.call(this, a);
    else if (count === 2) native.call(this, a, b);
    else if (count === 3) native.call(this, a, b, c);
    else if (count === 4) native.call(this, a, b, c, d);
    else native.call(this, a, b, c, d, e, f);
    try {
      context.clock.touch();
      record?.(context, a, b, c, d, e, f);
    } catch (error) {
      context.fault(error);
    }
  };
};

/** Its last argument is the object, after at most two numbers. */
const binding: Maker = (native, slower, { signature, tier, prepare, record }) => {
  const count = signature.length;
  const lookUp = tier === 'binding' ? boundResourceOf : resourceOf;
  return function (this: object, a: unknown, b: unknown, c: unknown) {
    const context = readyContext(this, a);
    const handle = count === 1 ? a : count === 2 ? b : c;
    const resource = handle === null ? null : lookUp(handle);
    if (prepare && context && resource?.driverId === context.fast.driverId) prepare(context, resource);
    const isUsable =
      context &&
      (resource === null ? context.fast.areOn : resource?.driverId === context.fast.driverId && !resource.deleted);
    if (!isUsable || (count > 1 && !isWhole(a)) || (count > 2 && !isWhole(b)))
      return slower.apply(this, arguments as never);
    const backing = resource ? resource.backing : null;
    if (count === 1) native.call(this, backing);
    else if (count === 2) native.call(this, a, backing);
    else native.call(this, a, b, backing);
    try {
      context.clock.touch();
      if (count === 1) record?.(context, resource);
      else if (count === 2) record?.(context, a, resource);
      else record?.(context, a, b, resource);
    } catch (error) {
      context.fault(error);
    }
  };
};

const bufferUpload: Maker = (native, slower, { record }) =>
  function (this: object, target: number, offset: number, data: unknown, start = 0, length = 0) {
    const context = readyContext(this, target);
    if (
      !context ||
      !(isWhole(target) && isWhole(offset) && ArrayBuffer.isView(data) && isWhole(start) && isWhole(length))
    )
      return slower.apply(this, arguments as never);
    if (arguments.length === 3) native.call(this, target, offset, data);
    else native.apply(this, arguments as never);
    try {
      context.clock.touch();
      record?.(context, target, offset, data, start, length);
    } catch (error) {
      context.fault(error);
    }
  };

const MAKERS: Record<Tier, Maker> = {
  uniformScalar,
  uniformScalars,
  uniformVector,
  uniformMatrix,
  draw,
  texture,
  vertexArray,
  numbers,
  binding,
  bufferUpload,
};

/**
 * Functions made from one piece of source share what the engine learns of them, and it then compiles none of them well.
 * So scripts/hot-wrappers.ts fills this with a copy of the maker for each hot method of each of the two APIs.
 */
const ownMakers: Record<string, Maker[] | undefined> = {};

export function wrapAtTier(native: Native, general: Native, call: Call): Native {
  const { tier, name } = call;
  if (!tier) return general;
  // These two take only objects that have been bound before.
  const slower = tier === 'texture' || tier === 'vertexArray' ? binding(native, general, call) : general;
  return (ownMakers[name]?.pop() ?? MAKERS[tier])(native, slower, call);
}

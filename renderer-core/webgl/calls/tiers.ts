// biome-ignore-all lint/complexity/noArguments: overloads depend on the argument count, and rest arrays are garbage

import type { Native } from '../../platform/values.ts';
import type { RawContext } from '../gl/driver.ts';
import { quickSlotOf, SETTER_TYPES, type UniformType } from '../gl/uniforms.ts';
import type { Program } from '../shadow/programs.ts';
import { boundResourceOf, quickResourceOf, resourceOf } from '../shadow/resource.ts';
import type { Texture } from '../shadow/textures.ts';
import type { VertexArray } from '../shadow/vertex-arrays.ts';
import type { Call, CallSpec, Handler, Tier } from '../track/call.ts';
import { fastPathsOf } from '../track/context-stamp.ts';

// The wrappers for the calls that a frame makes thousands of. Each takes only the plainly valid case and leaves the rest
// to `slower`. Each constant here is named for its tier, and the build copies it for each hot method: see `ownMakers`.
// The engine calls into the browser quickest when it can count the arguments, so they are written out. It must also
// have just seen what class `this` is. So the last test before each native call reads `this.POINTS`, which is always 0.

type Maker = (native: Native, slower: Native, call: Call) => Native;

const idOf = (setter?: UniformType): number => SETTER_TYPES.indexOf(setter as UniformType);

/** How many numbers a uniform's setter takes, or how many arguments any other call does. The build writes it in. */
export const countOf = ({ setter, signature }: CallSpec): number => setter?.components ?? signature.length;

const uniformScalar: Maker = (native, slower, { setter }) => {
  const id = idOf(setter);
  const setsUnits = setter?.setter === '1i';
  return function (this: RawContext, location: object, x: number) {
    const slot = quickSlotOf(location);
    const fast = fastPathsOf(this);
    if (!slot || slot.link !== fast?.link) return slower.apply(this, arguments as never);
    const fits = slot.fastSetter === id || (setsUnits && slot.isSampler && x >>> 0 < fast.units);
    if (!fits || x === undefined || this.POINTS) return slower.apply(this, arguments as never);
    native.call(this, slot.backing, x);
    slot.values[0] = x;
  };
};

const uniformScalars: Maker = (native, slower, call) => {
  const id = idOf(call.setter);
  const count = countOf(call);
  return function (this: RawContext, location: object, x: number, y: number, z: number, w: number) {
    const slot = quickSlotOf(location);
    if (slot?.fastSetter !== id || slot.link !== fastPathsOf(this)?.link || arguments.length <= count || this.POINTS)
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

const uniformVector: Maker = (native, slower, call) => {
  const id = idOf(call.setter);
  const count = countOf(call);
  return function (this: RawContext, location: object, list: ArrayLike<number>) {
    const slot = quickSlotOf(location);
    if (
      slot?.fastSetter !== id ||
      slot.link !== fastPathsOf(this)?.link ||
      arguments.length > 2 ||
      list?.length !== count ||
      this.POINTS
    )
      return slower.apply(this, arguments as never);
    native.call(this, slot.backing, list);
    const { values } = slot;
    for (let index = 0; index < count; index++) values[index] = list[index];
  };
};

const uniformMatrix: Maker = (native, slower, call) => {
  const id = idOf(call.setter);
  const count = countOf(call);
  return function (this: RawContext, location: object, transpose: boolean, list: ArrayLike<number>) {
    const slot = quickSlotOf(location);
    if (
      slot?.fastSetter !== id ||
      slot.link !== fastPathsOf(this)?.link ||
      arguments.length > 3 ||
      transpose ||
      list?.length !== count ||
      this.POINTS
    )
      return slower.apply(this, arguments as never);
    native.call(this, slot.backing, false, list);
    const { values } = slot;
    for (let index = 0; index < count; index++) values[index] = list[index];
  };
};

const draw: Maker = (native, slower) =>
  function (this: RawContext, a: unknown, b: unknown, c: unknown, d: unknown, e: unknown) {
    if (!fastPathsOf(this)?.drawReady || this.POINTS) slower.apply(this, arguments as never);
    else if (arguments.length === 3) native.call(this, a, b, c);
    else if (arguments.length === 4) native.call(this, a, b, c, d);
    else if (arguments.length === 5) native.call(this, a, b, c, d, e);
    else native.apply(this, arguments as never);
  };

const texture: Maker = (native, slower) =>
  function (this: RawContext, target: number, handle: object) {
    const fast = fastPathsOf(this);
    if (!fast || arguments.length !== 2 || this.POINTS) return slower.apply(this, arguments as never);
    if (fast.skipsBinds) return native.call(this, target, handle);
    const bound = quickResourceOf(handle) as Texture | undefined;
    if (!bound || bound.quickOn !== fast.driverId || bound.target !== target || this.POINTS)
      return slower.call(this, target, handle);
    native.call(this, target, bound.backing);
    const { units } = bound;
    units.textures[units.active * 4 + bound.binding] = bound;
    bound.usedFrame = fast.context.clock.frame;
  };

const vertexArray: Maker = (native, slower) =>
  function (this: RawContext, handle: object) {
    const fast = fastPathsOf(this);
    if (!fast || !arguments.length || this.POINTS) return slower.apply(this, arguments as never);
    if (fast.skipsBinds) return native.call(this, handle);
    const array = quickResourceOf(handle) as VertexArray | undefined;
    if (!array || array.quickOn !== fast.driverId || this.POINTS) return slower.call(this, handle);
    // This throws if it is another kind of object.
    native.call(this, array.backing);
    array.arrays.bound = array;
  };

const program: Maker = (native, slower) =>
  function (this: RawContext, handle: object) {
    const next = boundResourceOf(handle) as Program | undefined;
    const fast = fastPathsOf(this);
    // Leaving a deleted program frees it.
    if (!fast || next?.quickOn !== fast.driverId || next.programs?.current?.deleted || this.POINTS)
      return slower.apply(this, arguments as never);
    native.call(this, next.backing);
    const { programs } = next;
    if (programs.current) programs.current.holders--;
    next.holders++;
    programs.current = next;
    fast.useLink(next.link);
  };

/** What the browser makes of a number, by its letter in a signature. */
const CONVERSIONS: Record<string, (value: number) => number | boolean> = {
  u: (value) => value >>> 0,
  i: (value) => value | 0,
  l: (value) => Math.trunc(value) || 0,
  f: (value) => +value,
  b: (value) => !!value,
  '.': (value) => value,
};

const conversionsOf = ({ signature }: Call) => [...signature].map((letter) => CONVERSIONS[letter]);

const numbers: Maker = (native, slower, call) => {
  const count = countOf(call);
  const { unobserved } = call;
  const record = call.record as Handler;
  const [A, B, C, D, E, F] = conversionsOf(call);
  return function (this: RawContext, a: number, b: number, c: number, d: number, e: number, f: number) {
    const fast = fastPathsOf(this);
    if (!fast?.takesEnums || arguments.length !== count || this.POINTS) return slower.apply(this, arguments as never);
    if (count === 1) native.call(this, a);
    else if (count === 2) native.call(this, a, b);
    else if (count === 3) native.call(this, a, b, c);
    else if (count === 4) native.call(this, a, b, c, d);
    else if (count === 5) native.call(this, a, b, c, d, e);
    else native.call(this, a, b, c, d, e, f);
    if (unobserved && fast.skipsBinds) return;
    const { context } = fast;
    try {
      context.clock.touch();
      if (count === 1) record(context, A(a));
      else if (count === 2) record(context, A(a), B(b));
      else if (count === 3) record(context, A(a), B(b), C(c));
      else if (count === 4) record(context, A(a), B(b), C(c), D(d));
      else record(context, A(a), B(b), C(c), D(d), E(e), count > 5 && F(f));
    } catch (error) {
      context.fault(error);
    }
  };
};

/** For any use of a uniform's setter that its own tier leaves: an array, part of a heap, a boolean, or no location. */
const anyUniform: Maker = (native, slower, call) => {
  const record = call.record as Handler;
  const [, B, C, D, E] = conversionsOf(call);
  return function (this: RawContext, location: object, b: number, c: number, d: number, e: number) {
    const slot = quickSlotOf(location);
    const fast = fastPathsOf(this);
    const { length } = arguments;
    if (!fast?.link || (location && slot?.link !== fast.link) || length < 2)
      return slower.apply(this, arguments as never);
    const backing = slot ? slot.backing : location;
    if (length === 2) native.call(this, backing, b);
    else if (length === 3) native.call(this, backing, b, c);
    else if (length === 4) native.call(this, backing, b, c, d);
    else native.call(this, backing, b, c, d, e);
    try {
      if (slot) record(fast.context, slot, B(b), C(c), D(d), E?.(e));
    } catch (error) {
      fast.context.fault(error);
    }
  };
};

/** One argument is the object. At most two numbers come before it, and a range may follow. */
const binding: Maker = (native, slower, call) => {
  const count = countOf(call);
  const { prepare, unobserved } = call;
  const record = call.record as Handler;
  const lookUp = call.tier === 'binding' || call.tier === 'program' ? boundResourceOf : resourceOf;
  return function (this: RawContext, a: number, b: number, c: unknown, d: number, e: number) {
    const fast = fastPathsOf(this);
    if (!fast?.takesEnums || arguments.length !== count) return slower.apply(this, arguments as never);
    let object = count === 1 ? a : count === 2 ? b : c;
    const skips = unobserved && fast.skipsBinds;
    const { context } = fast;
    const resource = skips || object === null ? null : lookUp(object);
    if (prepare && resource?.driverId === fast.driverId) prepare(context, resource);
    if (resource) object = resource.backing;
    if ((resource !== null && (resource?.driverId !== fast.driverId || resource.deleted)) || this.POINTS)
      return slower.apply(this, arguments as never);
    if (count === 1) native.call(this, object);
    else if (count === 2) native.call(this, a, object);
    else if (count === 3) native.call(this, a, b, object);
    else native.call(this, a, b, object, d, e);
    if (skips) return;
    try {
      context.clock.touch();
      if (count === 1) record(context, resource);
      else if (count === 2) record(context, a >>> 0, resource);
      else if (count === 3) record(context, a >>> 0, b >>> 0, resource);
      else record(context, a >>> 0, b >>> 0, resource, Math.trunc(d) || 0, Math.trunc(e) || 0);
    } catch (error) {
      context.fault(error);
    }
  };
};

const bufferUpload: Maker = (native, slower, { record }) =>
  function (this: RawContext, target: number, offset: number, data: unknown, start: number, length: number) {
    const fast = fastPathsOf(this);
    if (!fast?.takesEnums || this.POINTS) return slower.apply(this, arguments as never);
    if (arguments.length === 3) native.call(this, target, offset, data);
    else if (arguments.length === 5) native.call(this, target, offset, data, start, length);
    else native.apply(this, arguments as never);
    if (fast.skipsBinds) return;
    const { context } = fast;
    try {
      context.clock.touch();
      record?.(context, target >>> 0, Math.trunc(offset) || 0, data, Math.trunc(start) || 0, length >>> 0);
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
  program,
  numbers,
  binding,
  bufferUpload,
};

/** These tiers take only objects that have been bound before. */
const FIRST_BINDS: Partial<Record<Tier, Maker>> = { texture: binding, vertexArray: binding, program: binding };

/**
 * Functions made from one piece of source share what the engine learns of them, and it then compiles none of them well.
 * So scripts/hot-wrappers.ts fills this with a copy of the maker for each hot method of each of the two APIs.
 */
const ownMakers: Record<string, Maker[] | undefined> = {};

export function wrapAtTier(native: Native, general: Native, call: Call): Native {
  const { tier, name } = call;
  if (!tier) return general;
  const slower = (call.setter ? anyUniform : FIRST_BINDS[tier])?.(native, general, call) ?? general;
  return (ownMakers[name]?.pop() ?? MAKERS[tier])(native, slower, call);
}

// biome-ignore-all lint/complexity/noArguments: overloads depend on the argument count, and rest arrays are garbage

import type { Native } from '../../platform/values.ts';
import { quickSlotOf, SETTER_TYPES, type UniformType } from '../gl/uniforms.ts';
import { quickResourceOf, resourceOf } from '../shadow/resource.ts';
import { type Texture, unitsOf } from '../shadow/textures.ts';
import { QUICK_VERTEX_ARRAY, type VertexArray, vertexArraysOf } from '../shadow/vertex-arrays.ts';
import type { Call, Handler, Tier } from '../track/call.ts';
import { contextOf, quickContextOf } from '../track/context-stamp.ts';
import { type ExtensionWatch, extensionsOf } from '../track/extensions.ts';

// The wrappers for the calls that a frame makes thousands of. Each takes only the plainly valid case and leaves the rest
// to `general`. Every operation in them counts: the engine inlines only so much into a page's draw loop, and a wrapper
// that is left out costs half as much again as the native call.

type Maker = (native: Native, general: Native, call: Call) => Native;

const scalar =
  (setter: number): Maker =>
  (native, general) =>
    function (this: unknown, location: object, x: number) {
      const slot = quickSlotOf(location);
      if (slot?.fastSetter !== setter || slot.link.fastOn !== this || x === undefined)
        return general.apply(this, arguments as never);
      native.call(this, slot.backing, x);
      slot.values[0] = x;
    };

const scalars =
  (setter: number, count: number): Maker =>
  (native, general) =>
    function (this: unknown, location: object, x: number, y: number, z: number, w: number) {
      const slot = quickSlotOf(location);
      if (slot?.fastSetter !== setter || slot.link.fastOn !== this || arguments.length <= count) {
        return general.apply(this, arguments as never);
      }
      native.call(this, slot.backing, x, y, z, w);
      const { values } = slot;
      values[0] = x;
      values[1] = y;
      if (count > 2) values[2] = z;
      if (count > 3) values[3] = w;
    };

const vector =
  (setter: number, count: number): Maker =>
  (native, general) =>
    function (this: unknown, location: object, list: ArrayLike<number>) {
      const slot = quickSlotOf(location);
      if (slot?.fastSetter !== setter || slot.link.fastOn !== this || arguments.length > 2 || list?.length !== count) {
        return general.apply(this, arguments as never);
      }
      native.call(this, slot.backing, list);
      slot.values.set(list);
    };

const matrix =
  (setter: number, count: number): Maker =>
  (native, general) =>
    function (this: unknown, location: object, transpose: boolean, list: ArrayLike<number>) {
      const slot = quickSlotOf(location);
      if (
        slot?.fastSetter !== setter ||
        slot.link.fastOn !== this ||
        arguments.length > 3 ||
        transpose ||
        list?.length !== count
      ) {
        return general.apply(this, arguments as never);
      }
      native.call(this, slot.backing, false, list);
      slot.values.set(list);
    };

const draw: Maker = (native, general) =>
  function (this: object) {
    return quickContextOf(this)?.fast.drawReady
      ? native.apply(this, arguments as never)
      : general.apply(this, arguments as never);
  };

const texture: Maker = (native, general) =>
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
    return general.apply(this, arguments as never);
  };

const vertexArray: Maker = (native, general) =>
  function (this: unknown, handle: object) {
    const array = quickResourceOf(handle) as VertexArray | undefined;
    if (array?.quickAs === QUICK_VERTEX_ARRAY) {
      const { context } = array;
      if (context.raw === this && array.driverId === context.fast.driverId) {
        vertexArraysOf(context).bound = array;
        return native.call(this, array.backing);
      }
    }
    return general.apply(this, arguments as never);
  };

const namesWatched = ({ enums }: ExtensionWatch, a: unknown, b: unknown, c: unknown, d: unknown): boolean =>
  enums.has(a as number) || enums.has(b as number) || enums.has(c as number) || enums.has(d as number);

/**
 * A wrapper for a call that takes up to six numbers and at most one object. When none of them needs converting, it
 * goes straight to the call's handler.
 */
function plainPath(native: Native, general: Native, { signature, prepare, record: handler }: Call): Native {
  const record = handler as Handler;
  const count = signature.length;
  const objectAt = signature.indexOf('O');
  const maskOf = (letter: string): number =>
    [...signature].reduce((mask, each, at) => mask | (+(each === letter) << at), 0);
  const floats = maskOf('f');
  const booleans = maskOf('b');
  const isPlain = (value: unknown, at: number): boolean =>
    at >= count ||
    at === objectAt ||
    (typeof value === 'number'
      ? (value & 0x7fffffff) === value || ((floats >> at) & 1) === 1
      : typeof value === 'boolean' && ((booleans >> at) & 1) === 1);

  return function (this: unknown, a: unknown, b: unknown, c: unknown, d: unknown, e: unknown, f: unknown) {
    const context = contextOf(this);
    const handle = objectAt < 0 ? null : objectAt === 0 ? a : objectAt === 1 ? b : c;
    const resource = handle === null ? null : resourceOf(handle);
    const watch = context && extensionsOf(context).watch;
    if (context && resource && prepare && resource.driverId === context.fast.driverId) prepare(context, resource);
    if (
      !context ||
      context.fast.driverId < 0 ||
      (watch && namesWatched(watch, a, b, c, d)) ||
      arguments.length < count ||
      (resource !== null &&
        (resource === undefined || resource.driverId !== context.fast.driverId || resource.deleted)) ||
      !(isPlain(a, 0) && isPlain(b, 1) && isPlain(c, 2) && isPlain(d, 3) && isPlain(e, 4) && isPlain(f, 5))
    ) {
      return general.apply(this, arguments as never);
    }
    const backing = resource?.backing ?? null;
    native.call(
      this,
      objectAt === 0 ? backing : a,
      objectAt === 1 ? backing : b,
      objectAt === 2 ? backing : c,
      d,
      e,
      f,
    );
    try {
      context.clock.touch();
      // What lies past the signature is the page's own business, and a handler's defaults must apply there.
      if (count <= 3)
        record(
          context,
          objectAt === 0 ? resource : a,
          objectAt === 1 ? resource : count > 1 ? b : undefined,
          objectAt === 2 ? resource : count > 2 ? c : undefined,
        );
      else
        record(context, a, b, objectAt === 2 ? resource : c, d, count > 4 ? e : undefined, count > 5 ? f : undefined);
    } catch (error) {
      context.fault(error);
    }
  };
}

/** Picks the maker for a uniform's setter by its id and its size. */
const uniform =
  (makerFor: (setter: number, count: number) => Maker): Maker =>
  (native, general, call) => {
    const type = call.setter as UniformType;
    return makerFor(SETTER_TYPES.indexOf(type), type.components)(native, general, call);
  };

/** Each maker wraps what the one before it made. */
export const TIERS: Record<Tier, Maker[]> = {
  general: [],
  plain: [plainPath],
  draw: [draw],
  uniformScalars: [uniform((setter, count) => (count > 1 ? scalars(setter, count) : scalar(setter)))],
  uniformVector: [uniform(vector)],
  uniformMatrix: [uniform(matrix)],
  texture: [plainPath, texture],
  vertexArray: [plainPath, vertexArray],
};

// biome-ignore-all lint/complexity/noArguments: overloads depend on the argument count, and rest arrays are garbage
import { DRAW_METHODS } from '../renderer-core/content/draws.ts';
import * as GL from '../renderer-core/gl/constants.ts';
import type { Native } from '../renderer-core/gl/driver.ts';
import { resourceOf } from '../renderer-core/resources/resource.ts';
import type { Texture } from '../renderer-core/resources/textures.ts';
import { SETTER_TYPES, slotOf } from '../renderer-core/resources/uniforms.ts';
import type { VertexArray } from '../renderer-core/resources/vertex-arrays.ts';
import { contextOf } from './context-stamp.ts';

/**
 * Wrappers for the calls that a frame makes thousands of. Each handles only the plainly valid case, small enough for
 * the engine to inline, and leaves everything else to the general wrapper.
 */
type Maker = (native: Native, general: Native) => Native;

const scalars =
  (setter: number, count: number): Maker =>
  (native, general) =>
    function (this: unknown, location: unknown, x: number, y: number, z: number, w: number) {
      const slot = slotOf(location);
      if (slot === undefined || slot.link.fastOn !== this || slot.fastSetter !== setter || arguments.length <= count) {
        return general.apply(this, arguments as never);
      }
      native.call(this, slot.backing, x, y, z, w);
      const { values, offset } = slot;
      values[offset] = x;
      if (count > 1) values[offset + 1] = y;
      if (count > 2) values[offset + 2] = z;
      if (count > 3) values[offset + 3] = w;
    };

const vector =
  (setter: number, count: number): Maker =>
  (native, general) =>
    function (this: unknown, location: unknown, list: ArrayLike<number>) {
      const slot = slotOf(location);
      if (
        slot === undefined ||
        slot.link.fastOn !== this ||
        slot.fastSetter !== setter ||
        arguments.length !== 2 ||
        list?.length !== count
      ) {
        return general.apply(this, arguments as never);
      }
      native.call(this, slot.backing, list);
      const { values, offset } = slot;
      for (let index = 0; index < count; index++) values[offset + index] = list[index];
    };

const matrix =
  (setter: number, count: number): Maker =>
  (native, general) =>
    function (this: unknown, location: unknown, transpose: boolean, list: ArrayLike<number>) {
      const slot = slotOf(location);
      if (
        slot === undefined ||
        slot.link.fastOn !== this ||
        slot.fastSetter !== setter ||
        arguments.length !== 3 ||
        transpose ||
        list?.length !== count
      ) {
        return general.apply(this, arguments as never);
      }
      native.call(this, slot.backing, false, list);
      const { values, offset } = slot;
      for (let index = 0; index < count; index++) values[offset + index] = list[index];
    };

const draw: Maker = (native, general) =>
  function (this: unknown) {
    return (contextOf(this)?.drawReady ? native : general).apply(this, arguments as never);
  };

const MAKERS: Record<string, Maker | undefined> = {
  activeTexture: (native, general) =>
    function (this: unknown, name: number) {
      const context = contextOf(this);
      // Every WebGL context has at least eight units.
      if (!context || context.fastEpoch < 0 || typeof name !== 'number' || (name & ~7) !== GL.TEXTURE0) {
        return general.apply(this, arguments as never);
      }
      native.call(this, name);
      context.shadow.unit = name & 7;
    },
  bindTexture: (native, general) =>
    function (this: unknown, target: number, handle: unknown) {
      const texture = resourceOf(handle) as Texture | undefined;
      const context = texture?.context;
      if (
        !texture ||
        !context ||
        context.raw !== this ||
        texture.epoch !== context.fastEpoch ||
        texture.target !== target ||
        !target ||
        texture.deleted
      ) {
        return general.apply(this, arguments as never);
      }
      native.call(this, target, texture.backing);
      const { shadow } = context;
      shadow.textures[shadow.unit * 4 + texture.binding] = texture;
      texture.usedFrame = context.clock.frame;
    },
  bindVertexArray: (native, general) =>
    function (this: unknown, handle: unknown) {
      const array = resourceOf(handle) as VertexArray | undefined;
      const context = array?.context;
      if (
        !array ||
        !context ||
        context.raw !== this ||
        array.epoch !== context.fastEpoch ||
        !array.everBound ||
        array.deleted
      ) {
        return general.apply(this, arguments as never);
      }
      native.call(this, array.backing);
      context.shadow.vertexArray = array;
    },
};

for (const name of DRAW_METHODS) MAKERS[name] = draw;
SETTER_TYPES.forEach(({ setter, components, columns }, id) => {
  MAKERS[`uniform${setter}v`] = (columns ? matrix : vector)(id, components);
  if (!columns) MAKERS[`uniform${setter}`] = scalars(id, components);
});

export const fastPath = (method: string, native: Native, general: Native): Native | undefined =>
  MAKERS[method]?.(native, general);

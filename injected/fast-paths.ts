// biome-ignore-all lint/complexity/noArguments: overloads depend on the argument count, and rest arrays are garbage
import { DRAW_METHODS } from '../renderer-core/content/draws.ts';
import type { Native } from '../renderer-core/gl/driver.ts';
import { quickResourceOf } from '../renderer-core/resources/resource.ts';
import type { Texture } from '../renderer-core/resources/textures.ts';
import { quickSlotOf, SETTER_TYPES } from '../renderer-core/resources/uniforms.ts';
import { QUICK_VERTEX_ARRAY, type VertexArray } from '../renderer-core/resources/vertex-arrays.ts';
import { quickContextOf } from './context-stamp.ts';

/**
 * Wrappers for the calls that a frame makes thousands of. Each takes only the plainly valid case and leaves the rest
 * to the general wrapper. Every operation in them counts: the engine inlines only so much into a page's draw loop,
 * and a wrapper that is left out costs half as much again as the native call.
 */
type Maker = (native: Native, general: Native) => Native;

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
    return quickContextOf(this)?.drawReady
      ? native.apply(this, arguments as never)
      : general.apply(this, arguments as never);
  };

const MAKERS: Record<string, Maker | undefined> = {
  bindTexture: (native, general) =>
    function (this: unknown, target: number, handle: object) {
      const texture = quickResourceOf(handle) as Texture | undefined;
      if (texture && texture.quickAs === target && target > 0) {
        const { context } = texture;
        if (context.raw === this && texture.epoch === context.fastEpoch) {
          const { shadow } = context;
          shadow.textures[shadow.unit * 4 + texture.binding] = texture;
          texture.usedFrame = context.clock.frame;
          return native.call(this, target, texture.backing);
        }
      }
      return general.apply(this, arguments as never);
    },
  bindVertexArray: (native, general) =>
    function (this: unknown, handle: object) {
      const array = quickResourceOf(handle) as VertexArray | undefined;
      if (array?.quickAs === QUICK_VERTEX_ARRAY) {
        const { context } = array;
        if (context.raw === this && array.epoch === context.fastEpoch) {
          context.shadow.vertexArray = array;
          return native.call(this, array.backing);
        }
      }
      return general.apply(this, arguments as never);
    },
};

for (const name of DRAW_METHODS) MAKERS[name] = draw;
SETTER_TYPES.forEach(({ setter, components, columns }, id) => {
  MAKERS[`uniform${setter}v`] = (columns ? matrix : vector)(id, components);
  if (!columns) MAKERS[`uniform${setter}`] = components > 1 ? scalars(id, components) : scalar(id);
});

export const fastPath = (method: string, native: Native, general: Native): Native | undefined =>
  MAKERS[method]?.(native, general);

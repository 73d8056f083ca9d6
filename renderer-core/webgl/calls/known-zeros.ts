import * as GL from '../gl/constants.ts';
import { BUFFER_BINDINGS, BUFFER_TARGETS, boundBuffer } from '../shadow/buffers.ts';
import { framebuffersOf } from '../shadow/framebuffers.ts';
import { programsOf } from '../shadow/programs.ts';
import { renderbuffersOf } from '../shadow/renderbuffers.ts';
import { samplersOf } from '../shadow/samplers.ts';
import { isOn, pixelStore, slotFor } from '../shadow/state.ts';
import { boundTexture, TEXTURE_BINDINGS, TEXTURE_TARGETS, unitsOf } from '../shadow/textures.ts';
import { type FeedbackState, feedbacksOf } from '../shadow/transform-feedback.ts';
import { type VertexState, vertexArraysOf } from '../shadow/vertex-arrays.ts';
import type { Context } from '../track/context.ts';

// Which state is 0, false or null by the shadow. Pages that save and restore state ask for these on every frame.

/** Gives the value, or anything true where it is not known to be zero. */
type Reader = (context: Context) => unknown;

/** A setter, the key of its slot, and which of its arguments make up the value. */
type Source = [method: string, key: number, ...at: number[]];

/** The value that the latest of these setters gave. */
const setBy =
  (initial: number, ...sources: Source[]): Reader =>
  (context) => {
    let order = 0;
    let nonZero = !!initial;
    for (const [method, key, ...at] of sources) {
      const slot = slotFor(context, method, key);
      if (!slot || slot.order < order) continue;
      order = slot.order;
      nonZero = at.some((index) => slot.args[index]);
    }
    return nonZero;
  };

/** `at` is the factor's place among the arguments of `blendFuncSeparate`. */
const blendFactor = (at: number): Reader =>
  setBy(
    at % 2 ? GL.ZERO : GL.ONE,
    ['blendFunc', 0, at % 2],
    ['blendFuncSeparate', 0, at],
    ['blendFunci', 0, 1 + (at % 2)],
    ['blendFuncSeparatei', 0, 1 + at],
  );

const stencil = (initial: number, method: string, face: number, at: number): Reader =>
  setBy(
    initial,
    [method, 0, at],
    [`${method}Separate`, face, at + 1],
    [`${method}Separate`, GL.FRONT_AND_BACK, at + 1],
  );

/** A reader for each of the parameters that name what is bound to these targets. */
const bindings = (pnames: number[], targets: number[], boundTo: (context: Context, target: number) => unknown) =>
  Object.fromEntries(pnames.map((pname, at): [number, Reader] => [pname, (context) => boundTo(context, targets[at])]));

const feedback = (context: Context): FeedbackState => feedbacksOf(context).feedback;

const PARAMETERS: Record<number, Reader | undefined> = {
  ...bindings(BUFFER_BINDINGS, BUFFER_TARGETS, boundBuffer),
  ...bindings(TEXTURE_BINDINGS, TEXTURE_TARGETS, boundTexture),
  [GL.CURRENT_PROGRAM]: (context) => programsOf(context).current,
  [GL.ELEMENT_ARRAY_BUFFER_BINDING]: (context) => boundBuffer(context, GL.ELEMENT_ARRAY_BUFFER),
  [GL.FRAMEBUFFER_BINDING]: (context) => framebuffersOf(context).drawFramebuffer,
  [GL.READ_FRAMEBUFFER_BINDING]: (context) => framebuffersOf(context).readFramebuffer,
  [GL.RENDERBUFFER_BINDING]: (context) => renderbuffersOf(context).bound,
  [GL.SAMPLER_BINDING]: (context) => samplersOf(context)[unitsOf(context).active],
  [GL.TRANSFORM_FEEDBACK_ACTIVE]: (context) => feedback(context).program,
  [GL.TRANSFORM_FEEDBACK_BINDING]: (context) => feedbacksOf(context).bound,
  [GL.TRANSFORM_FEEDBACK_PAUSED]: (context) => feedback(context).program && !feedback(context).capturing,
  [GL.VERTEX_ARRAY_BINDING]: (context) => vertexArraysOf(context).bound,
  [GL.BLEND_COLOR]: setBy(0, ['blendColor', 0, 0, 1, 2, 3]),
  [GL.BLEND_SRC_RGB]: blendFactor(0),
  [GL.BLEND_DST_RGB]: blendFactor(1),
  [GL.BLEND_SRC_ALPHA]: blendFactor(2),
  [GL.BLEND_DST_ALPHA]: blendFactor(3),
  [GL.COLOR_CLEAR_VALUE]: setBy(0, ['clearColor', 0, 0, 1, 2, 3]),
  [GL.COLOR_WRITEMASK]: setBy(1, ['colorMask', 0, 0, 1, 2, 3], ['colorMaski', 0, 1, 2, 3, 4]),
  [GL.DEPTH_CLEAR_VALUE]: setBy(1, ['clearDepth', 0, 0]),
  [GL.DEPTH_WRITEMASK]: setBy(1, ['depthMask', 0, 0]),
  [GL.POLYGON_OFFSET_FACTOR]: setBy(0, ['polygonOffset', 0, 0], ['polygonOffsetClamp', 0, 0]),
  [GL.POLYGON_OFFSET_UNITS]: setBy(0, ['polygonOffset', 0, 1], ['polygonOffsetClamp', 0, 1]),
  [GL.SAMPLE_COVERAGE_INVERT]: setBy(0, ['sampleCoverage', 0, 1]),
  [GL.STENCIL_CLEAR_VALUE]: setBy(0, ['clearStencil', 0, 0]),
  [GL.STENCIL_REF]: stencil(0, 'stencilFunc', GL.FRONT, 1),
  [GL.STENCIL_BACK_REF]: stencil(0, 'stencilFunc', GL.BACK, 1),
  [GL.STENCIL_WRITEMASK]: stencil(1, 'stencilMask', GL.FRONT, 0),
  [GL.STENCIL_BACK_WRITEMASK]: stencil(1, 'stencilMask', GL.BACK, 0),
};

const PIXEL_STORE = [
  GL.PACK_ROW_LENGTH,
  GL.PACK_SKIP_PIXELS,
  GL.PACK_SKIP_ROWS,
  GL.UNPACK_COLORSPACE_CONVERSION_WEBGL,
  GL.UNPACK_FLIP_Y_WEBGL,
  GL.UNPACK_IMAGE_HEIGHT,
  GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL,
  GL.UNPACK_ROW_LENGTH,
  GL.UNPACK_SKIP_IMAGES,
  GL.UNPACK_SKIP_PIXELS,
  GL.UNPACK_SKIP_ROWS,
];

/** A flag that is not listed here is a capability, or the timers' disjoint flag, which the shadow answers if it is set. */
export function parameterIsZero(context: Context, pname: number, isFlag: boolean): boolean {
  const read = PARAMETERS[pname];
  if (read) return !read(context);
  if (PIXEL_STORE.includes(pname)) return !pixelStore(context, pname);
  return isFlag && !isOn(context, pname);
}

const ATTRIBUTE_FIELDS: Record<number, keyof VertexState['attributes'][number] | undefined> = {
  [GL.VERTEX_ATTRIB_ARRAY_BUFFER_BINDING]: 'buffer',
  [GL.VERTEX_ATTRIB_ARRAY_DIVISOR]: 'divisor',
  [GL.VERTEX_ATTRIB_ARRAY_ENABLED]: 'enabled',
  [GL.VERTEX_ATTRIB_ARRAY_INTEGER]: 'integer',
  [GL.VERTEX_ATTRIB_ARRAY_NORMALIZED]: 'normalized',
  [GL.VERTEX_ATTRIB_ARRAY_POINTER]: 'offset',
  [GL.VERTEX_ATTRIB_ARRAY_STRIDE]: 'stride',
};

export function attributeIsZero(context: Context, index: number, pname: number): boolean {
  const field = ATTRIBUTE_FIELDS[pname];
  return !!field && !vertexArraysOf(context).vertices.attributes[index]?.[field];
}

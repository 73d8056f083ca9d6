import { type CallSpec, type CallTable, command, query } from '../calls/call.ts';
import { forgetPicture } from '../content/picture.ts';
import type { Context } from '../context.ts';
import * as GL from '../gl/constants.ts';
import { precisionKey } from '../gl/fixed-answers.ts';
import { enumOf } from '../gl/gpu-info.ts';
import { nextError } from '../probe.ts';
import { toHandle } from './resource.ts';
import { compatibilityOf } from './xr.ts';

/** Every browser gives a canvas up to this size a drawing buffer of the same size. */
const UNCLAMPED_SIZE = 4096;

/** A parameter that no call can change. Undefined for any other. */
export function fixedParameter(context: Context, pname: number): unknown {
  const { fixedAnswers, gpu, raw } = context;
  if (!fixedAnswers) return;
  const answer = fixedAnswers.get(pname);
  if (answer) return ArrayBuffer.isView(answer) ? (answer as Int32Array).slice() : answer;
  if (pname === GL.UNMASKED_VENDOR_WEBGL && context.has('debug_renderer')) return gpu.vendor;
  if (pname === GL.UNMASKED_RENDERER_WEBGL && context.has('debug_renderer')) return gpu.renderer;
  for (const name in gpu.limits) if (enumOf(raw, name) === pname) return gpu.limits[name];
}

function answerParameter(context: Context, pname: number): unknown {
  const { shadow } = context;
  if (pname === GL.GPU_DISJOINT_EXT && shadow.disjoint) {
    shadow.disjoint = false;
    return true;
  }
  // We enabled this extension to name the GPU; the page has not.
  if ((pname === GL.UNMASKED_VENDOR_WEBGL || pname === GL.UNMASKED_RENDERER_WEBGL) && !context.has('debug_renderer')) {
    if (/WebGL/.test(context.gl.getParameter(GL.RENDERER))) {
      context.errors.add(GL.INVALID_ENUM);
      return null;
    }
  }
}

const bufferSize = (side: 'width' | 'height'): CallSpec =>
  query('', {
    whileWaiting: ({ canvas, shadow }) =>
      Math.max(canvas.width, canvas.height) <= UNCLAMPED_SIZE && !shadow.canvasSettings.has('drawingBufferStorage')
        ? Math.max(1, canvas[side])
        : undefined,
  });

/** A property of the canvas, kept as the driver reports it, since an invalid value is ignored. */
const colorSpace = (property: string, clearsPicture: boolean): CallTable => ({
  [`get ${property}`]: query(''),
  [`set ${property}`]: command('.', (context) => {
    const { canvasSettings } = context.shadow;
    const value = context.gl[`get ${property}`]();
    if (clearsPicture && value !== (canvasSettings.get(`set ${property}`)?.[0] ?? 'srgb')) forgetPicture(context);
    canvasSettings.set(`set ${property}`, [value]);
  }),
});

function drawingBufferStorage(context: Context, format: number, askedWidth: number, askedHeight: number): void {
  const { gl } = context;
  const [width, height] = [askedWidth || 1, askedHeight || 1];
  if (gl['get drawingBufferFormat']() !== format) return;
  if (gl['get drawingBufferWidth']() !== width || gl['get drawingBufferHeight']() !== height) return;
  if (!context.webgl2 && format !== GL.RGBA8)
    context.stopProtecting('unmodelled', 'WebGL 1 cannot copy a drawing buffer of this format.');
  context.shadow.canvasSettings.set('drawingBufferStorage', [format, width, height]);
  forgetPicture(context);
}

/** Calls about the context as a whole. */
export const contextCalls: CallTable = {
  isContextLost: query('', { run: (context) => context.phase === 'lost' && context.home.isContextLost() }),
  getError: query('', { run: nextError }),
  getParameter: query('u', {
    answer: answerParameter,
    result: toHandle,
    whileWaiting: fixedParameter,
  }),
  getIndexedParameter: query('uu', { result: toHandle }),
  getInternalformatParameter: query(''),
  getShaderPrecisionFormat: query('', {
    whileWaiting: ({ fixedAnswers }, stage: number, precision: number) =>
      stage ? (fixedAnswers?.get(precisionKey(stage, precision)) ?? undefined) : undefined,
  }),
  getContextAttributes: query('', {
    whileWaiting: (context) => ({
      ...context.attributes,
      ...('xrCompatible' in context.attributes && { xrCompatible: compatibilityOf(context).granted }),
    }),
  }),
  flush: command(''),
  finish: command(''),
  // It cannot wait in the journal, since it changes what the size is answered from.
  drawingBufferStorage: query('uii', { record: drawingBufferStorage }),
  'get drawingBufferWidth': bufferSize('width'),
  'get drawingBufferHeight': bufferSize('height'),
  'get drawingBufferFormat': query(''),
  ...colorSpace('drawingBufferColorSpace', true),
  ...colorSpace('unpackColorSpace', false),
};

import * as GL from '../gl/constants.ts';
import { precisionKey } from '../gl/fixed-answers.ts';
import { enumOf } from '../gl/gpu-info.ts';
import { nextError } from '../recover/probe.ts';
import { compatibilityOf } from '../recover/xr.ts';
import { forgetPicture } from '../shadow/picture.ts';
import { queriesOf } from '../shadow/queries.ts';
import { toHandle } from '../shadow/resource.ts';
import { canvasSettingsOf } from '../shadow/state.ts';
import { always, type CallSpec, type CallTable, command, enumQuery, query } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { hasExtension } from '../track/extensions.ts';

/** Every browser gives a canvas up to this size a drawing buffer of the same size. */
const UNCLAMPED_SIZE = 4096;

/** A parameter that no call can change. Undefined for any other. */
export function fixedParameter(context: Context, pname: number): unknown {
  const { fixedAnswers, hardware, raw } = context;
  if (!fixedAnswers) return;
  const answer = fixedAnswers.get(pname);
  if (answer) return ArrayBuffer.isView(answer) ? (answer as Int32Array).slice() : answer;
  if (pname === GL.UNMASKED_VENDOR_WEBGL && hasExtension(context, 'debug_renderer')) return hardware.vendor;
  if (pname === GL.UNMASKED_RENDERER_WEBGL && hasExtension(context, 'debug_renderer')) return hardware.renderer;
  for (const name in hardware.limits) if (enumOf(raw, name) === pname) return hardware.limits[name];
}

function answerParameter(context: Context, pname: number): unknown {
  if (pname === GL.GPU_DISJOINT_EXT && queriesOf(context).disjoint) {
    queriesOf(context).disjoint = false;
    return true;
  }
  // We enabled this extension to name the GPU; the page has not.
  if (
    (pname === GL.UNMASKED_VENDOR_WEBGL || pname === GL.UNMASKED_RENDERER_WEBGL) &&
    !hasExtension(context, 'debug_renderer')
  ) {
    if (/WebGL/.test(context.gl.getParameter(GL.RENDERER))) {
      context.errors.add(GL.INVALID_ENUM);
      return null;
    }
  }
}

const bufferSize = (side: 'width' | 'height'): CallSpec =>
  query('', {
    role: 'accessor',
    whileWaiting: (context) =>
      Math.max(context.canvas.width, context.canvas.height) <= UNCLAMPED_SIZE &&
      !canvasSettingsOf(context).has('drawingBufferStorage')
        ? Math.max(1, context.canvas[side])
        : undefined,
  });

/** A property of the canvas, kept as the driver reports it, since an invalid value is ignored. */
const colorSpace = (property: string, clearsPicture: boolean): CallTable => ({
  [`get ${property}`]: query('', { role: 'accessor' }),
  [`set ${property}`]: command(
    '.',
    (context) => {
      const canvasSettings = canvasSettingsOf(context);
      const value = context.gl[`get ${property}`]();
      if (clearsPicture && value !== (canvasSettings.get(`set ${property}`)?.[0] ?? 'srgb')) forgetPicture(context);
      canvasSettings.set(`set ${property}`, [value]);
    },
    { role: 'accessor' },
  ),
});

function drawingBufferStorage(context: Context, format: number, askedWidth: number, askedHeight: number): void {
  const { gl } = context;
  const [width, height] = [askedWidth || 1, askedHeight || 1];
  if (gl['get drawingBufferFormat']() !== format) return;
  if (gl['get drawingBufferWidth']() !== width || gl['get drawingBufferHeight']() !== height) return;
  if (!context.webgl2 && format !== GL.RGBA8)
    context.stopProtecting('unmodelled', 'WebGL 1 cannot copy a drawing buffer of this format.');
  canvasSettingsOf(context).set('drawingBufferStorage', [format, width, height]);
  forgetPicture(context);
}

/** Calls about the context as a whole. */
export const contextCalls: CallTable = {
  isContextLost: query('', { run: (context) => context.phase === 'lost' && context.home.isContextLost() }),
  getError: query('', { run: nextError, waits: always }),
  getParameter: enumQuery('u', {
    waits: always,
    answer: answerParameter,
    result: toHandle,
    whileWaiting: fixedParameter,
  }),
  getIndexedParameter: enumQuery('uu', { result: toHandle }),
  getInternalformatParameter: enumQuery(''),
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
  finish: command('', undefined, { waits: always }),
  // It cannot wait in the journal, since it changes what the size is answered from.
  drawingBufferStorage: query('uii', { record: drawingBufferStorage }),
  'get drawingBufferWidth': bufferSize('width'),
  'get drawingBufferHeight': bufferSize('height'),
  'get drawingBufferFormat': query('', { role: 'accessor' }),
  ...colorSpace('drawingBufferColorSpace', true),
  ...colorSpace('unpackColorSpace', false),
};

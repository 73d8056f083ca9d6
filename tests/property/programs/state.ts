const FACTORS = 'ZERO ONE SRC_ALPHA ONE_MINUS_SRC_ALPHA DST_COLOR CONSTANT_COLOR CONSTANT_ALPHA SRC_ALPHA_SATURATE';

/** The arguments that a letter of a signature stands for. */
const ARGUMENTS = {
  b: (w) => w.chance(0.7),
  f: (w) => w.float(),
  i: (w) => w.int(0, 3),
  s: (w) => w.pick([3, 4, 8, 8]),
  m: (w) => w.pick([0, 1, 0xff, -1]),
  B: (w) => w.enum(FACTORS),
  C: (w) => w.enum('NEVER LESS LEQUAL GREATER NOTEQUAL ALWAYS'),
  E: (w) => w.enum('FUNC_ADD FUNC_SUBTRACT FUNC_REVERSE_SUBTRACT MIN MAX'),
  F: (w) => w.enum('FRONT BACK FRONT_AND_BACK'),
  O: (w) => w.enum('KEEP ZERO REPLACE INCR INVERT DECR_WRAP'),
  K: (w) =>
    w.enum(
      'BLEND BLEND CULL_FACE DEPTH_TEST DITHER POLYGON_OFFSET_FILL SAMPLE_COVERAGE SCISSOR_TEST STENCIL_TEST',
      'RASTERIZER_DISCARD SAMPLE_ALPHA_TO_COVERAGE',
    ),
};

/** A method, then for each argument a letter or a choice of enums. An extension that it needs comes first. */
const SETTERS = `enable K; enable K; enable K; disable K; isEnabled K; blendColor f f f f; blendEquation E
  blendEquationSeparate E E; EXT_blend_minmax blendEquation E; blendFunc B B; blendFuncSeparate B B B B
  clearColor f f f f; clearDepth f; clearStencil i; colorMask b b b b; cullFace F; depthFunc C; depthMask b
  depthRange f f; frontFace CW|CCW; hint GENERATE_MIPMAP_HINT FASTEST|NICEST; lineWidth f; polygonOffset f f
  sampleCoverage f b; scissor i i s s; viewport i i s s; stencilFunc C i m; stencilFuncSeparate F C i m; stencilMask m
  stencilMaskSeparate F m; stencilOp O O O; stencilOpSeparate F O O O; flush; finish; getContextAttributes
  getSupportedExtensions; getShaderPrecisionFormat FRAGMENT_SHADER HIGH_FLOAT
  getInternalformatParameter RENDERBUFFER RGBA8 SAMPLES
  getParameter VIEWPORT|CURRENT_PROGRAM|MAX_TEXTURE_SIZE|TEXTURE_BINDING_2D|UNMASKED_RENDERER_WEBGL|BLEND
  pixelStorei UNPACK_COLORSPACE_CONVERSION_WEBGL NONE|BROWSER_DEFAULT_WEBGL
  OES_standard_derivatives hint FRAGMENT_SHADER_DERIVATIVE_HINT FASTEST|NICEST
  OES_draw_buffers_indexed enablei BLEND i; OES_draw_buffers_indexed disablei BLEND i
  OES_draw_buffers_indexed blendFunci i B B; OES_draw_buffers_indexed blendFuncSeparatei i B B B B
  OES_draw_buffers_indexed blendEquationi i E; OES_draw_buffers_indexed blendEquationSeparatei i E E
  OES_draw_buffers_indexed colorMaski i b b b b; EXT_polygon_offset_clamp polygonOffsetClamp f f f
  EXT_clip_control clipControl LOWER_LEFT_EXT|UPPER_LEFT_EXT NEGATIVE_ONE_TO_ONE_EXT|ZERO_TO_ONE_EXT
  EXT_depth_clamp enable DEPTH_CLAMP_EXT; WEBGL_clip_cull_distance enable CLIP_DISTANCE1_WEBGL
  WEBGL_polygon_mode polygonMode FRONT_AND_BACK LINE_WEBGL|FILL_WEBGL`
  .split(/[;\n]/)
  .map((row) => row.trim().split(' '));

function set(w) {
  const row = [...w.pick(SETTERS)];
  if (row[0].includes('_')) w.enable(row.shift());
  w.call(row[0], ...row.slice(1).map((kind) => ARGUMENTS[kind]?.(w) ?? w.enum(kind.replaceAll('|', ' '))));
}

export const stateActions = [set, (w) => set(w) ?? set(w) ?? set(w)];

export const canvasActions = [
  (w) => w.lines.push(`gl.canvas.${w.pick(['width', 'height'])} = ${w.pick([4, 8])}`),
  (w) => w.lines.push(`gl.${w.pick(['drawingBuffer', 'unpack'])}ColorSpace = '${w.pick(['srgb', 'display-p3'])}'`),
  (w) => w.lines.push(`gl.drawingBuffer${w.pick(['Width', 'Height', 'Format', 'ColorSpace'])}`),
  (w) => w.lines.push(`drawingBufferStorage(${w.enum('RGBA8', 'SRGB8_ALPHA8 RGBA16F')}, ${w.pick([0, 4, 8])}, 8)`),
];

function queryTarget(w) {
  if (w.webgl2 && w.chance(0.8)) {
    return w.enum('ANY_SAMPLES_PASSED ANY_SAMPLES_PASSED_CONSERVATIVE TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN');
  }
  w.enable(`EXT_disjoint_timer_query${w.webgl2 ? '_webgl2' : ''}`);
  return 'TIME_ELAPSED_EXT';
}

export const queryActions = [
  (w) => {
    const target = queryTarget(w);
    w.call('beginQuery', target, w.some('Query'));
    if (w.bool()) w.call('endQuery', target);
  },
  (w) => w.call('endQuery', queryTarget(w)),
  (w) => w.call('getQuery', queryTarget(w), 'CURRENT_QUERY'),
  (w) => w.poll(w.webgl2 ? 'getQueryParameter' : 'getQueryObject', w.some('Query'), 'QUERY_RESULT_AVAILABLE'),
  (w) => w.delete(w.pick(['Query', 'Sync'])),
  (w) => {
    if (!w.webgl2) return;
    const sync = w.some('Sync', undefined, () => w.create('Sync', 'fenceSync', 'SYNC_GPU_COMMANDS_COMPLETE', 0));
    if (w.chance(0.3)) w.call('waitSync', sync, 0, 'TIMEOUT_IGNORED');
    else if (w.bool()) w.poll('clientWaitSync', sync, 0, 0);
    else w.poll('getSyncParameter', sync, 'SYNC_STATUS');
  },
];

import { shadowState } from '../../lifecycle/gpu.ts';
import { within } from '../../platform/values.ts';
import * as GL from '../gl/constants.ts';
import { isAlive } from '../gl/driver.ts';
import type { Condition } from '../gl/formats.ts';
import { type CallSpec, type CallTable, plain, query } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { hasExtension } from '../track/extensions.ts';

/**
 * The last accepted call of one setter. Setters overlap (`blendFunc`, `blendFuncSeparate`, `blendFunci`), so slots
 * are replayed in the order they were written.
 */
export interface StateSlot {
  readonly key: number;
  method: string;
  order: number;
  readonly args: Float64Array;
}

type Check = (context: Context, a: number, b: number, c: number, d: number, e: number) => boolean;

const CAPABILITIES: Record<number, Condition | undefined> = {
  [GL.DITHER]: true,
  [GL.POLYGON_OFFSET_FILL]: true,
  [GL.SAMPLE_ALPHA_TO_COVERAGE]: true,
  [GL.SAMPLE_COVERAGE]: true,
  [GL.DEPTH_CLAMP_EXT]: 'depth_clamp',
  [GL.POLYGON_OFFSET_LINE_WEBGL]: 'polygon_mode',
};

/** Defaults that are not 0. */
const PIXEL_STORE_DEFAULTS: Record<number, number | undefined> = {
  [GL.PACK_ALIGNMENT]: 4,
  [GL.UNPACK_ALIGNMENT]: 4,
  [GL.UNPACK_COLORSPACE_CONVERSION_WEBGL]: GL.BROWSER_DEFAULT_WEBGL,
};
const PIXEL_STORE_COUNTS = [
  GL.PACK_ROW_LENGTH,
  GL.PACK_SKIP_PIXELS,
  GL.PACK_SKIP_ROWS,
  GL.UNPACK_ROW_LENGTH,
  GL.UNPACK_IMAGE_HEIGHT,
  GL.UNPACK_SKIP_PIXELS,
  GL.UNPACK_SKIP_ROWS,
  GL.UNPACK_SKIP_IMAGES,
];
const STENCIL_OPS = [GL.ZERO, GL.KEEP, GL.REPLACE, GL.INCR, GL.DECR, GL.INVERT, GL.INCR_WRAP, GL.DECR_WRAP];
const DUAL_SOURCE = [
  GL.SRC1_COLOR_WEBGL,
  GL.SRC1_ALPHA_WEBGL,
  GL.ONE_MINUS_SRC1_COLOR_WEBGL,
  GL.ONE_MINUS_SRC1_ALPHA_WEBGL,
];

export const isComparison = (value: number): boolean => within(value, GL.NEVER, GL.ALWAYS);
const isFace = (value: number): boolean => value === GL.FRONT || value === GL.BACK || value === GL.FRONT_AND_BACK;
const isStencilOp = (_: Context, a: number, b: number, c: number): boolean =>
  STENCIL_OPS.includes(a) && STENCIL_OPS.includes(b) && STENCIL_OPS.includes(c);
const isFacedStencilOp: Check = (context, face, a, b, c) => isFace(face) && isStencilOp(context, a, b, c);
const isDrawBuffer = (context: Context, index: number): boolean => index < context.limits.MAX_DRAW_BUFFERS;

const isRareCapability = (context: Context, cap: number): boolean =>
  hasExtension(context, CAPABILITIES[cap] ?? false) ||
  (cap === GL.RASTERIZER_DISCARD && context.webgl2) ||
  (within(cap, GL.CLIP_DISTANCE0_WEBGL, GL.CLIP_DISTANCE7_WEBGL) && hasExtension(context, 'clip_cull_distance'));

const isCapability = (context: Context, cap: number): boolean =>
  cap === GL.BLEND ||
  cap === GL.CULL_FACE ||
  cap === GL.DEPTH_TEST ||
  cap === GL.SCISSOR_TEST ||
  cap === GL.STENCIL_TEST ||
  isRareCapability(context, cap);

const isEquation = (context: Context, mode: number): boolean =>
  mode === GL.MIN || mode === GL.MAX
    ? context.webgl2 || hasExtension(context, 'blend_minmax')
    : mode === GL.FUNC_ADD || mode === GL.FUNC_SUBTRACT || mode === GL.FUNC_REVERSE_SUBTRACT;

const isFactor = (context: Context, factor: number): boolean =>
  factor <= GL.ONE ||
  within(factor, GL.SRC_COLOR, GL.SRC_ALPHA_SATURATE) ||
  within(factor, GL.CONSTANT_COLOR, GL.ONE_MINUS_CONSTANT_ALPHA) ||
  (DUAL_SOURCE.includes(factor) && hasExtension(context, 'blend_func_extended'));

const areFactors = (context: Context, source: number, target: number): boolean =>
  isFactor(context, source) &&
  isFactor(context, target) &&
  (target !== GL.SRC_ALPHA_SATURATE || context.webgl2 || hasExtension(context, 'blend_func_extended'));

/** WebGL forbids the constant colour on one side with the constant alpha on the other. */
const mixesConstants = (a: number, b: number): boolean =>
  within(Math.min(a, b), GL.CONSTANT_COLOR, GL.ONE_MINUS_CONSTANT_COLOR) &&
  within(Math.max(a, b), GL.CONSTANT_ALPHA, GL.ONE_MINUS_CONSTANT_ALPHA);

/** These go with any other, on either side. */
const isUsualFactor = (factor: number): boolean =>
  factor <= GL.ONE || (factor >= GL.SRC_COLOR && factor < GL.SRC_ALPHA_SATURATE);

const isRareBlendFunc = (context: Context, a: number, b: number, c: number, d: number): boolean =>
  areFactors(context, a, b) && areFactors(context, c, d) && !mixesConstants(a, b);

const isBlendFunc = (context: Context, a: number, b: number, c = a, d = b): boolean =>
  (isUsualFactor(a) && isUsualFactor(b) && isUsualFactor(c) && isUsualFactor(d)) ||
  isRareBlendFunc(context, a, b, c, d);

function isPixelStore(context: Context, pname: number, value: number): boolean {
  if (pname === GL.PACK_ALIGNMENT || pname === GL.UNPACK_ALIGNMENT)
    return within(value, 1, 8) && !(value & (value - 1));
  if (pname === GL.UNPACK_COLORSPACE_CONVERSION_WEBGL) return !value || value === GL.BROWSER_DEFAULT_WEBGL;
  const isFlag = pname === GL.UNPACK_FLIP_Y_WEBGL || pname === GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL;
  return context.webgl2 ? value >= 0 && (isFlag || PIXEL_STORE_COUNTS.includes(pname)) : isFlag;
}

const isHint: Check = (context, target, mode) =>
  within(mode, GL.DONT_CARE, GL.NICEST) &&
  (target === GL.GENERATE_MIPMAP_HINT ||
    (target === GL.FRAGMENT_SHADER_DERIVATIVE_HINT &&
      (context.webgl2 || hasExtension(context, 'standard_derivatives'))));

const isBox: Check = (_, _x, _y, width, height) => width >= 0 && height >= 0;
const isIndexedBlend: Check = (context, cap, index) => cap === GL.BLEND && isDrawBuffer(context, index);
const isAttribute: Check = (context, index) => index < context.limits.MAX_VERTEX_ATTRIBS;

/** `keyedBy` is the argument that picks one of several values; `shares` names the setter whose slots it also uses. */
const SETTERS: Record<string, [signature: string, accepts?: Check, keyedBy?: number, shares?: string]> = {
  enable: ['u', isCapability, 0],
  disable: ['u', isCapability, 0, 'enable'],
  enablei: ['uu', isIndexedBlend, 1],
  disablei: ['uu', isIndexedBlend, 1, 'enablei'],
  blendColor: ['ffff'],
  blendEquation: ['u', isEquation],
  blendEquationSeparate: ['uu', (context, a, b) => isEquation(context, a) && isEquation(context, b)],
  blendFunc: ['uu', isBlendFunc],
  blendFuncSeparate: ['uuuu', isBlendFunc],
  blendEquationi: ['uu', (context, index, a) => isDrawBuffer(context, index) && isEquation(context, a), 0],
  blendEquationSeparatei: [
    'uuu',
    (context, index, a, b) => isDrawBuffer(context, index) && isEquation(context, a) && isEquation(context, b),
    0,
  ],
  blendFunci: ['uuu', (context, index, a, b) => isDrawBuffer(context, index) && isBlendFunc(context, a, b), 0],
  blendFuncSeparatei: [
    'uuuuu',
    (context, index, a, b, c, d) => isDrawBuffer(context, index) && isBlendFunc(context, a, b, c, d),
    0,
  ],
  clearColor: ['ffff'],
  clearDepth: ['f'],
  clearStencil: ['i'],
  clipControl: [
    'uu',
    (_, origin, depth) =>
      within(origin, GL.LOWER_LEFT_EXT, GL.UPPER_LEFT_EXT) &&
      within(depth, GL.NEGATIVE_ONE_TO_ONE_EXT, GL.ZERO_TO_ONE_EXT),
  ],
  colorMask: ['bbbb'],
  colorMaski: ['ubbbb', isDrawBuffer, 0],
  cullFace: ['u', (_, face) => isFace(face)],
  depthFunc: ['u', (_, func) => isComparison(func)],
  depthMask: ['b'],
  depthRange: ['ff', (_, near, far) => !(near > far)],
  frontFace: ['u', (_, mode) => mode === GL.CW || mode === GL.CCW],
  hint: ['uu', isHint, 0],
  lineWidth: ['f', (_, width) => width > 0],
  pixelStorei: ['ui', isPixelStore, 0],
  polygonMode: ['uu', (_, face, mode) => face === GL.FRONT_AND_BACK && within(mode, GL.LINE_WEBGL, GL.FILL_WEBGL)],
  polygonOffset: ['ff'],
  polygonOffsetClamp: ['fff'],
  provokingVertex: ['u', (_, mode) => within(mode, GL.FIRST_VERTEX_CONVENTION_WEBGL, GL.LAST_VERTEX_CONVENTION_WEBGL)],
  sampleCoverage: ['fb'],
  scissor: ['iiii', isBox],
  stencilFunc: ['uiu', (_, func) => isComparison(func)],
  stencilFuncSeparate: ['uuiu', (_, face, func) => isFace(face) && isComparison(func), 0],
  stencilMask: ['u'],
  stencilMaskSeparate: ['uu', (_, face) => isFace(face), 0],
  stencilOp: ['uuu', isStencilOp],
  stencilOpSeparate: ['uuuu', isFacedStencilOp, 0],
  viewport: ['iiii', isBox],
  vertexAttrib1f: ['uf', isAttribute, 0, 'vertexAttrib4f'],
  vertexAttrib2f: ['uff', isAttribute, 0, 'vertexAttrib4f'],
  vertexAttrib3f: ['ufff', isAttribute, 0, 'vertexAttrib4f'],
  vertexAttrib4f: ['uffff', isAttribute, 0],
  vertexAttribI4i: ['uiiii', isAttribute, 0, 'vertexAttrib4f'],
  vertexAttribI4ui: ['uuuuu', isAttribute, 0, 'vertexAttrib4f'],
};

const NUMBERS: Record<string, CallSpec['numbers']> = { pixelStorei: 'enums', stencilMask: 'values' };

const FIRST_KEYS = Object.fromEntries(Object.keys(SETTERS).map((method, index) => [method, index << 16]));

const RECENT_SLOTS = 512;

export const glStateOf = shadowState((_: Context) => ({
  slots: new Map<number, StateSlot>(),
  order: 0,
  /** The slots that were last written, by a hash of their key. A look-up here is quicker than in the map. */
  recent: new Array<StateSlot | null>(RECENT_SLOTS).fill(null),
}));

/** Setters of the drawing buffer's format and the colour spaces, by driver method. */
export const canvasSettingsOf = shadowState((_: Context) => new Map<string, unknown[]>());

/** It is apart from the setters so that they are short enough to be inlined. */
function recall({ slots, recent }: ReturnType<typeof glStateOf>, key: number, hash: number): StateSlot {
  const slot = slots.get(key) ?? { key, method: '', order: 0, args: new Float64Array(5) };
  slots.set(key, slot);
  recent[hash] = slot;
  return slot;
}

/** What draws do with depth and stencil images, as the bits that `FastPaths` counts. */
const TESTS_DEPTH = 1;
const TESTS_STENCIL = 2;
const WRITES_STENCIL = 4;

function setter(method: string): CallSpec {
  const [signature, accepts, keyedBy, shares = method] = SETTERS[method];
  const firstKey = FIRST_KEYS[shares];
  const count = signature.length;
  const switches = shares === 'enable';
  const enables = method === 'enable';
  const setsStencilOps = accepts === isStencilOp || accepts === isFacedStencilOp;
  const traits: Partial<CallSpec> =
    accepts === isAttribute ? { role: 'attribute', numbers: 'values' } : { numbers: NUMBERS[method] };
  return plain(
    signature,
    (context, a: number, b: number, c: number, d: number, e: number) => {
      if (accepts && !accepts(context, a, b, c, d, e)) return;
      const key = firstKey + (keyedBy === undefined ? 0 : keyedBy ? b : a);
      const glState = glStateOf(context);
      const hash = (key ^ (key >> 13)) & (RECENT_SLOTS - 1);
      let slot = glState.recent[hash];
      if (slot === null || slot.key !== key) slot = recall(glState, key, hash);
      slot.method = method;
      slot.order = ++glState.order;
      const { args } = slot;
      args[0] = a;
      if (count > 1) args[1] = b;
      if (count > 2) args[2] = c;
      if (count > 3) args[3] = d;
      if (count > 4) args[4] = e;
      if (setsStencilOps) expectStencilUse(context);
      if (!switches) return;
      // These decide which images a draw writes.
      if (a === GL.RASTERIZER_DISCARD) context.fast.forgetDraw();
      else if (enables && a === GL.DEPTH_TEST) context.fast.expectTests(TESTS_DEPTH);
      else if (enables && a === GL.STENCIL_TEST) expectStencilUse(context);
    },
    traits,
  );
}

export const stateCalls: CallTable = { isEnabled: query('u') };
for (const method in SETTERS) {
  const spec = setter(method);
  stateCalls[method] = spec;
  if (spec.role !== 'attribute') continue;
  stateCalls[`${method}v`] = plain(
    'u.',
    (context, index: number, list: ArrayLike<number>) => {
      const values = 'length' in list ? list : [...(list as Iterable<number>)];
      if (values.length < spec.signature.length - 1) return;
      spec.record?.(context, index, values[0], values[1], values[2], values[3]);
    },
    { role: 'attribute', numbers: 'values' },
  );
}

/** Some contexts clamp the colour until a float extension is enabled, so a later call could set another. */
const { record: recordBlendColor } = stateCalls.blendColor;
stateCalls.blendColor.record = (context, red: number, green: number, blue: number, alpha: number) => {
  const mayBeClamped =
    !context.webgl2 && !(Math.min(red, green, blue, alpha) >= 0 && Math.max(red, green, blue, alpha) <= 1);
  const kept: Float32Array | null = mayBeClamped && context.protecting ? context.gl.getParameter(GL.BLEND_COLOR) : null;
  if (kept && isAlive(context.gl)) recordBlendColor?.(context, ...kept);
  else recordBlendColor?.(context, red, green, blue, alpha);
};

export const slotFor = (context: Context, method: string, key = 0): StateSlot | undefined =>
  glStateOf(context).slots.get(FIRST_KEYS[method] + key);

export const isEnabled = (context: Context, cap: number): boolean =>
  glStateOf(context).slots.get(FIRST_KEYS.enable + cap)?.method === 'enable';

/** Whether the stencil operations of a face may change anything. The latest setter for it counts. */
function changesStencil(context: Context, face: number): boolean {
  const both = slotFor(context, 'stencilOp');
  let latest = both;
  for (const key of [face, GL.FRONT_AND_BACK]) {
    const slot = slotFor(context, 'stencilOpSeparate', key);
    if (slot && slot.order > (latest?.order ?? 0)) latest = slot;
  }
  if (!latest) return false;
  const first = latest === both ? 0 : 1;
  return latest.args[first] !== GL.KEEP || latest.args[first + 1] !== GL.KEEP || latest.args[first + 2] !== GL.KEEP;
}

export const writesStencil = (context: Context): boolean =>
  changesStencil(context, GL.FRONT) || changesStencil(context, GL.BACK);

const stencilUseOf = (context: Context): number =>
  isEnabled(context, GL.STENCIL_TEST) ? TESTS_STENCIL | (writesStencil(context) ? WRITES_STENCIL : 0) : 0;

function expectStencilUse(context: Context): void {
  if (context.fast.drawReady) context.fast.expectTests(stencilUseOf(context));
}

export const testsOf = (context: Context): number =>
  (isEnabled(context, GL.DEPTH_TEST) ? TESTS_DEPTH : 0) | stencilUseOf(context);

export const pixelStore = (context: Context, pname: number): number =>
  slotFor(context, 'pixelStorei', pname)?.args[1] ?? PIXEL_STORE_DEFAULTS[pname] ?? 0;

/** Both boxes start at the size that the canvas had at creation, which a rebuild cannot know. */
export function recordInitialState(context: Context): void {
  const { gl } = context;
  for (const method of ['viewport', 'scissor']) {
    stateCalls[method].record?.(context, 0, 0, gl['get drawingBufferWidth'](), gl['get drawingBufferHeight']());
  }
}

/** Surplus arguments are ignored, and a 0 or 1 serves as a boolean. */
export function restoreState(context: Context): void {
  const slots = [...glStateOf(context).slots.values()].sort((a, b) => a.order - b.order);
  for (const { method, args } of slots) context.gl[method](...args);
}

export function resetPixelStore(context: Context): void {
  for (const { method, args } of glStateOf(context).slots.values()) {
    if (method === 'pixelStorei') context.gl.pixelStorei(args[0], PIXEL_STORE_DEFAULTS[args[0]] ?? 0);
  }
}

/** Turns off whatever would keep a clear or a draw of ours from writing every pixel. */
export function resetPipeline(context: Context, slots: Iterable<StateSlot> = glStateOf(context).slots.values()): void {
  const { gl } = context;
  for (const { method, args } of slots) {
    if (method === 'enable' && args[0] !== GL.DITHER) gl.disable(args[0]);
    if (method === 'clipControl') gl.clipControl(GL.LOWER_LEFT_EXT, GL.NEGATIVE_ONE_TO_ONE_EXT);
    if (method === 'polygonMode') gl.polygonMode(args[0], GL.FILL_WEBGL);
  }
  gl.disable(GL.BLEND);
  gl.colorMask(true, true, true, true);
  gl.depthMask(true);
  gl.clearColor(0, 0, 0, 0);
  gl.clearDepth(1);
  gl.clearStencil(0);
  // The default mask is all ones, but a getter need not give the same number for ours.
  if (slotFor(context, 'stencilMask')) gl.stencilMask(~0);
  // A draw is refused while the two faces differ.
  for (const face of [GL.FRONT, GL.BACK, GL.FRONT_AND_BACK])
    if (slotFor(context, 'stencilMaskSeparate', face)) gl.stencilMaskSeparate(face, ~0);
}

export function isOn(context: Context, cap: number): boolean {
  const slot = slotFor(context, 'enable', cap);
  const indexed = cap === GL.BLEND ? slotFor(context, 'enablei') : undefined;
  if (indexed && indexed.order > (slot?.order ?? 0)) return indexed.method === 'enablei';
  return slot ? isEnabled(context, cap) : cap === GL.DITHER;
}

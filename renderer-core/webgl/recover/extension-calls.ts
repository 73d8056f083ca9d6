import { loseDeliberately } from '../../lifecycle/losses.ts';
import { timing } from '../../platform/timing.ts';
import * as GL from '../gl/constants.ts';
import { LOSE_CONTEXT_CALLED } from '../gl/driver.ts';
import { copiesOf } from '../shadow/content.ts';
import { type CallTable, query } from '../track/call.ts';
import { type Context, driverChanged } from '../track/context.ts';
import { coreName, type Extension, extensionsOf, isLoseExtension } from '../track/extensions.ts';
import { absentAndUsed, updateWatch, useUnmodelled } from './extension-use.ts';

/** Extensions whose state, objects and formats the shadow follows, without their vendor prefix. */
const MODELLED = `instanced_arrays blend_minmax clip_control color_buffer_float color_buffer_half_float
  conservative_depth depth_clamp disjoint_timer_query disjoint_timer_query_webgl2 float_blend frag_depth
  polygon_offset_clamp render_snorm srgb shader_texture_lod texture_compression_bptc texture_compression_rgtc
  texture_filter_anisotropic texture_mirror_clamp_to_edge texture_norm16 parallel_shader_compile
  shader_noperspective_interpolation draw_buffers_indexed element_index_uint fbo_render_mipmap sample_variables
  shader_multisample_interpolation standard_derivatives texture_float texture_float_linear texture_half_float
  texture_half_float_linear vertex_array_object multiview2 blend_func_extended clip_cull_distance
  compressed_texture_astc compressed_texture_etc compressed_texture_etc1 compressed_texture_pvrtc
  compressed_texture_s3tc compressed_texture_s3tc_srgb debug_renderer_info debug_shaders depth_texture draw_buffers
  draw_instanced_base_vertex_base_instance lose_context multi_draw multi_draw_instanced_base_vertex_base_instance
  polygon_mode provoking_vertex render_shared_exponent stencil_texturing`.split(/\s+/);

export const isModelled = (name: string): boolean =>
  MODELLED.includes(name.toLowerCase().replace(/^(webkit_|moz_)?[a-z]+_/, ''));

/** By their specifications, enabling the first enables the others where the GPU has them. */
const IMPLIES: Record<string, string[] | undefined> = {
  ext_color_buffer_float: ['EXT_float_blend'],
  oes_texture_float: ['WEBGL_color_buffer_float', 'EXT_float_blend'],
  oes_texture_half_float: ['EXT_color_buffer_half_float'],
  webgl_color_buffer_float: ['EXT_float_blend'],
};

/** With one of these, a redo could draw what GL had refused, or sample what it had taken for black. */
const CHANGES_DRAWS = /color_buffer|float|_render_|draw_buffers$|element_index/i;

const extensions = new WeakMap<object, Extension>();

export const extensionOf = (handle: object): Extension | undefined => extensions.get(handle);

function addMethods(context: Context, object: object): void {
  const { gl } = context;
  for (const [method, native] of Object.entries(context.bindNatives(object))) {
    gl[method] = native;
    // Looked up on each call, so that a fault put on the method holds under both names.
    gl[coreName(method)] ??= (...args) => gl[method](...args);
  }
  driverChanged.notify(context, gl);
}

/** Enables the page's extensions on a new driver, and names those that it lacks and the page has used. */
export function restoreExtensions(context: Context): string[] {
  const { gl } = context;
  const supported = gl.getSupportedExtensions() ?? [];
  const absent = new Set<string>();
  for (const extension of extensionsOf(context).enabled.values()) {
    const { name, implied } = extension;
    const object = gl.getExtension(name);
    if (object) addMethods(context, object);
    extension.absent = !object && !isLoseExtension(name);
    if (extension.absent) absent.add(name);
    for (const other of implied) if (!supported.includes(other)) absent.add(other);
  }
  updateWatch(context, [...absent]);
  return absentAndUsed(context);
}

const enabled = (context: Context, name: string): object | undefined =>
  extensionsOf(context).enabled.get(`${name}`.toLowerCase())?.handle;

/** Only the first request for an extension that the GPU has needs a working context. */
function extensionWhileWaiting(context: Context, name: string): object | null | undefined {
  const { fixedAnswers, hardware } = context;
  const isOffered = hardware.extensions.some((offered) => offered.toLowerCase() === `${name}`.toLowerCase());
  // Browsers still take some prefixed names that they no longer list.
  return enabled(context, name) ?? (fixedAnswers && !isOffered && !/^(webkit|moz)_/i.test(name) ? null : undefined);
}

function enable(context: Context, object: object | null, name: string): object | null {
  const known = enabled(context, name);
  if (known || !object) return known ?? null;
  addMethods(context, object);
  // The stand-in's loss extension would lose the wrong context.
  const handle = (isLoseExtension(name) && context.phase === 'standIn' && context.loseExtension) || object;
  const key = name.toLowerCase();
  const modelled = isModelled(name);
  const implied = IMPLIES[key]?.filter((other) => context.hardware.extensions.includes(other)) ?? [];
  const extension = { context, name, handle, shadow: context.shadow, modelled, implied, called: false, absent: false };
  extensionsOf(context).enabled.set(key, extension);
  extensions.set(handle, extension);
  updateWatch(context);
  if (CHANGES_DRAWS.test(name)) copiesOf(context).redo.clear();
  // A script's own object has its methods on itself, where we would not see them being called.
  if (!modelled && Object.values(object).some((value) => typeof value === 'function'))
    useUnmodelled(context, `The layer does not model the extension ${name}.`);
  return handle;
}

function restoreContext(context: Context): void {
  // To the page the context is not lost, and restoring a live context is an error.
  if (context.inOutage) context.errors.add(GL.INVALID_OPERATION);
  else {
    if (context.cycle) context.cycle.restoreAskedAt = timing.now();
    context.callLoseExtension('restoreContext');
  }
}

export const extensionCalls: CallTable = {
  getExtension: query('s', { result: enable, whileWaiting: extensionWhileWaiting }),
  getSupportedExtensions: query('', {
    whileWaiting: ({ fixedAnswers, hardware }) => (fixedAnswers ? [...hardware.extensions] : undefined),
  }),
  getSupportedProfiles: query(''),
  loseContext: query('', {
    run: (context) => loseDeliberately(context, LOSE_CONTEXT_CALLED, () => context.callLoseExtension('loseContext')),
  }),
  restoreContext: query('', { run: restoreContext }),
};

import type { GpuInfo } from '../../log/events.ts';
import * as GL from './constants.ts';
import type { Driver, RawContext } from './driver.ts';

export const LIMITS = [
  'MAX_TEXTURE_SIZE',
  'MAX_CUBE_MAP_TEXTURE_SIZE',
  'MAX_RENDERBUFFER_SIZE',
  'MAX_TEXTURE_IMAGE_UNITS',
  'MAX_VERTEX_TEXTURE_IMAGE_UNITS',
  'MAX_COMBINED_TEXTURE_IMAGE_UNITS',
  'MAX_VERTEX_ATTRIBS',
  'MAX_VARYING_VECTORS',
  'MAX_VERTEX_UNIFORM_VECTORS',
  'MAX_FRAGMENT_UNIFORM_VECTORS',
  'MAX_3D_TEXTURE_SIZE',
  'MAX_ARRAY_TEXTURE_LAYERS',
  'MAX_COLOR_ATTACHMENTS',
  'MAX_DRAW_BUFFERS',
  'MAX_SAMPLES',
  'MAX_UNIFORM_BUFFER_BINDINGS',
  'MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS',
  'UNIFORM_BUFFER_OFFSET_ALIGNMENT',
];

/** The enum behind a limit's name; undefined for a WebGL 2 limit on a WebGL 1 context. */
export const enumOf = (raw: RawContext, name: string): number | undefined =>
  (raw as unknown as Record<string, number>)[name];

export function readGpuName(gl: Driver): Pick<GpuInfo, 'vendor' | 'renderer'> {
  // Asking for the extension where the plain name is already the real one earns the page a deprecation warning.
  const masked = /WebGL/.test(gl.getParameter(GL.RENDERER)) && gl.getExtension('WEBGL_debug_renderer_info');
  return {
    vendor: gl.getParameter(masked ? GL.UNMASKED_VENDOR_WEBGL : GL.VENDOR) ?? '',
    renderer: gl.getParameter(masked ? GL.UNMASKED_RENDERER_WEBGL : GL.RENDERER) ?? '',
  };
}

export function readGpuInfo(raw: RawContext, gl: Driver): GpuInfo {
  const limits: Record<string, number> = {};
  for (const name of LIMITS) {
    const pname = enumOf(raw, name);
    if (pname) limits[name] = gl.getParameter(pname) ?? 0;
  }
  // A copy has a fixed shape, which the handlers read faster.
  return { ...readGpuName(gl), limits: { ...limits }, extensions: gl.getSupportedExtensions() ?? [] };
}

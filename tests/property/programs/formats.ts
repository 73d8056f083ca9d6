import { words } from './writer.ts';

const ARRAYS = { BYTE: 'i8', UNSIGNED_BYTE: 'u8', SHORT: 'i16', INT: 'i32', FLOAT: 'f32' };

export const arrayOf = (type) =>
  ARRAYS[type] ?? (type.includes('HALF') ? 'f16' : type.startsWith('UNSIGNED_SHORT') ? 'u16' : 'u32');

const format = (internal, layout, types, extensions = '') => ({ internal, layout, types, extensions });
const unsized = (layouts, type, extensions) => words(layouts).map((name) => format(name, name, type, extensions));
const family = (suffix, types, extensions) =>
  ['R', 'RG', 'RGB', 'RGBA'].map((channels) => {
    const layout = `${channels === 'R' ? 'RED' : channels}${suffix.endsWith('I') ? '_INTEGER' : ''}`;
    return format(channels + suffix, layout, types, extensions);
  });

const PLAIN = 'RGBA RGBA RGB LUMINANCE LUMINANCE_ALPHA ALPHA';
const FLOATS = 'EXT_color_buffer_float OES_texture_float_linear';
export const [RGBA] = unsized('RGBA', 'UNSIGNED_BYTE');

const COMMON = [
  ...unsized(PLAIN, 'UNSIGNED_BYTE'),
  ...unsized('RGB', 'UNSIGNED_SHORT_5_6_5'),
  ...unsized('RGBA', 'UNSIGNED_SHORT_4_4_4_4'),
  ...unsized('RGBA', 'UNSIGNED_SHORT_5_5_5_1'),
];

export const WEBGL1 = [
  ...COMMON,
  ...COMMON,
  ...unsized(PLAIN, 'FLOAT', 'OES_texture_float OES_texture_float_linear'),
  ...unsized(PLAIN, 'HALF_FLOAT_OES', 'OES_texture_half_float OES_texture_half_float_linear'),
  ...unsized('SRGB_EXT SRGB_ALPHA_EXT', 'UNSIGNED_BYTE', 'EXT_sRGB'),
  ...unsized('DEPTH_COMPONENT', 'UNSIGNED_SHORT UNSIGNED_INT', 'WEBGL_depth_texture'),
  ...unsized('DEPTH_STENCIL', 'UNSIGNED_INT_24_8', 'WEBGL_depth_texture'),
];

export const SIZED = [
  ...family('8', 'UNSIGNED_BYTE'),
  ...family('8', 'UNSIGNED_BYTE'),
  ...family('8_SNORM', 'BYTE', 'EXT_render_snorm'),
  ...family('16F', 'HALF_FLOAT FLOAT', FLOATS),
  ...family('16F', 'HALF_FLOAT', 'EXT_color_buffer_half_float'),
  ...family('32F', 'FLOAT', FLOATS),
  ...family('8UI', 'UNSIGNED_BYTE'),
  ...family('16I', 'SHORT'),
  ...family('32UI', 'UNSIGNED_INT'),
  ...family('16_EXT', 'UNSIGNED_SHORT', 'EXT_texture_norm16'),
  format('RGBA8I', 'RGBA_INTEGER', 'BYTE'),
  format('RG16UI', 'RG_INTEGER', 'UNSIGNED_SHORT'),
  format('R32I', 'RED_INTEGER', 'INT'),
  format('SRGB8', 'RGB', 'UNSIGNED_BYTE'),
  format('SRGB8_ALPHA8', 'RGBA', 'UNSIGNED_BYTE'),
  format('RGB565', 'RGB', 'UNSIGNED_BYTE UNSIGNED_SHORT_5_6_5'),
  format('RGBA4', 'RGBA', 'UNSIGNED_BYTE UNSIGNED_SHORT_4_4_4_4'),
  format('RGB5_A1', 'RGBA', 'UNSIGNED_BYTE UNSIGNED_SHORT_5_5_5_1 UNSIGNED_INT_2_10_10_10_REV'),
  format('RGB10_A2', 'RGBA', 'UNSIGNED_INT_2_10_10_10_REV'),
  format('RGB10_A2UI', 'RGBA_INTEGER', 'UNSIGNED_INT_2_10_10_10_REV'),
  format('R11F_G11F_B10F', 'RGB', 'HALF_FLOAT FLOAT', FLOATS),
  format('RGB9_E5', 'RGB', 'UNSIGNED_INT_5_9_9_9_REV HALF_FLOAT FLOAT'),
  format('DEPTH_COMPONENT16', 'DEPTH_COMPONENT', 'UNSIGNED_SHORT UNSIGNED_INT'),
  format('DEPTH_COMPONENT24', 'DEPTH_COMPONENT', 'UNSIGNED_INT'),
  format('DEPTH_COMPONENT32F', 'DEPTH_COMPONENT', 'FLOAT'),
  format('DEPTH24_STENCIL8', 'DEPTH_STENCIL', 'UNSIGNED_INT_24_8'),
  format('DEPTH32F_STENCIL8', 'DEPTH_STENCIL', 'FLOAT_32_UNSIGNED_INT_24_8_REV'),
];

export const WEBGL2 = [...COMMON, ...COMMON, ...SIZED];

export const COMPRESSED = [
  ['RGB_S3TC_DXT1_EXT', 8, 'WEBGL_compressed_texture_s3tc'],
  ['RGBA_S3TC_DXT5_EXT', 16, 'WEBGL_compressed_texture_s3tc'],
  ['SRGB_S3TC_DXT1_EXT', 8, 'WEBGL_compressed_texture_s3tc_srgb'],
  ['RED_RGTC1_EXT', 8, 'EXT_texture_compression_rgtc'],
  ['RGBA_BPTC_UNORM_EXT', 16, 'EXT_texture_compression_bptc'],
  ['RGB8_ETC2', 8, 'WEBGL_compressed_texture_etc'],
  ['RG11_EAC', 16, 'WEBGL_compressed_texture_etc'],
  ['RGB_ETC1_WEBGL', 8, 'WEBGL_compressed_texture_etc1'],
  ['RGBA_ASTC_4x4_KHR', 16, 'WEBGL_compressed_texture_astc'],
].map(([name, blockBytes, extensions]) => ({ internal: `COMPRESSED_${name}`, blockBytes, extensions }));

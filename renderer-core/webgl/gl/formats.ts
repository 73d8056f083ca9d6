import * as GL from './constants.ts';
import { COLOR_LAYOUTS, INTEGER_LAYOUTS, pixelBytes } from './pixel-types.ts';

/** Part of an extension's name, or a plain yes or no. */
export type Condition = string | boolean;

export interface Format {
  internal: number;
  layout: number;
  /** The upload types it takes; the first has its own size. None for a compressed format. */
  types: number[];
  /** Per pixel, or per block. */
  bytes: number;
  blockWidth: number;
  blockHeight: number;
  compressed: boolean;
  available: Condition;
  renderable: Condition;
}

const format = (internal: number, layout: number, types: number[], renderable: Condition, available: Condition) => ({
  internal,
  layout,
  types,
  bytes: pixelBytes(layout, types[0]),
  blockWidth: 1,
  blockHeight: 1,
  compressed: false,
  available,
  renderable,
});

const FLOAT_TARGETS = 'color_buffer_float';
const HALF_FLOAT_TARGETS = 'color_buffer_';
const NORM16 = 'texture_norm16';
const SNORM_TARGETS = 'render_snorm';
const HALVES = [GL.HALF_FLOAT, GL.FLOAT];

/** The R, RG, RGB and RGBA forms of one component type. */
const FAMILIES: [internals: number[], layouts: number[], types: number[], renderable: Condition, needs?: string][] = [
  [[GL.R8, GL.RG8, GL.RGB8, GL.RGBA8], COLOR_LAYOUTS, [GL.UNSIGNED_BYTE], true],
  [[GL.R8_SNORM, GL.RG8_SNORM, GL.RGB8_SNORM, GL.RGBA8_SNORM], COLOR_LAYOUTS, [GL.BYTE], SNORM_TARGETS],
  [[GL.R16F, GL.RG16F, GL.RGB16F, GL.RGBA16F], COLOR_LAYOUTS, HALVES, HALF_FLOAT_TARGETS],
  [[GL.R32F, GL.RG32F, GL.RGB32F, GL.RGBA32F], COLOR_LAYOUTS, [GL.FLOAT], FLOAT_TARGETS],
  [[GL.R8UI, GL.RG8UI, GL.RGB8UI, GL.RGBA8UI], INTEGER_LAYOUTS, [GL.UNSIGNED_BYTE], true],
  [[GL.R8I, GL.RG8I, GL.RGB8I, GL.RGBA8I], INTEGER_LAYOUTS, [GL.BYTE], true],
  [[GL.R16UI, GL.RG16UI, GL.RGB16UI, GL.RGBA16UI], INTEGER_LAYOUTS, [GL.UNSIGNED_SHORT], true],
  [[GL.R16I, GL.RG16I, GL.RGB16I, GL.RGBA16I], INTEGER_LAYOUTS, [GL.SHORT], true],
  [[GL.R32UI, GL.RG32UI, GL.RGB32UI, GL.RGBA32UI], INTEGER_LAYOUTS, [GL.UNSIGNED_INT], true],
  [[GL.R32I, GL.RG32I, GL.RGB32I, GL.RGBA32I], INTEGER_LAYOUTS, [GL.INT], true],
  [[GL.R16_EXT, GL.RG16_EXT, GL.RGB16_EXT, GL.RGBA16_EXT], COLOR_LAYOUTS, [GL.UNSIGNED_SHORT], true, NORM16],
  [
    [GL.R16_SNORM_EXT, GL.RG16_SNORM_EXT, GL.RGB16_SNORM_EXT, GL.RGBA16_SNORM_EXT],
    COLOR_LAYOUTS,
    [GL.SHORT],
    SNORM_TARGETS,
    NORM16,
  ],
];

const SINGLES: [internal: number, layout: number, types: number[], renderable: Condition][] = [
  [GL.SRGB8, GL.RGB, [GL.UNSIGNED_BYTE], false],
  [GL.SRGB8_ALPHA8, GL.RGBA, [GL.UNSIGNED_BYTE], true],
  [GL.RGB565, GL.RGB, [GL.UNSIGNED_SHORT_5_6_5, GL.UNSIGNED_BYTE], true],
  [GL.RGBA4, GL.RGBA, [GL.UNSIGNED_SHORT_4_4_4_4, GL.UNSIGNED_BYTE], true],
  [GL.RGB5_A1, GL.RGBA, [GL.UNSIGNED_SHORT_5_5_5_1, GL.UNSIGNED_BYTE, GL.UNSIGNED_INT_2_10_10_10_REV], true],
  [GL.RGB10_A2, GL.RGBA, [GL.UNSIGNED_INT_2_10_10_10_REV], true],
  [GL.RGB10_A2UI, GL.RGBA_INTEGER, [GL.UNSIGNED_INT_2_10_10_10_REV], true],
  [GL.R11F_G11F_B10F, GL.RGB, [GL.UNSIGNED_INT_10F_11F_11F_REV, ...HALVES], FLOAT_TARGETS],
  [GL.RGB9_E5, GL.RGB, [GL.UNSIGNED_INT_5_9_9_9_REV, ...HALVES], 'render_shared_exponent'],
  [GL.DEPTH_COMPONENT16, GL.DEPTH_COMPONENT, [GL.UNSIGNED_SHORT, GL.UNSIGNED_INT], true],
  [GL.DEPTH_COMPONENT24, GL.DEPTH_COMPONENT, [GL.UNSIGNED_INT], true],
  [GL.DEPTH_COMPONENT32F, GL.DEPTH_COMPONENT, [GL.FLOAT], true],
  [GL.DEPTH24_STENCIL8, GL.DEPTH_STENCIL, [GL.UNSIGNED_INT_24_8], true],
  [GL.DEPTH32F_STENCIL8, GL.DEPTH_STENCIL, [GL.FLOAT_32_UNSIGNED_INT_24_8_REV], true],
  [GL.STENCIL_INDEX8, GL.STENCIL_INDEX8, [GL.UNSIGNED_BYTE], true],
];

/** Runs of consecutive enums with 4x4 blocks: the first enum, then each one's bytes per block. */
const COMPRESSED: [extension: string, first: number, bytes: number[]][] = [
  ['texture_s3tc$', GL.COMPRESSED_RGB_S3TC_DXT1_EXT, [8, 8, 16, 16]],
  ['s3tc_srgb', GL.COMPRESSED_SRGB_S3TC_DXT1_EXT, [8, 8, 16, 16]],
  ['rgtc', GL.COMPRESSED_RED_RGTC1_EXT, [8, 8, 16, 16]],
  ['bptc', GL.COMPRESSED_RGBA_BPTC_UNORM_EXT, [16, 16, 16, 16]],
  ['texture_etc$', GL.COMPRESSED_R11_EAC, [8, 8, 16, 16, 8, 8, 8, 8, 16, 16]],
  ['etc1', GL.COMPRESSED_RGB_ETC1_WEBGL, [8]],
];
const ASTC_WIDTHS = [4, 5, 5, 6, 6, 8, 8, 8, 10, 10, 10, 10, 12, 12];
const ASTC_HEIGHTS = [4, 4, 5, 5, 6, 5, 6, 8, 5, 6, 8, 10, 10, 12];

/** Sized and compressed formats, by internal format. */
export const FORMATS = new Map<number, Format>();

function addCompressed(available: string, internal: number, bytes: number, blockWidth = 4, blockHeight = 4): void {
  const plain = format(internal, internal, [], false, available);
  FORMATS.set(internal, { ...plain, bytes, blockWidth, blockHeight, compressed: true });
}

for (const [internals, layouts, types, renderable, needs] of FAMILIES) {
  internals.forEach((internal, index) => {
    const threeChannels = index === 2 && internal !== GL.RGB8;
    FORMATS.set(internal, format(internal, layouts[index], types, !threeChannels && renderable, needs ?? true));
  });
}
for (const row of SINGLES) FORMATS.set(row[0], format(...row, true));
for (const [extension, first, sizes] of COMPRESSED) {
  for (const [index, bytes] of sizes.entries()) addCompressed(extension, first + index, bytes);
}
for (const first of [GL.COMPRESSED_RGBA_ASTC_4x4_KHR, GL.COMPRESSED_SRGB8_ALPHA8_ASTC_4x4_KHR]) {
  for (const [index, width] of ASTC_WIDTHS.entries())
    addCompressed('astc', first + index, 16, width, ASTC_HEIGHTS[index]);
}
for (const index of [0, 1, 2, 3])
  addCompressed('pvrtc', GL.COMPRESSED_RGB_PVRTC_4BPPV1_IMG + index, 8, index % 2 ? 8 : 4);

const PLAIN_LAYOUTS = [GL.RGBA, GL.RGB, GL.LUMINANCE_ALPHA, GL.LUMINANCE, GL.ALPHA];

/** Formats named by layout and type. The extensions here exist in WebGL 1 only. */
const UNSIZED: [layouts: number[], type: number, available: Condition][] = [
  [PLAIN_LAYOUTS, GL.UNSIGNED_BYTE, true],
  [[GL.RGB], GL.UNSIGNED_SHORT_5_6_5, true],
  [[GL.RGBA], GL.UNSIGNED_SHORT_4_4_4_4, true],
  [[GL.RGBA], GL.UNSIGNED_SHORT_5_5_5_1, true],
  [PLAIN_LAYOUTS, GL.FLOAT, 'OES_texture_float$'],
  [PLAIN_LAYOUTS, GL.HALF_FLOAT_OES, 'OES_texture_half_float$'],
  [[GL.SRGB_EXT, GL.SRGB_ALPHA_EXT], GL.UNSIGNED_BYTE, 'EXT_sRGB'],
  [[GL.DEPTH_COMPONENT], GL.UNSIGNED_SHORT, 'depth_texture'],
  [[GL.DEPTH_COMPONENT], GL.UNSIGNED_INT, 'depth_texture'],
  [[GL.DEPTH_STENCIL], GL.UNSIGNED_INT_24_8, 'depth_texture'],
];

const unsizedKey = (layout: number, type: number): number => layout + 0x10000 * (type & 0x3fff);
const unsized = new Map<number, Format>();
for (const [layouts, type, available] of UNSIZED) {
  for (const layout of layouts) unsized.set(unsizedKey(layout, type), format(layout, layout, [type], true, available));
}

export const unsizedFormat = (layout: number, type: number): Format | undefined =>
  unsized.get(unsizedKey(layout, type));

export const isDepthOrStencil = ({ layout }: Format): boolean =>
  layout === GL.DEPTH_COMPONENT || layout === GL.DEPTH_STENCIL || layout === GL.STENCIL_INDEX8;

export const isInteger = ({ layout }: Format): boolean => INTEGER_LAYOUTS.includes(layout);

/** The bytes of one 2D image. */
export function imageBytes(format: Format, width: number, height: number): number {
  const fewestBlocks = format.available === 'pvrtc' ? 2 : 0;
  const columns = Math.max(fewestBlocks, Math.ceil(width / format.blockWidth));
  return columns * Math.max(fewestBlocks, Math.ceil(height / format.blockHeight)) * format.bytes;
}

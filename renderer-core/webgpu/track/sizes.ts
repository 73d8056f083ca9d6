// How many bytes a texture takes. Drivers pad and align, so these are least figures.

export type Block = [width: number, height: number, bytes: number];

/** The formats whose names do not give their size. The first that matches decides. */
const BLOCKS: [format: RegExp, block: Block][] = [
  [/^(bc[14]|etc2-rgb8|eac-r11)/, [4, 4, 8]],
  [/^(bc|etc2|eac)/, [4, 4, 16]],
  [/^depth32float-stencil8/, [1, 1, 8]],
  [/^depth16/, [1, 1, 2]],
  [/^(depth|rgb9e5|rgb10a2|rg11b10)/, [1, 1, 4]],
  [/^stencil8/, [1, 1, 1]],
];

export function blockOf(format: string): Block {
  const [, width, height] = /^astc-(\d+)x(\d+)/.exec(format) ?? [];
  if (width) return [+width, +height, 16];
  const [, channels = 'rgba', bits = 8] = /^([rgba]+)(\d+)/.exec(format) ?? [];
  return BLOCKS.find(([pattern]) => pattern.test(format))?.[1] ?? [1, 1, (channels.length * +bits) / 8];
}

export interface TextureShape {
  width: number;
  height: number;
  depthOrArrayLayers: number;
  mipLevelCount: number;
  sampleCount: number;
  dimension: string;
  format: string;
}

/** No valid texture has more, and an invalid one may claim billions. */
const MOST_LEVELS = 32;

export function textureBytes(shape: TextureShape): number {
  const { width, height, depthOrArrayLayers: depth, mipLevelCount, sampleCount, dimension, format } = shape;
  const [blockWidth, blockHeight, bytes] = blockOf(format);
  let blocks = 0;
  for (let level = 0; level < Math.min(mipLevelCount, MOST_LEVELS); level++) {
    const side = (length: number): number => Math.max(1, length >>> level);
    const layers = dimension === '3d' ? side(depth) : depth;
    blocks += Math.ceil(side(width) / blockWidth) * Math.ceil(side(height) / blockHeight) * layers;
  }
  return blocks * bytes * sampleCount;
}

/** The shape that a descriptor asks for. Its size must not be an iterator, which can be read only once. */
export function shapeOf(descriptor: GPUTextureDescriptor): TextureShape {
  const { size, format, mipLevelCount = 1, sampleCount = 1, dimension = '2d' } = descriptor;
  const [width, height = 1, depthOrArrayLayers = 1] =
    'width' in size ? [size.width, size.height, size.depthOrArrayLayers] : size;
  return { width, height, depthOrArrayLayers, mipLevelCount, sampleCount, dimension, format };
}

/** Past a limit the browser makes an invalid texture, which takes no memory. */
export function fitsLimits(
  { width, height, depthOrArrayLayers: depth, dimension }: TextureShape,
  limits: GPUSupportedLimits,
): boolean {
  const side = limits[`maxTextureDimension${dimension.toUpperCase() as '1D' | '2D' | '3D'}`];
  return Math.max(width, height) <= side && depth <= (dimension === '3d' ? side : limits.maxTextureArrayLayers);
}

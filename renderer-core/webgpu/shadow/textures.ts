import { TEXTURE } from '../track/flags.ts';
import { type Block, blockOf, type TextureShape, textureBytes } from '../track/sizes.ts';
import { type Access, Content, countTo, END } from './content.ts';
import { Kept, keptOf, type Recipe } from './kept.ts';
import type { Shadow } from './shadow.ts';
import { Stored } from './stored.ts';

export type Triple = [number, number, number];

/** An invalid texture may claim billions of levels and layers. */
const MOST_LEVELS = 16;
const MOST_LAYERS = 2048;

/** No copy reaches samples, and none writes depth of over 16 bits. Shaders do. */
const needsShader = (format: string, sampleCount: number): boolean => sampleCount > 1 || /^depth[23]/.test(format);

/** A transient attachment allows no further flag, and one with none must stay invalid. */
export function addedToTexture({ usage, format, sampleCount = 1 }: GPUTextureDescriptor): number {
  if (!usage || usage & TEXTURE.TRANSIENT_ATTACHMENT) return 0;
  const copy = sampleCount > 1 ? 0 : TEXTURE.COPY_SRC | TEXTURE.COPY_DST;
  return (copy | (needsShader(format, sampleCount) ? TEXTURE.TEXTURE_BINDING : 0)) & ~usage;
}

export function extentOf(size: GPUExtent3D): Triple {
  const [width, height = 1, depth = 1] = 'width' in size ? [size.width, size.height, size.depthOrArrayLayers] : size;
  return [width, height, depth].map(Math.trunc) as Triple;
}

export function originOf(origin: GPUOrigin3D = []): Triple {
  const [x = 0, y = 0, z = 0] = Array.isArray(origin) ? origin : [origin.x, origin.y, origin.z];
  return [x, y, z].map(Math.trunc) as Triple;
}

const aspectsOf = (format: string): GPUTextureAspect[] =>
  /^depth|^stencil/.test(format)
    ? (['depth', 'stencil'] as const).flatMap((name) => (format.includes(name) ? (`${name}-only` as const) : []))
    : ['all'];

/** One cell of a texture: an aspect of a layer of a level. A level of a 3D texture is one image. */
export interface Image {
  mipLevel: number;
  layer: number;
  aspect: GPUTextureAspect;
}

/** What follows from a texture's shape. */
export interface Plan {
  shape: TextureShape;
  aspects: GPUTextureAspect[];
  layers: number;
  cells: number;
  bytes: number;
}

export function planOf(handle: GPUTexture): Plan {
  const { width, height, depthOrArrayLayers, mipLevelCount, sampleCount, dimension, format } = handle;
  const shape = { width, height, depthOrArrayLayers, mipLevelCount, sampleCount, dimension, format };
  const aspects = aspectsOf(format);
  const layers = dimension === '3d' ? 1 : Math.min(depthOrArrayLayers, MOST_LAYERS);
  const cells = Math.min(mipLevelCount, MOST_LEVELS) * layers * aspects.length;
  return { shape, aspects, layers, cells, bytes: textureBytes(shape) };
}

export class KeptTexture extends Stored {
  readonly shape: TextureShape;
  private readonly aspects: GPUTextureAspect[];
  private readonly layers: number;

  constructor(shadow: Shadow, handle: GPUTexture, recipe: Recipe, added: number, plan = planOf(handle)) {
    super(shadow, handle, recipe, new Content(handle, plan.bytes, plan.cells));
    this.shape = plan.shape;
    this.aspects = plan.aspects;
    this.layers = plan.layers;
    this.usage = ((recipe.args[0] as GPUTextureDescriptor).usage >>> 0) & ~added;
    this.added = added;
  }

  imageAt(cell: number): Image {
    const { aspects, layers } = this;
    const image = Math.floor(cell / aspects.length);
    return { mipLevel: Math.floor(image / layers), layer: image % layers, aspect: aspects[cell % aspects.length] };
  }

  /** Undefined if the aspect is not exactly one of this texture's. */
  oneAspect(aspect: GPUTextureAspect = 'all'): GPUTextureAspect | undefined {
    const { aspects } = this;
    return aspect === 'all' && aspects.length === 1 ? aspects[0] : aspects.find((each) => each === aspect);
  }

  needsShader(aspect: GPUTextureAspect): boolean {
    return needsShader(aspect === 'stencil-only' ? '' : this.shape.format, this.shape.sampleCount);
  }

  /** Stencil samples can be written only by draws that test each bit, and depth only to an attachment. */
  canRestore({ aspect }: Image): boolean {
    const isAttachment = !!(this.usage & TEXTURE.RENDER_ATTACHMENT) && !(this.usage & TEXTURE.TRANSIENT_ATTACHMENT);
    return !this.needsShader(aspect) || (isAttachment && aspect !== 'stencil-only');
  }

  blockOf(aspect: GPUTextureAspect): Block {
    const { format } = this.shape;
    return blockOf(aspect === 'stencil-only' ? 'stencil8' : format.replace('-stencil8', ''));
  }

  /** The size of a level in whole blocks' texels, with its slices or layers. */
  sizeAt(level: number): Triple {
    const { width, height, depthOrArrayLayers: depth, dimension, format } = this.shape;
    const [across, down] = blockOf(format);
    const side = (length: number, block = 1): number => Math.ceil(Math.max(1, length >>> level) / block) * block;
    return [side(width, across), side(height, down), dimension === '3d' ? side(depth) : depth];
  }

  images(level: number, levels: number, layer: number, layers: number, aspect: GPUTextureAspect = 'all'): Access {
    const { aspects, content } = this;
    const allLevels = content.whole.cells.length / this.layers / aspects.length;
    const cells: number[] = [];
    for (const mip of countTo(Math.min(levels, allLevels - level))) {
      for (const offset of countTo(Math.min(layers, this.layers - layer))) {
        const first = ((+level + mip) * this.layers + +layer + offset) * aspects.length;
        for (const [index, each] of aspects.entries())
          if (aspect === 'all' || each === aspect) cells.push(first + index);
      }
    }
    return { ...content.whole, cells };
  }

  /** What a copy reaches. */
  region({ mipLevel = 0, origin, aspect }: Omit<GPUTexelCopyTextureInfo, 'texture'>, size: GPUExtent3D): Access {
    const [, , z] = originOf(origin);
    const [width, height, depth] = extentOf(size);
    const [allAcross, allDown, allDeep] = this.sizeAt(mipLevel);
    const replaces = width >= allAcross && height >= allDown;
    if (this.shape.dimension !== '3d') return { ...this.images(mipLevel, 1, z, depth, aspect), replaces };
    return { ...this.images(mipLevel, 1, 0, 1), from: z, to: z + depth >= allDeep ? END : z + depth, replaces };
  }
}

const LAYERS_IN_VIEW: Record<string, number> = { '2d': 1, cube: 6 };

/** What a view reaches, or of that one aspect. A texture may be given where a view is asked for. */
export function viewed(handle: unknown, aspect?: GPUTextureAspect): Access[] {
  const kept = keptOf(handle);
  const isView = kept instanceof KeptView;
  const texture = isView ? keptOf(kept.recipe.maker) : kept;
  if (!(texture instanceof KeptTexture)) return [];
  const view: GPUTextureViewDescriptor = (isView && kept.recipe.args[0]) || {};
  const { baseMipLevel = 0, mipLevelCount = END, baseArrayLayer = 0, dimension = '' } = view;
  const layers = view.arrayLayerCount ?? LAYERS_IN_VIEW[dimension] ?? END;
  return [texture.images(baseMipLevel, mipLevelCount, baseArrayLayer, layers, aspect ?? view.aspect)];
}

export class KeptView extends Kept {}

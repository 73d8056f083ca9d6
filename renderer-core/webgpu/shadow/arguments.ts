import { isObject, tagOf } from '../../platform/values.ts';
import { keptOf } from './kept.ts';

// Pages change and reuse descriptors, so they are copied. Engines also pass objects of their own classes, with getters
// and with members that the browser never reads, so only what the standard names is followed.

const words = (list: string): string[] => list.split(/\s+/);

/** The members that hold a dictionary or a list. */
const NESTED = new Set(
  words(`size viewFormats entries resource bindGroupLayouts vertex fragment compute constants buffers attributes targets
  blend color alpha primitive depthStencil stencilFront stencilBack multisample colorAttachments clearValue
  depthStencilAttachment timestampWrites buffer sampler texture storageTexture externalTexture origin colorFormats
  compilationHints toneMapping`),
);

const MEMBERS = new Set([
  ...NESTED,
  ...words(`label usage mappedAtCreation format dimension mipLevelCount sampleCount textureBindingViewDimension aspect
  baseMipLevel baseArrayLayer arrayLayerCount swizzle addressModeU addressModeV addressModeW magFilter minFilter
  mipmapFilter lodMinClamp lodMaxClamp compare maxAnisotropy binding visibility type hasDynamicOffset minBindingSize
  sampleType viewDimension multisampled access layout offset immediateSize code module entryPoint arrayStride stepMode
  shaderLocation writeMask operation srcFactor dstFactor topology stripIndexFormat frontFace cullMode unclippedDepth
  depthWriteEnabled depthCompare failOp depthFailOp passOp stencilReadMask stencilWriteMask depthBias
  depthBiasSlopeScale depthBiasClamp count mask alphaToCoverageEnabled view resolveTarget depthSlice loadOp storeOp
  depthClearValue depthLoadOp depthStoreOp depthReadOnly stencilClearValue stencilLoadOp stencilStoreOp stencilReadOnly
  occlusionQuerySet querySet beginningOfPassWriteIndex endOfPassWriteIndex maxDrawCount depthStencilFormat bytesPerRow
  rowsPerImage mipLevel source flipY colorSpace premultipliedAlpha device alphaMode mode width height
  depthOrArrayLayers x y z r g b a powerPreference forceFallbackAdapter featureLevel xrCompatible`),
]);

/** Nothing in the standard is deeper, and a page's own objects may form a circle. */
const DEEPEST = 7;

/** An iterator can be read only once, so the browser must then be given our copy. */
export const copying = { tookIterator: false };

/** `name` is the member's. A texture may be given as a `size`, or as the descriptor of another. */
export function copyOf<T>(value: T, name = '', depth = 0): T {
  if (!isObject(value) || depth > DEEPEST) return value;
  if (name !== 'size' && keptOf(value)) return value;
  if (Symbol.iterator in value) {
    if (!Array.isArray(value) && 'next' in value) copying.tookIterator = true;
    const items: unknown[] = [];
    for (const item of value as Iterable<unknown>) items.push(copyOf(item, '', depth + 1));
    return items as T;
  }
  const isPlain = name === 'constants' || Object.getPrototypeOf(value) === Object.prototype;
  if (!isPlain && name !== 'size' && tagOf(value)?.startsWith('GPU')) return value;
  const source = value as Record<string, unknown>;
  const copy: Record<string, unknown> = {};
  // The simple members of a plain object are all taken, so that those which the standard gains are not lost.
  for (const member of isPlain ? Object.keys(value) : MEMBERS) {
    const held = source[member];
    if (!isObject(held)) copy[member] = held;
    else if (NESTED.has(member)) copy[member] = copyOf(held, member, depth + 1);
    else if (MEMBERS.has(member)) copy[member] = held;
  }
  return copy as T;
}

/** The bytes that a call takes from an array or a buffer. `start` and `count` are in its elements. */
export function bytesOf(data: AllowSharedBufferSource, start = 0, count?: number): Uint8Array {
  const { buffer = data, byteOffset = 0, BYTES_PER_ELEMENT: unit = 1 } = data as Partial<Uint8Array>;
  const skipped = Math.trunc(start) * unit;
  const length = count === undefined ? data.byteLength - skipped : Math.trunc(count) * unit;
  return length ? new Uint8Array(buffer as ArrayBuffer, byteOffset + skipped, length) : new Uint8Array();
}

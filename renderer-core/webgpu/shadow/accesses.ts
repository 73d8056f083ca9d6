import { type Access, END, partly } from './content.ts';
import { keptOf } from './kept.ts';
import { storedAt } from './stored.ts';
import { KeptTexture, viewed } from './textures.ts';

// What each command of an encoder reads and writes. One that is invalid never ran, so it does not matter here.

export interface Accesses {
  reads: Access[];
  writes: Access[];
}

const bytesIn = (buffer: unknown, from = 0, length?: number, replaces?: boolean): Access[] => {
  const access = storedAt(buffer)?.content.range(Math.trunc(from), length, replaces);
  return access ? [access] : [];
};

const regionOf = (place: GPUTexelCopyTextureInfo, size: GPUExtent3D): Access[] => {
  const texture = keptOf(place.texture);
  return texture instanceof KeptTexture ? [texture.region(place, size)] : [];
};

export const queriesIn = (querySet: unknown, cells: (number | undefined)[]): Access[] => {
  const whole = storedAt(querySet)?.content.whole;
  return whole ? [{ ...whole, cells: cells.filter((cell) => cell !== undefined) }] : [];
};

const timestampsOf = ({ timestampWrites: writes }: GPUComputePassDescriptor = {}): Access[] =>
  writes ? queriesIn(writes.querySet, [writes.beginningOfPassWriteIndex, writes.endOfPassWriteIndex]) : [];

function attachmentsOf(descriptor: GPURenderPassDescriptor): Accesses {
  const { colorAttachments, depthStencilAttachment: depth } = descriptor;
  const found: Accesses = { reads: [], writes: timestampsOf(descriptor) };
  const attach = (images: Access[], loadOp?: string, isReadOnly?: boolean): void => {
    if (isReadOnly || loadOp === 'load') found.reads.push(...images);
    if (!isReadOnly) found.writes.push(...images);
  };
  for (const color of colorAttachments) {
    if (!color) continue;
    const { view, depthSlice: from, loadOp, resolveTarget } = color;
    const images = viewed(view);
    attach(from === undefined ? images : images.map((image) => ({ ...image, from, to: from + 1 })), loadOp);
    attach(viewed(resolveTarget));
  }
  if (depth) {
    attach(viewed(depth.view, 'depth-only'), depth.depthLoadOp, depth.depthReadOnly);
    attach(viewed(depth.view, 'stencil-only'), depth.stencilLoadOp, depth.stencilReadOnly);
  }
  return found;
}

// biome-ignore lint/suspicious/noExplicitAny: each method has arguments of its own
const COMMANDS: Record<string, (...args: any[]) => Accesses> = {
  beginRenderPass: attachmentsOf,
  beginComputePass: (descriptor) => ({ reads: [], writes: timestampsOf(descriptor ?? {}) }),
  copyBufferToBuffer(source, ...rest) {
    // It may be called with or without the offsets.
    const [from, target, to, length] = keptOf(rest[0]) ? [0, rest[0], 0, rest[1]] : rest;
    const size = length ?? (storedAt(source)?.content.bytes ?? 0) - from;
    return { reads: bytesIn(source, from, size), writes: bytesIn(target, to, size) };
  },
  copyBufferToTexture: (from, to, size) => ({ reads: bytesIn(from.buffer, from.offset), writes: regionOf(to, size) }),
  copyTextureToBuffer: (from, to, size) => ({
    reads: regionOf(from, size),
    writes: bytesIn(to.buffer, to.offset, END, false),
  }),
  copyTextureToTexture: (from, to, size) => ({ reads: regionOf(from, size), writes: regionOf(to, size) }),
  clearBuffer: (buffer, from, length) => ({ reads: [], writes: bytesIn(buffer, from, length) }),
  resolveQuerySet: (querySet, _, count, buffer, from) => ({
    reads: [...(keptOf(querySet)?.reads ?? [])],
    writes: bytesIn(buffer, from, count * 8),
  }),
};

/** A command that we do not know may do anything to what it is given. */
export function accessesOf(method: string, args: unknown[]): Accesses {
  if (COMMANDS[method]) return COMMANDS[method](...args);
  const reads = args.flatMap((arg) => keptOf(arg)?.reads ?? []);
  return { reads, writes: reads.map(partly) };
}

import { bytesOf } from '../shadow/arguments.ts';
import { type Access, END } from '../shadow/content.ts';
import { keptOf } from '../shadow/kept.ts';
import type { NativeDevice } from '../shadow/native-device.ts';
import { Step } from '../shadow/step.ts';
import { extentOf, type KeptTexture, originOf, type Triple } from '../shadow/textures.ts';
import { TEXTURE } from '../track/flags.ts';
import type { Block } from '../track/sizes.ts';
import { keepIfItFits } from './budget.ts';
import { Samples } from './samples.ts';

export type Place = Omit<GPUTexelCopyTextureInfo, 'texture'>;

/** How a box of texels lies in memory when nothing is between its rows. */
export class Packing {
  readonly bytesPerRow: number;
  readonly rowsPerImage: number;
  readonly bytes: number;

  constructor(
    [across, down, blockBytes]: Block,
    readonly size: Triple,
  ) {
    this.bytesPerRow = (size[0] / across) * blockBytes;
    this.rowsPerImage = size[1] / down;
    this.bytes = this.bytesPerRow * this.rowsPerImage * size[2];
  }

  /** Takes the box out of data whose rows and images are further apart. */
  pack(data: Uint8Array, rowStride: number, imageRows: number): Uint8Array<ArrayBuffer> {
    const { bytesPerRow, rowsPerImage, bytes } = this;
    if (rowStride === bytesPerRow && imageRows === rowsPerImage) return data.slice(0, bytes);
    const packed = new Uint8Array(bytes);
    for (let row = 0; row * bytesPerRow < bytes; row++) {
      const start = (Math.floor(row / rowsPerImage) * imageRows + (row % rowsPerImage)) * rowStride;
      packed.set(data.subarray(start, start + bytesPerRow), row * bytesPerRow);
    }
    return packed;
  }
}

/** Bytes for a box of a texture, from the page or from a checkpoint. */
export class Texels extends Step {
  readonly kind = 'bytes';
  readonly writes: readonly Access[];

  constructor(
    access: Access,
    private readonly place: Place,
    private readonly packing: Packing,
    private readonly data: Uint8Array<ArrayBuffer>,
  ) {
    super();
    this.writes = [access];
    this.bytes = data.length;
  }

  redo(native: NativeDevice): void {
    const { place, packing, data } = this;
    const [{ content, cells }] = this.writes;
    const kept = keptOf<KeptTexture>(content.handle.deref());
    if (!kept) return;
    const image = kept.imageAt(cells[0]);
    const samples = kept.needsShader(image.aspect) && new Samples(native, kept, image);
    const target = samples ? { texture: samples.plain } : { ...place, texture: kept.native() as GPUTexture };
    native.queue.writeTexture(target, data, packing, packing.size);
    if (!samples) return;
    const encoder = native.raw.createCommandEncoder();
    samples.expand(encoder);
    native.queue.submit([encoder.finish()]);
    samples.plain.destroy();
  }
}

/** Whether the standard lets the queue write this box. A call that it refuses must not change what we keep. */
export function takesWrite(texture: KeptTexture, { mipLevel = 0, origin, aspect }: Place, size: Triple): boolean {
  const one = texture.oneAspect(aspect);
  const start = originOf(origin);
  const whole = texture.sizeAt(mipLevel);
  if (!one || texture.needsShader(one) || mipLevel >= texture.shape.mipLevelCount) return false;
  if (!(texture.usage & TEXTURE.COPY_DST) || texture.content.destroyedAt < END) return false;
  const block = [...texture.blockOf(one).slice(0, 2), 1];
  // Depth and stencil are written whole or not at all.
  const isPart = one !== 'all' && (size[0] < whole[0] || size[1] < whole[1]);
  return (
    !isPart &&
    size.every(
      (length, axis) => start[axis] + length <= whole[axis] && !(length % block[axis]) && !(start[axis] % block[axis]),
    )
  );
}

/** Returns false if the browser refuses this `writeTexture`. */
export function keepTexels(
  texture: KeptTexture,
  { texture: _, ...place }: GPUTexelCopyTextureInfo,
  source: AllowSharedBufferSource,
  { offset = 0, bytesPerRow, rowsPerImage }: GPUTexelCopyBufferLayout,
  extent: GPUExtent3D,
): boolean {
  const size = extentOf(extent);
  if (!takesWrite(texture, place, size)) return false;
  const packing = new Packing(texture.blockOf(texture.oneAspect(place.aspect) as GPUTextureAspect), size);
  const [, , depth] = size;
  const rows = packing.rowsPerImage;
  const rowStride = Math.trunc(bytesPerRow ?? (rows > 1 || depth > 1 ? -1 : packing.bytesPerRow));
  const imageRows = Math.trunc(rowsPerImage ?? (depth > 1 ? -1 : rows));
  const data = bytesOf(source).subarray(offset);
  const needed = rowStride * (imageRows * (depth - 1) + rows - 1) + packing.bytesPerRow;
  if (rowStride < packing.bytesPerRow || imageRows < rows || (packing.bytes && needed > data.length)) return false;
  const access = texture.region(place, size);
  const make = (): Step => new Texels(access, place, packing, packing.pack(data, rowStride, imageRows));
  if (packing.bytes) keepIfItFits(texture.shadow, packing.bytes, access, make);
  return true;
}

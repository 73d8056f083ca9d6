import { type KeptBuffer, Upload } from '../shadow/buffers.ts';
import type { Access, Content } from '../shadow/content.ts';
import { keptOf } from '../shadow/kept.ts';
import type { Shadow } from '../shadow/shadow.ts';
import type { Step } from '../shadow/step.ts';
import type { Stored } from '../shadow/stored.ts';
import { KeptTexture, type Triple } from '../shadow/textures.ts';
import { ROW_ALIGNMENT } from '../track/flags.ts';
import { Samples } from './samples.ts';
import { copyRows } from './slices.ts';
import { Packing, Texels } from './texels.ts';

/** One copy into a buffer of ours, and the step that its bytes make. */
interface Part {
  /** Its rows, and how far apart they lie in that buffer. */
  rows: number;
  rowBytes: number;
  stride: number;
  copy(encoder: GPUCommandEncoder, buffer: GPUBuffer, offset: number, spare: GPUTexture[]): void;
  toStep(data: Uint8Array<ArrayBuffer>): Step;
}

const aligned = (bytes: number): number => Math.ceil(bytes / ROW_ALIGNMENT) * ROW_ALIGNMENT;

function partOfBuffer(buffer: KeptBuffer, written: Access[]): Part {
  const { content } = buffer;
  const from = (written.reduce((least, access) => Math.min(least, access.from), content.bytes) >>> 2) << 2;
  const to = written.reduce((most, access) => Math.max(most, access.to), 0);
  const bytes = Math.floor((Math.min(to, content.bytes) - from) / 4) * 4;
  return {
    rows: 1,
    rowBytes: bytes,
    stride: aligned(bytes),
    copy: (encoder, target, offset) =>
      encoder.copyBufferToBuffer(buffer.native() as GPUBuffer, from, target, offset, bytes),
    toStep: (data) => new Upload(content).append(from, data, 0, bytes),
  };
}

function partOfImage(texture: KeptTexture, cell: number): Part {
  const image = texture.imageAt(cell);
  const { mipLevel, layer, aspect } = image;
  const [width, height, depth] = texture.sizeAt(mipLevel);
  const { dimension, sampleCount } = texture.shape;
  const needsShader = texture.needsShader(aspect);
  const size: Triple = [width, height, dimension === '3d' ? depth : sampleCount];
  const packing = new Packing(needsShader && aspect !== 'all' ? [1, 1, 4] : texture.blockOf(aspect), size);
  const { rowsPerImage } = packing;
  const bytesPerRow = aligned(packing.bytesPerRow);
  const place = { mipLevel, aspect, origin: [0, 0, layer] };
  const access = { ...texture.content.whole, cells: [cell] };
  return {
    rows: rowsPerImage * size[2],
    rowBytes: packing.bytesPerRow,
    stride: bytesPerRow,
    copy(encoder, buffer, offset, spare) {
      const samples = needsShader && new Samples(texture.shadow.native, texture, image);
      if (samples) {
        samples.flatten(encoder);
        spare.push(samples.plain);
      }
      const source = samples ? { texture: samples.plain } : { ...place, texture: texture.native() as GPUTexture };
      encoder.copyTextureToBuffer(source, { buffer, offset, bytesPerRow, rowsPerImage }, size);
    },
    toStep: (data) => new Texels(access, place, packing, data),
  };
}

/** A read of the parts of a content that some steps have written. */
export class Readback {
  readonly bytes: number;
  private readonly parts: Part[];

  constructor(
    private readonly shadow: Shadow,
    readonly content: Content,
    writers: Step[],
  ) {
    const stored = keptOf<Stored>(content.handle.deref());
    const written = writers.flatMap(({ writes }) => writes.filter((access) => access.content === content));
    this.parts =
      stored instanceof KeptTexture
        ? [...new Set(written.flatMap(({ cells }) => cells))].flatMap((cell) =>
            stored.canRestore(stored.imageAt(cell)) ? partOfImage(stored, cell) : [],
          )
        : [partOfBuffer(stored as KeptBuffer, written)];
    this.bytes = this.parts.reduce((sum, { rows, stride }) => sum + rows * stride, 0);
  }

  /** Copies at this point of the queue. Resolves with no steps if the device dies or refuses. */
  async start(): Promise<Step[]> {
    const { parts, content } = this;
    const spare: GPUTexture[] = [];
    const steps: Step[] = [];
    const fill = (encoder: GPUCommandEncoder, buffer: GPUBuffer): void => {
      let offset = 0;
      for (const part of parts) {
        part.copy(encoder, buffer, offset, spare);
        offset += part.rows * part.stride;
      }
    };
    const take = async (bytes: Uint8Array): Promise<void> => {
      let offset = 0;
      for (const { rows, rowBytes, stride, toStep } of parts) {
        if (!bytes.length) return;
        const data = new Uint8Array(rows * rowBytes);
        await copyRows(data, bytes.subarray(offset), rowBytes, stride);
        steps.push(toStep(data));
        offset += rows * stride;
      }
    };
    const reading = this.shadow.native.read(this.bytes, fill, take);
    for (const texture of spare) texture.destroy();
    const failure = await reading;
    if (failure === 'refused') content.canBeRead = false;
    return failure ? [] : steps;
  }
}

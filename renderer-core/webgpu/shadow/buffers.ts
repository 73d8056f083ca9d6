import { handOver } from '../../lifecycle/losses.ts';
import { BUFFER } from '../track/flags.ts';
import { type Access, Content, END, partly } from './content.ts';
import { keptOf, type Recipe } from './kept.ts';
import { logOf } from './log.ts';
import type { NativeDevice } from './native-device.ts';
import type { Shadow } from './shadow.ts';
import { Step } from './step.ts';
import { Stored } from './stored.ts';

const COPY = BUFFER.COPY_SRC | BUFFER.COPY_DST;
const MAPPABLE = BUFFER.MAP_READ | BUFFER.MAP_WRITE;

/** A buffer that can be mapped allows one further flag, and one with none must stay invalid. */
export function addedToBuffer(usage: number): number {
  if (!usage || usage & BUFFER.MAP_WRITE) return 0;
  return (usage & BUFFER.MAP_READ ? BUFFER.COPY_DST : COPY) & ~usage;
}

const wholeWords = (bytes: number): number => Math.ceil(bytes / 4) * 4;

/** From `mapAsync` or a mapped creation until `unmap`. */
export interface Mapping {
  writes: boolean;
  from: number;
  to: number;
  /** The native buffer that is mapped. Without one, the ranges are memory of our own. */
  holder?: GPUBuffer;
  /** The device of that, and whether it counts this among its mappings in use. */
  native: NativeDevice;
  isInUse?: boolean;
  ranges: [offset: number, data: ArrayBuffer, length: number][];
  /** Set while it is pending. */
  abort?: (reason: unknown) => void;
}

export class KeptBuffer extends Stored {
  declare backing: GPUBuffer;
  private mapped: Mapping | undefined;
  /** How many bytes `writeBuffer` may write now. It is -1 if the buffer is mapped or destroyed, or lacks the flag. */
  writableBytes = -1;
  readonly log = logOf(this.shadow);

  constructor(shadow: Shadow, handle: GPUBuffer, recipe: Recipe, usage: number) {
    super(shadow, handle, recipe, new Content(handle, handle.size));
    this.usage = usage;
    this.added = this.isStaging ? COPY & ~usage : addedToBuffer(usage);
    this.content.canBeRead = !this.isMappable;
    this.mapping = undefined;
  }

  get isMappable(): boolean {
    return !!(this.usage & MAPPABLE);
  }

  get mapping(): Mapping | undefined {
    return this.mapped;
  }

  set mapping(mapping: Mapping | undefined) {
    const { usage, content } = this;
    this.mapped = mapping;
    this.writableBytes = usage & BUFFER.COPY_DST && !mapping && content.destroyedAt === END ? content.bytes : -1;
  }

  /** Only a mapping can fill it. */
  get isStaging(): boolean {
    return !!(this.usage & BUFFER.MAP_WRITE);
  }

  override make(): object {
    if (!this.isStaging) return super.make();
    const descriptor = { ...(this.recipe.args[0] as GPUBufferDescriptor), size: wholeWords(this.content.bytes) };
    // A redo writes it several times over, so it gets one that the queue can fill.
    if (this.shadow.isRedoing) return this.create({ ...descriptor, usage: COPY });
    const buffer = this.createMapped(descriptor) as GPUBuffer;
    // It stays mapped for as long as the page takes it to be.
    if (!this.mapping || this.mapping.abort) this.fillStaging(buffer);
    return buffer;
  }

  /** A dead device refuses to map, and what it holds no longer matters. */
  private createMapped(descriptor: GPUBufferDescriptor): object {
    const { native, device, isOver } = this.shadow;
    try {
      return this.create({ ...descriptor, mappedAtCreation: !isOver });
    } catch (error) {
      void native.survives().then((isAlive) => isAlive && handOver(device, 'rebuildFailed', `${error}`));
      return this.create(descriptor);
    }
  }

  /** Writes all that a staging buffer holds into a native one, if that is mapped. */
  fillStaging(buffer: GPUBuffer): void {
    if (buffer.mapState !== 'mapped') return;
    this.readStaging(new Uint8Array(buffer.getMappedRange()), 0);
    buffer.unmap();
  }

  readStaging(into: Uint8Array, from: number): void {
    for (const step of this.log.steps) {
      if (!(step instanceof Upload) || step.content !== this.content) continue;
      step.each((offset, data) => {
        const part = data.subarray(Math.max(0, from - offset), Math.max(0, from + into.length - offset));
        if (part.length) into.set(part, Math.max(0, offset - from));
      });
    }
  }
}

/** Writes to one buffer that nothing came between. */
export class Upload extends Step {
  readonly kind = 'bytes';
  /** Four entries for each write: its place in the buffer, an array, and its start and length in that. */
  private readonly pieces: (number | Uint8Array)[] = [];

  constructor(readonly content: Content) {
    super();
  }

  get writes(): readonly Access[] {
    const { content, pieces } = this;
    return [pieces.length > 4 ? partly(content.whole) : content.range(pieces[0] as number, pieces[3] as number)];
  }

  append(offset: number, data: Uint8Array, start: number, length: number): this {
    this.pieces.push(offset, data, start, length);
    this.bytes += length;
    return this;
  }

  each(visit: (offset: number, data: Uint8Array) => void): void {
    const pieces = this.pieces as number[];
    for (let at = 0; at < pieces.length; at += 4) {
      const data = this.pieces[at + 1] as Uint8Array;
      visit(pieces[at], data.subarray(pieces[at + 2], pieces[at + 2] + pieces[at + 3]));
    }
  }

  redo({ queue }: NativeDevice): void {
    const buffer = keptOf<KeptBuffer>(this.content.handle.deref());
    if (buffer)
      this.each((offset, data) => queue.writeBuffer(buffer.native() as GPUBuffer, offset, data as BufferSource));
  }
}

/** All that a buffer holds at one place in the log. The uploads that follow it are folded in. */
export class Mirror extends Upload {
  private data: Uint8Array | undefined;
  /** Past this it is zeros, which take no memory until they are written. */
  private end = 0;

  override get writes(): readonly Access[] {
    return [this.content.whole];
  }

  absorb(upload: Upload): this {
    const size = this.content.bytes;
    upload.each((offset, data) => {
      // An array that is the whole buffer and nothing else is ours already.
      if (data.length === size && data.buffer.byteLength === size) this.data = data;
      else {
        this.data ??= new Uint8Array(size);
        this.data.set(data, offset);
      }
      this.end = Math.max(this.end, offset + data.length);
    });
    this.bytes = Math.min(this.end, this.bytes + upload.bytes);
    this.damage ??= upload.damage;
    return this;
  }

  override each(visit: (offset: number, data: Uint8Array) => void): void {
    if (this.data) visit(0, this.data.subarray(0, this.end));
  }
}

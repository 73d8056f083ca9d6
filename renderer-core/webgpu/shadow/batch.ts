import { type KeptBuffer, Upload } from './buffers.ts';
import { NONE } from './content.ts';
import { Step } from './step.ts';

const LEAST_BYTES = 1024;
/** A loop copies this many numbers sooner than a call does. */
const MOST_IN_LOOP = 16;

function copyFloats(source: Float32Array, target: Float32Array, start: number): void {
  const { length } = source;
  let at = 0;
  // A page may keep integers in such an array, and the bits of those that are no number would not survive the loop.
  if (length <= MOST_IN_LOOP) for (; at < length && !Number.isNaN(source[at]); at++) target[start + at] = source[at];
  if (at < length) target.set(source, start);
}

/**
 * Small writes to any buffers that nothing came between. A frame may have thousands, and most batches are replaced by
 * the next frame's before anything looks inside them.
 */
export class Batch extends Step {
  readonly kind = 'batch';
  readonly writes = NONE;
  /** Three for each write: its buffer, its place in that, and its length. */
  private readonly entries: (KeptBuffer | number)[];
  private data: Uint8Array;
  private floats: Float32Array;

  /** `size` comes as the last batch left it, since the next is likely to be the same, and is kept up to date. */
  constructor(private readonly size: { entries: number; bytes: number }) {
    super();
    this.entries = new Array(size.entries);
    this.data = new Uint8Array(Math.max(LEAST_BYTES, size.bytes));
    this.floats = new Float32Array(this.data.buffer);
    size.entries = 0;
  }

  append(buffer: KeptBuffer, offset: number, data: Uint8Array | Float32Array, length: number): void {
    const { bytes, entries, size } = this;
    const at = size.entries;
    if (bytes + length > this.data.length) this.grow(4 * (bytes + length));
    if (data.length === length) this.data.set(data, bytes);
    else copyFloats(data as Float32Array, this.floats, bytes >> 2);
    entries[at] = buffer;
    entries[at + 1] = offset;
    entries[at + 2] = length;
    size.entries = at + 3;
    size.bytes = this.bytes = bytes + length;
  }

  private grow(capacity: number): void {
    const data = new Uint8Array(capacity);
    data.set(this.data);
    this.data = data;
    this.floats = new Float32Array(data.buffer);
  }

  /** Whether it writes just the places that the other does. */
  repeats({ entries: others, bytes }: Batch): boolean {
    return bytes === this.bytes && this.entries.every((entry, at) => entry === others[at]);
  }

  /** An upload for each buffer. */
  split(): Upload[] {
    const uploads = new Map<KeptBuffer, Upload>();
    const { entries, data } = this;
    for (let at = 0, start = 0; entries[at]; at += 3) {
      const buffer = entries[at] as KeptBuffer;
      const length = entries[at + 2] as number;
      const upload = uploads.get(buffer) ?? new Upload(buffer.content);
      uploads.set(buffer, upload.append(entries[at + 1] as number, data, start, length));
      start += length;
    }
    return [...uploads.values()];
  }

  /** A compaction has split it before any redo. */
  redo(): void {}
}

import { type KeptBuffer, Upload } from './buffers.ts';
import { NONE } from './content.ts';
import { Step } from './step.ts';

const LEAST_BYTES = 1024;

/**
 * Small writes to any buffers that nothing came between. A frame may have thousands, and most batches are replaced by
 * the next frame's before anything looks inside them.
 */
export class Batch extends Step {
  readonly kind = 'batch';
  readonly writes = NONE;
  /** Three entries for each write: its buffer, its place in that, and its length. */
  private readonly entries: (KeptBuffer | number)[] = [];
  private data = new Uint8Array(LEAST_BYTES);
  private floats = new Float32Array(this.data.buffer);

  append(buffer: KeptBuffer, offset: number, data: Uint8Array | Float32Array, length: number): void {
    const { bytes } = this;
    if (bytes + length > this.data.length) this.grow(4 * (bytes + length));
    if (data.length === length) this.data.set(data, bytes);
    else this.floats.set(data, bytes >> 2);
    this.entries.push(buffer, offset, length);
    this.bytes = bytes + length;
  }

  private grow(capacity: number): void {
    const data = new Uint8Array(capacity);
    data.set(this.data);
    this.data = data;
    this.floats = new Float32Array(data.buffer);
  }

  /** Whether it writes just the places that the other does. */
  repeats({ entries: others }: Batch): boolean {
    const { entries } = this;
    return entries.length === others.length && entries.every((entry, at) => entry === others[at]);
  }

  /** An upload for each buffer. */
  split(): Upload[] {
    const uploads = new Map<KeptBuffer, Upload>();
    const { entries, data } = this;
    for (let at = 0, start = 0; at < entries.length; at += 3) {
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

import { type KeptBuffer, Upload } from '../shadow/buffers.ts';
import { logOf } from '../shadow/log.ts';
import { fits, keepIfItFits } from './compaction.ts';

const CHUNK_BYTES = 2 ** 16;
const MOST_IN_CHUNK = 2 ** 12;

/** A frame may have thousands of small writes, and an array for each would cost more than the write. */
let chunk = new Uint8Array();
let floats = new Float32Array();
let used = 0;

/** Keeps `length` bytes that the page has validly written to a buffer, and that it may change afterwards. */
export function keepWrite(buffer: KeptBuffer, offset: number, data: Uint8Array | Float32Array, length: number): void {
  const { shadow, content } = buffer;
  const log = logOf(shadow);
  if (length > MOST_IN_CHUNK || (length > log.room && !fits(shadow, length))) {
    const copy = (): Uint8Array => new Uint8Array(data.slice().buffer);
    buffer.uploadRound = -1;
    keepIfItFits(shadow, length, content.range(offset, length), () =>
      new Upload(content).append(offset, copy(), 0, length),
    );
    return;
  }
  if (used + length > chunk.length) {
    chunk = new Uint8Array(CHUNK_BYTES);
    floats = new Float32Array(chunk.buffer);
    used = 0;
  }
  if (data.length === length) chunk.set(data, used);
  else floats.set(data, used / 4);
  if (buffer.uploadRound !== log.round) {
    buffer.upload = new Upload(content);
    buffer.uploadRound = log.round;
    log.add(buffer.upload);
  }
  (buffer.upload as Upload).append(offset, chunk, used, length);
  log.grow(length);
  used += length;
}

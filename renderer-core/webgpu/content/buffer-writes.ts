import { stateOn } from '../../lifecycle/hooks.ts';
import { Batch } from '../shadow/batch.ts';
import { type KeptBuffer, Upload } from '../shadow/buffers.ts';
import type { Shadow } from '../shadow/shadow.ts';
import { fits, keepIfItFits } from './budget.ts';

const MOST_IN_BATCH = 2 ** 12;

/** Keeps bytes that the page has validly written to a buffer, and that it may change afterwards. */
export function keepUpload({ shadow, content }: KeptBuffer, offset: number, data: Uint8Array | Float32Array): void {
  const length = data.byteLength;
  keepIfItFits(shadow, length, content.range(offset, length), () =>
    new Upload(content).append(offset, new Uint8Array(data.slice().buffer), 0, length),
  );
}

const batchSizeOf = stateOn((_: Shadow) => ({ entries: 0, bytes: 0 }));

/** The same for `writeBuffer`. */
export function keepWrite(buffer: KeptBuffer, offset: number, data: Uint8Array | Float32Array, length: number): void {
  const { shadow, log } = buffer;
  if (length > MOST_IN_BATCH || (length > log.room && !fits(shadow, length))) {
    keepUpload(buffer, offset, data);
    return;
  }
  if (!(log.open instanceof Batch)) log.add(new Batch(batchSizeOf(shadow)));
  (log.open as Batch).append(buffer, offset, data, length);
  log.grow(length);
}

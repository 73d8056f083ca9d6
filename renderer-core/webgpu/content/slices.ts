import { timing } from '../../platform/timing.ts';

// Our own copying between frames comes in slices, so that a large checkpoint stalls no frame.

/** This takes about 2 ms. All the devices of a realm share it. */
export const SLICE_BYTES = 2 ** 21;

let left = SLICE_BYTES;
let refilled: Promise<void> | undefined;

function nextSlice(): Promise<void> {
  refilled ??= new Promise((resolve) => {
    timing.setTimeout(() => {
      left = SLICE_BYTES;
      refilled = undefined;
      resolve();
    });
  });
  return refilled;
}

/** Fills `target` with rows that lie `stride` apart in `source`. It stops early if that is detached meanwhile. */
export async function copyRows(
  target: Uint8Array,
  source: Uint8Array,
  rowBytes: number,
  stride: number,
): Promise<void> {
  for (let at = 0; at < target.length && source.length; ) {
    const inRow = at % rowBytes;
    const start = ((at - inRow) / rowBytes) * stride + inRow;
    const length = Math.min(rowBytes - inRow, left);
    target.set(source.subarray(start, start + length), at);
    at += length;
    left -= length;
    while (!left) await nextSlice();
  }
}

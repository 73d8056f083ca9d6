import { bytesOf, type NumberArray } from '../gl/pixel-types.ts';

/** Put at the end of each destination. If it is still there afterwards, GL refused the read. */
const UNREAD = new Uint8Array([0xa7, 0x1d, 0xc3, 0x5e]);
/** Converting a byte takes about this many times as long as moving it. */
const CONVERSION_COST = 4;

/** Turns whole pixels as GL gives them into what we keep. */
export type Conversion = (pixels: ArrayBuffer) => NumberArray;

/** Fills `into` from this offset on. */
export type Pull = (offset: number, into: Uint8Array<ArrayBuffer>) => void;

/** What it takes to fetch so many bytes, as bytes to move. */
export const costOf = (bytes: number, convert?: Conversion): number => bytes * (convert ? CONVERSION_COST : 1);

/** The mark for a destination of this size. */
export const markFor = (size: number): Uint8Array => UNREAD.subarray(0, size < UNREAD.length ? 0 : undefined);

const isMarked = (bytes: Uint8Array): boolean =>
  UNREAD.every((byte, index) => bytes[bytes.length - UNREAD.length + index] === byte);

/** Bytes on their way from the GPU, which come and are converted a slice at a time. */
export class Transfer {
  state: 'pending' | 'done' | 'refused' = 'pending';
  data: Uint8Array | undefined;
  private fetched = 0;

  constructor(
    private readonly size: number,
    /** A slice is a multiple of this. */
    private readonly rowBytes: number,
    private readonly pull: Pull,
    private readonly convert?: Conversion,
  ) {}

  /** What is left of it, as bytes to move. */
  get cost(): number {
    return this.state === 'pending' ? costOf(this.size - this.fetched, this.convert) : 0;
  }

  /** Fetches what `room` pays for, and at least one row. */
  fetch(room: number): void {
    const { size, rowBytes, fetched, convert, cost } = this;
    const left = size - fetched;
    const length = cost <= room ? left : Math.ceil((left * room) / cost / rowBytes) * rowBytes;
    if (!convert) this.data ??= new Uint8Array(size);
    const slice = (
      convert ? new Uint8Array(length) : this.data?.subarray(fetched, fetched + length)
    ) as Uint8Array<ArrayBuffer>;
    const mark = markFor(length);
    slice.set(mark, length - mark.length);
    this.pull(fetched, slice);
    if (isMarked(slice)) this.state = 'refused';
    else if (length === left) this.state = 'done';
    this.fetched += length;
    if (!convert) return;
    const converted = bytesOf(convert(slice.buffer));
    const scale = converted.length / length;
    this.data ??= length === size ? converted : new Uint8Array(size * scale);
    if (length < size) this.data.set(converted, fetched * scale);
  }
}

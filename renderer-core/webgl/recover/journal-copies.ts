import type { Flats } from '../../flat/flats.ts';
import { isObject, tagOf } from '../../platform/values.ts';
import { bitmapsOutliveTheGpu } from '../content/uploads/kept-bitmaps.ts';
import { bytesOf, type NumberArrayConstructor } from '../gl/pixel-types.ts';
import { ScatteredRows } from './used-ranges.ts';

/** The view's built-in kind. Its own constructor may be a subclass of the page's. */
const kindOf = (view: ArrayBufferView): NumberArrayConstructor => Reflect.get(globalThis, tagOf(view) as string);

/** Rows without the gaps between them. */
class PackedRows {
  private readonly kind: NumberArrayConstructor;
  private readonly length: number;
  private readonly starts: number[];
  private readonly rowBytes: number;
  private readonly data: Uint8Array;

  constructor({ pixels, starts, rowBytes }: ScatteredRows) {
    this.kind = kindOf(pixels);
    this.length = pixels.length;
    this.starts = starts;
    this.rowBytes = rowBytes;
    this.data = new Uint8Array(starts.length * rowBytes);
    const source = bytesOf(pixels);
    for (const [row, start] of starts.entries())
      this.data.set(source.subarray(start, start + rowBytes), row * rowBytes);
  }

  /** Puts each row back where the upload looks for it. GL reads nothing in between, so one buffer serves every upload. */
  spread(copies: JournalCopies): ArrayBufferView {
    const { kind, length, starts, rowBytes, data } = this;
    const bytes = length * kind.BYTES_PER_ELEMENT;
    if (copies.scratch.length < bytes) copies.scratch = new Uint8Array(bytes);
    for (const [row, start] of starts.entries())
      copies.scratch.set(data.subarray(row * rowBytes, (row + 1) * rowBytes), start);
    return new kind(copies.scratch.buffer, 0, length);
  }
}

/** The page may change or free its memory straight after a call, so the journal keeps copies of its arguments. */
export class JournalCopies {
  bytes = 0;
  scratch = new Uint8Array(0);
  /** A bitmap cannot change, so one copy serves all its uploads. */
  private readonly bitmaps = new WeakMap<object, object>();

  constructor(private readonly flats: Flats) {}

  /** Undefined if they would take the total past `limit`, or if only GL can take one of them in. */
  take(args: unknown[], limit: number): unknown[] | undefined {
    const bytes = args.reduce((sum: number, value) => sum + this.sizeOf(value), this.bytes);
    if (bytes > limit) return;
    try {
      const copies = args.map((value) => (isObject(value) ? this.copyOf(value) : value));
      if (copies.some((copy, index) => !copy && isObject(args[index]))) return;
      this.bytes = bytes;
      return copies;
    } catch {
      // It is closed, detached or cannot be cloned here, and GL is the one to say what comes of that.
    }
  }

  /** The arguments to make the call with. */
  unpack(copies: unknown[]): unknown[] {
    return copies.map((copy) => (copy instanceof PackedRows ? copy.spread(this) : copy));
  }

  private copyOfBitmap(bitmap: ImageBitmap): object | undefined {
    if (!bitmap.width || !bitmapsOutliveTheGpu()) return;
    if (!this.bitmaps.has(bitmap)) {
      const copy = structuredClone(bitmap);
      // If the loss has wiped the original, uploading the copy must count as lost content too.
      this.flats.noteBitmap(copy, this.flats.originOf(bitmap));
      this.bitmaps.set(bitmap, copy);
    }
    return this.bitmaps.get(bitmap);
  }

  private sizeOf(value: unknown): number {
    if (!isObject(value) || this.bitmaps.has(value)) return 0;
    if (value instanceof ScatteredRows) return value.starts.length * value.rowBytes;
    if (Array.isArray(value)) return value.length * 8;
    if (tagOf(value) === 'ImageData') return (value as ImageData).data.byteLength;
    if (tagOf(value) === 'ImageBitmap') return (value as ImageBitmap).width * (value as ImageBitmap).height * 4;
    return (value as ArrayBuffer).byteLength || 0;
  }

  private copyOf(value: object): object | undefined {
    const tag = tagOf(value);
    if (value instanceof ScatteredRows) return new PackedRows(value);
    if (ArrayBuffer.isView(value)) {
      const bytes = new Uint8Array(value.byteLength);
      bytes.set(bytesOf(value));
      return new (kindOf(value))(bytes.buffer);
    }
    if ('byteLength' in value) return new Uint8Array(value as ArrayBuffer).slice().buffer;
    if (Symbol.iterator in value) return [...(value as Iterable<unknown>)];
    if (tag === 'ImageData') return structuredClone(value);
    if (tag === 'ImageBitmap') return this.copyOfBitmap(value as ImageBitmap);
    return tag?.startsWith('WebGL') ? value : undefined;
  }
}

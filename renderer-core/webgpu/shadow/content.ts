import { type Weak, weakly } from '../../platform/weak.ts';

export const END = Number.POSITIVE_INFINITY;

/** A part of a content that is read or written. */
export interface Access {
  readonly content: Content;
  readonly cells: readonly number[];
  /** Within each cell: bytes of a buffer, or slices of a 3D image. `to` is `END` if it reaches the cell's end. */
  readonly from: number;
  readonly to: number;
  /** A write leaves nothing of what was there. */
  readonly replaces: boolean;
}

export const NONE: readonly Access[] = [];

export const countTo = (length: number): number[] => Array.from({ length }, (_, index) => index);

const ONE_CELL = [0];

/**
 * What a buffer, texture or query set holds, in cells that are written apart: one for a buffer, one for each image of a
 * texture, and one for each query. It holds the page's object weakly, so that our copy does not keep that alive.
 */
export class Content {
  readonly handle: Weak<object>;
  readonly whole: Access;
  /** The serial number of the page's `destroy`. */
  destroyedAt = END;
  /** The GPU has replaced its own work on it, as it does to a target that each frame draws anew. */
  isRedrawn = false;
  canBeRead = true;
  /** The order of the last step that a checkpoint has taken in. */
  readUpTo = 0;
  /** For a canvas's texture: whether it is what the canvas shows. */
  isShown?: () => boolean;

  constructor(
    handle: object,
    readonly bytes: number,
    cellCount = 1,
  ) {
    this.handle = weakly(handle);
    this.whole = {
      content: this,
      cells: cellCount > 1 ? countTo(cellCount) : ONE_CELL,
      from: 0,
      to: END,
      replaces: true,
    };
  }

  /** The page can still use it, or see it. */
  get isWanted(): boolean {
    return this.isShown?.() ?? (this.destroyedAt === END && !!this.handle.deref());
  }

  /** Bytes of a buffer. */
  range(from: number, length = END, replaces = true): Access {
    const to = from + length >= this.bytes ? END : from + length;
    return from || to < END || !replaces ? { ...this.whole, from, to, replaces } : this.whole;
  }
}

/** For a write that may leave some of what was there. */
export const partly = (access: Access): Access => ({ ...access, replaces: false });

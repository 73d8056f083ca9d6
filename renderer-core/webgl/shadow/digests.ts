import { type Box, overlapOf, type Size } from '../gl/box.ts';
import { Changes } from './changes.ts';

export const TILE = 32;
/** The first word of a blank tile's digest. It is not 0, so that a digest that was never drawn matches nothing. */
export const BLANK_DIGEST = 1;

/** How many tiles an image has each way. */
export const gridOf = ({ width, height }: Size): Size => ({
  width: Math.ceil(width / TILE),
  height: Math.ceil(height / TILE),
});

/** A digest of each tile of an image, row by row. One whose first word is 0 is unknown. */
export class Digests {
  private readonly columns: number;

  constructor(
    private readonly image: Box,
    private readonly wordsEach: number,
    private readonly words: Int32Array,
  ) {
    this.columns = gridOf(image).width;
  }

  /** Those of the same image, were it all zeros. */
  ofBlank(): Digests {
    const { image, wordsEach, words } = this;
    return new Digests(
      image,
      wordsEach,
      words.map((_, index) => (index % wordsEach ? 0 : BLANK_DIGEST)),
    );
  }

  forget({ x, y, width, height }: Box): void {
    const { columns, wordsEach, words } = this;
    const [first, end] = [Math.floor(x / TILE), Math.ceil((x + width) / TILE)];
    for (let row = Math.floor(y / TILE); row * TILE < y + height; row++)
      words.fill(0, (row * columns + first) * wordsEach, (row * columns + end) * wordsEach);
  }

  private differsAt(tile: number, other: Digests): boolean {
    const first = tile * this.wordsEach;
    for (let at = first; at < first + this.wordsEach; at++) if (this.words[at] !== other.words[at]) return true;
    return !this.words[first];
  }

  /** A few boxes that hold every tile that differs. Undefined if most do. */
  changedSince(earlier: Digests): Box[] | undefined {
    const { columns, image } = this;
    const tiles = this.words.length / this.wordsEach;
    const runs: Box[] = [];
    let count = 0;
    let previous = -1;
    for (let tile = 0; tile < tiles; tile++) {
      if (!this.differsAt(tile, earlier)) continue;
      if (++count > tiles / 2) return;
      const column = tile % columns;
      if (column && previous === tile - 1) runs[runs.length - 1].width += TILE;
      else runs.push({ x: column * TILE, y: Math.floor(tile / columns) * TILE, width: TILE, height: TILE });
      previous = tile;
    }
    const changes = new Changes(0);
    for (const run of runs) changes.note(1, overlapOf(run, image));
    return changes.parts;
  }
}

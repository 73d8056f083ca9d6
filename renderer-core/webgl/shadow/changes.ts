import { areaOf, type Box, boundsOf } from '../gl/box.ts';

/** Each part costs a read of its own. */
const MAX_PARTS = 16;
/** Reading this much more is cheaper than another read. */
const FREE_AREA = 4096;

interface Change {
  box: Box;
  /** The content's version after the latest write in it. */
  version: number;
}

/** Where the GPU has written a content since it was last copied, so that only those parts need reading. */
export class Changes {
  private list: Change[] = [];
  /** A readback has the writes up to this version, so later ones are kept apart from them. */
  private takenUpTo = 0;

  /** `anywhereAt` is the version of the latest write that may have gone anywhere, or 0. */
  constructor(private anywhereAt: number) {}

  /** Undefined if it may all have changed. */
  get parts(): Box[] | undefined {
    return this.anywhereAt ? undefined : this.list.map(({ box }) => box);
  }

  note(version: number, box?: Box): void {
    if (!box) {
      this.anywhereAt = version;
      this.list.length = 0;
    } else if (areaOf(box)) this.merge({ box, version });
  }

  private merge(change: Change): void {
    const open = this.list.filter(({ version }) => version > this.takenUpTo);
    const waste = ({ box }: Change): number => areaOf(boundsOf(box, change.box)) - areaOf(box) - areaOf(change.box);
    const [nearest] = open.sort((a, b) => waste(a) - waste(b));
    if (!nearest || (waste(nearest) > FREE_AREA && open.length < MAX_PARTS)) this.list.push(change);
    else Object.assign(nearest, change, { box: boundsOf(nearest.box, change.box) });
  }

  noteReading(version: number): void {
    this.takenUpTo = version;
  }

  /** The copy has every write up to this version. */
  noteCopied(version: number): void {
    if (this.anywhereAt <= version) this.anywhereAt = 0;
    this.list = this.list.filter((change) => change.version > version);
  }
}

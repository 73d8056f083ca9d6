import { type Content, copiesOf } from '../shadow/content.ts';
import type { Revision } from '../shadow/redo-log.ts';

/** A content as it stood when its readback began, and what becomes of it when that ends. */
export class Delivery {
  private readonly version: number;
  private readonly copyEdits: number;
  /** What the readback is a copy of, if only the GPU had that. */
  private readonly revision: Revision | null;

  constructor(
    private readonly content: Content,
    private readonly takenAt: number,
  ) {
    this.version = content.version;
    this.copyEdits = content.copyEdits;
    this.revision = content.dirty ? copiesOf(content.context).redo.present(content) : null;
    content.changes?.noteReading(this.version);
  }

  /** `keep` puts what was read into the copy, and says whether it could. */
  complete(isPartial: boolean, keep: () => boolean): void {
    const { content, version, revision } = this;
    const { unsaved, redo } = copiesOf(content.context);
    const isCurrent = content.version === version;
    // Overtaken by an upload, it is of no use; overtaken by the GPU, it is a checkpoint.
    if (!isCurrent && !content.dirty) return;
    if (content.copyEdits !== this.copyEdits) {
      // The copy has moved on: parts would mix two times, and a whole one takes it back.
      content.changes = undefined;
      if (isPartial) return;
    }
    if (!keep()) {
      unsaved.delete(content);
      return;
    }
    content.overBudget = false;
    content.copyEdits++;
    content.changes?.noteCopied(version);
    if (revision) redo.noteCopied(revision);
    else if (content.dirty) content.copiedRevision = null;
    if (isCurrent) content.markSaved();
    else content.dirtySince = this.takenAt;
  }
}

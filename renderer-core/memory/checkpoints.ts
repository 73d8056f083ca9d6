// When to copy what only the GPU has. A readback costs the page time, and waiting risks the content.

/** Content that is not being animated is read this soon after its last write. */
export const QUIET_MS = 40;
const ANIMATED_QUIET_MS = 200;
const CHECKPOINT_MS = 600;
const EARLY_CHECKPOINT_MS = 100;
/** Large checkpoints are spaced out so that they move no more than this. */
const CHECKPOINT_BYTES_PER_MS = 16_000;

export interface Writes {
  writtenAt: number;
  /** The time between the last two. */
  gap: number;
  /** That time when it was last animated, since the next frames may be as slow. */
  pace?: number;
  /** Frame after frame writes it. */
  isAnimated: boolean;
  /** It is cheap enough to read at once. */
  urgent: boolean;
}

/** Whether it has stopped changing, so that a copy would stay true. */
export function hasSettled({ writtenAt, gap, pace = 0, isAnimated, urgent }: Writes, now: number): boolean {
  const firstQuietMs = Math.min(ANIMATED_QUIET_MS, Math.max(QUIET_MS, pace * 2));
  const quietMs = isAnimated ? Math.max(ANIMATED_QUIET_MS, gap * 2) : urgent ? 0 : firstQuietMs;
  return now - writtenAt >= quietMs;
}

/** How long content that never settles may differ from its copy. `early` is for when the redo log is filling up. */
export const checkpointInterval = (bytes: number, early = false): number =>
  Math.max(early ? EARLY_CHECKPOINT_MS : CHECKPOINT_MS, bytes / CHECKPOINT_BYTES_PER_MS);

const STALL_BURST_BYTES = 8 * 2 ** 20;
const STALL_BYTES_PER_MS = 4000;
/** Even the smallest read costs a round trip. */
const LEAST_READ_BYTES = 2 ** 16;

/** While the page waits for a read of its own, we may read too. This limits how much, at once and on average. */
export class StallAllowance {
  private bytes = STALL_BURST_BYTES;
  private refilledAt = 0;

  refill(now: number): void {
    this.bytes = Math.min(STALL_BURST_BYTES, this.bytes + (now - this.refilledAt) * STALL_BYTES_PER_MS);
    this.refilledAt = now;
  }

  get isSpent(): boolean {
    return this.bytes < LEAST_READ_BYTES;
  }

  /** Returns whether a read of this size can be afforded, and counts it if so. */
  spend(bytes: number): boolean {
    const cost = Math.max(LEAST_READ_BYTES, bytes);
    if (cost > this.bytes) return false;
    this.bytes -= cost;
    return true;
  }
}

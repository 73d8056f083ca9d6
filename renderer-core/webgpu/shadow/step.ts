import { type Access, type Content, NONE } from './content.ts';
import type { NativeDevice } from './native-device.ts';

/** How what a step gave after a loss differs from what it had given before. */
export interface Damage {
  state: 'stale' | 'missing';
  ageMs?: number;
}

/** Something that the page did on the queue, or that stands in for it, and that can be done again. */
export abstract class Step {
  /**
   * - `bytes`: writes data that we have.
   * - `batch`: small writes that have not been sorted by buffer.
   * - `image`: writes an image that we have only borrowed.
   * - `work`: the GPU makes what it writes.
   * - `submit`: work of which it is not yet known whether it ran.
   * - `gap`: a write that we could not keep.
   * - `placeholder`: a checkpoint whose bytes have yet to come, or a mark that keeps its place.
   */
  abstract readonly kind: 'bytes' | 'batch' | 'image' | 'work' | 'submit' | 'gap' | 'placeholder';
  abstract readonly writes: readonly Access[];
  /** The memory that it holds. */
  bytes = 0;
  frame = 0;
  /** Counts the steps as the page made them. */
  order = 0;
  /** When it was first looked at, which is within a tick of when it was made. */
  at = 0;
  damage: Damage | undefined;

  get reads(): readonly Access[] {
    return NONE;
  }

  abstract redo(native: NativeDevice, lostAt: number): void;
}

export class Placeholder extends Step {
  readonly kind = 'placeholder';
  readonly writes = NONE;
  /** What takes its place. */
  steps: Step[] | undefined;

  constructor(readonly content: Content) {
    super();
  }

  redo(): void {}
}

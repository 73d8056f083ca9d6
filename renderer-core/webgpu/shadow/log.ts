import { stateOn } from '../../lifecycle/hooks.ts';
import { ledgerOf } from '../../memory/ledger.ts';
import type { Shadow } from './shadow.ts';
import type { Step } from './step.ts';

/** The steps that make every content of a device from nothing, in the order of its queue. */
export class Log {
  steps: Step[] = [];
  bytes = 0;
  /** What it held after its last compaction. */
  compactedBytes = 0;
  /** How many more bytes are known to fit the budget. */
  room = 0;
  /** The last step, which may still grow, unless a compaction has come since. */
  open: Step | undefined;
  /** A loss has left some step inexact. */
  hasDamage = false;
  private added = 0;

  constructor(private readonly shadow: Shadow) {}

  add(step: Step): void {
    const { clock } = this.shadow.device;
    step.frame = clock.frame;
    step.order = ++this.added;
    this.steps.push(step);
    this.grow(step.bytes);
    this.open = step;
    if (step.damage) this.hasDamage = true;
    clock.wake();
  }

  grow(bytes: number): void {
    this.bytes += bytes;
    this.room -= bytes;
  }

  replace(steps: Step[]): void {
    this.steps = steps;
    this.bytes = steps.reduce((sum, { bytes }) => sum + bytes, 0);
    this.hasDamage = steps.some(({ damage }) => damage);
    this.room = 0;
    this.open = undefined;
    this.account();
  }

  account(): void {
    if (!this.shadow.isOver) ledgerOf(this.shadow.device).copies = this.bytes;
  }
}

export const logOf = stateOn((shadow: Shadow) => new Log(shadow));

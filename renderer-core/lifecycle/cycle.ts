import type { Activity, Cause, GpuInfo, RecoveredBy, Stack, VerdictReport } from '../log/events.ts';
import { timing } from '../platform/timing.ts';
import { Holder } from './hooks.ts';
import type { Stage } from './stages.ts';

export interface LossLabel {
  cause: Cause;
  certain: boolean;
  evidence: string[];
  stack?: Stack;
}

/** What the page and the GPU were doing when the loss came. */
export interface Circumstances {
  frame: number;
  gpuBefore: GpuInfo;
  /** The page was drawing frame after frame. */
  animated: boolean;
  /** The GPU had stopped answering for a good while. */
  hung: boolean;
  /** For a simulated loss: when its restore is due, or null for never. */
  plannedOutageMs?: number | null;
}

/** One loss of one GPU, and what came of it. Times are from `performance.now()`. */
export class Cycle extends Holder {
  readonly lostAt = timing.now();
  /** Only `advance` in losses.ts changes it. */
  stage: Stage = { name: 'noticed' };
  preceding: Activity[] = [];
  /** Losses in a row that came before the recovery from the one before had held. */
  strikes = 0;
  /** When the page asked for it back. */
  restoreAskedAt: number | undefined;
  /** When the picture was first right again. */
  goodAt: number | undefined;
  /** The verdict that stands. */
  report: VerdictReport | null = null;

  constructor(
    readonly number: number,
    public label: LossLabel,
    readonly atLoss: Circumstances,
  ) {
    super();
  }

  /** Only a real loss wipes other canvases. */
  get mayBeReal(): boolean {
    return !['simulated', 'deliberate', 'evicted'].includes(this.label.cause);
  }

  get wasHidden(): boolean {
    return 'wasHidden' in this.stage ? this.stage.wasHidden : this.isHidden;
  }

  /** The page has not been told, before or after our rebuild. */
  get isHidden(): boolean {
    return this.stage.name === 'hidden' || this.stage.name === 'rebuilt';
  }

  /** Whether the page cancelled the lost event. Undefined until it has had one. */
  get cancelled(): boolean | undefined {
    return 'cancelled' in this.stage ? this.stage.cancelled : undefined;
  }

  get restoredAt(): number | undefined {
    return 'at' in this.stage ? this.stage.at : undefined;
  }

  get recoveredBy(): RecoveredBy | null {
    return this.stage.name === 'rebuilt' ? 'layer' : this.stage.name === 'restored' ? 'page' : null;
  }
}

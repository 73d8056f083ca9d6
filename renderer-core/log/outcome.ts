import type { EventOf, GpuInfo, RecoveredBy, Verdict } from './events.ts';
import type { Context, Cycle } from './session.ts';

/** A verdict, or why there is none: still `lost`, back and being `judged`, or `released` on purpose. */
export type Status = Verdict | 'lost' | 'judged' | 'released';

export interface Outcome {
  status: Status;
  /** Whose job the recovery was once the context came back; null if it has not. */
  by: RecoveredBy | null;
  /** Left out when a later event has overtaken it. */
  verdict?: EventOf<'verdict'>;
}

/** How a cycle stands. A hand-over takes back whatever the layer had claimed before it. */
export function outcomeOf({ diagnosis, handOver, restored, verdict, findings }: Cycle): Outcome {
  const overtaken =
    verdict &&
    (verdict.recoveredBy === 'layer' ? handOver : !verdict.recoveredBy && restored && restored.seq > verdict.seq);
  const standing = overtaken ? undefined : verdict;
  const cameBack = restored?.recoveredBy ?? standing?.recoveredBy ?? null;
  const by = cameBack && handOver ? 'page' : cameBack;

  const disposal = diagnosis?.cause === 'deliberate' && !by && findings.size === 0;
  if (disposal) return { status: 'released', by };
  return { status: standing?.verdict ?? (by ? 'judged' : 'lost'), by, verdict: standing };
}

export type ContextState = 'alive' | 'lost' | 'released' | 'collected';

export function stateOf({ collected, lastCycle }: Context): ContextState {
  if (collected) return 'collected';
  if (!lastCycle) return 'alive';
  const { status, by } = outcomeOf(lastCycle);
  if (by) return 'alive';
  return status === 'released' ? status : 'lost';
}

/** The GPU that the context was on when this cycle began, or now if no cycle is given. */
export function gpuBefore(context: Context, cycleNumber = Infinity): GpuInfo | undefined {
  let latest: Cycle | undefined;
  for (const cycle of context.cycles.values()) {
    if (cycle.restored && cycle.number < cycleNumber && cycle.number > (latest?.number ?? -1)) latest = cycle;
  }
  return (latest?.restored ?? context.created)?.gpu;
}

const URGENCY: Record<Status, number> = {
  lost: 2,
  failed: 2,
  partly: 2,
  judged: 1,
  unknown: 1,
  recovered: 1,
  released: 0,
};

/** Of cycles listed oldest first, the one that best explains what the user sees: a canvas still broken, else the latest. */
export function mostTelling(cycles: Cycle[]): Cycle | undefined {
  let best: Cycle | undefined;
  let bestUrgency = 0;
  for (const cycle of cycles) {
    const current = cycle === cycle.context.lastCycle && !cycle.context.collected;
    const urgency = Math.min(URGENCY[outcomeOf(cycle).status], current ? 2 : 1);
    if (urgency >= bestUrgency) [best, bestUrgency] = [cycle, urgency];
  }
  return best;
}

import { outcomeOf } from '../../../renderer-core/log/outcome.ts';
import { cyclesIn } from '../../../renderer-core/log/select.ts';
import type { Context, Cycle } from '../../../renderer-core/log/session.ts';

export interface Stretch {
  /** `damaged`: the context is back, but its picture is not. */
  kind: 'lost' | 'rebuilding' | 'damaged' | 'released';
  from: number;
  to: number;
  cycle: Cycle;
}

/** The parts of a context's life, up to `end`, in which it was not simply alive. */
export function stretchesOf(context: Context, end: number): Stretch[] {
  const cycles = cyclesIn(context);
  return cycles.flatMap((cycle, index): Stretch[] => {
    const until = cycles[index + 1]?.time ?? context.collected?.time ?? end;
    const { status, by } = outcomeOf(cycle);
    if (!by) return [{ kind: status === 'released' ? status : 'lost', from: cycle.time, to: until, cycle }];
    const back = cycle.restored?.time ?? cycle.time;
    const rebuildMs = cycle.restored?.recoveredBy === 'layer' ? cycle.restored.rebuildMs : 0;
    const rebuildStart = Math.max(back - rebuildMs, cycle.time);
    const stretches: Stretch[] = [{ kind: 'lost', from: cycle.time, to: rebuildStart, cycle }];
    if (back > rebuildStart) stretches.push({ kind: 'rebuilding', from: rebuildStart, to: back, cycle });
    if (status === 'failed' || status === 'partly') stretches.push({ kind: 'damaged', from: back, to: until, cycle });
    return stretches;
  });
}

/** Keeps the last item of each `slot`, so that a lane draws no more than it has room for. */
export function thinOut<T>(items: T[], slot: (item: T) => unknown): T[] {
  return [...new Map(items.map((item) => [slot(item), item])).values()];
}

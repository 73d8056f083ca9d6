import type { Cycle } from '../lifecycle/cycle.ts';
import type { Gpu } from '../lifecycle/gpu.ts';
import { Hook } from '../lifecycle/hooks.ts';
import type { ResourceReport, ResourceState, VerdictReport } from '../log/events.ts';
import type { Judgement } from './judge.ts';

/** Long enough for a page to show a fault in its second frame, or to swap its canvas for another. */
export const SETTLE_MS = 300;
/** A page that is still wrong gets this long after it last made an object, and no longer than the most. */
export const PATIENCE_MS = 2000;
export const MOST_PATIENCE_MS = 8000;
/** A recovery that comes after its verdict still replaces it until then. */
export const LATE_RECOVERY_MS = 15_000;

const MAX_LISTED = 200;
const STATES: ResourceState[] = ['exact', 'redrawn', 'stale', 'missing'];

export const rank = (state: ResourceState): number => STATES.indexOf(state);

/** Counts resources by state, and lists the worst. */
export function tally(rows: ResourceReport[]): Pick<VerdictReport, 'counts' | 'resources'> {
  const counts = { exact: 0, redrawn: 0, stale: 0, missing: 0 };
  for (const { state } of rows) counts[state]++;
  return {
    counts,
    resources: rows.sort((a, b) => rank(b.state) - rank(a.state) || b.bytes - a.bytes).slice(0, MAX_LISTED),
  };
}

/** Before a verdict is reported. A feature may add to it, and says through `delayVerdict` if that takes a while. */
export const judged = new Hook<Gpu, Cycle, VerdictReport>();

const additions = new WeakMap<VerdictReport, Promise<void>>();

export function delayVerdict(report: VerdictReport, until: Promise<void>): void {
  additions.set(report, until);
}

/** Reports the judge's verdict on a cycle. */
export function conclude(
  gpu: Gpu,
  cycle: Cycle,
  { verdict, reason }: Judgement,
  resources: ResourceReport[] = [],
): void {
  const { number, recoveredBy, goodAt, restoredAt = 0 } = cycle;
  const report: VerdictReport = { contextId: gpu.id, cycle: number, recoveredBy, verdict, reason, ...tally(resources) };
  if (verdict === 'recovered' && goodAt) report.firstGoodFrameMs = Math.round(goodAt - restoredAt);
  cycle.report = report;
  judged.notify(gpu, cycle, report);
  const emit = (): void => gpu.host.emit('verdict', report);
  const addition = additions.get(report);
  if (addition) void addition.then(emit);
  else emit();
}

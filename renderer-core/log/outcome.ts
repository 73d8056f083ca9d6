import type { EventOf, GpuInfo, RecoveredBy, Verdict } from './events.ts';
import { isDevice } from './select.ts';
import type { Context, Cycle, Realm, Session } from './session.ts';

/** A verdict, or why there is none: still `lost`, restored and being `judged`, or `released` on purpose. */
export type Status = Verdict | 'lost' | 'judged' | 'released';

export interface Outcome {
  status: Status;
  /** Whose job the recovery was once the context came back; null if it has not. */
  by: RecoveredBy | null;
  /** Left out when a later hand-over or restore has made it obsolete. */
  verdict?: EventOf<'verdict'>;
}

/** How a cycle stands. A hand-over takes back whatever the layer had claimed before it. */
export function outcomeOf({ diagnosis, handOver, restored, verdict, findings }: Cycle): Outcome {
  const undoneByHandOver = verdict?.recoveredBy === 'layer' && handOver;
  const restoredAfterAll = verdict?.recoveredBy === null && restored && restored.seq > verdict.seq;
  const current = undoneByHandOver || restoredAfterAll ? undefined : verdict;
  const restoredBy = restored?.recoveredBy ?? current?.recoveredBy ?? null;
  const by = restoredBy && handOver ? 'page' : restoredBy;

  const isDisposal = diagnosis?.cause === 'deliberate' && !by && findings.size === 0;
  if (isDisposal) return { status: 'released', by };
  return { status: current?.verdict ?? (by ? 'judged' : 'lost'), by, verdict: current };
}

export type ContextState = 'alive' | 'lost' | 'released' | 'collected';

export function stateOf({ collected, lastCycle }: Context): ContextState {
  if (collected) return 'collected';
  if (!lastCycle) return 'alive';
  const { status, by } = outcomeOf(lastCycle);
  if (by) return 'alive';
  return status === 'released' ? status : 'lost';
}

/** The live WebGL contexts that count against a realm's limit. Frames of one origin share theirs. */
export function placesTaken({ realms }: Session, realm: Realm): number {
  const all = [...realms.values()];
  const page = all.find(({ info }) => info?.kind === 'page');
  // A frame with no address of its own most likely has the page's origin.
  const originOf = ({ info, id }: Realm) =>
    (info?.kind !== 'worker' &&
      /\w+:\/\/[^/]*/.exec(info?.url.startsWith('about:') ? (page?.info?.url ?? '') : (info?.url ?? ''))?.[0]) ||
    id;
  return all
    .filter((other) => originOf(other) === originOf(realm))
    .flatMap(({ contexts }) => [...contexts.values()])
    .filter((context) => !isDevice(context) && stateOf(context) === 'alive').length;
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
    // A failure is no longer urgent once its context has been lost again or has gone.
    const stillShows = cycle === cycle.context.lastCycle && !cycle.context.collected;
    const urgency = Math.min(URGENCY[outcomeOf(cycle).status], stillShows ? URGENCY.failed : URGENCY.recovered);
    if (urgency >= bestUrgency) [best, bestUrgency] = [cycle, urgency];
  }
  return best;
}

/** Points in a session for which the memory tables can be shown, and what each context held then. */
import type { EventOf } from '../../../renderer-core/log/events.ts';
import { stateOf } from '../../../renderer-core/log/outcome.ts';
import { cyclesIn, incidentsOf } from '../../../renderer-core/log/select.ts';
import type { Context } from '../../../renderer-core/log/session.ts';
import { formatClock } from '../ui/time.ts';

const MAX_OFFERED = 50;

export interface Moment {
  id: string;
  name: string;
  time: number;
  /** Within its own realm an event's number places it exactly, where many share a millisecond. */
  event?: { realm: string; seq: number };
}

export type Mishap = EventOf<'contextLost'> | EventOf<'outOfMemory'>;

export const LATEST: Moment = { id: 'latest', name: 'Latest', time: Infinity };

export const momentAt = (time: number, name = 'Mark', id = `${time}`): Moment => ({
  id,
  name: `${name}, ${formatClock(time)}`,
  time,
});

export function momentOf(event: Mishap): Moment {
  const name = event.type === 'contextLost' ? `Loss ${event.cycle}` : 'Out of memory';
  return { ...momentAt(event.time, name, `${event.realm} ${event.seq}`), event };
}

/** The losses and out-of-memory events, the latest first. */
export function momentsOf(contexts: Context[]): Moment[] {
  const losses = contexts.flatMap(cyclesIn).flatMap(({ lost }) => (lost && lost.cause !== 'deliberate' ? lost : []));
  return [...losses, ...incidentsOf(contexts).map(({ event }) => event)]
    .sort((a, b) => b.time - a.time || b.seq - a.seq)
    .slice(0, MAX_OFFERED)
    .map(momentOf);
}

/** The context's last sample before that moment to have the list. */
export function listAt(context: Context, list: 'sites' | 'largest', moment: Moment): EventOf<'memory'> | undefined {
  const { time, event } = moment;
  const isBefore = (other: EventOf<'memory' | 'contextCollected'>) =>
    event?.realm === other.realm ? other.seq < event.seq : other.time <= time;
  if (context.collected && isBefore(context.collected)) return;
  const latest = list === 'sites' ? context.withSites : context.withLargest;
  if (!latest || isBefore(latest)) return latest;
  let found: EventOf<'memory'> | undefined;
  for (const sample of context.samples) {
    if (sample[list] && isBefore(sample) && sample.seq > (found?.seq ?? 0)) found = sample;
  }
  return found;
}

export const sitesAt = (contexts: Context[], moment: Moment): EventOf<'memory'>[] =>
  contexts.flatMap((context) => listAt(context, 'sites', moment) ?? []);

/** The latest, unless a loss has left nothing to show: then what that loss took. */
export function defaultMoment(contexts: Context[]): Moment {
  if (sitesAt(contexts, LATEST).some(({ memUsed }) => memUsed > 0)) return LATEST;
  const [lost] = contexts
    .flatMap((context) => (stateOf(context) === 'released' ? [] : (context.lastCycle?.lost ?? [])))
    .sort((a, b) => b.time - a.time);
  return lost ? momentOf(lost) : LATEST;
}

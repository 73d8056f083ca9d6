import type { SessionLog, VitalsEvent } from '../../renderer-core/log/events.ts';
import { createReporter } from '../../renderer-core/log/fleet/reporter.ts';
import type { Report } from '../../renderer-core/log/fleet/types.ts';
import { reduce } from '../../renderer-core/log/reducer.ts';
import { contextsOf } from '../../renderer-core/log/select.ts';
import type { Context } from '../../renderer-core/log/session.ts';

/** A log has no event for a draw, so any sign of work will do. */
function wasUsed({ created, programs, samples, incidents, cycles }: Context): boolean {
  const isNamed = /[#.]/.test(created?.label ?? '');
  const wasSeen = [...cycles.values()].some(({ verdict }) => verdict?.before || verdict?.resources.length);
  return isNamed || wasSeen || programs.size + incidents.size > 0 || samples.some(({ memUsed }) => memUsed > 0);
}

/** A log may hold several page loads. A frame or worker belongs to the page that spoke last before it began. */
function splitByVisit(events: VitalsEvent[]): VitalsEvent[][] {
  const visitOf = new Map<string, VitalsEvent[]>();
  const pages = new Set(
    events.flatMap((event) => (event.type === 'realm' && event.kind === 'page' ? event.realm : [])),
  );
  let current: VitalsEvent[] = [];
  for (const event of events.toSorted((a, b) => a.time - b.time || a.seq - b.seq)) {
    const visit = visitOf.get(event.realm) ?? (pages.has(event.realm) ? [] : current);
    if (pages.has(event.realm)) current = visit;
    visitOf.set(event.realm, visit);
    visit.push(event);
  }
  return [...new Set(visitOf.values())];
}

/** The reports that each page load in a session log would have given, with its visit first. */
export function reportsOfLog(log: SessionLog): Report[][] {
  return splitByVisit(log.events).flatMap((events): Report[][] => {
    const session = reduce(events);
    const used = contextsOf(session).filter((context) => context.created && wasUsed(context));
    const [first] = used;
    if (!first?.created) return [];
    const usedIds = new Set(used.map(({ id }) => id));
    const reporter = createReporter({
      visitId: events[0].realm,
      settings: {},
      userAgent: first.realm.info?.userAgent ?? '',
      isInUse: (id) => usedIds.has(id),
      judges: () => true,
    });
    // The visit is taken as soon as it is known, so that it has the GPU that the page began on.
    reporter.add(first.created);
    const visit = reporter.take(first.created.time);
    for (const event of session.events) reporter.add(event);
    return [[...visit, ...reporter.take(session.lastTime, true)]];
  });
}

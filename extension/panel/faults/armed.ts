/** Which faults are in force, from what each page, frame and worker has reported. */
import type { EventOf, Faults } from '../../../renderer-core/log/events.ts';
import { stateOf } from '../../../renderer-core/log/outcome.ts';
import { contextsOf, realmsOf } from '../../../renderer-core/log/select.ts';
import type { Context, Realm, Session } from '../../../renderer-core/log/session.ts';

export interface Armed {
  faults: Faults;
  /** Where the one-off loss at a call is still to come, once it has fired somewhere else. */
  stillToFire: Realm[];
  /** Frames that draw, and loaded after the faults were armed. */
  missed: Realm[];
  /** Frames and workers that were started under the faults, but had made a context before these reached them. */
  late: Realm[];
}

export const NOTHING_ARMED: Armed = { faults: {}, stillToFire: [], missed: [], late: [] };

/** A frame or worker that ends reports the end of each of its contexts. */
export const hasEnded = ({ info, contexts }: Realm): boolean =>
  info?.kind !== 'page' && contexts.size > 0 && [...contexts.values()].every(({ collected }) => collected);

/**
 * It stays true of a loss that has since fired, until the user arms or disarms again. So it does of a realm that has
 * ended, unless the same address has started on time since.
 */
function lateIn(realms: Realm[], setAt: number): Realm[] {
  const arrivals = realms.flatMap(({ firstFaults }) => firstFaults ?? []);
  const armedAt = Math.max(setAt, Math.min(...arrivals.map(({ time, dueAtLoad }) => (dueAtLoad ? 0 : time))));
  const late = realms.filter(({ firstFaults, contexts }) => {
    const [first] = contexts.values();
    return first?.created && firstFaults && armedAt <= first.created.time && first.created.seq < firstFaults.seq;
  });
  const onTime = realms.filter((realm) => realm.firstFaults && realm.contexts.size > 0 && !late.includes(realm));
  const wasTriedAgain = ({ info }: Realm): boolean =>
    onTime.some((other) => info && other.info?.url === info.url && other.info.time > info.time);
  return late.filter((realm) => !(hasEnded(realm) && wasTriedAgain(realm)));
}

/** Every realm reports its faults when they are set, at `setAt`. One that did not is gone. */
export function armedIn(session: Session, setAt: number): Armed {
  const all = realmsOf(session);
  const since = all.some(({ faults }) => faults && faults.time >= setAt) ? setAt : 0;
  const present = all.filter((realm) => !hasEnded(realm) && ((realm.faults ?? realm.info)?.time ?? -1) >= since);
  const reports = present.flatMap(({ faults }) => faults?.armed ?? []);
  const faults: Faults = Object.fromEntries(reports.flatMap(Object.entries).filter(([, value]) => value));

  const drawing = present.filter(({ contexts }) => contexts.size > 0);
  const hasFired = reports.some(({ loseAtCall }) => !loseAtCall);
  const stillToFire = hasFired ? drawing.filter((realm) => realm.faults?.armed.loseAtCall) : [];
  if (hasFired && stillToFire.length === 0) delete faults.loseAtCall;
  const missed = Object.keys(faults).length > 0 ? drawing.filter((realm) => !realm.faults) : [];
  return { faults, stillToFire, missed, late: lateIn(all, setAt) };
}

/** A context keeps the GPU that it came back on until its next restore, whatever is armed by then. */
export function leftOnWeakerGpu(session: Session): Context[] {
  const candidates = contextsOf(session).filter((context) => {
    const { faults } = context.realm;
    return faults && !faults.armed.weakerGpu && context.lastCycle?.restored && stateOf(context) === 'alive';
  });
  if (candidates.length === 0) return [];
  const reports = session.events.filter((event): event is EventOf<'faults'> => event.type === 'faults');
  return candidates.filter(({ realm, lastCycle }) => {
    const restoredAt = lastCycle?.restored?.seq ?? 0;
    return reports.findLast((report) => report.realm === realm.id && report.seq < restoredAt)?.armed.weakerGpu;
  });
}

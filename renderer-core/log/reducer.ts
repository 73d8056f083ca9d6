import type { Envelope, EventOf, EventType, VitalsEvent } from './events.ts';
import { type Context, type Cycle, createSession, type Finding, type Realm, type Session } from './session.ts';

function ensure<K, V>(map: Map<K, V>, key: K, create: () => NoInfer<V>): V {
  let value = map.get(key);
  if (value === undefined) {
    value = create();
    map.set(key, value);
  }
  return value;
}

/** Compares by `seq`, so that the order of arrival does not matter. */
const later = <T extends Envelope>(held: T | undefined, next: T): T => (held && held.seq > next.seq ? held : next);

function contextOf(realm: Realm, { contextId, time }: { contextId: string; time: number }): Context {
  const context = ensure(realm.contexts, contextId, () => ({
    id: contextId,
    realm,
    firstTime: time,
    cycles: new Map(),
    programs: new Map(),
    incidents: new Map(),
    unprotected: new Map(),
    samples: [],
    released: { textures: 0, bytes: 0 },
  }));
  context.firstTime = Math.min(context.firstTime, time);
  return context;
}

function cycleOf(realm: Realm, event: { contextId: string; cycle: number; time: number }): Cycle {
  const context = contextOf(realm, event);
  const { cycle: number, time } = event;
  const cycle = ensure(context.cycles, number, () => ({ context, number, time, findings: new Set<Finding>() }));
  cycle.time = Math.min(cycle.time, time);
  if (!context.lastCycle || number > context.lastCycle.number) context.lastCycle = cycle;
  return cycle;
}

function programOf(realm: Realm, event: EventOf<'program' | 'programDeleted'>) {
  const context = contextOf(realm, event);
  return ensure(context.programs, event.programId, () => ({ context, id: event.programId, deleted: false }));
}

function incidentOf(realm: Realm, event: EventOf<'outOfMemory' | 'errorsFolded'>) {
  const context = contextOf(realm, event);
  return ensure(context.incidents, event.incident, () => ({ context }));
}

function keepLatest<Slot extends string, T extends Envelope>(
  holder: { [K in Slot]?: NoInfer<T> },
  slot: Slot,
  event: T,
) {
  holder[slot] = later<T>(holder[slot], event);
}

function recordCause(event: EventOf<'contextLost' | 'causeRevised'>, realm: Realm) {
  keepLatest(cycleOf(realm, event), 'diagnosis', event);
}

function recordFinding(event: EventOf<'finding'>, realm: Realm) {
  const { contextId, cycle: number, time } = event;
  const context = contextId === undefined ? undefined : contextOf(realm, { contextId, time });
  // Cycles count from 1: a finding from before the first loss belongs to none.
  const cycle = context && number ? cycleOf(realm, { contextId: context.id, cycle: number, time }) : undefined;
  const finding = ensure(realm.findings, event.key, (): Finding => ({ latest: event }));
  if (later(finding.latest, event) !== event) return;
  finding.cycle?.findings.delete(finding);
  Object.assign(finding, { latest: event, context, cycle });
  if (event.count > 0) cycle?.findings.add(finding);
}

type Handler<T extends EventType> = (event: EventOf<T>, realm: Realm, session: Session) => void;

const HANDLERS: { [T in EventType]: Handler<T> } = {
  realm: (event, realm) => keepLatest(realm, 'info', event),
  faults(event, realm) {
    keepLatest(realm, 'faults', event);
    if (event.seq < (realm.firstFaults?.seq ?? Infinity)) realm.firstFaults = event;
  },
  contextCreated: (event, realm) => keepLatest(contextOf(realm, event), 'created', event),
  contextConfigured: (event, realm) => keepLatest(contextOf(realm, event), 'configured', event),
  canvasOrigins: (event, realm) => keepLatest(contextOf(realm, event), 'origins', event),
  contextCollected: (event, realm) => keepLatest(contextOf(realm, event), 'collected', event),
  contextCreationFailed: (event, _realm, session) => session.creationFailures.push(event),
  contextLost(event, realm) {
    keepLatest(cycleOf(realm, event), 'lost', event);
    recordCause(event, realm);
  },
  causeRevised: recordCause,
  handOver: (event, realm) => keepLatest(cycleOf(realm, event), 'handOver', event),
  contextRestored: (event, realm) => keepLatest(cycleOf(realm, event), 'restored', event),
  verdict: (event, realm) => keepLatest(cycleOf(realm, event), 'verdict', event),
  unprotected(event, realm) {
    const { unprotected } = contextOf(realm, event);
    unprotected.set(event.reason, later(unprotected.get(event.reason), event));
  },
  finding: recordFinding,
  program: (event, realm) => keepLatest(programOf(realm, event), 'link', event),
  programDeleted(event, realm) {
    programOf(realm, event).deleted = true;
  },
  memory(event, realm) {
    const context = contextOf(realm, event);
    context.samples.push(event);
    keepLatest(context, 'memory', event);
    if (event.largest) keepLatest(context, 'withLargest', event);
    if (event.sites) keepLatest(context, 'withSites', event);
  },
  outOfMemory: (event, realm) => keepLatest(incidentOf(realm, event), 'event', event),
  errorsFolded: (event, realm) => keepLatest(incidentOf(realm, event), 'folded', event),
  memoryReleased(event, realm) {
    const { released } = contextOf(realm, event);
    released.textures += event.textures;
    released.bytes += event.bytes;
  },
  unmonitored: (event, { unmonitored }) => unmonitored.set(event.key, later(unmonitored.get(event.key), event)),
  dropped: ({ reason, count }, _realm, { dropped }) => dropped.set(reason, (dropped.get(reason) ?? 0) + count),
};

/** Adds a validated event to the session, in constant time. One that the session already has changes nothing. */
export function applyEvent(session: Session, event: VitalsEvent): void {
  const realm = ensure(session.realms, event.realm, () => ({
    id: event.realm,
    seen: new Set<number>(),
    contexts: new Map(),
    findings: new Map(),
    unmonitored: new Map(),
  }));
  if (realm.seen.has(event.seq)) return;
  realm.seen.add(event.seq);
  session.events.push(event);
  session.firstTime = Math.min(session.firstTime, event.time);
  session.lastTime = Math.max(session.lastTime, event.time);
  (HANDLERS[event.type] as (event: VitalsEvent, realm: Realm, session: Session) => void)(event, realm, session);
}

export function reduce(events: Iterable<VitalsEvent>): Session {
  const session = createSession();
  for (const event of events) applyEvent(session, event);
  return session;
}

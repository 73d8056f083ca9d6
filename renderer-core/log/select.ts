/** Ordered lists and derived facts. Their order depends on the events alone, not on when each arrived. */
import type { EventOf, Faults, Mode } from './events.ts';
import type { Context, Cycle, Finding, Incident, Program, Realm, Session } from './session.ts';
import { FINDINGS, SEVERITIES } from './wording/findings.ts';

export type LinkedProgram = Program & { link: EventOf<'program'> };
export type ReportedIncident = Incident & { event: EventOf<'outOfMemory'> };

const REALM_ORDER = ['page', 'frame', 'worker', undefined];
const byId = (a: { id: string }, b: { id: string }) => a.id.localeCompare(b.id, 'en', { numeric: true });

/** The page, then its frames, then its workers. */
export function realmsOf(session: Session): Realm[] {
  const rank = (realm: Realm) => REALM_ORDER.indexOf(realm.info?.kind);
  return [...session.realms.values()].sort((a, b) => rank(a) - rank(b) || byId(a, b));
}

export function contextsIn(realm: Realm): Context[] {
  return [...realm.contexts.values()].sort((a, b) => a.firstTime - b.firstTime || byId(a, b));
}

export const contextsOf = (session: Session): Context[] => realmsOf(session).flatMap(contextsIn);

export const cyclesIn = (context: Context): Cycle[] => [...context.cycles.values()].sort((a, b) => a.number - b.number);

/** Oldest first. */
export function cyclesOf(session: Session): Cycle[] {
  return contextsOf(session)
    .flatMap(cyclesIn)
    .sort((a, b) => a.time - b.time);
}

export const severityRank = ({ latest }: Finding): number => SEVERITIES.indexOf(FINDINGS[latest.code].severity);

const CODES = Object.keys(FINDINGS);
const codeRank = ({ latest }: Finding): number => CODES.indexOf(latest.code);

/** The most serious first, and a cause before its effects. */
export function sortFindings(findings: Iterable<Finding>): Finding[] {
  return [...findings].sort(
    (a, b) => severityRank(a) - severityRank(b) || codeRank(a) - codeRank(b) || (a.latest.key < b.latest.key ? -1 : 1),
  );
}

export function findingsOf(session: Session): Finding[] {
  const all = realmsOf(session).flatMap((realm) => [...realm.findings.values()]);
  return sortFindings(all.filter(({ latest }) => latest.count > 0));
}

/** Includes deleted programs. */
export function programsOf(session: Session): LinkedProgram[] {
  return contextsOf(session).flatMap(({ programs }) =>
    [...programs.values()].filter((program): program is LinkedProgram => !!program.link).sort((a, b) => a.id - b.id),
  );
}

/** Oldest first. */
export function incidentsOf(contexts: Context[]): ReportedIncident[] {
  return contexts
    .flatMap(({ incidents }) => [...incidents.values()])
    .filter((incident): incident is ReportedIncident => !!incident.event)
    .sort((a, b) => a.event.time - b.event.time || a.event.seq - b.event.seq);
}

export function unmonitoredOf(session: Session): EventOf<'unmonitored'>[] {
  return realmsOf(session).flatMap(({ unmonitored }) => [...unmonitored.values()].filter((event) => !event.resolved));
}

/** What any realm last reported as armed. Reports from before `since` are left out, as their frame may be gone. */
export function armedFaults(session: Session, since = 0): Faults {
  const armed = realmsOf(session).flatMap(({ faults }) =>
    faults && faults.time >= since ? Object.entries(faults.armed) : [],
  );
  return Object.fromEntries(armed.filter(([, value]) => value));
}

export const pageOf = (session: Session): EventOf<'realm'> | undefined => realmsOf(session)[0]?.info;

export const labelOf = ({ configured, created, id }: Context): string =>
  (configured ?? created)?.label ?? `Context ${id}`;

/** Numbers the labels that occur more than once, in order. */
export function numbered(labels: string[]): string[] {
  const counts = new Map<string, number>();
  const numbers = labels.map((label) => counts.set(label, (counts.get(label) ?? 0) + 1).get(label));
  return labels.map((label, index) => (counts.get(label) === 1 ? label : `${label} (${numbers[index]})`));
}

/** Names that tell these contexts apart, even where their canvases have no ids. */
export function namesOf(contexts: Context[]): Map<Context | undefined, string> {
  const byAge = [...contexts].sort((a, b) => a.firstTime - b.firstTime);
  return new Map(numbered(byAge.map(labelOf)).map((name, index) => [byAge[index], name]));
}

export const isDevice = ({ created }: Context): boolean => created?.api === 'webgpu';

export const nameOf = ({ link, id }: LinkedProgram): string => link.name || `Program ${id}`;

/** A context is protected only if it was made in `protect` and its realm still is in it. */
export function modeOf({ created, realm, unprotected }: Context): Mode | undefined {
  if (unprotected.has('installedLate') || realm.info?.mode === 'observe') return 'observe';
  return created?.mode ?? realm.info?.mode;
}

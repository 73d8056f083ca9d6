import type { EventOf, VitalsEvent } from '../events.ts';
import { scrubText } from '../scrub.ts';
import { describeBrowser } from './browser.ts';
import type { IncidentOutcome, IncidentReport, VisitReport } from './types.ts';
import { REPORT_FORMAT, REPORT_VERSION, TEXT_LIMITS } from './version.ts';

/** One failure reaches all of a page's contexts within this long, even if a handler blocks until the GPU is back. */
const TOGETHER_MS = 3000;
/** How long a restore, or a better verdict than the first, may take to come. */
const PATIENCE_MS = 15_000;

const WORST_FIRST: IncidentOutcome[] = [
  'failed',
  'partly',
  'interrupted',
  'unknown',
  'restored',
  'recovered',
  'survived',
];

/** What is known of a context. */
type Watched = Pick<IncidentReport, 'api' | 'mode' | 'gpu' | 'label' | 'memUsed'>;

/** One context's part in an incident. */
interface Part extends Watched, Pick<IncidentReport, 'cause' | 'outcome' | 'recoveredBy'> {
  contextId: string;
  /** Absent while memory has run out but the context lives. */
  cycle?: number;
  outageMs?: number;
  firstGoodFrameMs?: number;
  /** When the outcome becomes final, unless another event comes first. */
  finalAt: number;
  /** When the page made a context on a canvas of the same name. */
  replacedAt?: number;
}

export interface Visit {
  visitId: string;
  userAgent: string;
  settings: { release?: string };
  /** False for a context that only probes the GPU, and for one whose canvas the page has removed. */
  isInUse(contextId: string): boolean;
  /** Whether a verdict will follow a restore. */
  judges(): boolean;
}

/** Control characters and halves of surrogate pairs would take six bytes each in JSON. */
const shorten = (text: string, length: number): string =>
  scrubText(text)
    .slice(0, length)
    .replace(/[\p{Cc}\p{Cs}]/gu, ' ');

/** Turns one visit's events into reports. The page feeds it as they happen, and the command from a session log. */
export function createReporter({ visitId, userAgent, settings, isInUse, judges }: Visit) {
  const contexts = new Map<string, Watched>();
  /** The incidents that have not been reported, oldest first. */
  const open: { time: number; parts: Part[] }[] = [];
  const reportedCauses: Part['cause'][] = [];
  let isCounted = false;

  const openParts = () => open.flatMap(({ parts }) => parts);

  function join({ contextId, cycle, cause = 'outOfMemory', time }: EventOf<'contextLost'>, context: Watched): void {
    if (cause === 'deliberate' || !isInUse(contextId)) return;
    let incident = open[open.length - 1];
    let part = incident?.parts.find((part) => part.contextId === contextId);
    if (!incident || time - incident.time > TOGETHER_MS || (cycle && part?.cycle)) {
      incident = { time, parts: [] };
      open.push(incident);
      part = undefined;
    }
    // Running out of memory and the loss that goes with it are one part.
    if (part) part.cause = 'outOfMemory';
    else {
      part = { ...context, contextId, cause, outcome: 'survived', recoveredBy: null, finalAt: time };
      incident.parts.push(part);
    }
    if (cycle) Object.assign(part, { cycle, outcome: 'interrupted', finalAt: time + PATIENCE_MS });
  }

  function add(event: VitalsEvent): void {
    const { contextId, cycle, time } = event as EventOf<'contextLost'>;
    if (event.type === 'contextCreated') {
      const { api, mode, gpu, label } = event;
      contexts.set(contextId, { api, mode, gpu: gpu.renderer, label, memUsed: null });
      for (const part of openParts()) if (part.label === label) part.replacedAt = time;
    }
    const context = contexts.get(contextId);
    if (!context) return;
    const part = openParts().find((part) => part.contextId === contextId && part.cycle === cycle);
    const update = (changes: Partial<Part>, isFinal?: boolean) =>
      part && Object.assign(part, changes, { finalAt: isFinal ? time : time + PATIENCE_MS });

    if ('memUsed' in event) context.memUsed = event.memUsed;
    switch (event.type) {
      case 'contextConfigured':
        context.label = event.label;
        break;
      case 'contextCollected':
        contexts.delete(contextId);
        break;
      case 'contextLost':
      case 'outOfMemory':
        join(event as EventOf<'contextLost'>, context);
        break;
      case 'causeRevised':
        // The page may dispose of a context that is already lost, which does not undo the loss.
        if (part && event.cause !== 'deliberate' && part.cause !== 'outOfMemory') part.cause = event.cause;
        break;
      case 'handOver':
        update({ outcome: 'interrupted', recoveredBy: null });
        break;
      case 'contextRestored':
        context.gpu = event.gpu.renderer;
        update({ outcome: 'restored', recoveredBy: event.recoveredBy, outageMs: event.outageMs }, !judges());
        break;
      case 'verdict': {
        const { verdict, recoveredBy, firstGoodFrameMs } = event;
        update({ outcome: verdict, recoveredBy, firstGoodFrameMs }, verdict === 'recovered' || !recoveredBy);
      }
    }
  }

  const reportOf = (time: number, { api, mode, gpu }: Watched): VisitReport => ({
    format: REPORT_FORMAT,
    formatVersion: REPORT_VERSION,
    kind: 'visit',
    visitId,
    time,
    release: shorten(settings.release ?? '', TEXT_LIMITS.release),
    ...describeBrowser(userAgent),
    gpu: shorten(gpu, TEXT_LIMITS.gpu),
    api,
    mode,
  });

  /** A context that has not come back has failed once its time is up, unless the page has no more use for it. */
  function standingOf(part: Part, lostAt: number, now: number): Part {
    const { cycle, recoveredBy, contextId, replacedAt, finalAt } = part;
    if (!cycle || recoveredBy) return part;
    if (isInUse(contextId))
      return part.outcome === 'interrupted' && now >= finalAt ? { ...part, outcome: 'failed' } : part;
    if (replacedAt) return { ...part, outcome: 'restored', recoveredBy: 'page', outageMs: replacedAt - lostAt };
    return { ...part, outcome: 'interrupted' };
  }

  /** How the open incidents stand. */
  function pending(now: number): IncidentReport[] {
    const causes = [...reportedCauses];
    return open.map((incident) => {
      const rank = ({ outcome }: Part) => WORST_FIRST.indexOf(outcome);
      const parts = incident.parts.map((part) => standingOf(part, incident.time, now));
      const worst = parts.reduce((a, b) => (rank(b) < rank(a) ? b : a));
      const { outcome, recoveredBy, label, memUsed } = worst;
      const { cause } = parts.find(({ cause }) => cause === 'outOfMemory') ?? worst;
      const slowestMs = Math.max(...parts.map(({ outageMs = 0, firstGoodFrameMs = 0 }) => outageMs + firstGoodFrameMs));
      return {
        ...reportOf(incident.time, worst),
        kind: 'incident',
        cause,
        outcome,
        recoveredBy,
        recoveryMs: outcome === 'recovered' || outcome === 'restored' ? Math.round(slowestMs) : null,
        label: shorten(label, TEXT_LIMITS.label),
        contextsLost: parts.filter(({ cycle }) => cycle).length,
        memUsed: memUsed === null ? null : Math.round(parts.reduce((sum, part) => sum + (part.memUsed ?? 0), 0)),
        nth: causes.push(cause),
        nthOfCause: causes.filter((other) => other === cause).length,
      };
    });
  }

  /** The reports that are due, each once and in order. With `all`, that is every one. */
  function take(now: number, all?: boolean): (VisitReport | IncidentReport)[] {
    const undecided = open.findIndex(
      ({ time, parts }) => !all && (now < time + TOGETHER_MS || parts.some(({ finalAt }) => now < finalAt)),
    );
    const first = !isCounted && (openParts()[0] ?? [...contexts].find(([id]) => isInUse(id))?.[1]);
    const incidents = pending(now).slice(0, undecided < 0 ? undefined : undecided);
    open.splice(0, incidents.length);
    for (const { cause } of incidents) reportedCauses.push(cause);
    if (!first) return incidents;
    isCounted = true;
    return [reportOf(now, first), ...incidents];
  }

  /** A hidden page may get neither a restore nor a frame, so that time does not count against it. */
  function postpone(now: number): void {
    for (const part of openParts()) if (part.outcome !== 'recovered') part.finalAt = now + PATIENCE_MS;
  }

  return { add, take, pending, postpone };
}

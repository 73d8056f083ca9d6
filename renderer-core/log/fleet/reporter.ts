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
  outageMs: number;
  firstGoodFrameMs: number;
  /** Absent while memory has run out but the context lives. */
  cycle?: number;
  /** When the outcome becomes final, unless another event comes first. */
  finalAt: number;
}

export interface Incident {
  time: number;
  parts: Part[];
}

export interface Visit {
  visitId: string;
  release: string;
  userAgent: string;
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
export class Reporter {
  /** Oldest first. */
  readonly open: Incident[] = [];
  readonly contexts = new Map<string, Watched>();
  private readonly closedCauses: Part['cause'][] = [];

  constructor(private readonly visit: Visit) {}

  add(event: VitalsEvent): void {
    const { time } = event;
    const { contextId, cycle } = event as EventOf<'contextLost'>;
    if (event.type === 'contextCreated') {
      const { api, mode, gpu, label } = event;
      this.contexts.set(contextId, { api, mode, gpu: gpu.renderer, label, memUsed: null });
    }
    const context = this.contexts.get(contextId);
    if (!context) return;
    const update = (changes: Partial<Part>, waitMs?: number): void => {
      for (const { parts } of this.open) {
        const part = parts.find((part) => part.contextId === contextId && part.cycle === cycle);
        if (part) Object.assign(part, changes, waitMs && { finalAt: time + waitMs });
      }
    };

    if ('memUsed' in event) context.memUsed = Math.round(event.memUsed);
    if (event.type === 'contextConfigured') context.label = event.label;
    else if (event.type === 'contextCollected') this.contexts.delete(contextId);
    else if (event.type === 'outOfMemory') this.join(event, context, 'outOfMemory');
    else if (event.type === 'contextLost' && event.cause !== 'deliberate') this.join(event, context, event.cause);
    else if (event.type === 'causeRevised' && event.cause !== 'deliberate') update({ cause: event.cause });
    else if (event.type === 'handOver') update({ outcome: 'interrupted', recoveredBy: null }, PATIENCE_MS);
    else if (event.type === 'contextRestored') {
      const { recoveredBy, outageMs, gpu } = event;
      context.gpu = gpu.renderer;
      const waitMs = this.visit.judges() ? PATIENCE_MS : 1;
      update({ outcome: 'restored', recoveredBy, outageMs }, waitMs);
    } else if (event.type === 'verdict') {
      const { verdict, recoveredBy, firstGoodFrameMs = 0 } = event;
      const mayImprove = recoveredBy && verdict !== 'recovered';
      update({ outcome: verdict, recoveredBy, firstGoodFrameMs }, mayImprove ? PATIENCE_MS : 1);
    }
  }

  private join(event: EventOf<'contextLost' | 'outOfMemory'>, context: Watched, cause: Part['cause']): void {
    const { contextId, cycle, time } = event as EventOf<'contextLost'>;
    if (!this.visit.isInUse(contextId)) return;
    let incident = this.open[this.open.length - 1];
    const earlier = incident?.parts.find((part) => part.contextId === contextId);
    const isLostAgain = cycle && earlier?.cycle;
    if (!incident || time - incident.time > TOGETHER_MS || isLostAgain) {
      incident = { time, parts: [] };
      this.open.push(incident);
    } else if (earlier) {
      // Running out of memory and the loss that goes with it are one part.
      if (cycle) Object.assign(earlier, { cycle, outcome: 'interrupted', finalAt: time + PATIENCE_MS });
      earlier.cause = 'outOfMemory';
      return;
    }
    incident.parts.push({
      ...context,
      contextId,
      cycle,
      cause,
      outcome: cycle ? 'interrupted' : 'survived',
      recoveredBy: null,
      outageMs: 0,
      firstGoodFrameMs: 0,
      finalAt: time + (cycle ? PATIENCE_MS : TOGETHER_MS),
    });
  }

  visitReport(time: number, { api, mode, gpu }: Pick<Watched, 'api' | 'mode' | 'gpu'>): VisitReport {
    const { visitId, release, userAgent } = this.visit;
    return {
      format: REPORT_FORMAT,
      formatVersion: REPORT_VERSION,
      kind: 'visit',
      visitId,
      time: Math.round(time),
      release: shorten(release, TEXT_LIMITS.release),
      ...describeBrowser(userAgent),
      gpu: shorten(gpu, TEXT_LIMITS.gpu),
      api,
      mode,
    };
  }

  /** How the open incidents stand at `now`. */
  pending(now: number): IncidentReport[] {
    const causes = [...this.closedCauses];
    return this.open.map(({ time, parts }) => {
      // A context that is still lost when its time is up has failed.
      const outcomeOf = ({ outcome, finalAt }: Part) =>
        outcome === 'interrupted' && now >= finalAt ? 'failed' : outcome;
      const rank = (part: Part) => WORST_FIRST.indexOf(outcomeOf(part));
      const worst = parts.reduce((a, b) => (rank(b) < rank(a) ? b : a));
      const { cause } = parts.find((part) => part.cause === 'outOfMemory') ?? worst;
      const outcome = outcomeOf(worst);
      const isBack = outcome === 'recovered' || outcome === 'restored';
      const slowestMs = Math.max(0, ...parts.map((part) => part.outageMs + part.firstGoodFrameMs));
      return {
        ...this.visitReport(time, worst),
        kind: 'incident',
        cause,
        outcome,
        recoveredBy: worst.recoveredBy,
        recoveryMs: isBack ? Math.round(slowestMs) : null,
        label: shorten(worst.label, TEXT_LIMITS.label),
        contextsLost: parts.filter(({ cycle }) => cycle).length,
        memUsed: worst.memUsed === null ? null : parts.reduce((sum, { memUsed }) => sum + (memUsed ?? 0), 0),
        nth: causes.push(cause),
        nthOfCause: causes.filter((other) => other === cause).length,
      };
    });
  }

  /** Closes the incidents whose outcome is final, in order; with `all`, every one. */
  take(now: number, all?: boolean): IncidentReport[] {
    const isUndecided = ({ time, parts }: Incident) =>
      now < time + TOGETHER_MS || parts.some(({ finalAt }) => now < finalAt);
    const undecided = all ? -1 : this.open.findIndex(isUndecided);
    const reports = this.pending(now).slice(0, undecided < 0 ? undefined : undecided);
    this.open.splice(0, reports.length);
    for (const { cause } of reports) this.closedCauses.push(cause);
    return reports;
  }
}

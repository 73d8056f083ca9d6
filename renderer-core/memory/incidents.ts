import type { Context } from '../context.ts';
import { reportFinding } from '../diagnosis/findings.ts';
import * as GL from '../gl/constants.ts';
import type { Activity, EventPayloads } from '../log/events.ts';
import { timing } from '../platform.ts';
import type { Cycle } from '../recovery/cycle.ts';
import type { Resource } from '../resources/resource.ts';
import { reportWorkingSet } from './clean-up.ts';
import { ASSUMED_TO_FIT } from './repair.ts';
import { reportMemory } from './reports.ts';
import { BURST_MS, megabytes, UNLIMITED } from './state.ts';

const MAX_LISTED = 20;
/** An allocation older than this did not come just before a loss. */
const RECENT_MS = 5000;
/** Less growth than this before a loss is no reason to blame memory, unless the threshold was passed. */
const SUSPICIOUS_BYTES = 16 * 2 ** 20;
/** A failure this soon after another, with no rest between them, is the same incident. */
const SAME_INCIDENT_MS = 5000;
/** Errors count as an incident's echo until none has come for this long. */
const ECHO_MS = 10_000;
const FOLD_EVERY_MS = 1000;

const ERROR_NAMES: Record<number, string | undefined> = {
  [GL.INVALID_ENUM]: 'INVALID_ENUM',
  [GL.INVALID_VALUE]: 'INVALID_VALUE',
  [GL.INVALID_OPERATION]: 'INVALID_OPERATION',
  [GL.OUT_OF_MEMORY]: 'OUT_OF_MEMORY',
  [GL.INVALID_FRAMEBUFFER_OPERATION]: 'INVALID_FRAMEBUFFER_OPERATION',
};

interface Incident {
  number: number;
  /** Further failures belong to it. */
  open: boolean;
  /** The next `OUT_OF_MEMORY` for the page may be the one that began it. */
  fresh: boolean;
  failedAt: number;
  errorAt: number;
  errors: Record<string, number>;
  unreported: boolean;
  reportedAt: number;
}

const incidents = new WeakMap<Context, Incident>();

function allocationOf(resource: Resource, time: number, bytes: number, note = ''): Activity {
  const { label, stack } = resource.summary();
  return { kind: 'allocation', time, detail: label + note, bytes, stack };
}

/** The latest allocations after `since`, the oldest first. */
const allocationsSince = (context: Context, since: number, except?: Resource): Activity[] =>
  context
    .resources()
    .filter((resource) => resource.entry.grewAt > since && resource !== except)
    .sort((a, b) => a.entry.grewAt - b.entry.grewAt || a.entry.allocation - b.entry.allocation)
    .slice(-MAX_LISTED)
    .map((resource) => allocationOf(resource, resource.entry.grewAt, resource.entry.growth));

function begin(
  context: Context,
  source: EventPayloads['outOfMemory']['source'],
  evidence: string[],
  allocations: Activity[],
): void {
  const { host, shadow } = context;
  const now = timing.date();
  reportFolded(context, true);
  const number = (incidents.get(context)?.number ?? 0) + 1;
  incidents.set(context, {
    number,
    open: true,
    fresh: true,
    failedAt: now,
    errorAt: now,
    errors: {},
    unreported: false,
    reportedAt: 0,
  });
  reportMemory(context, true);
  host.emit('outOfMemory', {
    contextId: context.id,
    incident: number,
    memUsed: shadow.memUsed,
    criticalThreshold: host.settings.criticalThreshold,
    source,
    evidence,
    allocations,
  });
}

/** The driver refused an allocation: `bytes` for `resource`, if we know which. */
export function reportOutOfMemory(context: Context, resource?: Resource, bytes = 0): void {
  const { memory, shadow } = context;
  const { simulated } = memory;
  const incident = incidents.get(context);
  const now = timing.date();
  memory.simulated = false;
  if (incident?.open && now - incident.failedAt < SAME_INCIDENT_MS) {
    incident.failedAt = now;
    incident.fresh = false;
    return;
  }
  const allocations = allocationsSince(context, 0, resource);
  const failed = resource && allocationOf(resource, now, bytes, ' (failed)');
  if (failed) allocations.push(failed);
  const blamed = allocations.slice(-1).pop();
  const detail = failed
    ? `${megabytes(bytes)} for a ${resource.summary().label} was refused, with ${megabytes(shadow.resident)} resident.`
    : `getError gave OUT_OF_MEMORY.${blamed ? ` The last allocation was ${megabytes(blamed.bytes ?? 0)} for a ${blamed.detail}.` : ''}`;
  begin(context, simulated ? 'simulated' : 'reported', [detail], allocations);
  reportFinding(context, 'allocationFailed', '', () => ({ detail, stack: blamed?.stack }));
}

/** Counts an error of the page's under the incident that it follows. */
export function foldError(context: Context, code: number): void {
  const incident = incidents.get(context);
  const name = ERROR_NAMES[code];
  if (!incident || !name || timing.date() - incident.errorAt > ECHO_MS) return;
  incident.errorAt = timing.date();
  if (code === GL.OUT_OF_MEMORY && incident.fresh) incident.fresh = false;
  else {
    incident.errors[name] = (incident.errors[name] ?? 0) + 1;
    incident.unreported = true;
  }
}

export function reportFolded(context: Context, atRest: boolean): void {
  const incident = incidents.get(context);
  if (!incident) return;
  if (atRest) incident.open = false;
  if (!incident.unreported || (!atRest && timing.date() - incident.reportedAt < FOLD_EVERY_MS)) return;
  incident.unreported = false;
  incident.reportedAt = timing.date();
  context.host.emit('errorsFolded', {
    contextId: context.id,
    incident: incident.number,
    errors: { ...incident.errors },
  });
}

/** Chromium turns a failed allocation into a loss and says nothing, so a loss straight after growth is suspect. */
export function explainLoss(context: Context, cycle: Cycle): void {
  const { memory, shadow, host } = context;
  const { resident } = shadow;
  const { label } = cycle;
  const now = timing.date();
  const allocations = allocationsSince(context, now - RECENT_MS);
  cycle.preceding = [...cycle.preceding, ...allocations].sort((a, b) => a.time - b.time);

  const simulated = label.cause === 'outOfMemory';
  if (!simulated && label.certain) return;
  let grown = 0;
  for (const entry of shadow.ledger) if (now - entry.grewAt <= BURST_MS) grown += entry.growth;
  // Storage that only replaced other storage is no growth.
  grown = Math.min(grown, resident - memory.residentBeforeBurst);
  const failed = now - (incidents.get(context)?.failedAt ?? 0) <= BURST_MS;
  const pastLimit = grown > 0 && resident > Math.min(host.settings.criticalThreshold, memory.ceiling);
  if (!simulated && !failed && !pastLimit && grown < SUSPICIOUS_BYTES) return;

  const evidence = [
    failed && !simulated
      ? 'An allocation had just failed with OUT_OF_MEMORY.'
      : `GPU memory grew by ${megabytes(grown)} to ${megabytes(resident)} in the ${BURST_MS / 1000} s before the loss.`,
    ...label.evidence,
  ];
  cycle.label = { ...label, cause: 'outOfMemory', evidence };
  if (simulated || !failed) begin(context, simulated ? 'simulated' : 'suspected', evidence, allocations);
  if (memory.firm && resident > memory.ceiling && context.protecting) {
    reportWorkingSet(context, resident, 'the GPU gives');
    // Each recovery holds for a few frames, but this is still a loop.
    cycle.strikes = Math.max(cycle.strikes, ++memory.overruns);
  }
  const fitted = Math.min(resident * ASSUMED_TO_FIT, resident - memory.lastGrowth);
  // A single suspicion is not worth releasing what frames use.
  memory.noteFailure(fitted, resident - fitted, simulated || memory.ceiling < UNLIMITED);
  context.rebuildOnDemand = true;
}

import { reportFinding } from '../diagnosis/findings.ts';
import type { Cycle } from '../lifecycle/cycle.ts';
import type { Gpu } from '../lifecycle/gpu.ts';
import { Hook } from '../lifecycle/hooks.ts';
import type { Activity, EventPayloads } from '../log/events.ts';
import { timing } from '../platform/timing.ts';
import { reportWorkingSet } from './eviction.ts';
import { ledgerOf, objectsOf, type Tracked } from './ledger.ts';
import { ASSUMED_TO_FIT, BURST_MS, megabytes, memoryOf, noteFailure, UNLIMITED } from './state.ts';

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

const incidents = new WeakMap<Gpu, Incident>();

/** Just before an `outOfMemory` event. */
export const ranOutOfMemory = new Hook<Gpu>();

function allocationOf(resource: Tracked, time: number, bytes: number, note = ''): Activity {
  const { label, stack } = resource.summary();
  return { kind: 'allocation', time, detail: label + note, bytes, stack };
}

/** The latest allocations after `since`, the oldest first. */
const allocationsSince = (gpu: Gpu, since: number, except?: Tracked): Activity[] =>
  objectsOf(gpu)
    .filter((resource) => resource.entry.grewAt > since && resource !== except)
    .sort((a, b) => a.entry.grewAt - b.entry.grewAt || a.entry.allocation - b.entry.allocation)
    .slice(-MAX_LISTED)
    .map((resource) => allocationOf(resource, resource.entry.grewAt, resource.entry.growth));

function begin(
  gpu: Gpu,
  source: EventPayloads['outOfMemory']['source'],
  evidence: string[],
  allocations: Activity[],
): void {
  const { host } = gpu;
  const now = timing.date();
  reportFolded(gpu, true);
  const number = (incidents.get(gpu)?.number ?? 0) + 1;
  incidents.set(gpu, {
    number,
    open: true,
    fresh: true,
    failedAt: now,
    errorAt: now,
    errors: {},
    unreported: false,
    reportedAt: 0,
  });
  ranOutOfMemory.notify(gpu);
  host.emit('outOfMemory', {
    contextId: gpu.id,
    incident: number,
    memUsed: ledgerOf(gpu).memUsed,
    criticalThreshold: host.settings.criticalThreshold,
    source,
    evidence,
    allocations,
  });
}

/** The driver refused an allocation: `bytes` for `resource`, if we know which. */
export function reportOutOfMemory(gpu: Gpu, resource?: Tracked, bytes = 0): void {
  const memory = memoryOf(gpu);
  const { simulated } = memory;
  const incident = incidents.get(gpu);
  const now = timing.date();
  memory.simulated = false;
  if (incident?.open && now - incident.failedAt < SAME_INCIDENT_MS) {
    incident.failedAt = now;
    incident.fresh = false;
    return;
  }
  const allocations = allocationsSince(gpu, 0, resource);
  const failed = resource && allocationOf(resource, now, bytes, ' (failed)');
  if (failed) allocations.push(failed);
  const blamed = allocations.slice(-1).pop();
  const detail = failed
    ? `${megabytes(bytes)} for a ${resource.summary().label} was refused, with ${megabytes(ledgerOf(gpu).resident)} resident.`
    : `The browser reported that GPU memory ran out.${blamed ? ` The last allocation was ${megabytes(blamed.bytes ?? 0)} for a ${blamed.detail}.` : ''}`;
  begin(gpu, simulated ? 'simulated' : 'reported', [detail], allocations);
  reportFinding(gpu, 'allocationFailed', '', () => ({ detail, stack: blamed?.stack }));
}

/** Counts an error of the page's under the incident that it follows. */
export function foldError(gpu: Gpu, name: string): void {
  const incident = incidents.get(gpu);

  if (!incident || timing.date() - incident.errorAt > ECHO_MS) return;
  incident.errorAt = timing.date();
  if (name === 'OUT_OF_MEMORY' && incident.fresh) incident.fresh = false;
  else {
    incident.errors[name] = (incident.errors[name] ?? 0) + 1;
    incident.unreported = true;
  }
}

export function reportFolded(gpu: Gpu, atRest: boolean): void {
  const incident = incidents.get(gpu);
  if (!incident) return;
  if (atRest) incident.open = false;
  if (!incident.unreported || (!atRest && timing.date() - incident.reportedAt < FOLD_EVERY_MS)) return;
  incident.unreported = false;
  incident.reportedAt = timing.date();
  gpu.host.emit('errorsFolded', {
    contextId: gpu.id,
    incident: incident.number,
    errors: { ...incident.errors },
  });
}

/** Chromium turns a failed allocation into a loss and says nothing, so a loss straight after growth is suspect. */
export function suspectMemory(gpu: Gpu, cycle: Cycle): void {
  const { host } = gpu;
  const memory = memoryOf(gpu);
  const ledger = ledgerOf(gpu);
  const { resident } = ledger;
  const { label } = cycle;
  const now = timing.date();
  const allocations = allocationsSince(gpu, now - RECENT_MS);
  cycle.preceding = [...cycle.preceding, ...allocations].sort((a, b) => a.time - b.time);

  const simulated = label.cause === 'outOfMemory';
  if (!simulated && label.certain) return;
  let grown = 0;
  for (const entry of ledger.entries) if (now - entry.grewAt <= BURST_MS) grown += entry.growth;
  // Storage that only replaced other storage is no growth.
  grown = Math.min(grown, resident - memory.residentBeforeBurst);
  const failed = now - (incidents.get(gpu)?.failedAt ?? 0) <= BURST_MS;
  const pastLimit = grown > 0 && resident > Math.min(host.settings.criticalThreshold, memory.ceiling);
  if (!simulated && !failed && !pastLimit && grown < SUSPICIOUS_BYTES) return;

  const evidence = [
    failed && !simulated
      ? 'An allocation had just failed with OUT_OF_MEMORY.'
      : `GPU memory grew by ${megabytes(grown)} to ${megabytes(resident)} in the ${BURST_MS / 1000} s before the loss.`,
    ...label.evidence,
  ];
  cycle.label = { ...label, cause: 'outOfMemory', evidence };
  if (simulated || !failed) begin(gpu, simulated ? 'simulated' : 'suspected', evidence, allocations);
  if (memory.firm && resident > memory.ceiling && gpu.protecting) {
    reportWorkingSet(gpu, resident, 'the GPU gives');
    // Each recovery holds for a few frames, but this is still a loop.
    cycle.strikes = Math.max(cycle.strikes, ++memory.overruns);
  }
  const fitted = Math.min(resident * ASSUMED_TO_FIT, resident - memory.lastGrowth);
  // A single suspicion is not worth releasing what frames use.
  noteFailure(memory, fitted, resident - fitted, simulated || memory.ceiling < UNLIMITED);
  memoryOf(gpu).rebuildOnDemand = true;
}

import type { Gpu } from '../lifecycle/gpu.ts';
import { stateOn } from '../lifecycle/hooks.ts';
import type { Host } from '../lifecycle/host.ts';
import type { EventPayloads, FindingCode, ResourceSummary } from '../log/events.ts';
import { type Timer, timing } from '../platform/timing.ts';

/** Rows of one code in a realm. A page with a thousand stale objects must not crowd out its other findings. */
const MAX_ROWS = 100;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 10_000;

export type Finding = EventPayloads['finding'];
export type Details = Pick<Finding, 'detail'> & Partial<Pick<Finding, 'cycle' | 'count' | 'stack' | 'createdAt'>>;

interface Row {
  finding: Finding;
  changed: boolean;
  /** Set while changes are held back. */
  timer?: Timer;
}

const tableOf = stateOn(() => new Map<FindingCode, Map<string, Row>>());

export const nameOf = ({ label, id }: ResourceSummary): string => `The ${label}${id ? ` #${id}` : ''}`;

/** Each event doubles the pause before the next, so a finding that recurs every frame stays a trickle. */
function publish(host: Host, row: Row, pause: number): void {
  timing.clearTimeout(row.timer);
  row.timer = row.changed
    ? timing.setTimeout(publish, pause, host, row, Math.min(pause * 2, LONGEST_PAUSE_MS))
    : undefined;
  if (row.changed) host.emit('finding', { ...row.finding });
  row.changed = false;
}

/**
 * Counts one occurrence. `subject` tells rows of one code apart within a context, or within the realm if a host is
 * given. A function gives the details once, for the first occurrence; an object replaces them each time, and its
 * `count` is a total.
 */
export function reportFinding(
  source: Gpu | Host,
  code: FindingCode,
  subject: string | number,
  details: Details | (() => Details),
): void {
  const [host, contextId] = 'host' in source ? [source.host, source.id] : [source];
  const table = tableOf(host);
  const rows: Map<string, Row> = table.get(code) ?? new Map();
  table.set(code, rows);

  let key = `${code}:${contextId ?? ''}:${subject}`.slice(0, 250);
  const overflows = !rows.has(key) && rows.size >= MAX_ROWS;
  if (overflows) key = code;
  let row = rows.get(key);
  if (!row) {
    const detail = `Further cases, beyond the ${MAX_ROWS} that are listed.`;
    const first = overflows ? { detail } : { contextId, ...(typeof details === 'function' ? details() : details) };
    row = { finding: { key, code, count: 1, ...first }, changed: true };
    rows.set(key, row);
  } else {
    row.finding.count++;
    row.changed = true;
    if (!overflows && typeof details === 'object') Object.assign(row.finding, details);
  }
  if (!row.timer) publish(host, row, FIRST_PAUSE_MS);
}

/** Brings the counts up to date, for a reader who will not wait. */
export function flushFindings(host: Host): void {
  for (const rows of tableOf(host).values()) {
    for (const row of rows.values()) if (row.changed) publish(host, row, FIRST_PAUSE_MS);
  }
}

/** Files a finding under the context's latest cycle. */
export function reportForCycle(gpu: Gpu, code: FindingCode, subject: string | number, details: () => Details): void {
  const cycle = gpu.cycle?.number;
  reportFinding(gpu, code, `${cycle}:${subject}`, () => ({ cycle, ...details() }));
}

/** Those that stand, of one cycle or of none. */
export function findingsIn({ host, id }: Gpu, number?: number): Finding[] {
  return [...tableOf(host).values()]
    .flatMap((rows) => [...rows.values()].map(({ finding }) => finding))
    .filter(({ contextId, cycle, count }) => contextId === id && cycle === number && count > 0);
}

export function withdrawFinding({ host }: Gpu, { code, key }: Finding): void {
  const row = tableOf(host).get(code)?.get(key) as Row;
  row.finding.count = 0;
  row.changed = true;
  publish(host, row, FIRST_PAUSE_MS);
}

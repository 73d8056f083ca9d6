import type { EventOf, VitalsEvent } from '../../renderer-core/log/events.ts';
import { ownFrame } from '../../renderer-core/log/own-frame.ts';
import { shortLocation } from '../../renderer-core/log/wording/format.ts';
import type { OutOfMemorySummary } from '../panel-client.ts';

/** A session's row is written again with each batch, so it must stay small. */
const MAX_LISTED = 20;
const MAX_TEXT = 200;

export const NEVER_OUT_OF_MEMORY: OutOfMemorySummary = { count: 0, latest: [] };

function describe({
  time,
  memUsed,
  source,
  allocations,
}: EventOf<'outOfMemory'>): OutOfMemorySummary['latest'][number] {
  const last = allocations.toSorted((a, b) => a.time - b.time).at(-1);
  const frame = ownFrame(last?.stack);
  const place = frame && shortLocation(frame);
  return { time, memUsed, source, allocation: [last?.detail, place].filter(Boolean).join(', ').slice(0, MAX_TEXT) };
}

export function summariseOutOfMemory(events: VitalsEvent[]): OutOfMemorySummary {
  const found = events.filter((event) => event.type === 'outOfMemory');
  return { count: found.length, latest: found.slice(-MAX_LISTED).map(describe) };
}

export const joinSummaries = (earlier: OutOfMemorySummary, later: OutOfMemorySummary): OutOfMemorySummary => ({
  count: earlier.count + later.count,
  latest: [...earlier.latest, ...later.latest].slice(-MAX_LISTED),
});

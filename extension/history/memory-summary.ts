import type { EventOf, VitalsEvent } from '../../renderer-core/log/events.ts';
import { holdersOf } from '../../renderer-core/log/holders.ts';
import { ownFrame } from '../../renderer-core/log/own-frame.ts';
import { scrubText } from '../../renderer-core/log/scrub.ts';
import { formatBytes, shortLocation } from '../../renderer-core/log/wording/format.ts';
import { describeHoldings } from '../../renderer-core/log/wording/memory.ts';
import type { MemorySummary } from '../panel-client.ts';

/** A session's row is written again with each batch, so it must stay small. */
const MAX_LISTED = 20;
const MAX_TEXT = 200;

export const NEVER_OUT_OF_MEMORY: MemorySummary = { count: 0, latest: [] };

const inShort = (...parts: (string | undefined)[]): string =>
  scrubText(parts.filter(Boolean).join(', ')).slice(0, MAX_TEXT);

function describe({ time, memUsed, source, allocations }: EventOf<'outOfMemory'>): MemorySummary['latest'][number] {
  const last = allocations.toSorted((a, b) => a.time - b.time).at(-1);
  const frame = ownFrame(last?.stack);
  const place = frame && shortLocation(frame);
  return { time, memUsed, source, allocation: inShort(last?.detail, place) };
}

function describeHeld(sample: EventOf<'memory'>): NonNullable<MemorySummary['held']>[number] {
  const { time, memUsed, heldAt } = sample;
  const most = holdersOf([sample]).find(({ kind }) => kind !== 'unlisted');
  const holder = most
    ? inShort(
        `${formatBytes(most.bytes)} by ${most.name}`,
        most.frame && shortLocation(most.frame),
        describeHoldings(most),
      )
    : '';
  return { time, memUsed, heldAt, holder };
}

export function summariseMemory(events: VitalsEvent[]): MemorySummary {
  const found = events.filter((event) => event.type === 'outOfMemory');
  const held = events.flatMap((event) => (event.type === 'memory' && event.heldAt ? event : []));
  return {
    count: found.length,
    latest: found.slice(-MAX_LISTED).map(describe),
    held: held.slice(-MAX_LISTED).map(describeHeld),
  };
}

export const joinSummaries = (earlier: MemorySummary, later: MemorySummary): MemorySummary => ({
  count: earlier.count + later.count,
  latest: [...earlier.latest, ...later.latest].slice(-MAX_LISTED),
  held: [...(earlier.held ?? []), ...(later.held ?? [])].slice(-MAX_LISTED),
});

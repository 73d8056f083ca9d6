import * as v from 'valibot';
import type { VitalsEvent } from '../../renderer-core/log/events.ts';
import { eventSchema } from '../../renderer-core/log/schema.ts';
import { type Packed, pack } from '../history/store.ts';
import { DROP_REASONS } from '../limits.ts';
import type { Batch } from '../messages.ts';
import { scrubField } from '../scrub-field.ts';

const REASONS = Object.values(DROP_REASONS);

function parseEvent(text: string): VitalsEvent | undefined {
  try {
    return v.parse(eventSchema, JSON.parse(text), { abortEarly: true });
  } catch {
    return;
  }
}

export const packReplayed = (texts: string[]): Packed =>
  pack(
    texts.flatMap((text) => parseEvent(text) ?? []),
    scrubField,
  );

/** Keeps a batch's valid events, scrubbed of URL secrets, and counts the rest in `dropped` events. */
export function packBatch(relayId: string, batch: Batch, admits: (event: string) => boolean): Packed {
  const events: VitalsEvent[] = [];
  const dropped = { ...batch.dropped };
  for (const text of batch.events) {
    const admitted = admits(text);
    const event = admitted && parseEvent(text);
    if (event) events.push(event);
    else {
      const reason = admitted ? DROP_REASONS.invalid : DROP_REASONS.rate;
      dropped[reason] = (dropped[reason] ?? 0) + 1;
    }
  }
  REASONS.forEach((reason, index) => {
    // The same batch always gives the same `seq`, so a resent one is not counted twice.
    const seq = (batch.number - 1) * REASONS.length + index + 1;
    const count = dropped[reason];
    if (count) events.push({ type: 'dropped', realm: `relay-${relayId}`, seq, time: Date.now(), count, reason });
  });
  return pack(events, scrubField);
}

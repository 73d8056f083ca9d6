import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** A log with every event type, as format version 1 wrote it. Never edit it: every later release must open it. */
export const FORMAT_1_PATH = fileURLToPath(new URL('fixtures/format-1.json', import.meta.url));
export const format1Text = readFileSync(FORMAT_1_PATH, 'utf8');
export const format1 = () => JSON.parse(format1Text);

/** The same log as this release gives it. */
export const migrated = () => ({ ...format1(), formatVersion: 2 });

/** The fixture's first event of a type, with some fields replaced. */
export const sample = (type, fields = {}) => ({ ...format1().events.find((event) => event.type === type), ...fields });

/** Samples about cycle 1 of one context, numbered in the order given as `[type, fields]`. */
export const story = (...steps) =>
  steps.map(([type, fields], index) =>
    sample(type, { realm: 'r', seq: index + 1, time: 1000 + index, contextId: 'c', cycle: 1, ...fields }),
  );

const FREE_TEXT = new Set(
  'label detail name message renderer vendor userAgent url log evidence extensions value source reason'.split(' '),
);
const CHOICES = { handOver: 'reason', unprotected: 'reason', outOfMemory: 'source' };

/** The fixture with `text` in every field whose words a page can choose. */
export function logSaying(text) {
  const log = format1();
  const fill = (holder) => {
    for (const [key, value] of Object.entries(holder)) {
      const free = FREE_TEXT.has(key) && CHOICES[holder.type] !== key;
      if (free) holder[key] = Array.isArray(value) ? [text] : text;
      else if (value && typeof value === 'object') fill(value);
    }
  };
  fill(log);
  return log;
}

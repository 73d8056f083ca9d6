import { scrubText, scrubUrl } from '../renderer-core/log/scrub.ts';

/** A shader must stay as it is to be edited; an export scrubs it. The schema vouches for the thumbnails. */
const VERBATIM = new Set(['source', 'before', 'after']);

/** The JSON replacer that every event passes through on its way to the disk. */
export function scrubbed(key: string, value: unknown): unknown {
  if (typeof value !== 'string' || VERBATIM.has(key)) return value;
  return key === 'url' ? scrubUrl(value) : scrubText(value);
}

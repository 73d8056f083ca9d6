import { scrubText, scrubUrl } from '../renderer-core/log/scrub.ts';

/** Shader sources stay exact so that they can be edited, and are scrubbed on export. Thumbnails can only be PNGs. */
const VERBATIM = new Set(['source', 'before', 'after']);

/** The JSON replacer that every event passes through on its way to the disk. */
export function scrubField(key: string, value: unknown): unknown {
  if (typeof value !== 'string' || VERBATIM.has(key)) return value;
  return key === 'url' ? scrubUrl(value) : scrubText(value);
}

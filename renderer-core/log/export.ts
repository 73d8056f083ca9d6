import { FORMAT_VERSION, LOG_FORMAT, type SessionLog, type VitalsEvent } from './events.ts';
import { scrubText, scrubUrl } from './scrub.ts';

export interface LogContents {
  /** Default true. */
  shaderSources?: boolean;
  /** Default true. */
  thumbnails?: boolean;
}

/** A detached JSON copy of the events, with every URL scrubbed whoever wrote it. */
export function scrubEvents(
  events: readonly VitalsEvent[],
  { shaderSources = true, thumbnails = true }: LogContents = {},
): VitalsEvent[] {
  function clean(this: object, key: string, value: unknown) {
    if (typeof value !== 'string') return value;
    if (key === 'before' || key === 'after') return thumbnails ? value : undefined;
    // Only what is plainly a URL: to `scrubText`, much GLSL would look like one.
    if (key === 'source' && 'stage' in this) return shaderSources ? value.replace(/https?:\/\/[^\s*]+/g, scrubUrl) : '';
    return key === 'url' ? scrubUrl(value) : scrubText(value);
  }
  return JSON.parse(JSON.stringify(events, clean));
}

export function toSessionLog(
  url: string,
  startedAt: number,
  events: readonly VitalsEvent[],
  contents?: LogContents,
): SessionLog {
  return {
    format: LOG_FORMAT,
    formatVersion: FORMAT_VERSION,
    url: scrubUrl(url),
    startedAt,
    events: scrubEvents(events, contents),
  };
}

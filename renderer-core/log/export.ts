import { FORMAT_VERSION, LOG_FORMAT, type SessionLog, type VitalsEvent } from './events.ts';
import { scrubText, scrubUrl } from './scrub.ts';

export interface LogContents {
  /** Default true. */
  shaderSources?: boolean;
  /** Default true. */
  thumbnails?: boolean;
}

/** A deep copy of the events with every URL scrubbed, including those inside the page's own messages. */
export function scrubEvents(
  events: readonly VitalsEvent[],
  { shaderSources = true, thumbnails = true }: LogContents = {},
): VitalsEvent[] {
  function clean(this: object, key: string, value: unknown) {
    if (typeof value !== 'string') return value;
    if (key === 'before' || key === 'after') return thumbnails ? value : undefined;
    // `scrubText` would take a GLSL comment for a URL, so only http(s) URLs are scrubbed in a shader.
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

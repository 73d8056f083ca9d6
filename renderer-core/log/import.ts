import * as v from 'valibot';
import { FORMAT_VERSION, LOG_FORMAT, type SessionLog } from './events.ts';
import { LIMITS } from './limits.ts';
import { migrate } from './migrate.ts';
import { logSchema } from './schema.ts';
import { formatBytes, formatCount } from './wording/format.ts';

/** Why a file cannot be opened, in words for the user. */
export class LogError extends Error {
  override name = 'LogError';
}

const FOREIGN = 'This is not a GPU Vitals log. Choose a file saved by Export log or by exportLog().';
const QUOTED_LENGTH = 160;

const headerSchema = v.object({
  format: v.literal(LOG_FORMAT),
  formatVersion: v.optional(v.unknown()),
  events: v.optional(v.unknown()),
});

function decode(bytes: ArrayBuffer): string {
  try {
    // `stream` lets a file cut inside a character be reported as cut short.
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes, { stream: true });
  } catch {
    throw new LogError('The file is not UTF-8 text. Unpack it if it is compressed, or save it again as UTF-8.');
  }
}

function parseJson(text: string): unknown {
  if (text.trim() === '') throw new LogError('The file is empty.');
  // Refuses a large file of another kind without parsing it. A log with sorted keys starts with its events,
  // so if it is cut short it has "realm" but not the format's name.
  if (!text.includes(`"${LOG_FORMAT}"`) && !text.includes('"realm"')) throw new LogError(FOREIGN);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new LogError(`The log is cut short or damaged: ${(error as Error).message.slice(0, QUOTED_LENGTH)}.`);
  }
}

function validate(json: unknown): SessionLog {
  if (!v.is(headerSchema, json)) throw new LogError(FOREIGN);
  const { formatVersion, events } = json;
  if (typeof formatVersion === 'number' && formatVersion > FORMAT_VERSION) {
    throw new LogError(
      `The log has format version ${formatVersion}, and this release reads up to version ${FORMAT_VERSION}. Update GPU Vitals to open it.`,
    );
  }
  if (Array.isArray(events) && events.length > LIMITS.events) {
    throw new LogError(`The log has ${formatCount(events.length)} events; the limit is ${formatCount(LIMITS.events)}.`);
  }
  const result = v.safeParse(logSchema, migrate(json), { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const problem = `${v.getDotPath(issue)}: ${issue.received === 'undefined' ? 'it is missing' : issue.message}`;
  throw new LogError(`The log is damaged at ${problem.slice(0, QUOTED_LENGTH)}.`);
}

/** Reads a saved session log, or throws a `LogError`. */
export async function readLog(file: Blob): Promise<SessionLog> {
  if (file.size > LIMITS.logBytes) {
    throw new LogError(
      `The file is too large: ${formatBytes(file.size)}, and the limit is ${formatBytes(LIMITS.logBytes)}.`,
    );
  }
  return validate(parseJson(decode(await file.arrayBuffer())));
}

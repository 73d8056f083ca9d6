import { createReadStream, statSync } from 'node:fs';
import * as v from 'valibot';
import { LOG_FORMAT } from '../../renderer-core/log/events.ts';
import { reportSchema } from '../../renderer-core/log/fleet/schema.ts';
import type { Report } from '../../renderer-core/log/fleet/types.ts';
import { REPORT_FORMAT, REPORT_VERSION } from '../../renderer-core/log/fleet/version.ts';
import { migrate } from '../../renderer-core/log/migrate.ts';
import { logSchema } from '../../renderer-core/log/schema.ts';
import { reportsOfLog } from './from-log.ts';
import { readRecords } from './records.ts';
import { type Tables, Tally } from './tally.ts';

export const STANDARD_INPUT = '-';

/** What `summarize --json` prints: see docs/production.md. */
export interface Summary extends Tables {
  formatVersion: 1;
  files: number;
  reports: number;
  /** Session logs. Their visits and incidents are among `reports`. */
  logs: number;
  /** The earliest and latest report, in milliseconds since 1970. */
  from: number | null;
  to: number | null;
  badLines: { count: number; first: { file: string; line: number; reason: string } | null };
}

/** `share` is null if standard input is among the files. */
export type OnProgress = (reports: number, share: number | null) => void;

const QUOTED_LENGTH = 160;
/** No report is older than this, nor, read as seconds, newer than that. */
const EARLIEST = Date.UTC(2020, 0);
const LATEST = Date.UTC(2100, 0);

/** A server may have rewritten a time in seconds. A device whose clock was never set gives no date at all. */
const dateOf = (time: number): number | undefined =>
  time >= EARLIEST ? time : time * 1000 >= EARLIEST && time * 1000 < LATEST ? time * 1000 : undefined;

function describeIssue(what: string, [issue]: v.BaseIssue<unknown>[]): string {
  const problem = issue.received === 'undefined' ? 'it is missing' : issue.message;
  return `The ${what} is wrong at ${`${v.getDotPath(issue)}: ${problem}`.slice(0, QUOTED_LENGTH)}.`;
}

class Reader {
  readonly tally = new Tally();
  reports = 0;
  logs = 0;
  from = Infinity;
  to = -Infinity;
  /** With `persistLog`, each upload repeats the loads before it. The fullest account of a visit is kept. */
  private readonly loggedVisits = new Map<string, Report[]>();

  /** Returns what is wrong with the value, if anything. */
  take(value: unknown): string | undefined {
    const { format, formatVersion } = Object(value);
    if (format === LOG_FORMAT) return this.takeLog(value);
    if (format !== REPORT_FORMAT) return 'It is neither a report nor a session log.';
    if (typeof formatVersion === 'number' && formatVersion > REPORT_VERSION) {
      return 'The report has a newer format. Update GPU Vitals to read it.';
    }
    const result = v.safeParse(reportSchema, value, { abortEarly: true });
    if (!result.success) return describeIssue('report', result.issues);
    this.count(result.output);
  }

  private takeLog(value: unknown): string | undefined {
    const result = v.safeParse(logSchema, migrate(value), { abortEarly: true });
    if (!result.success) return describeIssue('session log', result.issues);
    this.logs++;
    for (const reports of reportsOfLog(result.output)) {
      const [{ visitId }] = reports;
      if (reports.length >= (this.loggedVisits.get(visitId)?.length ?? 0)) this.loggedVisits.set(visitId, reports);
    }
  }

  private count(report: Report): void {
    this.reports++;
    const date = dateOf(report.time);
    this.from = Math.min(this.from, date ?? Infinity);
    this.to = Math.max(this.to, date ?? -Infinity);
    this.tally.add(report);
  }

  finish(): void {
    for (const reports of this.loggedVisits.values()) for (const report of reports) this.count(report);
  }
}

function sizeOf(file: string): number {
  if (file === STANDARD_INPUT) return Number.NaN;
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) throw new Error(`There is no file "${file}".`);
  if (stats.isDirectory()) throw new Error(`"${file}" is a folder. Name its files, as in ${file}/*.`);
  return stats.isFile() ? stats.size : Number.NaN;
}

export async function summarize(files: string[], onProgress?: OnProgress): Promise<Summary> {
  const totalBytes = files.reduce((sum, file) => sum + sizeOf(file), 0);
  const reader = new Reader();
  const badLines: Summary['badLines'] = { count: 0, first: null };
  let bytesRead = 0;

  async function* chunksOf(file: string): AsyncGenerator<Buffer> {
    for await (const chunk of file === STANDARD_INPUT ? process.stdin : createReadStream(file)) {
      yield chunk;
      bytesRead += chunk.length;
      onProgress?.(reader.reports, totalBytes ? bytesRead / totalBytes : null);
    }
  }

  for (const file of files) {
    const problem = (reason: string, line: number): void => {
      badLines.count++;
      badLines.first ??= { file, line, reason };
    };
    const record = (text: string, line: number): void => {
      let value: unknown;
      try {
        value = JSON.parse(text);
      } catch {
        problem('It is not JSON in UTF-8, or is cut short.', line);
        return;
      }
      // A site may send its reports in batches.
      for (const item of Array.isArray(value) ? value : [value]) {
        const reason = reader.take(item);
        if (reason) problem(reason, line);
      }
    };
    await readRecords(chunksOf(file), { record, problem });
  }
  reader.finish();

  const { reports, logs, tally } = reader;
  const [from, to] = reader.from <= reader.to ? [reader.from, reader.to] : [null, null];
  return { formatVersion: 1, files: files.length, reports, logs, from, to, badLines, ...tally.tables() };
}

import { readFileSync } from 'node:fs';
import { validateHeaderName, validateHeaderValue } from 'node:http';
import { parseArgs } from 'node:util';
import type { BrowserContextOptions } from 'playwright-core';
import * as v from 'valibot';
import type { Mode } from '../renderer-core/log/events.ts';
import { CannotCheck } from './check/errors.ts';
import { type CheckOptions, DEFAULTS, FAULTS, type Fault } from './check/result.ts';

const CHECK_USAGE = `Usage: gpu-vitals check <url | file | folder>... [options]

Opens each page in Chromium, takes its GPU contexts away, and says whether it recovers.

  --mode observe|protect     Test the page's own recovery, or the page under GPU Vitals (default: ${DEFAULTS.mode})
  --fault crash|switch|oom   A real GPU crash, or a simulated switch or out-of-memory loss (default: ${DEFAULTS.fault})
  --cycles N                 How many faults in a row (default: ${DEFAULTS.cycles})
  --wait-for SELECTOR        Start once an element matches, in any frame
  --timeout SECONDS          Time for the page to get ready, and for each recovery (default: ${DEFAULTS.timeoutMs / 1000})
  --allow partly|redirect    Pass a partial recovery, or check the page that a target leads to (repeatable)
  --storage-state FILE       Cookies and local storage, as Playwright saves them
  --header 'NAME: VALUE'     Send this to the target's origin alone (repeatable)
  --viewport WIDTHxHEIGHT    In CSS pixels (default: 1280x720)
  --out DIR                  Where report.html and session-log.json go (default: gpu-vitals-report)
  --junit FILE               Also write JUnit XML
  --json                     Print the result as JSON

Exit codes: 0 recovered; 1 not, or only partly; 2 could not check, or cannot tell. With several targets, the highest.
Set CHROMIUM to choose the browser.`;

const SUMMARIZE_USAGE = `Usage: gpu-vitals summarize <file>... [options]

Reads reports (JSON Lines, gzipped or not; - for standard input) and session logs. Prints the share of visits with an
incident and the share recovered, by GPU, browser, cause and release.

  --out FILE.html | DIR      Also write a self-contained page with charts
  --json                     Print the summary as JSON

Exit codes: 0 done, even if some lines were bad; 2 nothing could be read.`;

const USAGE = `${CHECK_USAGE}\n\n${SUMMARIZE_USAGE}\n\n  -h, --help\n  -v, --version`;

export type Allowance = 'partly' | 'redirect';

export interface CheckRequest extends CheckOptions {
  command: 'check';
  targets: string[];
  mode: Mode;
  waitFor?: string;
  allow: Allowance[];
  storageState?: BrowserContextOptions['storageState'];
  /** By lower-case name. */
  headers: Record<string, string>;
  viewport: { width: number; height: number };
  out: string;
  junit?: string;
  json: boolean;
}

export interface SummarizeRequest {
  command: 'summarize';
  files: string[];
  out?: string;
  json: boolean;
}

export type Request = CheckRequest | SummarizeRequest | { command: 'help'; text: string } | { command: 'version' };

const MAX_SIDE = 8192;

function oneOf<T extends string>(option: string, value: string, allowed: T[]): T {
  if (allowed.includes(value as T)) return value as T;
  throw new CannotCheck(`--${option} must be one of ${allowed.join(', ')}; got "${value}".`);
}

function wholeNumber(option: string, value: string, most: number): number {
  if (/^\d+$/.test(value) && Number(value) >= 1 && Number(value) <= most) return Number(value);
  throw new CannotCheck(`--${option} must be a whole number from 1 to ${most}; got "${value}".`);
}

function viewportOf(text: string): CheckRequest['viewport'] {
  const [width, height] = /^(\d+)[x×,](\d+)$/i.exec(text)?.slice(1).map(Number) ?? [0, 0];
  if ([width, height].every((side) => side >= 1 && side <= MAX_SIDE)) return { width, height };
  throw new CannotCheck(`--viewport must be like 1280x720, and at most ${MAX_SIDE} each way; got "${text}".`);
}

/** The message never quotes a header, which is usually a secret. */
function headerOf(text: string, index: number): [string, string] {
  const [, name = '', value = ''] = /^([^:]*):(.*)$/s.exec(text) ?? [];
  try {
    validateHeaderName(name);
    validateHeaderValue(name, value.trim());
  } catch {
    throw new CannotCheck(`--header number ${index + 1} must be like "Name: value", on one line.`);
  }
  return [name.toLowerCase(), value.trim()];
}

const storageStateSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.union([v.looseObject({ cookies: v.array(v.any()) }), v.looseObject({ origins: v.array(v.any()) })]),
);

function storageStateIn(file: string): CheckRequest['storageState'] {
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    throw new CannotCheck(`--storage-state: cannot read "${file}" (${(error as NodeJS.ErrnoException).code}).`);
  }
  const { success, output } = v.safeParse(storageStateSchema, new TextDecoder().decode(bytes));
  if (success) return { cookies: [], origins: [], ...output };
  throw new CannotCheck(`--storage-state: "${file}" is not what Playwright's storageState() saves.`);
}

const SHARED_OPTIONS = {
  out: { type: 'string' },
  json: { type: 'boolean', default: false },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const;

const CHECK_OPTIONS = {
  ...SHARED_OPTIONS,
  mode: { type: 'string', default: DEFAULTS.mode },
  fault: { type: 'string', default: DEFAULTS.fault },
  cycles: { type: 'string', default: String(DEFAULTS.cycles) },
  'wait-for': { type: 'string' },
  timeout: { type: 'string', default: String(DEFAULTS.timeoutMs / 1000) },
  allow: { type: 'string', multiple: true },
  'storage-state': { type: 'string' },
  header: { type: 'string', multiple: true },
  viewport: { type: 'string', default: '1280x720' },
  junit: { type: 'string' },
} as const;

export function readArguments(args: string[]): Request {
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options: CHECK_OPTIONS });
  const [command, ...operands] = positionals;
  const { out, json, junit } = values;
  if (values.version) return { command: 'version' };
  if (values.help || command === 'help') {
    return { command: 'help', text: { check: CHECK_USAGE, summarize: SUMMARIZE_USAGE }[command] ?? USAGE };
  }

  if (command === 'summarize') {
    // This refuses the options that only `check` has.
    parseArgs({ args, allowPositionals: true, options: SHARED_OPTIONS });
    if (operands.length > 0) return { command, files: [...new Set(operands)], out, json };
    throw new CannotCheck('Give a file: gpu-vitals summarize <file>... See gpu-vitals --help.');
  }
  if (command !== 'check') throw new CannotCheck('The commands are "check" and "summarize". See gpu-vitals --help.');
  if (operands.length === 0) {
    throw new CannotCheck('Give a page: gpu-vitals check <url | file | folder>... See gpu-vitals --help.');
  }
  const allowed = values.allow?.flatMap((list) => list.split(',')) ?? [];
  return {
    command,
    targets: operands,
    mode: oneOf('mode', values.mode, ['observe', 'protect']),
    fault: oneOf('fault', values.fault, Object.keys(FAULTS) as Fault[]),
    cycles: wholeNumber('cycles', values.cycles, 1000),
    timeoutMs: wholeNumber('timeout', values.timeout, 3600) * 1000,
    waitFor: values['wait-for'],
    allow: allowed.map((value) => oneOf('allow', value, ['partly', 'redirect'])),
    storageState: values['storage-state'] === undefined ? undefined : storageStateIn(values['storage-state']),
    headers: Object.fromEntries(values.header?.map(headerOf) ?? []),
    viewport: viewportOf(values.viewport),
    out: out ?? 'gpu-vitals-report',
    junit,
    json,
  };
}

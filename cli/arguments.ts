import { parseArgs } from 'node:util';
import type { Mode } from '../renderer-core/log/events.ts';
import { CannotCheck } from './check/errors.ts';
import { type CheckOptions, DEFAULTS, FAULTS, type Fault } from './check/result.ts';

export const USAGE = `Usage: gpu-vitals check <url | file | folder> [options]

Opens the page in Chromium, takes its WebGL contexts away, and says whether it recovers.

  --mode observe|protect     Test the page's own recovery, or the page under GPU Vitals (default: ${DEFAULTS.mode})
  --fault crash|switch|oom   A real GPU crash, or a simulated switch or out-of-memory loss (default: ${DEFAULTS.fault})
  --cycles N                 How many faults in a row (default: ${DEFAULTS.cycles})
  --wait-for SELECTOR        Start once an element matches, in any frame
  --timeout SECONDS          Time for the page to get ready, and for each recovery (default: ${DEFAULTS.timeoutMs / 1000})
  --out DIR                  Where report.html and session-log.json go (default: gpu-vitals-report)
  --json                     Print the result as JSON
  -h, --help
  -v, --version

Exit codes: 0 recovered; 1 not, or only partly; 2 could not check, or cannot tell.
Set CHROMIUM to choose the browser.`;

export interface Request extends CheckOptions {
  target: string;
  mode: Mode;
  waitFor?: string;
  out: string;
}

function oneOf<T extends string>(option: string, value: string, allowed: T[]): T {
  if (allowed.includes(value as T)) return value as T;
  throw new CannotCheck(`--${option} must be one of ${allowed.join(', ')}; got "${value}".`);
}

function wholeNumber(option: string, value: string, most: number): number {
  if (/^\d+$/.test(value) && Number(value) >= 1 && Number(value) <= most) return Number(value);
  throw new CannotCheck(`--${option} must be a whole number from 1 to ${most}; got "${value}".`);
}

export function readArguments(args: string[]): Request | 'help' | 'version' {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      mode: { type: 'string', default: DEFAULTS.mode },
      fault: { type: 'string', default: DEFAULTS.fault },
      cycles: { type: 'string', default: String(DEFAULTS.cycles) },
      'wait-for': { type: 'string' },
      timeout: { type: 'string', default: String(DEFAULTS.timeoutMs / 1000) },
      out: { type: 'string', default: 'gpu-vitals-report' },
      json: { type: 'boolean' },
      help: { type: 'boolean', short: 'h' },
      version: { type: 'boolean', short: 'v' },
    },
  });
  if (values.help) return 'help';
  if (values.version) return 'version';
  const [command, target, ...extra] = positionals;
  if (command !== 'check' || !target || extra.length > 0) {
    throw new CannotCheck('Give one page: gpu-vitals check <url | file | folder>. See gpu-vitals --help.');
  }
  return {
    target,
    mode: oneOf('mode', values.mode, ['observe', 'protect']),
    fault: oneOf('fault', values.fault, Object.keys(FAULTS) as Fault[]),
    cycles: wholeNumber('cycles', values.cycles, 1000),
    timeoutMs: wholeNumber('timeout', values.timeout, 3600) * 1000,
    waitFor: values['wait-for'],
    out: values.out,
  };
}

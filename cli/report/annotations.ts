/** Workflow commands, which GitHub Actions shows on a run and on the lines of a pull request. */
import path from 'node:path';
import type { Place, TargetResult } from '../check/result.ts';
import { printable } from './printable.ts';
import { allowanceOf, otherExceptions, titleOf } from './text.ts';

const encode = (text: string, special: RegExp) => printable(text).replace(special, encodeURIComponent);

function command(level: string, title: string, message: string, { source }: Place = {}): string {
  const file = source && path.relative(process.env.GITHUB_WORKSPACE ?? '.', source.file).replaceAll(path.sep, '/');
  const properties = Object.entries({ ...(source && { file, line: source.line, col: source.column }), title });
  const list = properties.map(([name, value]) => `${name}=${encode(String(value), /[%:,]/g)}`).join(',');
  return `::${level} ${list}::${encode(message, /%/g)}`;
}

function annotate(result: TargetResult): string[] {
  const { target, verdict, reason, exitCode, cycles } = result;
  // Nothing in a passing run is an error.
  const serious = exitCode === 0 ? 'warning' : 'error';
  const findings = [...cycles.flatMap((cycle) => cycle.findings), ...result.findings];
  const why = [reason, allowanceOf(result)].filter(Boolean).join(' ');
  return [
    ...(verdict === 'recovered' ? [] : [command(serious, `GPU Vitals: ${titleOf(result)}`, `${target}: ${why}`)]),
    ...findings
      .filter(({ severity }) => severity !== 'info')
      .map((finding) =>
        command(
          finding.severity === 'error' ? serious : 'warning',
          finding.title,
          `${target}: ${finding.detail} ${finding.advice}`,
          finding,
        ),
      ),
    ...cycles
      .flatMap(otherExceptions)
      .map((exception) =>
        command('warning', 'Uncaught during a context loss', `${target}: ${exception.message}`, exception),
      ),
  ];
}

/** What recurs in each cycle is said once. */
export const annotations = (results: TargetResult[]): string[] => [...new Set(results.flatMap(annotate))];

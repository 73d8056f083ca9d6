import type { Verdict } from '../../renderer-core/log/events.ts';
import { STATUSES } from '../../renderer-core/log/wording/cycles.ts';
import { plural } from '../../renderer-core/log/wording/format.ts';
import { type CheckResult, type CycleResult, FAULTS, type FindingResult } from '../check/result.ts';

const MARKS: Record<Verdict, string> = { recovered: '✓', partly: '✗', failed: '✗', unknown: '?' };

/** Keeps a page's text on its line, where it can neither steer the terminal nor pose as a CI command. */
export const printable = (text: string): string => text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]+/gu, ' ');

const lines = (list: (string | undefined | false)[]) =>
  list.flatMap((line) => (line ? [printable(line)] : [])).join('\n');

const findingLines = ({ severity, title, count, detail, location, advice }: FindingResult) => [
  `  ${severity}: ${title}${count > 1 ? ` (${plural(count, 'time')})` : ''}`,
  detail && `      Detail: ${detail}`,
  location && `      At: ${location}`,
  `      Fix: ${advice}`,
];

export function cycleText({ cycle, verdict, contexts, canvases, findings }: CycleResult): string {
  return lines([
    `${MARKS[verdict]} Cycle ${cycle}: ${STATUSES[verdict].title}`,
    ...contexts.flatMap(({ verdict, label, place, headline, reason, advice }) => [
      `  ${MARKS[verdict]} ${label} in ${place}`,
      `      ${headline}. ${reason}`,
      verdict !== 'recovered' &&
        advice &&
        !findings.some((finding) => finding.advice === advice) &&
        `      Fix: ${advice}`,
    ]),
    ...canvases.map(({ verdict, label, reason }) => `  ${MARKS[verdict]} Screenshot of ${label}: ${reason}`),
    ...findings.flatMap(findingLines),
  ]);
}

export function tally({ cycles, fault, mode }: CheckResult): string {
  const recovered = cycles.filter(({ verdict }) => verdict === 'recovered').length;
  const byLayer = cycles.some(({ contexts }) => contexts.some(({ recoveredBy }) => recoveredBy === 'layer'));
  const credit = byLayer ? " The recovery was GPU Vitals', not the page's own." : '';
  return `${recovered} of ${plural(cycles.length, 'cycle')} recovered (${FAULTS[fault]}, ${mode} mode).${credit}`;
}

export function summaryText(result: CheckResult): string {
  const { verdict, reason, findings } = result;
  return lines([
    findings.length > 0 && 'Other findings',
    ...findings.flatMap(findingLines),
    `${MARKS[verdict]} ${STATUSES[verdict].title}. ${tally(result)}`,
    verdict !== 'recovered' && `  Why: ${reason}`,
  ]);
}

export function resultJson(result: object): string {
  return JSON.stringify(result, (key, value) => (key === 'pictures' ? undefined : value), 2);
}

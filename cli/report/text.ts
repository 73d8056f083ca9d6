import type { Verdict } from '../../renderer-core/log/events.ts';
import { STATUSES } from '../../renderer-core/log/wording/cycles.ts';
import { plural } from '../../renderer-core/log/wording/format.ts';
import {
  type CheckResult,
  type ContextResult,
  type CycleResult,
  type ExceptionResult,
  FAULTS,
  type FindingResult,
  type TargetResult,
} from '../check/result.ts';
import { printable, printableJson } from './printable.ts';
import { caseKey, type Problem, placesOf, problemsOf } from './problems.ts';

const MARKS: Record<Verdict, string> = { recovered: '✓', partly: '✗', failed: '✗', unknown: '?' };

const lines = (list: (string | undefined | false)[]) =>
  list.flatMap((line) => (line ? [printable(line)] : [])).join('\n');

export const timesOf = (count: number): string => (count > 1 ? ` (${plural(count, 'time')})` : '');

/** Leaves out a context's advice where a finding gives it too. */
export function adviceBeyond(findings: FindingResult[], advice?: string): string | undefined {
  return findings.some((finding) => advice?.includes(finding.advice)) ? undefined : advice;
}

/** Leaves out the exceptions that a finding already quotes. */
export function otherExceptions({
  exceptions,
  findings,
}: Pick<CycleResult, 'exceptions' | 'findings'>): ExceptionResult[] {
  const isQuoted = ({ message, location }: ExceptionResult) =>
    findings.some((finding) => finding.location === location && finding.detail.includes(message));
  return exceptions.filter((exception) => !isQuoted(exception));
}

export const unlistedOf = ({ unlisted }: Problem): string => (unlisted ? `And ${plural(unlisted, 'more case')}.` : '');

/** `earlier` are the findings that have been printed already. */
function problemLines(problem: Problem, earlier: FindingResult[] = []) {
  const { severity, title, advice, cases } = problem;
  const known = new Set(earlier.map(caseKey));
  const fresh = cases.filter((finding) => !known.has(caseKey(finding)));
  const isKnown = earlier.some((finding) => finding.title === title);
  return [
    `  ${severity}: ${title}${isKnown ? ' (see above)' : ''}`,
    ...fresh.flatMap((finding) => [
      finding.detail && `      Detail: ${finding.detail}${timesOf(finding.count)}`,
      ...placesOf(finding).map(([title, place]) => `      ${title}: ${place}`),
    ]),
    fresh.length > 0 && unlistedOf(problem).replace(/^(?=.)/, '      '),
    !isKnown && `      Fix: ${advice}`,
  ];
}

const exceptionLines = ({ message, count, stack }: ExceptionResult) => [
  `  Uncaught ${message}${timesOf(count)}`,
  ...stack.map((frame) => `      at ${frame}`),
];

/** What the `earlier` cycles have said of a fix is not said again. */
export function cycleText(result: CycleResult, earlier: CycleResult[] = []): string {
  const { cycle, verdict, contexts, canvases, findings, exceptions } = result;
  const failures = [...earlier, result]
    .flatMap((each) => each.contexts)
    .filter(({ verdict }) => verdict !== 'recovered');
  const isFirstTo = (context: ContextResult) => failures.find(({ advice }) => advice === context.advice) === context;
  return lines([
    `${MARKS[verdict]} Cycle ${cycle}: ${STATUSES[verdict].title}`,
    ...contexts.flatMap((context) => [
      `  ${MARKS[context.verdict]} ${context.label} in ${context.place}`,
      `      ${context.headline}. ${context.reason}`,
      isFirstTo(context) && adviceBeyond(findings, context.advice) && `      Fix: ${context.advice}`,
    ]),
    ...canvases.map(({ verdict, label, reason }) => `  ${MARKS[verdict]} Screenshot of ${label}: ${reason}`),
    ...problemsOf(findings).flatMap((problem) =>
      problemLines(
        problem,
        earlier.flatMap((each) => each.findings),
      ),
    ),
    ...otherExceptions({ exceptions, findings }).flatMap(exceptionLines),
  ]);
}

export function tally({ cycles, fault, mode }: CheckResult): string {
  const recovered = cycles.filter(({ verdict }) => verdict === 'recovered').length;
  const byLayer = cycles.some(({ contexts }) => contexts.some(({ recoveredBy }) => recoveredBy === 'layer'));
  const credit = byLayer ? " The recovery was GPU Vitals', not the page's own." : '';
  return `${recovered} of ${plural(cycles.length, 'cycle')} recovered (${FAULTS[fault]}, ${mode} mode).${credit}`;
}

/** What `--allow partly` made of a partial recovery. */
export function allowanceOf({ verdict, exitCode, cycles }: CheckResult & Partial<TargetResult>): string | undefined {
  if (verdict !== 'partly' || exitCode === undefined || exitCode === 1) return undefined;
  if (exitCode === 0) return 'This passes with --allow partly.';
  const doubts = cycles.map((cycle) => (cycle.verdict === 'unknown' ? cycle.reason : cycle.undecided));
  return `That is allowed, but not all could be judged. ${doubts.find(Boolean)}`;
}

export const titleOf = ({ verdict, cycles }: CheckResult): string =>
  cycles.length > 0 ? STATUSES[verdict].title : 'Could not check';

export function summaryText(result: CheckResult): string {
  const { verdict, reason, findings } = result;
  return lines([
    findings.length > 0 && 'Other findings',
    ...problemsOf(findings).flatMap((problem) => problemLines(problem)),
    `${MARKS[verdict]} ${STATUSES[verdict].title}. ${tally(result)}`,
    verdict !== 'recovered' && `  Why: ${reason}`,
    allowanceOf(result)?.replace(/^/, '  '),
  ]);
}

export const accountOf = (result: CheckResult): string =>
  [...result.cycles.map((cycle, index, all) => cycleText(cycle, all.slice(0, index))), summaryText(result)].join('\n');

export function passCount(results: TargetResult[]): string {
  return `${results.filter(({ exitCode }) => exitCode === 0).length} of ${plural(results.length, 'target')} passed`;
}

export function overviewText(results: TargetResult[]): string {
  return lines([
    `${passCount(results)}.`,
    ...results.map((result) => `  ${'✓✗?'[result.exitCode]} ${result.target}: ${titleOf(result)}`),
  ]);
}

export function resultJson(result: object): string {
  return printableJson(result, (key, value) => (key === 'pictures' ? undefined : value));
}

/** The outcome of a check. Less its pictures, this is what `--json` prints: see docs/ci.md. */
import type { FindingCode, Mode, RecoveredBy, Verdict } from '../../renderer-core/log/events.ts';
import type { PlaceKind } from '../../renderer-core/log/finding-places.ts';
import type { Severity } from '../../renderer-core/log/wording/findings.ts';

export const FAULTS = {
  crash: 'real GPU crash',
  switch: 'simulated GPU switch',
  oom: 'simulated out-of-memory loss',
} as const;

export type Fault = keyof typeof FAULTS;

export interface CheckOptions {
  fault: Fault;
  cycles: number;
  /** How long the page has to draw at first, and to recover from each fault. */
  timeoutMs: number;
}

export const DEFAULTS: CheckOptions & { mode: Mode } = {
  mode: 'observe',
  fault: 'crash',
  cycles: 3,
  timeoutMs: 10_000,
};

export interface Judgement {
  verdict: Verdict;
  reason: string;
}

export interface ContextResult extends Judgement {
  label: string;
  /** Such as "worker https://example.com/render.js". */
  place: string;
  recoveredBy: RecoveredBy | null;
  headline: string;
  cause: string;
  advice?: string;
}

export interface CanvasResult extends Judgement {
  label: string;
  animated: boolean;
  /** Share of pixels, 0 to 1. */
  difference: number;
  /** As `data:` URLs. */
  pictures?: { before: string; after: string; difference: string };
}

/** The first frame of the user's own code, through source maps. */
export interface Place {
  /** Such as "draw (src/scene.ts:12:5)". */
  location?: string;
  /** Where that is a file here, relative to the working directory. */
  source?: { file: string; line: number; column: number };
}

export interface ExceptionResult extends Place {
  message: string;
  count: number;
  stack: string[];
}

export interface FindingResult extends Place {
  code: FindingCode;
  severity: Severity;
  title: string;
  detail: string;
  count: number;
  advice: string;
  /** The `label` of its context, where several are checked. */
  context?: string;
  /** What `location` is the place of: the call at fault, or the making of the object, context, canvas or container. */
  locationOf?: PlaceKind;
  /** Where the object was made, if `location` is a call that used it. */
  createdAt?: string;
}

export interface CycleResult extends Judgement {
  cycle: number;
  /** Why some canvas could not be judged, where a worse verdict hides that. */
  undecided?: string;
  contexts: ContextResult[];
  canvases: CanvasResult[];
  findings: FindingResult[];
  /** All that the page, its frames and its workers left uncaught between the fault and the verdict. */
  exceptions: ExceptionResult[];
}

export interface CheckResult extends Judgement {
  formatVersion: 1;
  url: string;
  mode: Mode;
  fault: Fault;
  cycles: CycleResult[];
  /** Those that belong to no cycle. */
  findings: FindingResult[];
}

export type ExitCode = 0 | 1 | 2;

/** With no cycles, the check could not be made, and `reason` says why. */
export interface TargetResult extends CheckResult {
  /** As it was given, less any query. */
  target: string;
  exitCode: ExitCode;
  durationMs: number;
  files: { log?: string };
}

const EXIT_CODES: Record<Verdict, ExitCode> = { recovered: 0, partly: 1, failed: 1, unknown: 2 };

/** Allowing `partly` must not let through an `unknown` that it outranked. */
export function exitCodeOf(
  { verdict, cycles }: Pick<CheckResult, 'verdict' | 'cycles'>,
  allowPartly: boolean,
): ExitCode {
  if (verdict !== 'partly' || !allowPartly) return EXIT_CODES[verdict];
  return cycles.some(({ verdict, undecided }) => verdict === 'unknown' || undecided) ? 2 : 0;
}

/** The first of those with the highest exit code and, among them, the worst verdict. */
export function worstTarget(results: TargetResult[]): TargetResult {
  return results.toSorted((a, b) => b.exitCode - a.exitCode || rank(a) - rank(b))[0];
}

const WORST_FIRST: Verdict[] = ['failed', 'partly', 'unknown', 'recovered'];
const rank = ({ verdict }: Judgement) => WORST_FIRST.indexOf(verdict);

/** The first of the worst. With nothing to go by, nothing passes. */
export function worst(judgements: Judgement[]): Judgement {
  const [first] = judgements.toSorted((a, b) => rank(a) - rank(b));
  return { verdict: first?.verdict ?? 'unknown', reason: first?.reason ?? 'There was nothing to judge.' };
}

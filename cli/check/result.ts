/** The outcome of a check. Less its pictures, this is what `--json` prints: see docs/ci.md. */
import type { FindingCode, Mode, RecoveredBy, Verdict } from '../../renderer-core/log/events.ts';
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

export interface FindingResult {
  code: FindingCode;
  severity: Severity;
  title: string;
  detail: string;
  count: number;
  advice: string;
  location?: string;
}

export interface CycleResult extends Judgement {
  cycle: number;
  contexts: ContextResult[];
  canvases: CanvasResult[];
  findings: FindingResult[];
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

const WORST_FIRST: Verdict[] = ['failed', 'partly', 'unknown', 'recovered'];

/** The first of the worst. With nothing to go by, nothing passes. */
export function worst(judgements: Judgement[]): Judgement {
  const rank = ({ verdict }: Judgement) => WORST_FIRST.indexOf(verdict);
  const [first] = judgements.toSorted((a, b) => rank(a) - rank(b));
  return { verdict: first?.verdict ?? 'unknown', reason: first?.reason ?? 'There was nothing to judge.' };
}

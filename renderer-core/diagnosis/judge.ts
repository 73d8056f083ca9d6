import type { Verdict } from '../log/events.ts';

// The one judge. The layer's own recovery, a page's recovery and the command's screenshots all come here as evidence.

/** What a witness may have seen, and the verdict that follows. The first that applies decides. */
const RULES = [
  // There was no chance to see: the page is hidden, or the GPU was lost again or released on purpose.
  ['unobservable', 'unknown'],
  ['notRestored', 'failed'],
  ['notDrawing', 'failed'],
  // A canvas that shows this GPU's output is blank, whatever the GPU itself holds.
  ['screenBlank', 'failed'],
  // The same pixels, with detail in them, outweigh anything that is known of the objects behind them.
  ['samePicture', 'recovered'],
  ['blank', 'failed'],
  ['contentMissing', 'partly'],
  // Not quite the same, or with no detail: good enough only if nothing is known to be missing.
  ['similarPicture', 'recovered'],
  ['flatPicture', 'failed'],
  ['differentPicture', 'partly'],
  ['doubt', 'unknown'],
  ['nothingWrong', 'recovered'],
] as const satisfies [string, Verdict][];

export type Observation = (typeof RULES)[number][0];

/** A sentence for each thing that was seen. `unwanted` says why the page may no longer need this GPU. */
export type Evidence = Partial<Record<Observation | 'unwanted', string | false | null>>;

export interface Judgement {
  verdict: Verdict;
  reason: string;
  /** What decided it. */
  observation: Observation;
}

export function judge(evidence: Evidence): Judgement {
  const [observation, verdict] = RULES.find(([name]) => evidence[name]) ?? RULES[0];
  if (verdict === 'failed' && evidence.unwanted) return { verdict: 'unknown', reason: evidence.unwanted, observation };
  return { verdict, reason: (evidence[observation] || 'Nothing was seen.').trim(), observation };
}

export const SAME_PICTURE = 'The picture is the same as before.';

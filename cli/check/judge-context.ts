import { type Evidence, judge, type Observation, SAME_PICTURE } from '../../renderer-core/diagnosis/judge.ts';
import type { RecoveredBy, Verdict } from '../../renderer-core/log/events.ts';
import { outcomeOf } from '../../renderer-core/log/outcome.ts';
import type { Context, Cycle } from '../../renderer-core/log/session.ts';
import { adviceOn, causeLine, firstChange } from '../../renderer-core/log/wording/advice.ts';
import { CAUSES, headline, STATUSES } from '../../renderer-core/log/wording/cycles.ts';
import { FINDINGS } from '../../renderer-core/log/wording/findings.ts';
import type { PictureJudgement } from './judge-picture.ts';
import type { ContextResult } from './result.ts';

/** A context that the fault was aimed at. */
export interface Subject {
  context: Context;
  label: string;
  /** Its latest cycle since the fault. */
  cycle?: Cycle;
  /** It is gone, and the page has drawn with a new context since. */
  replaced: boolean;
  /** The screenshots speak for it: there are as many canvases in view as there are contexts. */
  shown: boolean;
}

/** The layer's own verdict is evidence like any other. */
const REPORTED: Record<Verdict, Observation> = {
  failed: 'blank',
  partly: 'contentMissing',
  unknown: 'doubt',
  recovered: 'nothingWrong',
};

export const hasFailed = ({ cycle, replaced }: Subject): boolean =>
  !!cycle && !replaced && (!outcomeOf(cycle).by || outcomeOf(cycle).status === 'failed');

export const isBlamed = ({ cycle, replaced }: Pick<Subject, 'cycle' | 'replaced'>): boolean =>
  !replaced && [...(cycle?.findings ?? [])].some(({ latest }) => FINDINGS[latest.code].severity !== 'info');

/** Weighs the layer's verdict with the screenshots. They can settle a doubt, but never overrule a failure. */
export function judgeContext(
  { context, label, cycle, replaced, shown }: Subject,
  pictures: PictureJudgement[],
  nameOf: (url: string) => string,
): ContextResult {
  const { kind = 'page', url = '' } = context.realm.info ?? {};
  const about = {
    label,
    place: `${kind} ${nameOf(url)}`,
    cause: cycle ? causeLine(cycle) : CAUSES.unknown.title,
  };
  const looksRight = pictures.length > 0 && pictures.every(({ verdict }) => verdict === 'recovered');

  const resultOf = (evidence: Evidence, by: RecoveredBy | null): ContextResult => {
    const { verdict, reason } = judge(evidence);
    return { ...about, verdict, reason, recoveredBy: by, headline: headline({ status: verdict, by }) };
  };

  if (replaced) {
    const started = 'The page started again with a new context, and';
    return resultOf(
      {
        similarPicture: looksRight && `${started} looks as before.`,
        doubt: `${started} no picture shows that all is back.`,
      },
      'page',
    );
  }
  if (!cycle)
    return {
      ...resultOf({ unobservable: 'The fault did not reach this context.' }, null),
      headline: STATUSES.unknown.title,
    };

  const { by, verdict: report } = outcomeOf(cycle);
  const blamed = [...cycle.findings].some(({ latest }) => FINDINGS[latest.code].severity === 'error');
  const isProof = shown && looksRight && !blamed && pictures.every(({ conclusive }) => conclusive);
  const result = resultOf(
    {
      notRestored: !by && (report?.reason ?? 'The context did not come back in time.'),
      similarPicture: report?.verdict === 'unknown' && isProof && SAME_PICTURE,
      [REPORTED[report?.verdict ?? 'unknown']]: report?.reason ?? 'The page did not finish recovering in time.',
    },
    by,
  );
  const { verdict } = result;

  const advice =
    verdict === 'recovered' && by === 'page'
      ? undefined
      : report
        ? firstChange(cycle).advice
        : adviceOn(verdict, context);
  return { ...result, advice };
}

import { outcomeOf } from '../../renderer-core/log/outcome.ts';
import { labelOf } from '../../renderer-core/log/select.ts';
import type { Context, Cycle } from '../../renderer-core/log/session.ts';
import { causeLine, firstAdvice } from '../../renderer-core/log/wording/advice.ts';
import { CAUSES, headline, STATUSES } from '../../renderer-core/log/wording/cycles.ts';
import { FINDINGS } from '../../renderer-core/log/wording/findings.ts';
import type { PictureJudgement } from './judge-picture.ts';
import type { ContextResult } from './result.ts';

/** A context that the fault was aimed at. */
export interface Subject {
  context: Context;
  /** Its latest cycle since the fault. */
  cycle?: Cycle;
  /** It is gone, and the page has drawn with a new context since. */
  replaced: boolean;
  /** The screenshots speak for it: there are as many canvases in view as there are contexts. */
  shown: boolean;
}

/** Weighs the layer's verdict with the screenshots. They can settle a doubt, but never overrule a failure. */
export function judgeContext(
  { context, cycle, replaced, shown }: Subject,
  pictures: PictureJudgement[],
  nameOf: (url: string) => string,
): ContextResult {
  const { kind = 'page', url = '' } = context.realm.info ?? {};
  const about = {
    label: labelOf(context),
    place: `${kind} ${nameOf(url)}`,
    cause: cycle ? causeLine(cycle) : CAUSES.unknown.title,
  };
  const looksRight = pictures.length > 0 && pictures.every(({ verdict }) => verdict === 'recovered');

  if (replaced) {
    const reason = `The page started again with a new context, and ${looksRight ? 'looks as before' : 'no picture shows that all is back'}.`;
    const verdict = looksRight ? 'recovered' : 'unknown';
    return { ...about, verdict, reason, recoveredBy: 'page', headline: headline({ status: verdict, by: 'page' }) };
  }
  if (!cycle) {
    const reason = 'The fault did not reach this context.';
    return { ...about, verdict: 'unknown', reason, recoveredBy: null, headline: STATUSES.unknown.title };
  }

  const { by, verdict: report } = outcomeOf(cycle);
  const blamed = [...cycle.findings].some(({ latest }) => FINDINGS[latest.code].severity === 'error');
  const proven = shown && looksRight && !blamed && pictures.every(({ conclusive }) => conclusive);
  let { verdict, reason } = report ?? {
    verdict: 'unknown' as const,
    reason: 'The page did not finish recovering in time.',
  };
  if (!by) [verdict, reason] = ['failed', report?.reason ?? 'The context did not come back in time.'];
  else if (report?.verdict === 'unknown' && proven)
    [verdict, reason] = ['recovered', 'The picture is the same as before.'];

  const advice =
    verdict === 'recovered' && by === 'page' ? undefined : report ? firstAdvice(cycle) : STATUSES[verdict].advice;
  return { ...about, verdict, reason, recoveredBy: by, headline: headline({ status: verdict, by }), advice };
}

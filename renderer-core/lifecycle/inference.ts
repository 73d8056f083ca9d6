// What the circumstances of a loss and of its restore say of its cause.
import type { LossLabel } from './cycle.ts';

/** One failure reaches a page's contexts within this long. */
export const TOGETHER_MS = 500;

export const isSoftware = (renderer: string): boolean => /swiftshader|llvmpipe|basic render|software/i.test(renderer);

/** For a loss that nobody asked for. `together` counts the other contexts that went with it. */
export function inferCause(facts: string[], together: number, isHidden: boolean, isAtLimit: boolean): LossLabel {
  const rival = isHidden
    ? 'The page was hidden, which is when a system takes GPU memory back.'
    : isAtLimit && 'The page is at the limit of contexts, so one made in another frame may have evicted it.';
  const evidence = ['The page did not ask for it, and was not creating a context.', ...facts];
  if (together) evidence.push(`At least ${together + 1} contexts were lost together.`);
  if (rival) evidence.push(rival);
  return { cause: rival && !together ? 'unknown' : 'gpuReset', certain: false, evidence };
}

/** A better label, if the restore says more than the loss did. `before` and `after` name the GPU. */
export function inferFromRestore(
  label: LossLabel,
  before: string,
  after: string,
  wasAsked: boolean,
): LossLabel | undefined {
  const revised = (switched: boolean, fact: string): LossLabel => ({
    ...label,
    cause: switched ? 'gpuSwitch' : 'gpuReset',
    certain: switched,
    evidence: [...label.evidence, fact],
  });
  if (label.certain) return;
  // A browser falls back to software after crashes; it does not switch to it to save power.
  if (before && after && before !== after)
    return revised(!isSoftware(after), `It was on ${before} and came back on ${after}.`);
  if (!wasAsked && ['gpuReset', 'unknown'].includes(label.cause))
    return revised(false, 'The browser restored it unasked, on the same GPU.');
}

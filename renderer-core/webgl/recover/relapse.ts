import type { Cycle } from '../../lifecycle/cycle.ts';
import { addStrike, countHangs, hasRelapsed, RELAPSED } from '../../lifecycle/strikes.ts';
import { progressOf } from '../content/progress.ts';
import { Program, programsOf } from '../shadow/programs.ts';
import { resourcesOf } from '../shadow/resource.ts';
import type { Context } from '../track/context.ts';
import { endReviewEarly, hasDrawnSince, reviewOf } from './review.ts';

// What WebGL can tell of a recovery that brings the crash back.

/** The first frame after a rebuild is watched from its start, so a shorter wait is telling. */
const FIRST_FRAME_HANG_MS = 800;
const MAX_NAMED = 3;

/** A new cycle begins. Closes the one before, and counts it against the page if that recovery never held. */
export function countStrikes(context: Context, cycle: Cycle, previous: Cycle | null): void {
  if (previous?.recoveredBy !== 'layer') return;
  const { report } = previous;
  const unsettled = reviewOf(previous).watching && (!report || report.verdict === 'unknown');
  const drew = !!unsettled && hasDrawnSince(context, previous.atLoss.frame + 1);
  const hungAtOnce = drew && progressOf(context).stalledMs >= FIRST_FRAME_HANG_MS;
  if (unsettled) {
    endReviewEarly(context, previous);
    addStrike(cycle, previous, drew);
  }
  countHangs(cycle, previous, hungAtOnce);
}

/** The programs that came into use after the last work that the GPU finished, or else the latest in use. */
function suspects(context: Context): Program[] {
  const untried = resourcesOf(context)
    .filter((resource) => resource instanceof Program)
    .filter(({ link }) => progressOf(context).isUntried(link))
    .sort((a, b) => (b.link?.firstUsedAt ?? 0) - (a.link?.firstUsedAt ?? 0));
  return untried.length
    ? untried.slice(0, MAX_NAMED)
    : [programsOf(context).current].flatMap((program) => program ?? []);
}

function describeProgram(program: Program): string {
  const { label, id, stack = [] } = program.summary();
  const callers = stack.slice(0, 2).map(({ name, url, line }) => `${name} ${url}:${line}`.trim());
  return `${label} #${id}${callers.length ? ` (made in ${callers.join(', called by ')})` : ''}`;
}

/** Says why another recovery would only end in another loss, if it would. */
export function describeRelapse(context: Context, cycle: Cycle): string | undefined {
  if (!hasRelapsed(cycle)) return;
  const names = suspects(context).map(describeProgram);
  return `${RELAPSED}${names.length ? ` It was drawing with ${names.join('; ')}.` : ''}`;
}

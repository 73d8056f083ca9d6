import { summaryOf } from '../content/budget.ts';
import type { Content } from '../content/content.ts';
import { Surface } from '../content/surface.ts';
import type { Context } from '../context.ts';
import * as GL from '../gl/constants.ts';
import type { ResourceReport, ResourceState } from '../log/events.ts';
import { Query } from '../resources/queries.ts';
import { feedbackStates } from '../resources/transform-feedback.ts';
import { type Cycle, conclude, rank, tally } from './cycle.ts';
import { handOver } from './hand-over.ts';

/** How long a page gets to redraw what it draws anyway, before what is still wrong counts. */
const GRACE_FRAMES = 4;
const GRACE_MS = 500;
const STILL_PATIENCE_MS = 300;
const ANIMATED_PATIENCE_MS = 3000;

export const allContents = (context: Context): Content[] => [
  ...(context.shadow.picture?.parts ?? []),
  ...context.resources().flatMap((resource) => resource.contents()),
];

/**
 * At a loss, marks what our copies cannot give back. Whether that matters shows only later: most such content is
 * redrawn before it is used. Returns what was written once, which the page has no reason to write again.
 */
export function assessDamage(context: Context): Content[] {
  context.shadow.batches.length = 0;
  for (const { program, advanced, buffers } of feedbackStates(context)) {
    if (program && advanced) for (const range of buffers) range?.buffer?.content.noteLost();
  }
  const contents = allContents(context);
  for (const content of contents) {
    if (content.dirty || content.overBudget) content.noteLost();
    else if (!content.tainted) content.loss = null;
  }
  return contents.filter((content) => content.tainted && content.loss?.once);
}

const isDamaged = (content: Content): boolean =>
  content.tainted && (content.relied || !!content.loss?.once || content === content.context.shadow.picture);

export function describeDamage(damaged: Content[]): string {
  const labels = [...new Set(damaged.map((content) => content.owner))].map(
    (owner) => owner?.summary().label ?? 'the picture',
  );
  return `No exact copy of: ${labels.slice(0, 5).join(', ')}${labels.length > 5 ? ` and ${labels.length - 5} more` : ''}.`;
}

function stateOf(content: Content): ResourceState {
  if (isDamaged(content)) return content.loss && !content.loss.hadCopy ? 'missing' : 'stale';
  return content.loss ? 'redrawn' : 'exact';
}

function reportResources(context: Context): ResourceReport[] {
  const report = (summary: ReturnType<typeof summaryOf>, contents: Content[], best: ResourceState): ResourceReport => {
    const row: ResourceReport = { ...summary, state: best };
    for (const content of contents) {
      const state = stateOf(content);
      if (rank(state) > rank(row.state)) row.state = state;
      if (state === 'stale' && content.loss) row.ageMs = Math.max(row.ageMs ?? 0, Math.round(content.loss.ageMs));
    }
    return row;
  };
  const { picture } = context.shadow;
  const rows = context.resources().map((resource) => {
    const guessed = resource instanceof Query && resource.interrupted && resource.result === undefined;
    return report(resource.summary(), resource.contents(), guessed ? 'stale' : 'exact');
  });
  if (picture)
    rows.push(
      report(
        summaryOf(picture),
        picture.parts.filter((part) => part === picture || part.relied),
        'exact',
      ),
    );
  return rows;
}

/** A painting that lost its last strokes is still the user's painting. A calculation on old numbers is not. */
const isPainting = (content: Content): boolean =>
  !content.owner ||
  (content instanceof Surface &&
    content.format.types[0] === GL.UNSIGNED_BYTE &&
    content.drawnOver &&
    !content.fedBack &&
    !!content.loss?.hadCopy);

export function concludeRecovery(context: Context, cycle: Cycle, interrupted = false): void {
  const damaged = allContents(context).filter(isDamaged);
  const problem = cycle.rebuildError ?? (damaged.length ? describeDamage(damaged) : null);
  cycle.judging = null;
  if (problem && !interrupted && context.host.hasRestoreListener(context.canvas)) {
    handOver(context, cycle.rebuildError ? 'rebuildFailed' : 'contentLost', problem);
    return;
  }
  if (cycle.report && !problem) return;
  const { goodAt, restoredAt = 0 } = cycle;
  conclude(context, cycle, {
    verdict: !problem ? 'recovered' : interrupted ? 'unknown' : 'partly',
    reason: !problem
      ? 'The layer rebuilt everything.'
      : interrupted
        ? 'It was lost again before the page had redrawn.'
        : problem,
    ...(!problem && goodAt && { firstGoodFrameMs: Math.round(goodAt - restoredAt) }),
    ...tally(reportResources(context)),
  });
  if (!interrupted && !context.shadow.readsBack && damaged.every(isPainting)) {
    for (const content of damaged) content.setTainted(false);
  }
}

export function judgeIfSettled(context: Context, now: number): void {
  const { cycle, clock, host } = context;
  if (!cycle?.judging) return;
  const { judging, animated } = cycle;
  const frames = clock.frame - judging.frame;
  // A hidden page gets no animation frames to redraw in.
  if (animated && !frames && host.isHidden()) judging.since = now;
  const elapsed = now - judging.since;
  const settled = allContents(context).some(isDamaged)
    ? frames >= GRACE_FRAMES && elapsed >= GRACE_MS
    : frames > 0 || !animated;
  if (settled || elapsed >= (animated ? ANIMATED_PATIENCE_MS : STILL_PATIENCE_MS)) concludeRecovery(context, cycle);
  else clock.wake();
}

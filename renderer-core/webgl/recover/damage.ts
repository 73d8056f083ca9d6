import { rank } from '../../diagnosis/verdicts.ts';
import type { ResourceReport, ResourceState } from '../../log/events.ts';
import { batchesOf } from '../content/batch.ts';
import { type Plan, planRedo } from '../content/redo/redo.ts';
import { type Content, copiesOf } from '../shadow/content.ts';
import { summaryOf } from '../shadow/over-budget.ts';
import { drawingBufferOf } from '../shadow/picture.ts';
import { Query } from '../shadow/queries.ts';
import { resourcesOf } from '../shadow/resource.ts';
import { feedbackStates } from '../shadow/transform-feedback.ts';
import type { Context } from '../track/context.ts';

const MAX_NAMED = 5;

export const allContents = (context: Context): Content[] => [
  ...(drawingBufferOf(context).picture?.parts ?? []),
  ...resourcesOf(context).flatMap((resource) => resource.contents()),
];

/** Marks what neither our copies nor the redo log can give back, and returns what the log can. */
export function markLost(context: Context): Plan {
  const plan = planRedo(context);
  for (const content of allContents(context)) {
    if (plan.guessed.has(content)) content.noteGuessed();
    else if (content.dirty && !plan.contents.has(content)) content.noteLost();
  }
  return plan;
}

/**
 * At a loss. Whether lost content matters shows only later, since most is redrawn before it is used. Returns what is
 * missing and was written once, which the page has no reason to write again.
 */
export function assessDamage(context: Context): Content[] {
  const { cycle } = context;
  batchesOf(context).length = 0;
  // One of the latest writes may be what hung the GPU.
  if (cycle?.atLoss.hung) copiesOf(context).redo.clear();
  for (const feedback of feedbackStates(context)) feedback.rewound = !!feedback.program && feedback.advanced;
  const contents = allContents(context);
  for (const content of contents) {
    if (content.overBudget && !content.dirty) content.noteLost();
    else if (!content.tainted) content.loss = null;
  }
  markLost(context);
  return contents.filter(({ tainted, loss }) => tainted && loss?.once && !loss.checkpointed);
}

export const isDamaged = (content: Content): boolean =>
  content.tainted && (content.relied || !!content.loss?.once || content === drawingBufferOf(content.context).picture);

export function describeMissing(labels: string[]): string {
  const more = labels.length > MAX_NAMED ? ` and ${labels.length - MAX_NAMED} more` : '';
  return `No exact copy of: ${labels.slice(0, MAX_NAMED).join(', ')}${more}.`;
}

export const labelsOf = (contents: Content[]): string[] =>
  [...new Set(contents.map(({ owner }) => owner))].map((owner) => owner?.summary().label ?? 'the picture');

function stateOf(content: Content): ResourceState {
  if (isDamaged(content)) return content.loss && !content.loss.hadCopy ? 'missing' : 'stale';
  return content.loss ? 'redrawn' : 'exact';
}

export function reportResources(context: Context): ResourceReport[] {
  const report = (summary: ReturnType<typeof summaryOf>, contents: Content[], best: ResourceState): ResourceReport => {
    const row: ResourceReport = { ...summary, state: best };
    for (const content of contents) {
      const state = stateOf(content);
      if (rank(state) > rank(row.state)) row.state = state;
      if (state === 'stale' && content.loss) row.ageMs = Math.max(row.ageMs ?? 0, Math.round(content.loss.ageMs));
    }
    return row;
  };
  const { picture } = drawingBufferOf(context);
  const rows = resourcesOf(context).map((resource) => {
    const guessed = resource instanceof Query && resource.interrupted && resource.result === undefined;
    return report(resource.summary(), resource.contents(), guessed ? 'stale' : 'exact');
  });
  const parts = picture?.parts.filter((part) => part === picture || part.relied) ?? [];
  return picture ? [...rows, report(summaryOf(picture), parts, 'exact')] : rows;
}

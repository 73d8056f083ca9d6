import type { ResourceSummary } from '../../log/events.ts';
import { reportOverBudget } from '../../memory/over-budget.ts';
import type { Content } from './content.ts';

export const summaryOf = ({ owner, bytes }: Content): ResourceSummary =>
  owner?.summary() ?? { id: 0, kind: 'drawingBuffer', label: 'drawing buffer', bytes };

export const noteOverBudget = (content: Content): void => reportOverBudget(content.context, summaryOf(content));

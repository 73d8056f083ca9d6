import type { ResourceSummary } from '../../log/events.ts';
import { timing } from '../../platform/timing.ts';
import type { Context } from '../track/context.ts';
import type { Content } from './content.ts';

const MAX_LISTED = 200;

const unreported = new WeakMap<Context, Map<number, ResourceSummary>>();

export const summaryOf = ({ owner, bytes }: Content): ResourceSummary =>
  owner?.summary() ?? { id: 0, kind: 'drawingBuffer', label: 'drawing buffer', bytes };

/** Reports what no longer fits, in one event for all that one task gave up. */
export function noteOverBudget(content: Content): void {
  const { context } = content;
  const listed = unreported.get(context) ?? new Map<number, ResourceSummary>();
  if (!listed.size) {
    unreported.set(context, listed);
    timing.queueMicrotask(() => {
      const megabytes = Math.round(context.host.settings.copyBudget / 2 ** 20);
      context.host.emit('unprotected', {
        contextId: context.id,
        reason: 'copyBudget',
        detail: `${listed.size} more did not fit the ${megabytes} MB budget for copies.`,
        resources: [...listed.values()].slice(0, MAX_LISTED),
      });
      listed.clear();
    });
  }
  const summary = summaryOf(content);
  listed.set(summary.id, summary);
}

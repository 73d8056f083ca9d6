import type { Gpu } from '../lifecycle/gpu.ts';
import { stateOn } from '../lifecycle/hooks.ts';
import type { ResourceSummary } from '../log/events.ts';
import { timing } from '../platform/timing.ts';

const MAX_LISTED = 200;

const unreportedOf = stateOn((_: Gpu) => new Map<number, ResourceSummary>());

/** Reports what does not fit the budget for copies, in one event for all that one task gave up. */
export function reportOverBudget(gpu: Gpu, summary: ResourceSummary): void {
  const listed = unreportedOf(gpu);
  if (!listed.size) {
    timing.queueMicrotask(() => {
      const megabytes = Math.round(gpu.host.settings.copyBudget / 2 ** 20);
      gpu.host.emit('unprotected', {
        contextId: gpu.id,
        reason: 'copyBudget',
        detail: `${listed.size} more did not fit the ${megabytes} MB budget for copies.`,
        resources: [...listed.values()].slice(0, MAX_LISTED),
      });
      listed.clear();
    });
  }
  listed.set(summary.id, summary);
}

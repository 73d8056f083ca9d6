import type { Observer } from '../host.ts';
import { conclude } from '../recovery/cycle.ts';

/** Verdicts for the cycles that were left to the page. */
export const pageVerdicts: Observer = {
  lossDelivered(context, cycle) {
    if (!cycle.cancelled)
      conclude(context, cycle, { verdict: 'failed', reason: 'Nobody cancelled the event, so no restore will come.' });
  },
  restored(context, cycle) {
    if (cycle.recoveredBy === 'page')
      conclude(context, cycle, { verdict: 'unknown', reason: 'The browser restored the context.' });
  },
};

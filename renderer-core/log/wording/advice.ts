import { outcomeOf, type Status } from '../outcome.ts';
import { isDevice, sortFindings } from '../select.ts';
import type { Context, Cycle } from '../session.ts';
import { CAUSES, DEVICE_ADVICE, HAND_OVERS, STATUSES } from './cycles.ts';
import { FINDINGS } from './findings.ts';

/** Such as "GPU reset (inferred)". */
export function causeLine({ diagnosis }: Cycle): string {
  if (!diagnosis || diagnosis.cause === 'unknown') return CAUSES.unknown.title;
  return `${CAUSES[diagnosis.cause].title} (${diagnosis.certain ? 'certain' : 'inferred'})`;
}

export const adviceOn = (status: Status, context: Context): string =>
  (isDevice(context) && DEVICE_ADVICE[status]) || STATUSES[status].advice;

/** The one thing to change first. */
export function firstAdvice(cycle: Cycle): string {
  const { status, by } = outcomeOf(cycle);
  const cause = cycle.diagnosis?.cause;
  // The page can prevent these, which beats recovering from them.
  if (cause === 'evicted' || cause === 'outOfMemory') return CAUSES[cause].advice;
  if (status === 'recovered' && by === 'layer') {
    return "This says nothing of the page's own recovery. Test that in `observe` mode, or ship `gpu-vitals` with the page.";
  }
  // The layer only ever waits in vain for a simulated loss because the fault was set up that way.
  if (cause === 'simulated' && status !== 'recovered' && cycle.handOver?.reason === 'noRestore') {
    return 'The simulated outage outlasted `restoreDeadlineMs`. To test recovery, shorten the outage and allow the restore.';
  }
  if (status !== 'recovered') {
    const worst = sortFindings(cycle.findings).map(({ latest }) => FINDINGS[latest.code])[0];
    if (worst && worst.severity !== 'info') return `${worst.title}. ${worst.advice}`;
    if (cycle.handOver) return HAND_OVERS[cycle.handOver.reason].advice;
  }
  return adviceOn(status, cycle.context);
}

import { outcomeOf, type Status } from '../outcome.ts';
import { isDevice, sortFindings } from '../select.ts';
import type { Context, Cycle, Finding } from '../session.ts';
import { CAUSES, DEVICE_ADVICE, HAND_OVERS, STATUSES } from './cycles.ts';
import { FINDINGS, type Wording } from './findings.ts';

const NOT_THE_PAGES_OWN =
  "This says nothing of the page's own recovery. Test that in `observe` mode, or ship `gpu-vitals` with the page.";

/** Such as "GPU reset (inferred)". */
export function causeLine({ diagnosis }: Cycle): string {
  if (!diagnosis || diagnosis.cause === 'unknown') return CAUSES.unknown.title;
  return `${CAUSES[diagnosis.cause].title} (${diagnosis.certain ? 'certain' : 'inferred'})`;
}

export const adviceOn = (status: Status, context: Context): string =>
  (isDevice(context) && DEVICE_ADVICE[status]) || STATUSES[status].advice;

/** The layer only ever waits in vain for a simulated loss because the fault was set up that way. */
const isOwnOutage = ({ diagnosis, handOver }: Cycle): boolean =>
  diagnosis?.cause === 'simulated' && handOver?.reason === 'noRestore';

export const handOverWording = (cycle: Cycle): Wording | undefined =>
  isOwnOutage(cycle) ? FINDINGS.restoreWithheld : cycle.handOver && HAND_OVERS[cycle.handOver.reason];

/** The one thing to change first, and the finding that says where. */
export function firstChange(cycle: Cycle): { advice: string; finding?: Finding } {
  const { status, by } = outcomeOf(cycle);
  const cause = cycle.diagnosis?.cause;
  const finding = sortFindings(cycle.findings).find(
    ({ latest: { code } }) => FINDINGS[code].severity !== 'info' || code === 'restoreWithheld',
  );
  // The page can prevent these, which beats recovering from them.
  if (cause === 'evicted') return { advice: FINDINGS.tooManyContexts.advice, finding };
  if (cause === 'outOfMemory') return { advice: CAUSES[cause].advice };
  if (status === 'recovered' && by === 'layer') return { advice: NOT_THE_PAGES_OWN };
  if (status === 'recovered') return { advice: adviceOn(status, cycle.context) };
  if (!finding || isOwnOutage(cycle))
    return { advice: handOverWording(cycle)?.advice ?? adviceOn(status, cycle.context) };
  const { title, advice } = FINDINGS[finding.latest.code];
  return { advice: `${title}. ${advice}`, finding };
}

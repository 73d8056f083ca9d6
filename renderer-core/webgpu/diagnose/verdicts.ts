import { reportForCycle } from '../../diagnosis/findings.ts';
import { judge } from '../../diagnosis/judge.ts';
import { conclude, LATE_RECOVERY_MS, MOST_PATIENCE_MS, PATIENCE_MS, SETTLE_MS } from '../../diagnosis/verdicts.ts';
import type { Cycle } from '../../lifecycle/cycle.ts';
import { shadowState } from '../../lifecycle/gpu.ts';
import { timing } from '../../platform/timing.ts';
import type { Device } from '../track/device.ts';
import { workOf } from '../track/tracking.ts';
import { type Assessment, assess, whyUnwanted } from './assessment.ts';
import type { Attempt } from './attempt.ts';
import type { Flaw } from './contents.ts';
import { listenedTo } from './mistakes.ts';

/** The present device's latest error. */
export const errorsOf = shadowState((_: Device): { last?: { at: number; message: string } } => ({}));

function announce(device: Device, cycle: Cycle, assessment: Assessment): void {
  for (const { code, subject = '', ...details } of assessment.flaws) {
    if (code) reportForCycle(device, code, subject, () => details);
  }
  conclude(device, cycle, assessment, assessment.resources);
}

/** Concludes once it is clear that the page will get no new device. */
function judgeAbsence(device: Device, cycle: Cycle, attempt: Attempt): void {
  const { plannedOutageMs } = cycle.atLoss;
  const { restoreDeadlineMs } = device.host.settings;
  const { obstacle } = attempt;
  const listens = listenedTo.has(device.raw);
  const isHopeless = plannedOutageMs === null || (!listens && !(obstacle && attempt.baseline.submitted));
  const waited = timing.now() - attempt.since;
  // A page that waits for a busy browser has done nothing wrong.
  const patience = restoreDeadlineMs + (attempt.requests.size ? LATE_RECOVERY_MS : 0);
  if (waited < (isHopeless ? SETTLE_MS : (plannedOutageMs ?? 0) + patience)) {
    device.clock.wake();
    return;
  }
  const neglect: Flaw = listens
    ? {
        code: 'deviceNotReplaced',
        detail: `The page listens to device.lost, and asked for no new device within ${Math.round(waited)} ms.`,
      }
    : { code: 'lossNotHandled', detail: 'The page never read device.lost, so it does not know of the loss.' };
  // A device that was lost before its first frame is wanted after all if the page goes on with it.
  const unwanted = (attempt.baseline.submitted || !attempt.deadCall) && whyUnwanted(attempt);
  const flaws = obstacle || unwanted ? [] : [{ ...neglect, stack: device.stack }];
  const judgement = judge({ notRestored: obstacle ?? neglect.detail, unwanted });
  announce(device, cycle, { ...judgement, flaws, resources: [] });
}

/** Gives the verdict when it is due. Returns whether there is no more to watch. */
export function judgeIfDue(device: Device, cycle: Cycle, attempt: Attempt): boolean {
  const { restoredAt, report } = cycle;
  if (restoredAt === undefined) {
    if (!report) judgeAbsence(device, cycle, attempt);
    return false;
  }
  const now = timing.now();
  const { frames, lastAt } = workOf(device);
  const assessment = assess(device, cycle, attempt, errorsOf(device).last);
  const isRecovered = assessment.verdict === 'recovered';
  attempt.goodSince = isRecovered ? (attempt.goodSince ?? now) : undefined;
  cycle.goodAt = isRecovered ? (cycle.goodAt ?? lastAt) : undefined;

  const waitsToBeSeen = !frames && report?.verdict === 'unknown' && device.host.isHidden();
  if (waitsToBeSeen || assessment.isBehind) attempt.busyAt = now;
  const quiet = now - Math.max(restoredAt, attempt.busyAt);
  const isProvisional = !report || (!attempt.framesAtVerdict && frames > 0);
  const isDue = isProvisional && (quiet >= PATIENCE_MS || now - restoredAt >= MOST_PATIENCE_MS);
  if (isRecovered ? now - (attempt.goodSince ?? now) >= SETTLE_MS : isDue) {
    attempt.framesAtVerdict = frames;
    announce(device, cycle, assessment);
    if (isRecovered) return true;
  } else if (!isProvisional && !isRecovered && (frames ? now - restoredAt : quiet) >= LATE_RECOVERY_MS) return true;
  device.clock.wake();
  return false;
}

/** Another loss has come before the verdict. */
export function endAttemptEarly(device: Device, cycle: Cycle): void {
  if (cycle.report && !cycle.goodAt) return;
  const evidence = cycle.goodAt
    ? { nothingWrong: 'It was lost again just after the page had recovered.' }
    : { unobservable: 'It was lost again before the page had recovered.' };
  conclude(device, cycle, judge(evidence));
}

import type { Camera } from '../../diagnosis/camera.ts';
import { isWithheld } from '../../diagnosis/explanations.ts';
import { reportFinding, reportForCycle } from '../../diagnosis/findings.ts';
import { type Evidence, judge } from '../../diagnosis/judge.ts';
import { conclude, LATE_RECOVERY_MS, MOST_PATIENCE_MS, PATIENCE_MS, SETTLE_MS } from '../../diagnosis/verdicts.ts';
import type { Cycle } from '../../lifecycle/cycle.ts';
import { isInView } from '../../platform/canvas.ts';
import { timing } from '../../platform/timing.ts';
import type { Context } from '../track/context.ts';
import { type Assessment, assess } from './assessment.ts';
import { type Attempt, whyUnwanted } from './attempt.ts';
import type { Usage } from './usage.ts';

/** It takes this many to see that a page has begun again on what it builds up over frames. */
const FRAMES_TO_BUILD_UP = 4;

/** Concludes once it is clear that no restore will come. */
function judgeAbsence(context: Context, cycle: Cycle, attempt: Attempt, now: number): void {
  const { label, cancelled, lostAt, number, stage } = cycle;
  const { plannedOutageMs, animated } = cycle.atLoss;
  const { restoreDeadlineMs } = context.host.settings;
  const hopeless = cancelled === false || (cancelled && (plannedOutageMs === null || label.cause === 'evicted'));
  if (now - lostAt < (hopeless ? SETTLE_MS : (plannedOutageMs ?? 0) + restoreDeadlineMs)) {
    context.clock.wake();
    return;
  }
  const isDeliberate = label.cause === 'deliberate';
  // An engine that listens for the loss stops drawing, so its listener is the only sign that it is still there.
  // Out of view, the page has parked it.
  const isStillInUse = isDeliberate && (attempt.drewWhileLost || (cancelled && animated && isInView(context.canvas)));
  const evidence: Evidence = {
    unobservable: isDeliberate && !isStillInUse && 'The page released the context on purpose.',
    notRestored:
      (isStillInUse && reportStillInUse(context, cycle)) ||
      (plannedOutageMs === null && 'The simulated fault withheld the restore.') ||
      (isWithheld(cycle) && `The simulated outage of ${plannedOutageMs} ms outlasted restoreDeadlineMs.`) ||
      (cancelled === false && 'Nobody cancelled the event, so no restore will come.') ||
      `The browser did not restore the context${hopeless ? '' : ` within ${restoreDeadlineMs} ms`}.`,
    unwanted: whyUnwanted(context, attempt),
  };
  const mayBeBlocked = number > 1 && cycle.mayBeReal;
  // Where the page has not asked for a restore, only asking for a context can tell.
  if (mayBeBlocked && (!hopeless || ('handOver' in stage && stage.handOver && !context.host.givesContexts(context)))) {
    const detail = `No ${hopeless ? 'new context can be had' : 'restore came'} after loss ${number}.`;
    reportFinding(context, 'webglBlocked', number, { cycle: number, detail });
  }
  conclude(context, cycle, judge(evidence));
}

function reportStillInUse(context: Context, { label, number }: Cycle): string {
  const detail = 'The page called loseContext(), and its canvas is still in use.';
  reportFinding(context, 'deliberateLossStillInUse', number, () => ({ cycle: number, detail, stack: label.stack }));
  return detail;
}

function announce(context: Context, cycle: Cycle, attempt: Attempt, assessment: Assessment): void {
  const { flaws, resources } = assessment;
  for (const { code, item, ...details } of flaws) {
    if (code && !attempt.isProbe) reportForCycle(context, code, item?.summary.id ?? '', () => details);
  }
  conclude(context, cycle, assessment, resources);
}

/** Looks at how the page is doing, and notes the first frame of a run of good ones. */
export function review(context: Context, cycle: Cycle, attempt: Attempt, camera: Camera, usage: Usage): Assessment {
  const assessment = assess(context, cycle, attempt, camera, usage);
  cycle.goodAt = assessment.verdict === 'recovered' ? (cycle.goodAt ?? attempt.lastFrameAt) : undefined;
  attempt.reviewedFrames = attempt.frames;
  attempt.reviewedAt = timing.now();
  return assessment;
}

/** Gives the verdict on a cycle that was left to the page, when it is due. Returns whether there is no more to watch. */
export function judgeIfDue(context: Context, cycle: Cycle, attempt: Attempt, camera: Camera, usage: Usage): boolean {
  const { restoredAt, report, goodAt } = cycle;
  const now = timing.now();
  if (restoredAt === undefined) {
    if (!report) judgeAbsence(context, cycle, attempt, now);
    return false;
  }
  const waitsToBeSeen = !attempt.frames && report?.verdict === 'unknown' && context.host.isHidden();
  if (waitsToBeSeen) attempt.busyAt = now;
  const quiet = now - Math.max(restoredAt, attempt.busyAt);
  const provisional = !report || (report.verdict === 'unknown' && !attempt.framesAtVerdict && attempt.frames > 0);
  const due = provisional && (quiet >= PATIENCE_MS || (!report && now - restoredAt >= MOST_PATIENCE_MS));
  const mayRestart =
    attempt.frames < FRAMES_TO_BUILD_UP &&
    now - attempt.lastFrameAt < PATIENCE_MS &&
    attempt.baseline.items.some(({ accumulates }) => accumulates);
  const held = !!goodAt && now - goodAt >= SETTLE_MS && !mayRestart;
  const fresh = attempt.frames > attempt.reviewedFrames && now - attempt.reviewedAt >= (report ? SETTLE_MS : 0);
  if (due || held || fresh) {
    const assessment = review(context, cycle, attempt, camera, usage);
    const recovered = assessment.verdict === 'recovered';
    if (recovered ? held : due) {
      attempt.framesAtVerdict = attempt.frames;
      announce(context, cycle, attempt, assessment);
      if (recovered || assessment.flaws.some(({ code }) => code === 'accumulatedContentLost')) return true;
    }
  }
  if (report && !provisional && !waitsToBeSeen && (attempt.frames ? now - restoredAt : quiet) >= LATE_RECOVERY_MS)
    return true;
  context.clock.wake();
  return false;
}

/** Another loss has come before the verdict. */
export function endAttemptEarly(context: Context, cycle: Cycle, attempt: Attempt): void {
  const recovered = !!cycle.goodAt;
  if (cycle.report && !recovered) return;
  announce(context, cycle, attempt, {
    ...judge(
      recovered
        ? { nothingWrong: 'It was lost again just after the page had recovered.' }
        : { unobservable: 'It was lost again before the page had recovered.' },
    ),
    flaws: [],
    resources: [],
  });
}

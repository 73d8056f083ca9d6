import type { Context } from '../context.ts';
import type { Verdict, VerdictReport } from '../log/events.ts';
import { timing } from '../platform.ts';
import { type Cycle, conclude, type Judgement, tally } from '../recovery/cycle.ts';
import { type Assessment, assess } from './assessment.ts';
import type { Camera } from './camera.ts';
import { reportFinding } from './findings.ts';
import { reportForCycle } from './mistakes.ts';
import { difference, sameSize, toDataUrl } from './thumbnail.ts';
import type { Trial } from './trial.ts';
import type { Usage } from './usage.ts';

/** Long enough for a page to show a fault in its second frame, or to swap its canvas for another. */
const SETTLE_MS = 300;
/** It takes this many to see that a page has begun again on what it builds up over frames. */
const FRAMES_TO_BUILD_UP = 4;
/** A page that is still wrong gets this long after it last made an object, and no longer than the most. */
const PATIENCE_MS = 2000;
const MOST_PATIENCE_MS = 8000;
/** A recovery that comes after its verdict still replaces it until then. */
const APPEAL_MS = 15_000;

const isConnected = ({ canvas }: Context): boolean => !!(canvas as HTMLCanvasElement).isConnected;

/** A dead context is no failure if the page does not need it. */
function unlessUnwanted(context: Context, trial: Trial, verdict: Verdict, reason: string): Judgement {
  const excuse = trial.isProbe
    ? 'The page never drew with this context.'
    : trial.wasConnected && !isConnected(context) && 'The page removed this canvas. What took its place is not judged.';
  return verdict === 'failed' && excuse ? { verdict: 'unknown', reason: excuse } : { verdict, reason: reason.trim() };
}

/** Concludes once it is clear that no restore will come. */
function judgeAbsence(context: Context, cycle: Cycle, trial: Trial, now: number): void {
  const { label, cancelled, lostAt, plannedOutageMs, number } = cycle;
  const { restoreDeadlineMs } = context.host.settings;
  const hopeless = cancelled === false || (cancelled && (plannedOutageMs === null || label.cause === 'evicted'));
  if (now - lostAt < (hopeless ? SETTLE_MS : (plannedOutageMs ?? 0) + restoreDeadlineMs)) {
    context.clock.wake();
    return;
  }
  let verdict: Verdict = 'failed';
  let reason = `The browser did not restore the context${hopeless ? '' : ` within ${restoreDeadlineMs} ms`}.`;
  if (label.cause === 'deliberate') {
    // An engine that listens for the loss stops drawing, so its listener is the only sign that it is still there.
    if (trial.drewWhileLost || (cancelled && cycle.animated && isConnected(context)))
      reason = reportStillInUse(context, cycle);
    else [verdict, reason] = ['unknown', 'The page released the context on purpose.'];
  } else if (cancelled === false) reason = 'Nobody cancelled the event, so no restore will come.';
  const mayBeBlocked = number > 1 && cycle.mayBeReal;
  // Where the page has not asked for a restore, only asking for a context can tell.
  if (mayBeBlocked && (!hopeless || (cycle.handedOver && !context.host.givesContexts(context)))) {
    const detail = `No ${hopeless ? 'new context can be had' : 'restore came'} after loss ${number}.`;
    reportFinding(context, 'webglBlocked', number, { cycle: number, detail });
  }
  conclude(context, cycle, unlessUnwanted(context, trial, verdict, reason));
}

function reportStillInUse(context: Context, { label, number }: Cycle): string {
  const detail = 'The page called loseContext(), and its canvas is still in use.';
  reportFinding(context, 'deliberateLossStillInUse', number, () => ({ cycle: number, detail, stack: label.stack }));
  return detail;
}

function announce(context: Context, cycle: Cycle, trial: Trial, assessment: Assessment): void {
  const { verdict, reason, flaws, resources } = assessment;
  const { goodAt, restoredAt = 0 } = cycle;
  for (const { code, item, detail, createdAt } of flaws) {
    if (code && !trial.isProbe) reportForCycle(context, code, item?.summary.id ?? '', () => ({ detail, createdAt }));
  }
  conclude(context, cycle, {
    ...unlessUnwanted(context, trial, verdict, reason),
    ...(verdict === 'recovered' && goodAt && { firstGoodFrameMs: Math.round(goodAt - restoredAt) }),
    ...tally(resources),
  });
}

/** Looks at how the page is doing, and notes the first frame of a run of good ones. */
export function review(context: Context, cycle: Cycle, trial: Trial, camera: Camera, usage: Usage): Assessment {
  const assessment = assess(context, cycle, trial, camera, usage);
  cycle.goodAt = assessment.verdict === 'recovered' ? (cycle.goodAt ?? trial.lastFrameAt) : undefined;
  trial.reviewedFrames = trial.frames;
  trial.reviewedAt = timing.now();
  return assessment;
}

/** Gives the verdict on a cycle that was left to the page, when it is due. Returns whether the trial is over. */
export function judge(context: Context, cycle: Cycle, trial: Trial, camera: Camera, usage: Usage): boolean {
  const { restoredAt, report, goodAt } = cycle;
  const now = timing.now();
  if (restoredAt === undefined) {
    if (!report) judgeAbsence(context, cycle, trial, now);
    return false;
  }
  const waitsToBeSeen = !trial.frames && report?.verdict === 'unknown' && context.host.isHidden();
  if (waitsToBeSeen) trial.busyAt = now;
  const quiet = now - Math.max(restoredAt, trial.busyAt);
  const provisional = !report || (report.verdict === 'unknown' && !trial.framesAtVerdict && trial.frames > 0);
  const due = provisional && (quiet >= PATIENCE_MS || (!report && now - restoredAt >= MOST_PATIENCE_MS));
  const mayRestart =
    trial.frames < FRAMES_TO_BUILD_UP &&
    now - trial.lastFrameAt < PATIENCE_MS &&
    trial.baseline.items.some(({ accumulates }) => accumulates);
  const held = !!goodAt && now - goodAt >= SETTLE_MS && !mayRestart;
  const fresh = trial.frames > trial.reviewedFrames && now - trial.reviewedAt >= (report ? SETTLE_MS : 0);
  if (due || held || fresh) {
    const assessment = review(context, cycle, trial, camera, usage);
    const recovered = assessment.verdict === 'recovered';
    if (recovered ? held : due) {
      trial.framesAtVerdict = trial.frames;
      announce(context, cycle, trial, assessment);
      if (recovered || assessment.flaws.some(({ code }) => code === 'accumulatedContentLost')) return true;
    }
  }
  if (report && !provisional && !waitsToBeSeen && (trial.frames ? now - restoredAt : quiet) >= APPEAL_MS) return true;
  context.clock.wake();
  return false;
}

/** Another loss has come before the verdict. */
export function adjourn(context: Context, cycle: Cycle, trial: Trial): void {
  const recovered = !!cycle.goodAt;
  if (cycle.report && !recovered) return;
  announce(context, cycle, trial, {
    verdict: recovered ? 'recovered' : 'unknown',
    reason: `It was lost again ${recovered ? 'just after' : 'before'} the page had recovered.`,
    flaws: [],
    resources: [],
  });
}

/** Adds the thumbnails. In a worker they come a moment later, and the verdict waits for them. */
export function illustrate(cycle: Cycle, report: VerdictReport, earlier: Camera, later: Camera): void {
  const before = earlier.latest?.image;
  // A restored context that nobody draws to is blank.
  const after =
    later.latest?.image ??
    (before && report.recoveredBy && !later.frames ? new ImageData(before.width, before.height) : undefined);
  if (before && after && sameSize(before, after)) report.difference = difference(before, after);
  const attach = ([beforeUrl, afterUrl]: (string | undefined)[]): void => {
    report.before = beforeUrl;
    report.after = afterUrl;
  };
  const urls = [before, after].map((image) => image && toDataUrl(image));
  if (urls.some((url) => url instanceof Promise)) cycle.reportReady = Promise.all(urls).then(attach, () => {});
  else attach(urls as string[]);
}

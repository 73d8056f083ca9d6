import { type Evidence, judge } from '../../diagnosis/judge.ts';
import { conclude } from '../../diagnosis/verdicts.ts';
import { type ScreenState, screenOf } from '../../flat/screen.ts';
import type { Cycle } from '../../lifecycle/cycle.ts';
import { stateOn } from '../../lifecycle/hooks.ts';
import { handOver } from '../../lifecycle/losses.ts';
import { memoryOf } from '../../memory/state.ts';
import { isInDocument } from '../../platform/canvas.ts';
import { timing } from '../../platform/timing.ts';
import { finishWork } from '../content/progress.ts';
import { pageReadsOf } from '../content/reads.ts';
import * as GL from '../gl/constants.ts';
import { type Content, copiesOf } from '../shadow/content.ts';
import { drawingBufferOf } from '../shadow/picture.ts';
import { Surface } from '../shadow/surface.ts';
import type { Context } from '../track/context.ts';
import { allContents, describeMissing, isDamaged, labelsOf, reportResources } from './damage.ts';

// The verdict on a recovery of ours. `recovered` takes a finished frame, every visible canvas and a living loop.

/** How long a page gets to redraw what it draws anyway, before what is still wrong counts. */
const GRACE_FRAMES = 4;
const GRACE_MS = 500;
const STILL_PATIENCE_MS = 300;
const ANIMATED_PATIENCE_MS = 3000;
const MAX_EXCEPTIONS = 3;

/** How our recovery from one loss is being judged. */
class Review {
  /** Set while we watch the page's first frames. `frame` is the first that counts. */
  watching: { since: number; frame: number } | null = null;
  /** A GL error in our rebuild, which leaves some part of it in doubt. */
  rebuildError: string | null = null;
  /** The page has gone on drawing since the loss, and since it last threw. */
  loopSeen = false;
  /** Uncaught exceptions while the loss was hidden. */
  exceptions = 0;
  /** The picture is what it was before the loss, as far as thumbnails can tell. */
  looksAsBefore = false;
  /** What a painting lost for good. It is no longer traced, but the cycle can never be called recovered. */
  accepted: string | null = null;
  /** How many more times a verdict short of `recovered` may be taken up again. */
  secondLooks = 3;
}

export const reviewOf = stateOn((_: Cycle) => new Review());

/** Begins watching, or begins again because the page has now used something that was lost. */
export function beginReview({ cycle, clock }: Context): void {
  if (cycle?.recoveredBy !== 'layer') return;
  reviewOf(cycle).watching ??= { since: timing.now(), frame: clock.frame };
  clock.wake();
}

/** The page threw while we were hiding the loss or judging our recovery. Its loop must show that it goes on. */
export function noteException({ clock }: Context, cycle: Cycle): void {
  const review = reviewOf(cycle);
  // A loop that throws in every frame must still get its verdict.
  if (++review.exceptions > MAX_EXCEPTIONS || cycle.recoveredBy !== 'layer') return;
  review.loopSeen = false;
  review.watching = { since: timing.now(), frame: clock.frame + Number(clock.inFrame) };
  clock.wake();
}

const screenStateOf = (context: Context): ScreenState =>
  screenOf(context.host, context, drawingBufferOf(context).takenAt);

/** What is still wrong once the page has had its chance. */
interface Damage {
  contents: Content[];
  /** Those that the loss itself took. The rest were made from them. */
  sources: Content[];
  screen: ScreenState;
  /** Something is lost that the page has neither used nor replaced so far. */
  undecided: boolean;
}

function damageOf(context: Context): Damage {
  const all = allContents(context);
  const contents = all.filter(isDamaged);
  const undecided = all.some(({ tainted, relied, scratch }) => tainted && !relied && !scratch);
  return {
    contents,
    undecided,
    sources: contents.filter(({ loss }) => loss?.outstanding),
    screen: screenStateOf(context),
  };
}

const isWhole = ({ contents, screen }: Damage): boolean => !contents.length && !screen.damaged.length;

/** A depth or stencil image that is gone may have made no difference. */
const isOnlyDoubt = ({ sources, screen }: Damage): boolean =>
  sources.length > 0 && sources.every(({ loss }) => loss?.doubtful) && !screen.damaged.length;

/**
 * A hand-over discards all that the GPU made, and most engines cannot make that again. So it is for what is missing,
 * never for a checkpoint, and not for a doubt where it would cost a painting or a simulation.
 */
function isBetterHandedOver(context: Context, { sources, screen }: Damage): boolean {
  const buildsUp = allContents(context).some((content) => content.accumulates && content.streak > 1);
  const isMissing = ({ loss }: Content): boolean => !loss?.checkpointed && !(loss?.doubtful && buildsUp);
  return sources.some(isMissing) || screen.damaged.some(({ checkpointed }) => !checkpointed) || screen.unseen;
}

/** A painting that lost its last strokes is still the user's painting. A calculation on old numbers is not. */
const isPainting = (content: Content): boolean =>
  !content.owner ||
  (content instanceof Surface &&
    content.format.types[0] === GL.UNSIGNED_BYTE &&
    content.drawnOver &&
    !content.fedBack &&
    !!content.loss?.hadCopy);

function isCanvasBlank(context: Context, { screen }: Damage): boolean {
  const { canvas } = context;
  const { picture } = drawingBufferOf(context);
  const isShown = isInDocument(canvas);
  const pictureGone = !!picture?.tainted && !!picture.loss?.outstanding && !picture.loss.hadCopy && !picture.dirty;
  return (isShown && pictureGone) || screen.damaged.some(({ blank }) => blank);
}

function problemOf({ rebuildError, looksAsBefore, accepted }: Review, damage: Damage): string | null {
  if (rebuildError) return rebuildError;
  if (isWhole(damage) || (isOnlyDoubt(damage) && looksAsBefore)) return accepted;
  return describeMissing([...labelsOf(damage.contents), ...damage.screen.damaged.map(({ label }) => label)]);
}

/** Gives the verdict, unless it only repeats the last. */
function announce(context: Context, cycle: Cycle, evidence: Evidence): void {
  const { report } = cycle;
  const judgement = judge(evidence);
  if (report?.verdict === judgement.verdict && report.reason === judgement.reason) return;
  conclude(context, cycle, judgement, reportResources(context));
}

const DOUBT = 'Only a depth or stencil image was lost, which may have made no difference.';
const STOPPED = 'Everything was rebuilt, but the page has stopped drawing.';
const UNSEEN = 'Its pictures are shown outside this worker, and it has not drawn since.';

function concludeRecovery(context: Context, cycle: Cycle, damage: Damage, loopStopped: boolean): void {
  const review = reviewOf(cycle);
  const problem = problemOf(review, damage);
  const { exceptions, rebuildError } = review;
  const isWrong = !!problem || damage.screen.unseen;
  review.watching = null;
  if (isWrong && context.host.hasLossHandler(context.canvas) && (rebuildError || isBetterHandedOver(context, damage))) {
    handOver(context, rebuildError ? 'rebuildFailed' : 'contentLost', problem ?? UNSEEN);
    return;
  }
  const mayBeHarmless = !!problem && isOnlyDoubt(damage) && cycle.atLoss.animated;
  const missing = !mayBeHarmless && problem;
  announce(context, cycle, {
    notDrawing: loopStopped && exceptions > 0 && 'The page threw, and stopped drawing.',
    blank: missing && isCanvasBlank(context, damage) && missing,
    contentMissing: missing,
    doubt: mayBeHarmless ? `${problem} ${DOUBT}` : damage.screen.unseen ? UNSEEN : loopStopped && STOPPED,
    nothingWrong: 'The layer rebuilt everything.',
  });
  if (problem && damage.contents.length && !pageReadsOf(context).readsBack && damage.contents.every(isPainting)) {
    review.secondLooks = 0;
    review.accepted = problem;
    for (const content of damage.contents) content.setTainted(false);
  }
}

/** Another loss has come before the verdict. */
export function endReviewEarly(context: Context, cycle: Cycle): void {
  reviewOf(cycle).watching = null;
  announce(context, cycle, { unobservable: 'It was lost again before a frame had finished.' });
}

export const hasDrawnSince = (context: Context, frame: number): boolean =>
  Math.max(memoryOf(context).drawFrames[0], drawingBufferOf(context).picture?.writtenFrame ?? 0) >= frame;

/** After a frame. Notes the first good one, and judges a page again that has since repaired what was wrong. */
export function reviewFrame(context: Context): void {
  const { cycle, clock } = context;
  if (cycle?.recoveredBy !== 'layer') return;
  const review = reviewOf(cycle);
  const { picture } = drawingBufferOf(context);
  if (picture?.tainted) return;
  if (review.watching) {
    if (picture?.writtenFrame === clock.frame) cycle.goodAt ??= timing.now();
    return;
  }
  if (!cycle.report || cycle.report.verdict === 'recovered' || !review.secondLooks) return;
  if (copiesOf(context).taintedInputs || screenStateOf(context).damaged.length) return;
  review.secondLooks--;
  beginReview(context);
}

/** Returns false if the GPU died while we waited for it. */
export function judgeIfSettled(context: Context, now: number): boolean {
  const { cycle, clock, host } = context;
  const review = cycle && reviewOf(cycle);
  if (!cycle || !review?.watching) return true;
  const { watching } = review;
  const damage = damageOf(context);
  const awaitsLoop = cycle.atLoss.animated && !review.loopSeen && !hasDrawnSince(context, watching.frame);
  const awaitsRepair = !isWhole(damage) && !(isOnlyDoubt(damage) && review.looksAsBefore);
  const elapsed = now - watching.since;
  const isPatient =
    elapsed < (cycle.atLoss.animated || damage.screen.pending ? ANIMATED_PATIENCE_MS : STILL_PATIENCE_MS);
  const inGrace =
    (awaitsRepair || damage.undecided) && (clock.frame - watching.frame < GRACE_FRAMES || elapsed < GRACE_MS);
  clock.wake();
  // A hidden page gets no animation frames to redraw in.
  if ((awaitsLoop || awaitsRepair) && host.isHidden()) {
    watching.since = now;
    announce(context, cycle, { unobservable: 'The page is hidden, so it cannot draw.' });
    return true;
  }
  if (isPatient && (awaitsLoop || inGrace || damage.screen.pending || damage.screen.unseen)) return true;
  if (!finishWork(context)) return false;
  review.loopSeen = !awaitsLoop;
  concludeRecovery(context, cycle, damage, awaitsLoop);
  return true;
}

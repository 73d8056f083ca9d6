import type { Content } from '../content/content.ts';
import { finishWork } from '../content/progress.ts';
import { Surface } from '../content/surface.ts';
import type { Context } from '../context.ts';
import { type ScreenState, screenOf } from '../flat/screen.ts';
import * as GL from '../gl/constants.ts';
import { type Cycle, conclude, type Judgement, tally } from './cycle.ts';
import { allContents, describeMissing, isDamaged, labelsOf, reportResources } from './damage.ts';
import { handOver } from './hand-over.ts';

// The verdict on a recovery of ours. `recovered` takes a finished frame, every visible canvas and a living loop.

/** How long a page gets to redraw what it draws anyway, before what is still wrong counts. */
const GRACE_FRAMES = 4;
const GRACE_MS = 500;
const STILL_PATIENCE_MS = 300;
const ANIMATED_PATIENCE_MS = 3000;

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
  return { contents, undecided, sources: contents.filter(({ loss }) => loss?.outstanding), screen: screenOf(context) };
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

function isBlank({ shadow: { picture }, canvas }: Context, { screen }: Damage): boolean {
  const isShown = !!(canvas as HTMLCanvasElement).isConnected;
  const pictureGone = !!picture?.tainted && !!picture.loss?.outstanding && !picture.loss.hadCopy && !picture.dirty;
  return (isShown && pictureGone) || screen.damaged.some(({ blank }) => blank);
}

function problemOf(cycle: Cycle, damage: Damage): string | null {
  if (cycle.rebuildError) return cycle.rebuildError;
  if (isWhole(damage) || (isOnlyDoubt(damage) && cycle.looksAsBefore)) return cycle.accepted;
  return describeMissing([...labelsOf(damage.contents), ...damage.screen.damaged.map(({ label }) => label)]);
}

/** Gives the verdict, unless it only repeats the last. */
function announce(context: Context, cycle: Cycle, judgement: Judgement): void {
  const { report } = cycle;
  if (report?.verdict === judgement.verdict && report.reason === judgement.reason) return;
  conclude(context, cycle, { ...judgement, ...tally(reportResources(context)) });
}

const DOUBT = 'Only a depth or stencil image was lost, which may have made no difference.';
const UNSEEN = 'Its pictures are shown outside this worker, and it has not drawn since.';

function concludeRecovery(context: Context, cycle: Cycle, damage: Damage, loopStopped: boolean): void {
  const problem = problemOf(cycle, damage);
  const { goodAt, restoredAt = 0, exceptions, rebuildError } = cycle;
  const isWrong = !!problem || damage.screen.unseen;
  cycle.judging = null;
  if (isWrong && context.host.hasLossHandler(context.canvas) && (rebuildError || isBetterHandedOver(context, damage))) {
    handOver(context, rebuildError ? 'rebuildFailed' : 'contentLost', problem ?? UNSEEN);
    return;
  }
  const rules: [applies: unknown, Judgement][] = [
    [loopStopped && exceptions, { verdict: 'failed', reason: 'The page threw, and stopped drawing.' }],
    [problem && isOnlyDoubt(damage) && cycle.animated, { verdict: 'unknown', reason: `${problem} ${DOUBT}` }],
    [problem, { verdict: isBlank(context, damage) ? 'failed' : 'partly', reason: problem as string }],
    [damage.screen.unseen, { verdict: 'unknown', reason: UNSEEN }],
    [loopStopped, { verdict: 'unknown', reason: 'Everything was rebuilt, but the page has stopped drawing.' }],
  ];
  const firstGoodFrameMs = goodAt && Math.round(goodAt - restoredAt);
  announce(
    context,
    cycle,
    rules.find(([applies]) => applies)?.[1] ?? {
      verdict: 'recovered',
      reason: 'The layer rebuilt everything.',
      ...(goodAt && { firstGoodFrameMs }),
    },
  );
  if (problem && damage.contents.length && !context.shadow.readsBack && damage.contents.every(isPainting)) {
    cycle.appeals = 0;
    cycle.accepted = problem;
    for (const content of damage.contents) content.setTainted(false);
  }
}

/** Another loss has come before the verdict. */
export function adjournRecovery(context: Context, cycle: Cycle): void {
  cycle.judging = null;
  announce(context, cycle, { verdict: 'unknown', reason: 'It was lost again before a frame had finished.' });
}

export const hasDrawnSince = ({ memory, shadow }: Context, frame: number): boolean =>
  Math.max(memory.drawFrames[0], shadow.picture?.writtenFrame ?? 0) >= frame;

/** After a frame: a page that has since repaired what was wrong, or has started again, is judged again. */
export function appealIfRepaired(context: Context): void {
  const { cycle, shadow } = context;
  if (!cycle?.report || cycle.report.verdict === 'recovered' || cycle.judging || !cycle.appeals) return;
  if (shadow.taintedInputs || shadow.picture?.tainted || screenOf(context).damaged.length) return;
  cycle.appeals--;
  cycle.reconsider(context);
}

/** Returns false if the GPU died while we waited for it. */
export function judgeIfSettled(context: Context, now: number): boolean {
  const { cycle, clock, host } = context;
  if (!cycle?.judging) return true;
  const { judging } = cycle;
  const damage = damageOf(context);
  const awaitsLoop = cycle.animated && !cycle.loopSeen && !hasDrawnSince(context, judging.frame);
  const awaitsRepair = !isWhole(damage) && !(isOnlyDoubt(damage) && cycle.looksAsBefore);
  const elapsed = now - judging.since;
  const isPatient = elapsed < (cycle.animated || damage.screen.pending ? ANIMATED_PATIENCE_MS : STILL_PATIENCE_MS);
  const inGrace =
    (awaitsRepair || damage.undecided) && (clock.frame - judging.frame < GRACE_FRAMES || elapsed < GRACE_MS);
  clock.wake();
  // A hidden page gets no animation frames to redraw in.
  if ((awaitsLoop || awaitsRepair) && host.isHidden()) {
    judging.since = now;
    announce(context, cycle, { verdict: 'unknown', reason: 'The page is hidden, so it cannot draw.' });
    return true;
  }
  if (isPatient && (awaitsLoop || inGrace || damage.screen.pending || damage.screen.unseen)) return true;
  if (!finishWork(context)) return false;
  cycle.loopSeen = !awaitsLoop;
  concludeRecovery(context, cycle, damage, awaitsLoop);
  return true;
}

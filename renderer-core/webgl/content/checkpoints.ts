import { stateOn } from '../../lifecycle/hooks.ts';
import { checkpointInterval, hasSettled, QUIET_MS, StallAllowance } from '../../memory/checkpoints.ts';
import { withinBudget } from '../../memory/copy-budget.ts';
import { timing } from '../../platform/timing.ts';
import { isAlive } from '../gl/driver.ts';
import { borrow } from '../shadow/borrow.ts';
import { type Content, copiesOf } from '../shadow/content.ts';
import { scratchTarget } from '../shadow/quad.ts';
import { feedbacksOf } from '../shadow/transform-feedback.ts';
import type { Context } from '../track/context.ts';
import { Batch, batchesOf, readNow, SLICE_BYTES } from './batch.ts';
import { canDrawAside } from './draw-aside.ts';
import { inspectionOf } from './inspection.ts';
import { hasTriedBlockingReads } from './read-paths.ts';
import { readBack } from './readback.ts';

/** Each takes a round trip to begin, and another to fetch. */
const SLICE_CONTENTS = 12;
/** While more than a slice is waiting, the rest is looked through only this often. */
const SURVEY_EVERY_MS = 200;
const INSPECT_EVERY_MS = 1000;
/** The page's present state keeps it from being read. It stays unsaved, and the page's next call wakes us. */
const mustWait = ({ context, owner, isTestBuffer }: Content): boolean =>
  owner?.kind === 'buffer' ? feedbacksOf(context).feedback.locked : isTestBuffer && !canDrawAside(context);

/** With `asSlice`, it takes only as many as make one. */
export function save(context: Context, contents: Content[], atOnce = false, asSlice = false): void {
  if (!contents.length) return;
  borrow(context, () => {
    const batch = new Batch(context, atOnce);
    for (const content of contents) {
      if (asSlice && batch.bytes >= SLICE_BYTES) break;
      if (mustWait(content)) continue;
      const fits = withinBudget(context.host, content.bytes - content.copyBytes) || content.reserve(content.bytes);
      // A dying GPU process refuses everything, which is no reason to give content up.
      if (!fits || (!readBack(content, batch) && isAlive(context.gl))) copiesOf(context).unsaved.delete(content);
      // A later draw must mark it again.
      context.fast.forgetDraw();
    }
    batch.close();
  });
}

/** Saves all that builds on itself together, since targets that feed each other must come back from the same frame. */
function checkpointIfDue(context: Context, changing: Content[], now: number): void {
  const { redo } = copiesOf(context);
  const building = changing.filter((content) => content.accumulates || (content.needed && content.drawnOver));
  const bytes = building.reduce((sum, content) => sum + content.unsavedBytes, 0);
  const interval = checkpointInterval(bytes, redo.halfFull);
  if (!building.some(({ accumulates, dirtySince }) => accumulates && now - dirtySince >= interval)) return;
  redo.rebase();
  save(context, building);
}

/** Contexts whose page makes blocking reads, and on which we have yet to try one. */
const untriedStallers = new WeakSet<Context>();

function tryBlockingRead(context: Context): void {
  borrow(context, () => {
    const { release } = scratchTarget(context, 1, 1);
    readNow(context, 1, 1);
    release();
  });
}

/** Fetches a slice of the oldest batch, if the GPU has got that far. Returns whether it did. */
function fetchSlice(context: Context, batches: Batch[]): boolean {
  if (!batches[0]?.ready) return false;
  borrow(context, () => {
    if (batches[0].fetch(SLICE_BYTES)) batches.shift()?.finish();
  });
  return true;
}

const lastSurveyOf = stateOn((_: Context) => ({ at: 0 }));

/** Sorts what can be read, oldest first, as far as a slice needs. */
function survey(context: Context, now: number): Record<'settled' | 'changing', Content[]> {
  const last = lastSurveyOf(context);
  const settled: Content[] = [];
  const changing: Content[] = [];
  for (const content of copiesOf(context).unsaved) {
    // A checkpoint takes all that is changing, or none.
    if (settled.length > SLICE_CONTENTS && now - last.at < SURVEY_EVERY_MS) return { settled, changing: [] };
    if (!mustWait(content)) (hasSettled(content, now) ? settled : changing).push(content);
  }
  last.at = now;
  return { settled, changing };
}

/** Between frames: reads back what has stopped changing, and checkpoints what never stops but builds on itself. */
export function saveWhatIsDue(context: Context, now: number): void {
  const { clock } = context;
  const batches = batchesOf(context);
  const { unsaved, redo } = copiesOf(context);
  const fetched = fetchSlice(context, batches);
  if (untriedStallers.delete(context)) tryBlockingRead(context);
  if (!context.protecting) unsaved.clear();
  redo.tidy(now, !batches.length && !unsaved.size);
  if (batches.length) clock.wake();
  if ((fetched && (batches.length || unsaved.size)) || (batches[0] && now - batches[0].askedAt < QUIET_MS))
    clock.hurry();
  if (fetched || batches.length) return;

  const { settled, changing } = survey(context, now);
  if (!settled.length && !changing.length) return;
  if (!feedbacksOf(context).feedback.locked) clock.wake();
  const inspection = inspectionOf(context);
  if (now - inspection.at >= INSPECT_EVERY_MS && changing.some(({ owner, isAnimated }) => owner && isAnimated)) {
    inspection.at = now;
    inspection.untilFrame = clock.frame + 1;
  }
  checkpointIfDue(context, changing, now);
  const before = unsaved.size;
  save(context, settled.slice(0, SLICE_CONTENTS), false, true);
  // A blocking slice leaves no batch to wait for.
  if (batches.length || (settled.length > 1 && unsaved.size < before)) clock.hurry();
}

/** Before leaving the stand-in, whose end we do have notice of. */
export function saveEverything(context: Context): void {
  const { unsaved } = copiesOf(context);
  // Saving generated mip levels can put those levels in the set.
  for (let pass = 0; pass < 2; pass++) save(context, [...unsaved], true);
}

const stallAllowanceOf = stateOn((_: Context) => new StallAllowance());

/** The page is about to wait for the GPU anyway, so small images can be made safe at almost no cost. */
export function saveDuringStall(context: Context): void {
  const { unsaved } = copiesOf(context);
  if (!context.protecting || !unsaved.size) return;
  // The pattern that tests reads is uploaded between frames: a draw that overruns its buffer can see that memory.
  if (!hasTriedBlockingReads(context)) {
    untriedStallers.add(context);
    return;
  }
  const allowance = stallAllowanceOf(context);
  allowance.refill(timing.now());
  const affordable: Content[] = [];
  for (const content of unsaved) {
    if (allowance.isSpent) break;
    if (!content.scratch && content.dirty && allowance.spend(content.unsavedBytes)) affordable.push(content);
  }
  save(context, affordable, true);
}

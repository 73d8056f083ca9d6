import type { Context } from '../context.ts';
import { isAlive } from '../gl/driver.ts';
import { timing } from '../platform.ts';
import { borrow } from '../recovery/borrow.ts';
import { withinBudget } from './budget.ts';
import type { Content } from './content.ts';
import { canDrawAside, scratchTarget } from './quad.ts';
import { Batch, hasTriedBlockingReads, readNow } from './readback.ts';

/** Content that is not being animated is read this soon. A readback is watched closely for as long. */
const QUIET_MS = 40;
const CHECKPOINT_MS = 600;
/** When the redo log is filling up. */
const EARLY_CHECKPOINT_MS = 100;
/** Large checkpoints are spaced out so that they move no more than this. */
const CHECKPOINT_BYTES_PER_MS = 16_000;
const BATCH_BYTES = 32 * 2 ** 20;
const INSPECT_EVERY_MS = 1000;
/** What we may read at once, and on average, when the page has stalled for a read of its own. */
const STALL_BURST_BYTES = 8 * 2 ** 20;
const STALL_BYTES_PER_MS = 4000;
const STALL_COST_OF_A_READ = 2 ** 16;

const isAnimated = ({ dirty, streak, isFastPaced }: Content): boolean => dirty && streak >= 3 && isFastPaced;

/** The page's present state keeps it from being read. It stays unsaved, and the page's next call wakes us. */
const mustWait = ({ context, owner, isTestBuffer }: Content): boolean =>
  owner?.kind === 'buffer' ? context.shadow.feedback.locked : isTestBuffer && !canDrawAside(context);

export function save(context: Context, contents: Content[], blocking?: boolean, most = Number.POSITIVE_INFINITY): void {
  if (!contents.length) return;
  borrow(context, () => {
    const batch = new Batch(context, blocking);
    for (const content of contents) {
      if (batch.bytes >= most) break;
      if (mustWait(content)) continue;
      const fits = withinBudget(context.host, content.bytes - content.copyBytes) || content.reserve(content.bytes);
      // A dying GPU process refuses everything, which is no reason to give content up.
      if (!fits || (!content.save(batch) && isAlive(context.gl))) context.shadow.unsaved.delete(content);
      // A later draw must mark it again.
      context.drawReady = false;
    }
    batch.close();
  });
}

/** Saves all that builds on itself together, since targets that feed each other must come back from the same frame. */
function checkpointIfDue(context: Context, changing: Content[], now: number): void {
  const { redo } = context.shadow;
  const building = changing.filter((content) => content.accumulates || (content.needed && content.drawnOver));
  const bytes = building.reduce((sum, content) => sum + content.bytes, 0);
  const interval = Math.max(redo.halfFull ? EARLY_CHECKPOINT_MS : CHECKPOINT_MS, bytes / CHECKPOINT_BYTES_PER_MS);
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

/** Between frames: reads back what has stopped changing, and checkpoints what never stops but builds on itself. */
export function saveWhatIsDue(context: Context, now: number): void {
  const { shadow, clock } = context;
  const { batches, unsaved, redo } = shadow;
  while (batches[0]?.ready) borrow(context, () => batches.shift()?.finish());
  if (untriedStallers.delete(context)) tryBlockingRead(context);
  if (!context.protecting) unsaved.clear();
  redo.tidy(now, !batches.length && !unsaved.size);
  const readable = [...unsaved].filter((content) => !mustWait(content));
  if (batches.length || (readable.length && !shadow.feedback.locked)) clock.wake();
  if (batches[0] && now - batches[0].takenAt < QUIET_MS) clock.hurry();
  if (batches.length || !readable.length) return;

  const settled: Content[] = [];
  const changing: Content[] = [];
  for (const content of readable) {
    const quiet = isAnimated(content) ? Math.max(200, content.gap * 2) : content.urgent ? 0 : QUIET_MS;
    (now - content.writtenAt >= quiet ? settled : changing).push(content);
  }
  if (now - clock.inspectedAt >= INSPECT_EVERY_MS && changing.some((content) => content.owner && isAnimated(content))) {
    clock.inspectedAt = now;
    clock.inspectUntil = Math.max(clock.inspectUntil, clock.frame + 1);
  }
  checkpointIfDue(context, changing, now);
  save(context, settled, undefined, BATCH_BYTES);
  if (batches.length) clock.hurry();
}

/** Before leaving the stand-in, whose end we do have notice of. */
export function saveEverything(context: Context): void {
  const { unsaved } = context.shadow;
  // Saving generated mip levels can put those levels in the set.
  for (let pass = 0; pass < 2; pass++) save(context, [...unsaved], true);
}

/** The page is about to wait for the GPU anyway, so small images can be made safe at almost no cost. */
export function saveDuringStall(context: Context): void {
  const { clock, shadow } = context;
  if (!context.protecting || !shadow.unsaved.size) return;
  // The pattern that tests reads is uploaded between frames: a draw that overruns its buffer can see that memory.
  if (!hasTriedBlockingReads(context)) {
    untriedStallers.add(context);
    return;
  }
  const now = timing.now();
  clock.stallCreditFrom = Math.max(clock.stallCreditFrom, now - STALL_BURST_BYTES / STALL_BYTES_PER_MS);
  const affordable: Content[] = [];
  for (const content of shadow.unsaved) {
    const cost = Math.max(STALL_COST_OF_A_READ, content.bytes) / STALL_BYTES_PER_MS;
    if (clock.stallCreditFrom + STALL_COST_OF_A_READ / STALL_BYTES_PER_MS > now) break;
    if (content.scratch || !content.dirty || clock.stallCreditFrom + cost > now) continue;
    clock.stallCreditFrom += cost;
    affordable.push(content);
  }
  save(context, affordable, true);
}

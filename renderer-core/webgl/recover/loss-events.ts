import type { Cycle } from '../../lifecycle/cycle.ts';
import { handOver, noteRestored, noticeLoss } from '../../lifecycle/losses.ts';
import { memoryOf } from '../../memory/state.ts';
import { timing } from '../../platform/timing.ts';
import { saveEverything } from '../content/checkpoints.ts';
import { isAlive } from '../gl/driver.ts';
import { drawingBufferOf } from '../shadow/picture.ts';
import { recordInitialState } from '../shadow/state.ts';
import type { Context } from '../track/context.ts';
import { drainErrors } from '../track/errors.ts';
import { deliverLostEvent, lostEventOf } from './hand-over.ts';
import { type Outage, outageOf, tryRebuild } from './outage.ts';
import { beginReview, hasDrawnSince, reviewOf } from './review.ts';

// The browser's two events. These run before any listener of the page's.

const MAX_REBUILDS = 3;
const FRAMES_OF_A_LIVING_LOOP = 4;

export function onLostEvent(context: Context, event: Event): void {
  if (context.phase === 'live') noticeLoss(context);
  const cycle = context.cycle as Cycle;
  const state = lostEventOf(cycle);
  const outage = outageOf(context);
  state.arrived = true;
  if (outage) {
    event.preventDefault();
    event.stopImmediatePropagation();
    outage.restartDeadline();
  } else if (state.origin === 'undoneRestore') {
    state.origin = 'browser';
    event.stopImmediatePropagation();
    if (cycle.cancelled) event.preventDefault();
  } else deliverLostEvent(context, cycle, event);
}

function recover(context: Context, outage: Outage, restoredAt: number): void {
  const { cycle } = outage;
  const memory = memoryOf(context);
  if (context.phase === 'standIn') {
    saveEverything(context);
    drainErrors(context);
    noticeLoss(context);
  }
  context.host.resetCanvas(context.canvas);
  context.useHome();
  const failure = tryRebuild(context, cycle, context.hardware, memory.rebuildOnDemand);
  if (!isAlive(context.gl)) {
    lostEventOf(cycle).arrived = false;
    // The rebuild may have been too much for the GPU's memory.
    memory.rebuildOnDemand = true;
    if (++outage.rebuilds >= MAX_REBUILDS) handOver(context, 'repeatedLoss', 'Each rebuild ended in another loss.');
  } else if (failure) handOver(context, ...failure);
  else {
    outage.end();
    noteRestored(context, cycle, restoredAt);
    if (!drawingBufferOf(context).picture?.tainted) cycle.goodAt = timing.now();
    outage.replay();
    // A loop that is not driven by animation frames may come to its own end before the restore.
    const review = reviewOf(cycle);
    review.loopSeen = !review.exceptions && hasDrawnSince(context, cycle.atLoss.frame + FRAMES_OF_A_LIVING_LOOP);
    if (context.cycle === cycle) beginReview(context);
  }
}

export function onRestoredEvent(context: Context, event: Event): void {
  const { cycle, host } = context;
  const outage = outageOf(context);
  const restoredAt = timing.now();
  if (!cycle || context.phase === 'live') return;
  if (outage) {
    event.stopImmediatePropagation();
    recover(context, outage, restoredAt);
    return;
  }

  const state = lostEventOf(cycle);
  state.origin = 'browser';
  state.finish?.();
  // It came back only because we had cancelled the event, before handing over. Without us it would stay lost.
  const wasDisposedOf = cycle.label.cause === 'deliberate' && !cycle.restoreAskedAt && cycle.wasHidden;
  if (cycle.cancelled === false || wasDisposedOf) {
    event.stopImmediatePropagation();
    state.origin = 'undoneRestore';
    context.callLoseExtension('loseContext');
    return;
  }
  context.errors.clear();
  context.unprotected = null;
  context.mode = host.modeFor(context.canvas);
  context.useHome();
  recordInitialState(context);
  noteRestored(context, cycle, restoredAt);
}

import { pageThrew } from '../../diagnosis/exceptions.ts';
import { finishTask, tick } from '../../lifecycle/clock.ts';
import type { Cycle } from '../../lifecycle/cycle.ts';
import { created } from '../../lifecycle/gpu.ts';
import type { Feature } from '../../lifecycle/host.ts';
import {
  beginOutage,
  describeWork,
  dropStandIn,
  type Failure,
  lost,
  noticeLoss,
  showLoss,
} from '../../lifecycle/losses.ts';
import { timing } from '../../platform/timing.ts';
import { saveWhatIsDue } from '../content/checkpoints.ts';
import { endPictureFrame, wipeBeforeNextFrame } from '../content/picture-frames.ts';
import { progressOf, workAtLoss } from '../content/progress.ts';
import { uploadRecording } from '../content/redo/record.ts';
import { lostContentUsed } from '../shadow/content.ts';
import { drawingBufferOf } from '../shadow/picture.ts';
import { recordInitialState } from '../shadow/state.ts';
import type { Context } from '../track/context.ts';
import type { WebGlHost } from '../track/host.ts';
import { assessDamage, describeMissing, labelsOf } from './damage.ts';
import { showLossToPage } from './hand-over.ts';
import { outageOf, startOutage } from './outage.ts';
import { probeIfDue } from './probe.ts';
import { countStrikes, describeRelapse } from './relapse.ts';
import { beginReview, judgeIfSettled, noteException, reviewFrame } from './review.ts';
import { noteInitialCompatibility } from './xr.ts';

function endFrame(context: Context): void {
  context.fast.forgetDraw();
  if (context.phase !== 'lost') {
    endPictureFrame(context);
    reviewFrame(context);
  }
  context.clock.endFrame();
}

/** A frame in the journal ends when it is replayed. The browser never presents it, so we wipe it for the next. */
function endReplayedFrame(context: Context): void {
  const hasDrawn = drawingBufferOf(context).picture?.writtenFrame === context.clock.frame;
  endFrame(context);
  if (hasDrawn) wipeBeforeNextFrame(context);
}

function betweenFrames(context: Context, idle: boolean): void {
  const now = timing.now();
  try {
    if (context.phase === 'live') probeIfDue(context, now, idle);
    if (context.phase === 'live' || context.phase === 'standIn') saveWhatIsDue(context, now);
    if (context.phase === 'live' && !judgeIfSettled(context, now)) noticeLoss(context);
  } catch (error) {
    context.fault(error);
  }
}

function hideIfBetter(context: Context, cycle: Cycle): Failure | undefined {
  const relapse = describeRelapse(context, cycle);
  if (relapse) return ['repeatedLoss', relapse];
  const missing = assessDamage(context);
  if (missing.length && context.host.hasLossHandler(context.canvas))
    return ['contentLost', describeMissing(labelsOf(missing))];
  startOutage(context, cycle);
}

/** Keeps what it takes to rebuild a context, hides its losses from the page, and judges what came of that. */
export const recovery: Feature<WebGlHost> = (host) => {
  finishTask.doneBy(host, (context) => {
    if (context.phase === 'waiting') outageOf(context)?.journal.push(() => endReplayedFrame(context));
    else endFrame(context);
  });
  describeWork.doneBy(host, workAtLoss);
  beginOutage.doneBy(host, hideIfBetter);
  showLoss.doneBy(host, showLossToPage);
  dropStandIn.doneBy(host, (context) => {
    assessDamage(context);
    outageOf(context)?.dropStandIn();
    context.enter('waiting');
  });

  created.on(host, recordInitialState);
  created.on(host, noteInitialCompatibility);
  tick.on(host, betweenFrames);
  lost.on(host, (context, cycle, previous) => {
    countStrikes(context, cycle, previous);
    progressOf(context).stalledMs = 0;
  });
  lostContentUsed.on(host, beginReview);
  pageThrew.on(host, noteException);
  uploadRecording(host);
};

import { saveEverything } from '../content/checkpoints.ts';
import type { Context } from '../context.ts';
import { isAlive } from '../gl/driver.ts';
import { notify } from '../host.ts';
import type { RecoveredBy } from '../log/events.ts';
import { timing } from '../platform.ts';
import { drainErrors } from '../probe.ts';
import { callLoseExtension } from '../resources/extensions.ts';
import { recordInitialState } from '../resources/state.ts';
import { callerStack } from '../stack.ts';
import { Cycle, type LossLabel } from './cycle.ts';
import { assessDamage, describeMissing, labelsOf } from './damage.ts';
import { handOver, noteDelivered, reveal } from './hand-over.ts';
import { hasDrawnSince } from './judge.ts';
import { Outage, tryRebuild } from './outage.ts';
import type { Failure } from './rebuild.ts';
import { countStrikes, describeRelapse } from './relapse.ts';

const MAX_REBUILDS = 3;
const FRAMES_OF_A_LIVING_LOOP = 4;

function reasonNotToHide(context: Context, cycle: Cycle): Failure | undefined {
  const { unprotected, host, canvas } = context;
  if (cycle.label.cause === 'evicted') return ['evicted', 'Bringing it back would evict another context.'];
  if (unprotected) return [unprotected.reason, unprotected.detail];
  const relapse = describeRelapse(context, cycle);
  if (relapse) return ['repeatedLoss', relapse];
  const lost = assessDamage(context);
  if (lost.length && host.hasLossHandler(canvas)) return ['contentLost', describeMissing(labelsOf(lost))];
}

/** The context is lost. This may come from any call, before the browser's event. */
export function noticeLoss(context: Context): void {
  const { phase, cycle: previous, host } = context;
  if (phase === 'standIn') {
    assessDamage(context);
    context.outage?.dropStandIn();
    context.enter('waiting');
  }
  if (phase !== 'live') return;

  const cycle = new Cycle(context, context.nextLoss ?? { cause: 'unknown', certain: false, evidence: [] });
  countStrikes(context, cycle, previous);
  context.progress.stalledMs = 0;
  context.cycle = cycle;
  context.nextLoss = null;
  notify('lost', context, cycle);
  host.emit('contextLost', { contextId: context.id, cycle: cycle.number, ...cycle.label, preceding: cycle.preceding });

  if (context.mode === 'observe' || cycle.label.cause === 'deliberate') {
    reveal(context, cycle);
    return;
  }
  const failure = reasonNotToHide(context, cycle);
  if (failure) handOver(context, ...failure);
  else {
    cycle.wasHidden = true;
    context.outage = new Outage(context, cycle);
    context.enter('waiting');
    host.outageChanged();
  }
}

/** The page's own `loseContext()` is disposal: it passes through. */
export function loseDeliberately(context: Context): void {
  const { outage, phase, host } = context;
  const label: LossLabel = {
    cause: 'deliberate',
    certain: true,
    evidence: ['The page called loseContext().'],
    stack: callerStack(),
  };
  if (outage) {
    const { cycle } = outage;
    cycle.label = label;
    host.emit('causeRevised', {
      contextId: context.id,
      cycle: cycle.number,
      cause: label.cause,
      certain: true,
      evidence: label.evidence,
    });
    reveal(context, cycle);
    return;
  }
  if (phase === 'live') context.nextLoss = label;
  callLoseExtension(context, 'loseContext');
  noticeLoss(context);
}

function hide(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Runs before any listener of the page's. */
export function onLostEvent(context: Context, event: Event): void {
  if (context.phase === 'live') noticeLoss(context);
  const cycle = context.cycle as Cycle;
  cycle.eventSeen = true;
  if (context.outage) {
    hide(event);
    context.outage.restartDeadline();
  } else if (cycle.swallowNext) {
    cycle.swallowNext = false;
    event.stopImmediatePropagation();
    if (cycle.cancelled) event.preventDefault();
  } else {
    cycle.event = event;
    // A restore may come before this timer, and then delivers it first.
    cycle.pendingEvent = () => {
      cycle.pendingEvent = null;
      noteDelivered(context, cycle, event);
    };
    timing.setTimeout(() => cycle.pendingEvent?.());
  }
}

function announceRestore(context: Context, cycle: Cycle, recoveredBy: RecoveredBy, restoredAt: number): void {
  cycle.restoredAt = restoredAt;
  cycle.recoveredBy = recoveredBy;
  context.generation++;
  context.enter('live');
  context.host.emit('contextRestored', {
    contextId: context.id,
    cycle: cycle.number,
    recoveredBy,
    outageMs: Math.round(restoredAt - cycle.lostAt),
    rebuildMs: Math.round(timing.now() - restoredAt),
    gpu: context.gpu,
  });
  notify('restored', context, cycle);
}

function recover(context: Context, outage: Outage, restoredAt: number): void {
  const { cycle } = outage;
  if (context.phase === 'standIn') {
    saveEverything(context);
    drainErrors(context);
    noticeLoss(context);
  }
  context.host.resetCanvas(context.canvas);
  context.useHome();
  const failure = tryRebuild(context, cycle, context.gpu, context.rebuildOnDemand);
  if (!isAlive(context.gl)) {
    cycle.eventSeen = false;
    // The rebuild may have been too much for the GPU's memory.
    context.rebuildOnDemand = true;
    if (++outage.rebuilds >= MAX_REBUILDS) handOver(context, 'repeatedLoss', 'Each rebuild ended in another loss.');
  } else if (failure) handOver(context, ...failure);
  else {
    outage.end();
    announceRestore(context, cycle, 'layer', restoredAt);
    if (!context.shadow.picture?.tainted) cycle.goodAt = timing.now();
    outage.replay();
    // A loop that is not driven by animation frames may come to its own end before the restore.
    cycle.loopSeen = !cycle.exceptions && hasDrawnSince(context, cycle.frame + FRAMES_OF_A_LIVING_LOOP);
    if (context.cycle === cycle) cycle.reconsider(context);
  }
}

/** Runs before any listener of the page's. */
export function onRestoredEvent(context: Context, event: Event): void {
  const { cycle, outage, host } = context;
  const restoredAt = timing.now();
  if (!cycle || context.phase === 'live') return;
  if (outage) {
    event.stopImmediatePropagation();
    recover(context, outage, restoredAt);
    return;
  }
  cycle.forced = false;
  cycle.pendingEvent?.();
  // It came back only because we had cancelled the event, before handing over. Without us it would stay lost.
  if (cycle.cancelled === false || (cycle.label.cause === 'deliberate' && !cycle.restoreAsked && cycle.wasHidden)) {
    event.stopImmediatePropagation();
    cycle.swallowNext = true;
    callLoseExtension(context, 'loseContext');
    return;
  }
  context.errors.clear();
  context.unprotected = null;
  context.mode = host.settings.mode;
  context.useHome();
  recordInitialState(context);
  announceRestore(context, cycle, 'page', restoredAt);
}

import type { HandOverReason, RecoveredBy } from '../log/events.ts';
import { callerStack } from '../platform/stack.ts';
import { timing } from '../platform/timing.ts';
import { type Circumstances, Cycle, type LossLabel } from './cycle.ts';
import type { Gpu, Phase } from './gpu.ts';
import { Holder, Hook, Job } from './hooks.ts';
import { nextStage, type Stage, type Transition } from './stages.ts';

// Takes a GPU through the stages of a cycle, and tells the features and the log.

export type Failure = [reason: HandOverReason, detail: string];

/** Before the loss is reported, while the shadow is whole. It gets the cycle before too, and may improve the label. */
export const lost = new Hook<Gpu, Cycle, Cycle | null>();
/** The page is about to see the loss. The shadow is dropped straight after this. */
export const revealing = new Hook<Gpu, Cycle>();
/** The page's handlers have had the lost event: see `cycle.cancelled`. */
export const lossDelivered = new Hook<Gpu, Cycle>();
export const restored = new Hook<Gpu, Cycle>();
export const stageChanged = new Hook<Gpu>();

export const describeWork = new Job<Gpu, [], Pick<Circumstances, 'animated' | 'hung'>>();
/** Begins an outage, or says why this loss cannot be hidden. */
export const beginOutage = new Job<Gpu, [Cycle], Failure | undefined>();
/** What served during the outage has been lost too. */
export const dropStandIn = new Job<Gpu>();
/** Makes the GPU look to the page as it would have without us. The shadow is still there. */
export const showLoss = new Job<Gpu, [Cycle]>();

const PHASES: Record<Stage['name'], Phase> = {
  noticed: 'live',
  hidden: 'waiting',
  rebuilt: 'live',
  revealed: 'lost',
  delivered: 'lost',
  restored: 'live',
};

/** Returns whether the transition could happen. */
function advance(gpu: Gpu, cycle: Cycle, transition: Transition): boolean {
  const stage = cycle === gpu.cycle && nextStage(cycle.stage, transition);
  if (!stage) return false;
  cycle.stage = stage;
  gpu.enter(PHASES[stage.name]);
  stageChanged.notify(gpu);
  return true;
}

/** From now on the page sees the loss as it would without us, and its objects are stale. */
function reveal(gpu: Gpu, cycle: Cycle, reason: HandOverReason | null = null): void {
  revealing.notify(gpu, cycle);
  advance(gpu, cycle, { name: 'reveal', handOver: reason });
  cycle.report = null;
  showLoss.run(gpu, cycle);
  // Objects that the page still holds point to the old shadow, and must not keep its copies alive.
  gpu.shadow.slots.length = 0;
  gpu.shadow = new Holder();
}

/** We cannot be right, so recovery is the page's own job, with the standard events. */
export function handOver(gpu: Gpu, reason: HandOverReason, detail: string): void {
  const { cycle } = gpu;
  if (!cycle || !nextStage(cycle.stage, { name: 'reveal', handOver: reason })) return;
  gpu.host.emit('handOver', { contextId: gpu.id, cycle: cycle.number, reason, detail });
  reveal(gpu, cycle, reason);
}

function hide(gpu: Gpu, cycle: Cycle): Failure | undefined {
  const { unprotected } = gpu;
  if (cycle.label.cause === 'evicted') return ['evicted', 'Bringing it back would evict another context.'];
  if (unprotected) return [unprotected.reason, unprotected.detail];
  const failure = beginOutage.run(gpu, cycle);
  if (!failure) advance(gpu, cycle, { name: 'hide' });
  return failure;
}

/** The GPU is lost. This may come from any call, before the browser's event. */
export function noticeLoss(gpu: Gpu): void {
  const { phase, cycle: previous, expectedLoss } = gpu;
  if (phase === 'standIn') dropStandIn.run(gpu);
  if (phase !== 'live' || previous?.stage.name === 'noticed') return;

  const label = expectedLoss?.label ?? { cause: 'unknown', certain: false, evidence: [] };
  const cycle = new Cycle((previous?.number ?? 0) + 1, label, {
    frame: gpu.clock.frame,
    gpuBefore: gpu.hardware,
    plannedOutageMs: expectedLoss?.outageMs,
    ...(describeWork.run(gpu) ?? { animated: false, hung: false }),
  });
  gpu.cycle = cycle;
  gpu.expectedLoss = null;
  lost.notify(gpu, cycle, previous);
  gpu.host.emit('contextLost', { contextId: gpu.id, cycle: cycle.number, ...cycle.label, preceding: cycle.preceding });

  if (gpu.mode === 'observe' || cycle.label.cause === 'deliberate') reveal(gpu, cycle);
  else {
    const failure = hide(gpu, cycle);
    if (failure) handOver(gpu, ...failure);
  }
}

/** Better evidence has come since the loss was reported. */
export function reviseCause(gpu: Gpu, cycle: Cycle, label: LossLabel): void {
  const { cause, certain, evidence } = label;
  cycle.label = label;
  gpu.host.emit('causeRevised', { contextId: gpu.id, cycle: cycle.number, cause, certain, evidence });
}

/** The page's own request for a loss is disposal. `lose` passes it on, unless the GPU is lost behind its back already. */
export function loseDeliberately(gpu: Gpu, evidence: string, lose: () => void): void {
  const label: LossLabel = { cause: 'deliberate', certain: true, evidence: [evidence], stack: callerStack() };
  if (gpu.inOutage && gpu.cycle) {
    reviseCause(gpu, gpu.cycle, label);
    reveal(gpu, gpu.cycle);
    return;
  }
  if (gpu.phase === 'live') gpu.expectedLoss = { label };
  lose();
  noticeLoss(gpu);
}

/** The page's handlers have had the lost event. */
export function noteDelivered(gpu: Gpu, cycle: Cycle, cancelled: boolean): void {
  if (advance(gpu, cycle, { name: 'deliver', cancelled })) lossDelivered.notify(gpu, cycle);
}

/** The GPU came back at `at`, and has since been rebuilt if the loss is hidden. */
export function noteRestored(gpu: Gpu, cycle: Cycle, at: number): void {
  if (!advance(gpu, cycle, { name: 'restore', at })) return;
  gpu.generation++;
  cycle.report = null;
  gpu.host.emit('contextRestored', {
    contextId: gpu.id,
    cycle: cycle.number,
    recoveredBy: cycle.recoveredBy as RecoveredBy,
    outageMs: Math.round(at - cycle.lostAt),
    rebuildMs: Math.round(timing.now() - at),
    gpu: gpu.hardware,
  });
  restored.notify(gpu, cycle);
}

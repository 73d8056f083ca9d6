import type { Activity } from '../log/events.ts';
import { callerStack } from '../platform/stack.ts';
import { timing } from '../platform/timing.ts';
import type { Cycle } from './cycle.ts';
import { created, type Gpu } from './gpu.ts';
import { stateOn } from './hooks.ts';
import type { Feature } from './host.ts';
import { inferCause, inferFromRestore, TOGETHER_MS } from './inference.ts';
import { lost, restored, reviseCause } from './losses.ts';

const RECENT_MS = 10_000;
const MOST_OF_A_KIND = 5;

const activitiesOf = stateOn((): Activity[] => []);

/** Remembers the last few things of each kind that might explain a loss. */
export function noteActivity(gpu: Gpu, activity: Omit<Activity, 'time'>): void {
  const recent = activitiesOf(gpu);
  const alike = recent.filter(({ kind }) => kind === activity.kind);
  if (alike.length >= MOST_OF_A_KIND) recent.splice(recent.indexOf(alike[0]), 1);
  recent.push({ ...activity, time: timing.date() });
}

const isUnexplained = ({ label }: Cycle): boolean => !label.certain;

/** Whether this other context has just gone too, by nobody's doing. */
const fellWith = (lostAt: number, other: Gpu): boolean => {
  const { phase, expectedLoss, cycle } = other;
  if (phase === 'live') return !expectedLoss && other.isGone();
  return !!cycle && isUnexplained(cycle) && lostAt - cycle.lostAt < TOGETHER_MS;
};

function explainLoss(gpu: Gpu, cycle: Cycle): void {
  const since = timing.date() - RECENT_MS;
  cycle.preceding.push(...activitiesOf(gpu).filter(({ time }) => time > since));
  if (cycle.label.cause !== 'unknown') return;
  const { host } = gpu;
  const contexts = host.contexts();
  const together = contexts.filter((other) => other !== gpu && fellWith(cycle.lostAt, other)).length;
  const isAtLimit = contexts.filter(({ phase }) => phase === 'live').length >= host.contextLimit;
  const facts = [...cycle.label.evidence];
  if (cycle.atLoss.hung) facts.push('The GPU had finished no work for some time, as when one draw takes too long.');
  cycle.label = inferCause(facts, together, host.isHidden(), isAtLimit);
}

function explainRestore(gpu: Gpu, cycle: Cycle): void {
  const { label, atLoss, restoreAskedAt } = cycle;
  const better = inferFromRestore(label, atLoss.gpuBefore.renderer, gpu.hardware.renderer, !!restoreAskedAt);
  if (better) reviseCause(gpu, cycle, better);
}

function noteNewContext(gpu: Gpu): void {
  const all = gpu.host.contexts();
  const detail = `Another context was created, making ${all.length}.`;
  const stack = callerStack();
  for (const other of all) if (other !== gpu) noteActivity(other, { kind: 'contextCreated', detail, stack });
}

/** Says why each loss happened, as far as that can be told. */
export const causes: Feature = (host) => {
  created.on(host, noteNewContext);
  lost.on(host, explainLoss);
  restored.on(host, explainRestore);
  host.listen('visibilitychange', () => {
    if (!host.isHidden()) return;
    for (const gpu of host.contexts()) noteActivity(gpu, { kind: 'hidden', detail: 'The page was hidden.' });
  });
};

import type { Activity, Cause } from '../log/events.ts';
import { callerStack } from '../platform/stack.ts';
import { timing } from '../platform/timing.ts';
import type { Cycle } from './cycle.ts';
import { created, type Gpu } from './gpu.ts';
import { stateOn } from './hooks.ts';
import type { Feature } from './host.ts';
import { lost, restored, reviseCause } from './losses.ts';

const RECENT_MS = 10_000;
const MOST_OF_A_KIND = 5;
/** One failure reaches a page's contexts within this long. */
const TOGETHER_MS = 500;

export const isSoftware = (renderer: string): boolean => /swiftshader|llvmpipe|basic render|software/i.test(renderer);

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
  const rival = host.isHidden()
    ? 'The page was hidden, which is when a system takes GPU memory back.'
    : contexts.filter(({ phase }) => phase === 'live').length >= host.contextLimit &&
      'The page is at the limit of contexts, so one made in another frame may have evicted it.';
  const evidence = [...cycle.label.evidence, 'The page did not ask for it, and was not creating a context.'];
  if (cycle.atLoss.hung) evidence.push('The GPU had finished no work for some time, as when one draw takes too long.');
  if (together) evidence.push(`At least ${together + 1} contexts were lost together.`);
  if (rival) evidence.push(rival);
  cycle.label = { cause: rival && !together ? 'unknown' : 'gpuReset', certain: false, evidence };
}

function revise(gpu: Gpu, cycle: Cycle, cause: Cause, certain: boolean, fact: string): void {
  reviseCause(gpu, cycle, { ...cycle.label, cause, certain, evidence: [...cycle.label.evidence, fact] });
}

/** The restore says more than the loss did. */
function explainRestore(gpu: Gpu, cycle: Cycle): void {
  if (!isUnexplained(cycle)) return;
  const [before, after] = [cycle.atLoss.gpuBefore.renderer, gpu.hardware.renderer];
  if (before && after && before !== after) {
    // A browser falls back to software after crashes; it does not switch to it to save power.
    const switched = !isSoftware(after);
    revise(gpu, cycle, switched ? 'gpuSwitch' : 'gpuReset', switched, `It was on ${before} and came back on ${after}.`);
  } else if (!cycle.restoreAskedAt && cycle.label.cause !== 'outOfMemory') {
    revise(gpu, cycle, 'gpuReset', false, 'The browser restored it unasked, on the same GPU.');
  }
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

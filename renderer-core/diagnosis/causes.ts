import type { Context } from '../context.ts';
import type { Activity, Cause } from '../log/events.ts';
import { timing } from '../platform.ts';
import type { Cycle } from '../recovery/cycle.ts';

const RECENT_MS = 10_000;
const MOST_OF_A_KIND = 5;
/** One failure reaches a page's contexts within this long. */
const TOGETHER_MS = 500;

export const isSoftware = (renderer: string): boolean => /swiftshader|llvmpipe|basic render|software/i.test(renderer);

const activities = new WeakMap<Context, Activity[]>();

/** Remembers the last few things of each kind that might explain a loss. */
export function noteActivity(context: Context, activity: Omit<Activity, 'time'>): void {
  const recent = activities.get(context) ?? [];
  const alike = recent.filter(({ kind }) => kind === activity.kind);
  if (alike.length >= MOST_OF_A_KIND) recent.splice(recent.indexOf(alike[0]), 1);
  recent.push({ ...activity, time: timing.date() });
  activities.set(context, recent);
}

const isUnexplained = ({ label }: Cycle): boolean => !label.certain;

/** Whether this other context has just gone too, by nobody's doing. */
const fellWith = (lostAt: number, { phase, home, nextLoss, cycle }: Context): boolean =>
  phase === 'live'
    ? !nextLoss && home.isContextLost()
    : !!cycle && isUnexplained(cycle) && lostAt - cycle.lostAt < TOGETHER_MS;

export function explainLoss(context: Context, cycle: Cycle): void {
  const since = timing.date() - RECENT_MS;
  cycle.preceding.push(...(activities.get(context) ?? []).filter(({ time }) => time > since));
  if (cycle.label.cause !== 'unknown') return;
  const { host } = context;
  const contexts = host.contexts();
  const together = contexts.filter((other) => other !== context && fellWith(cycle.lostAt, other)).length;
  const rival = host.isHidden()
    ? 'The page was hidden, which is when a system takes GPU memory back.'
    : contexts.filter(({ phase }) => phase === 'live').length >= host.contextLimit &&
      'The page is at the limit of contexts, so one made in another frame may have evicted it.';
  const evidence = ['The page did not ask for it, and was not creating a context.'];
  if (cycle.hung) evidence.push('The GPU had finished no work for some time, as when one draw takes too long.');
  if (together) evidence.push(`At least ${together + 1} contexts were lost together.`);
  if (rival) evidence.push(rival);
  cycle.label = { cause: rival && !together ? 'unknown' : 'gpuReset', certain: false, evidence };
}

function revise(context: Context, cycle: Cycle, cause: Cause, certain: boolean, fact: string): void {
  const evidence = [...cycle.label.evidence, fact];
  cycle.label = { ...cycle.label, cause, certain, evidence };
  context.host.emit('causeRevised', { contextId: context.id, cycle: cycle.number, cause, certain, evidence });
}

/** The restore says more than the loss did. */
export function explainRestore(context: Context, cycle: Cycle): void {
  if (!isUnexplained(cycle)) return;
  const [before, after] = [cycle.gpuBefore.renderer, context.gpu.renderer];
  if (before && after && before !== after) {
    // A browser falls back to software after crashes; it does not switch to it to save power.
    const switched = !isSoftware(after);
    revise(
      context,
      cycle,
      switched ? 'gpuSwitch' : 'gpuReset',
      switched,
      `It was on ${before} and came back on ${after}.`,
    );
  } else if (!cycle.restoreAsked && cycle.label.cause !== 'outOfMemory') {
    revise(context, cycle, 'gpuReset', false, 'The browser restored it unasked, on the same GPU.');
  }
}

import type { ResourceSummary } from '../../log/events.ts';
import { reportOverBudget } from '../../memory/over-budget.ts';
import { type Access, type Content, partly } from '../shadow/content.ts';
import { logOf } from '../shadow/log.ts';
import type { NativeDevice } from '../shadow/native-device.ts';
import type { Shadow } from '../shadow/shadow.ts';
import { type Damage, Step } from '../shadow/step.ts';
import { madeOf } from '../track/made.ts';
import { Listed } from '../track/storage.ts';
import { type Question, stepsBehind } from './liveness.ts';

/** A write that is not kept. It does no harm until a loss comes before the content is replaced or read back. */
export class Gap extends Step {
  readonly kind = 'gap';
  readonly writes: readonly Access[];

  /** A `stale` content has an earlier value to fall back on. */
  constructor(
    access: Access,
    private readonly state: Damage['state'],
  ) {
    super();
    this.writes = [partly(access)];
  }

  redo(_: NativeDevice, lostAt: number): void {
    const { state, at } = this;
    this.damage ??= { state, ageMs: state === 'stale' ? Math.round(Math.max(0, lostAt - at)) : undefined };
  }
}

export function summaryOf({ handle, bytes }: Content): ResourceSummary {
  const made = madeOf(handle.deref());
  return made instanceof Listed ? made.summary() : { id: 0, kind: 'drawingBuffer', label: 'picture', bytes };
}

/** The steps behind the answer to a question that a loss has left inexact. */
export function damageBehind(shadow: Shadow, question: Question): Step[] {
  const { steps, hasDamage } = logOf(shadow);
  return hasDamage ? stepsBehind(steps, { ...question, trustsSubmits: true }).filter(({ damage }) => damage) : [];
}

export const worstOf = (steps: Step[]): Damage | undefined =>
  (steps.find(({ damage }) => damage?.state === 'missing') ?? steps[0])?.damage;

const reported = new WeakSet<Content>();

/** Reports what does not fit, each once. */
export function noteOverBudget({ device }: Shadow, content: Content): void {
  if (!reported.has(content)) reportOverBudget(device, summaryOf(content));
  reported.add(content);
}

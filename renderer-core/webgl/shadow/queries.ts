import { shadowState } from '../../lifecycle/gpu.ts';
import { handOver } from '../../lifecycle/losses.ts';
import type { LedgerEntry } from '../../memory/ledger.ts';
import * as GL from '../gl/constants.ts';
import type { Driver } from '../gl/driver.ts';
import { type CallTable, command, enumQuery } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { foundDead } from '../track/errors.ts';
import { hasExtension } from '../track/extensions.ts';
import { upToDate } from './pending.ts';
import { Resource, toHandle } from './resource.ts';

/** The two occlusion targets share one slot. */
const slotOf = (target: number): number =>
  target === GL.ANY_SAMPLES_PASSED_CONSERVATIVE ? GL.ANY_SAMPLES_PASSED : target;

export const queriesOf = shadowState((_: Context) => ({
  active: new Map<number, Query | null>(),
  /** Those that have been started and whose results are not known yet. */
  awaited: new Set<LedgerEntry>(),
  /** A loss cut across a timer query. */
  disjoint: false,
}));

export class Query extends Resource {
  target = 0;
  /** Known once the page has seen that it is available. */
  result: unknown;
  /** A loss took what it had counted. */
  interrupted = false;

  get active(): boolean {
    return queriesOf(this.context).active.get(slotOf(this.target)) === this;
  }

  /** An empty run gives it its target, and makes it available later, as the page expects. */
  override rebuild(gl: Driver): void {
    if (!this.target) return;
    this.interrupted = true;
    const timer = this.target === GL.TIME_ELAPSED_EXT || this.target === GL.TIMESTAMP_EXT;
    if (timer && this.result === undefined) queriesOf(this.context).disjoint = true;
    if (this.target === GL.TIMESTAMP_EXT) gl.queryCounter(this.backing, this.target);
    else {
      gl.beginQuery(this.target, this.backing);
      gl.endQuery(this.target);
    }
  }

  override unbind(): void {
    queriesOf(this.context).awaited.delete(this.entry);
    if (this.active) queriesOf(this.context).active.set(slotOf(this.target), null);
  }

  start(target: number): boolean {
    if (this.active || (this.target && this.target !== target)) return false;
    this.target = target;
    this.result = undefined;
    this.interrupted = false;
    const { context } = this;
    if (context.protecting) queriesOf(context).awaited.add(this.entry);
    return true;
  }
}

const isTarget = (context: Context, target: number): boolean =>
  target === GL.TIME_ELAPSED_EXT
    ? hasExtension(context, 'timer_query')
    : context.webgl2 &&
      (slotOf(target) === GL.ANY_SAMPLES_PASSED || target === GL.TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN);

/** A count that a loss cut short cannot be guessed. Occlusion can: "visible" is always safe. */
function refuseLostCount(context: Context, counter: Query | null, pname: number): void {
  const lost = counter?.interrupted && counter.result === undefined && !counter.active;
  if (lost && pname === GL.QUERY_RESULT && counter.target === GL.TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN) {
    handOver(context, 'readOfLostContent', 'The page asked for a count of primitives that the loss cut short.');
  }
}

/**
 * A dead GPU process says of every query that it is done and counted nothing. A page may have hundreds that truly did,
 * so all that are done are collected together, and one round trip vouches for them.
 */
function collectResults(context: Context, asked: Query): void {
  const { gl } = context;
  const entries = queriesOf(context).awaited;
  const results = new Map<Query, unknown>([[asked, gl.getQueryParameter(asked.backing, GL.QUERY_RESULT)]]);
  if (!results.get(asked)) {
    for (const entry of entries) {
      const other = entry.resource.deref() as Query | undefined;
      if (!other || other.interrupted) entries.delete(entry);
      else if (other !== asked && !other.active && gl.getQueryParameter(other.backing, GL.QUERY_RESULT_AVAILABLE))
        results.set(other, gl.getQueryParameter(other.backing, GL.QUERY_RESULT));
    }
    if (foundDead(context)) return;
  }
  for (const [counter, result] of results) {
    counter.result = result;
    entries.delete(counter.entry);
  }
}

function resultOf(context: Context, native: unknown, counter: Query, pname: number): unknown {
  if (native === null) return null;
  if (counter.result !== undefined) return pname === GL.QUERY_RESULT ? counter.result : true;
  if (counter.interrupted)
    return pname === GL.QUERY_RESULT && slotOf(counter.target) === GL.ANY_SAMPLES_PASSED ? 1 : native;
  if (pname === GL.QUERY_RESULT_AVAILABLE && native && context.protecting) collectResults(context, counter);
  return native;
}

export const queryCalls: CallTable = {
  beginQuery: command('uO', (context, target: number, counter: Query) => {
    const queries = queriesOf(context).active;
    if (isTarget(context, target) && !queries.get(slotOf(target)) && counter.start(target)) {
      queries.set(slotOf(target), counter);
    }
  }),
  endQuery: command('u', (context, target: number) => {
    const queries = queriesOf(context).active;
    if (queries.get(slotOf(target))?.target === target) queries.set(slotOf(target), null);
  }),
  queryCounter: command(
    'Ou',
    (_, counter: Query, target: number) => target === GL.TIMESTAMP_EXT && counter.start(target),
  ),
  getQuery: enumQuery('', { result: toHandle }),
  getQueryParameter: enumQuery('Ou', {
    prepare: refuseLostCount,
    result: resultOf,
    whileWaiting(context, handle: unknown, pname: number): unknown {
      const result = upToDate<Query>(context, handle)?.result;
      if (pname === GL.QUERY_RESULT_AVAILABLE) return result !== undefined;
      if (pname === GL.QUERY_RESULT) return result;
    },
  }),
};

import { type CallTable, command, query } from '../calls/call.ts';
import type { Context } from '../context.ts';
import * as GL from '../gl/constants.ts';
import type { Driver } from '../gl/driver.ts';
import { handOver } from '../recovery/hand-over.ts';
import { lifetimeCalls } from './lifetime.ts';
import { Resource, resourceOf, toHandle } from './resource.ts';

/** The two occlusion targets share one slot. */
const slotOf = (target: number): number =>
  target === GL.ANY_SAMPLES_PASSED_CONSERVATIVE ? GL.ANY_SAMPLES_PASSED : target;

export class Query extends Resource {
  target = 0;
  /** Known once the page has seen that it is available. */
  result: unknown;
  /** A loss took what it had counted. */
  interrupted = false;

  get active(): boolean {
    return this.context.shadow.queries.get(slotOf(this.target)) === this;
  }

  /** An empty run gives it its target, and makes it available later, as the page expects. */
  override rebuild(gl: Driver): void {
    if (!this.target) return;
    this.interrupted = true;
    const timer = this.target === GL.TIME_ELAPSED_EXT || this.target === GL.TIMESTAMP_EXT;
    if (timer && this.result === undefined) this.context.shadow.disjoint = true;
    if (this.target === GL.TIMESTAMP_EXT) gl.queryCounter(this.backing, this.target);
    else {
      gl.beginQuery(this.target, this.backing);
      gl.endQuery(this.target);
    }
  }

  override unbind(): void {
    if (this.active) this.context.shadow.queries.set(slotOf(this.target), null);
  }

  start(target: number): boolean {
    if (this.active || (this.target && this.target !== target)) return false;
    this.target = target;
    this.result = undefined;
    this.interrupted = false;
    return true;
  }
}

const isTarget = (context: Context, target: number): boolean =>
  target === GL.TIME_ELAPSED_EXT
    ? context.has('timer_query')
    : context.webgl2 &&
      (slotOf(target) === GL.ANY_SAMPLES_PASSED || target === GL.TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN);

/** A count that a loss cut short cannot be guessed. Occlusion can: "visible" is always safe. */
function refuseLostCount(context: Context, counter: Query | null, pname: number): void {
  const lost = counter?.interrupted && counter.result === undefined && !counter.active;
  if (lost && pname === GL.QUERY_RESULT && counter.target === GL.TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN) {
    handOver(context, 'readOfLostContent', 'The page asked for a count of primitives that the loss cut short.');
  }
}

function resultOf(context: Context, native: unknown, counter: Query, pname: number): unknown {
  if (native === null) return null;
  if (counter.interrupted) {
    if (counter.result !== undefined) return pname === GL.QUERY_RESULT ? counter.result : true;
    return pname === GL.QUERY_RESULT && slotOf(counter.target) === GL.ANY_SAMPLES_PASSED ? 1 : native;
  }
  if (pname === GL.QUERY_RESULT_AVAILABLE && native && context.protecting) {
    counter.result ??= context.gl.getQueryParameter(counter.backing, GL.QUERY_RESULT);
  }
  return native;
}

export const queryCalls: CallTable = {
  ...lifetimeCalls('query', { make: (context, handle) => new Query(context, 'query', handle) }),
  beginQuery: command('uO', (context, target: number, counter: Query) => {
    const { queries } = context.shadow;
    if (isTarget(context, target) && !queries.get(slotOf(target)) && counter.start(target)) {
      queries.set(slotOf(target), counter);
    }
  }),
  endQuery: command('u', ({ shadow: { queries } }, target: number) => {
    if (queries.get(slotOf(target))?.target === target) queries.set(slotOf(target), null);
  }),
  queryCounter: command(
    'Ou',
    (_, counter: Query, target: number) => target === GL.TIMESTAMP_EXT && counter.start(target),
  ),
  getQuery: query('', { result: toHandle }),
  getQueryParameter: query('Ou', {
    prepare: refuseLostCount,
    result: resultOf,
    whileWaiting: (_, handle: unknown, pname: number) =>
      pname === GL.QUERY_RESULT_AVAILABLE && (resourceOf(handle) as Query)?.result === undefined ? false : undefined,
  }),
};

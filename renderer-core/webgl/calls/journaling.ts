import { moveToStandIn, type Outage, outageOf } from '../recover/outage.ts';
import { usedRanges } from '../recover/used-ranges.ts';
import { noteJournaled } from '../shadow/pending.ts';
import type { Call } from '../track/call.ts';
import type { Context } from '../track/context.ts';

/** A fuller journal moves to the stand-in. */
const MAX_STEPS = 100_000;
const MAX_BYTES = 64 * 2 ** 20;
type Route = (context: Context, call: Call, args: unknown[]) => unknown;

/** A command goes to the journal. A question is answered from the shadow, or else on the stand-in. */
export function callWhileWaiting(context: Context, call: Call, args: unknown[], route: Route): unknown {
  const outage = outageOf(context) as Outage;
  const run = (list: unknown[]): unknown =>
    call.command && call.run ? call.run(context, call, list) : route(context, call, list);
  // A lost context throws what the call would have thrown and does nothing else, except that it keeps a property.
  const tried = !call.run && (call.command || call.whileWaiting) && !(call.role === 'accessor' && call.command);
  if (tried) context.home[call.name]?.(...args);
  if (call.command) {
    const { copies, journal } = outage;
    const kept = journal.length < MAX_STEPS && copies.take(usedRanges(context, call, args), MAX_BYTES);
    if (kept) {
      noteJournaled(context, call, args);
      return void journal.push(() => run(copies.unpack(kept)));
    }
  } else {
    const answer = call.whileWaiting?.(context, ...args);
    if (answer !== undefined) return answer;
  }
  moveToStandIn(context, call.name);
  return run(args);
}

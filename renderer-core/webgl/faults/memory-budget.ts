import { DEFAULT_OUTAGE_MS } from '../../lifecycle/simulated.ts';
import { ledgerOf } from '../../memory/ledger.ts';
import { forgetLimits, megabytes, memoryOf, UNLIMITED } from '../../memory/state.ts';
import { timing } from '../../platform/timing.ts';
import * as GL from '../gl/constants.ts';
import type { RawContext } from '../gl/driver.ts';
import { outageOf } from '../recover/outage.ts';
import type { Context } from '../track/context.ts';
import type { DriverFault } from './driver-fault.ts';
import { isLive, loseContext } from './lose.ts';

const budgets = new WeakMap<Context, { name: string; refused: boolean }>();

function lose(context: Context, bytes: number): void {
  const evidence = [`An allocation passed the simulated budget of ${megabytes(bytes)}.`];
  if (isLive(context)) loseContext(context, { cause: 'outOfMemory', certain: true, evidence });
  else if (context.gl !== context.home) context.discard(outageOf(context)?.standIn as RawContext);
  else if (!context.home.isContextLost()) {
    // During a rebuild, which is still the same cycle.
    context.callLoseExtension('loseContext');
    timing.setTimeout(() => context.callLoseExtension('restoreContext'), DEFAULT_OUTAGE_MS);
  }
}

/** A driver that has only so much memory for each context. An allocation that would pass it is not made. */
export const memoryBudget: DriverFault = ({ memoryBudget: budget }, context, call, native) => {
  const memory = memoryOf(context);
  const name = budget ? budget.bytes + budget.onExceeded : '';
  const state = budgets.get(context) ?? { name: '', refused: false };
  budgets.set(context, state);
  // What the layer learnt under another budget no longer holds.
  if (state.name !== name) forgetLimits(memory, budget ? 0 : UNLIMITED);
  state.name = name;
  if (!budget) return;

  if (call.name === 'getError') {
    return () => {
      const { refused } = state;
      state.refused = false;
      return refused ? GL.OUT_OF_MEMORY : native();
    };
  }
  if (!call.allocates) return;
  return (...args) => {
    const { requested } = memory;
    if (requested <= 0 || ledgerOf(context).resident + requested <= budget.bytes) native(...args);
    else if (budget.onExceeded === 'loss') lose(context, budget.bytes);
    else state.refused = memory.simulated = true;
  };
};

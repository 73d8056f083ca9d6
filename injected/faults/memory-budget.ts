import type { Context } from '../../renderer-core/context.ts';
import * as GL from '../../renderer-core/gl/constants.ts';
import { megabytes, UNLIMITED } from '../../renderer-core/memory/state.ts';
import { timing } from '../../renderer-core/platform.ts';
import { callLoseExtension } from '../../renderer-core/resources/extensions.ts';
import { DEFAULT_OUTAGE_MS, isLive, loseContext } from './lose.ts';
import type { DriverFault } from './registry.ts';

const ALLOCATES = /^((compressedT|copyT|t)exImage|texStorage|renderbufferStorage|bufferData|generateMipmap)/;

const budgets = new WeakMap<Context, { name: string; refused: boolean }>();

function lose(context: Context, bytes: number): void {
  const evidence = [`An allocation passed the simulated budget of ${megabytes(bytes)}.`];
  if (isLive(context)) loseContext(context, { cause: 'outOfMemory', certain: true, evidence });
  else if (context.gl !== context.home) context.outage?.loseStandIn();
  else if (!context.home.isContextLost()) {
    // During a rebuild, which is still the same cycle.
    callLoseExtension(context, 'loseContext');
    timing.setTimeout(callLoseExtension, DEFAULT_OUTAGE_MS, context, 'restoreContext');
  }
}

/** A driver that has only so much memory for each context. An allocation that would pass it is not made. */
export const memoryBudget: DriverFault = ({ memoryBudget: budget }, context, method, native) => {
  const { memory } = context;
  const name = budget ? budget.bytes + budget.onExceeded : '';
  const state = budgets.get(context) ?? { name: '', refused: false };
  budgets.set(context, state);
  // What the layer learnt under another budget no longer holds.
  if (state.name !== name) memory.forgetLimits(budget ? 0 : UNLIMITED);
  state.name = name;
  if (!budget) return;

  if (method === 'getError') {
    return () => {
      const { refused } = state;
      state.refused = false;
      return refused ? GL.OUT_OF_MEMORY : native();
    };
  }
  if (!ALLOCATES.test(method)) return;
  return (...args) => {
    const { requested } = memory;
    if (requested <= 0 || context.shadow.resident + requested <= budget.bytes) native(...args);
    else if (budget.onExceeded === 'loss') lose(context, budget.bytes);
    else state.refused = memory.simulated = true;
  };
};

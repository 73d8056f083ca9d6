import type { Cycle } from '../../lifecycle/cycle.ts';
import { shadowState } from '../../lifecycle/gpu.ts';
import { Hook } from '../../lifecycle/hooks.ts';
import { noticeLoss } from '../../lifecycle/losses.ts';
import { type CallTable, query } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { outageOf } from './outage.ts';

interface Compatibility {
  /** The page has been told that its context is compatible. */
  granted: boolean;
  requests: number;
  /** The latest cycle when a request last settled. A request can itself cause a loss, and is not repeated for that. */
  settledIn?: Cycle | null;
}

/** The page has called `makeXRCompatible()`. */
export const compatibilityAsked = new Hook<Context>();

export const compatibilityOf = shadowState((_: Context): Compatibility => ({ granted: false, requests: 0 }));

export function noteInitialCompatibility(context: Context): void {
  compatibilityOf(context).granted = !!Reflect.get(context.attributes, 'xrCompatible');
}

async function request(context: Context): Promise<void> {
  const state = compatibilityOf(context);
  state.requests++;
  try {
    await context.home.makeXRCompatible();
    state.granted = true;
  } finally {
    state.requests--;
    if (context.phase === 'live' && context.home.isContextLost()) noticeLoss(context);
    state.settledIn = context.cycle;
  }
}

/** A loss clears XR compatibility, and a page that did not see the loss will not ask again. */
export function restoreCompatibility(context: Context): void {
  const { granted, requests, settledIn } = compatibilityOf(context);
  if (!granted || requests || settledIn === context.cycle || context.phase !== 'live') return;
  // If the device has gone meanwhile, the page learns of that when it starts a session.
  request(context).catch(() => {});
}

async function outagesOver(context: Context): Promise<void> {
  while (context.inOutage) await outageOf(context)?.over;
}

/** A lost context refuses, so the request waits for the end of an outage, and is made again if one overtakes it. */
async function makeCompatible(context: Context): Promise<void> {
  if (context.inOutage) await outagesOver(context);
  const { cycle } = context;
  try {
    await request(context);
  } catch (error) {
    if (context.cycle === cycle || !context.cycle?.wasHidden) throw error;
    await outagesOver(context);
    await request(context);
  }
  await outagesOver(context);
}

export const xrCalls: CallTable = {
  makeXRCompatible: query('', {
    run(context) {
      compatibilityAsked.notify(context);
      return context.protecting ? makeCompatible(context) : context.home.makeXRCompatible();
    },
  }),
};

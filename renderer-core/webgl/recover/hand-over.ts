import { suspicionOf } from '../../diagnosis/exceptions.ts';
import type { Cycle } from '../../lifecycle/cycle.ts';
import { stateOn } from '../../lifecycle/hooks.ts';
import { noteDelivered } from '../../lifecycle/losses.ts';
import { timing } from '../../platform/timing.ts';
import * as GL from '../gl/constants.ts';
import { LOST } from '../gl/driver.ts';
import type { Context } from '../track/context.ts';
import { allContents } from './damage.ts';
import { outageOf } from './outage.ts';
import { reviewOf } from './review.ts';

// Shows the page a loss as it would have seen it without us, with the standard events.

/** How the browser's lost event of a cycle stands. */
interface LostEvent {
  /**
   * Whose doing the context's present loss is. We lose a live context in order to hand it over, and again to undo a
   * restore that came only because we had cancelled the event.
   */
  origin: 'browser' | 'handOver' | 'undoneRestore';
  arrived: boolean;
  /** Ends the page's turn with the event. It runs from a timer, or before a restore that comes sooner. */
  finish: (() => void) | null;
}

export const lostEventOf = stateOn((_: Cycle): LostEvent => ({ origin: 'browser', arrived: false, finish: null }));

/** The page's handlers get the event: now if it is the browser's, or else through `dispatch`, from a task of its own. */
export function deliverLostEvent(context: Context, cycle: Cycle, event: Event, dispatch?: () => void): void {
  const state = lostEventOf(cycle);
  if (!dispatch) suspicionOf(cycle).event = event;
  state.finish = () => {
    state.finish = null;
    suspicionOf(cycle).event = event;
    dispatch?.();
    const cancelled = event.defaultPrevented;
    // We lost it, so the restore is ours to ask for.
    if (cancelled && state.origin === 'handOver' && context.phase === 'lost')
      context.callLoseExtension('restoreContext');
    noteDelivered(context, cycle, cancelled);
  };
  timing.setTimeout(() => state.finish?.());
}

export function showLossToPage(context: Context, cycle: Cycle): void {
  const { errors, canvas } = context;
  const { wasHidden } = cycle;
  for (const content of allContents(context)) content.discard();
  outageOf(context)?.end();
  context.fast.useLink(null);
  reviewOf(cycle).watching = null;

  const owed = wasHidden || errors.has(GL.CONTEXT_LOST_WEBGL);
  errors.clear();
  if (owed) errors.add(GL.CONTEXT_LOST_WEBGL);
  if (!wasHidden) return;

  const state = lostEventOf(cycle);
  if (!context.isGone()) {
    state.origin = 'handOver';
    state.arrived = false;
    context.callLoseExtension('loseContext');
  } else if (state.arrived) {
    // We cancelled and hid the browser's event, so the page gets one of ours.
    const event = new WebGLContextEvent(LOST, { cancelable: true, statusMessage: '' });
    deliverLostEvent(context, cycle, event, () => canvas.dispatchEvent(event));
  }
}

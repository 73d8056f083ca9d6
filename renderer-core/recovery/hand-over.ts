import type { Context } from '../context.ts';
import * as GL from '../gl/constants.ts';
import { notify } from '../host.ts';
import type { HandOverReason } from '../log/events.ts';
import { timing } from '../platform.ts';
import { callLoseExtension } from '../resources/extensions.ts';
import { Shadow } from '../shadow.ts';
import type { Cycle } from './cycle.ts';
import { allContents } from './damage.ts';

/** The page's handlers have had the lost event. */
export function noteDelivered(context: Context, cycle: Cycle, event: Event): void {
  cycle.cancelled = event.defaultPrevented;
  if (cycle.cancelled && cycle.forced && context.phase === 'lost') callLoseExtension(context, 'restoreContext');
  notify('lossDelivered', context, cycle);
}

/** We cancelled and hid the browser's event, so the page gets one of ours, from a task of its own. */
function oweEvent(context: Context, cycle: Cycle): void {
  cycle.pendingEvent = () => {
    cycle.pendingEvent = null;
    const event = new WebGLContextEvent('webglcontextlost', { cancelable: true, statusMessage: '' });
    cycle.event = event;
    context.canvas.dispatchEvent(event);
    noteDelivered(context, cycle, event);
  };
  timing.setTimeout(() => cycle.pendingEvent?.());
}

/** From now on the page sees the loss as it would without us. Its objects are stale, and the shadow goes. */
export function reveal(context: Context, cycle: Cycle): void {
  const { errors, home } = context;
  const { wasHidden } = cycle;
  notify('revealed', context, cycle);
  for (const content of allContents(context)) content.discard();
  context.outage?.end();
  context.shadow = new Shadow();
  context.era++;
  context.enter('lost');
  const owed = wasHidden || errors.has(GL.CONTEXT_LOST_WEBGL);
  errors.clear();
  if (owed) errors.add(GL.CONTEXT_LOST_WEBGL);
  if (!wasHidden) return;
  cycle.restoredAt = undefined;
  cycle.recoveredBy = cycle.judging = cycle.report = null;
  if (!home.isContextLost()) {
    cycle.forced = true;
    cycle.eventSeen = false;
    callLoseExtension(context, 'loseContext');
  } else if (cycle.eventSeen) oweEvent(context, cycle);
}

/** We cannot be right, so recovery is the page's own job, with the standard events. */
export function handOver(context: Context, reason: HandOverReason, detail: string): void {
  const { cycle } = context;
  if (!cycle || context.phase === 'lost') return;
  cycle.handedOver = reason;
  context.host.emit('handOver', { contextId: context.id, cycle: cycle.number, reason, detail });
  reveal(context, cycle);
}

import type { Context } from '../../renderer-core/context.ts';
import type { LossLabel } from '../../renderer-core/recovery/cycle.ts';
import { callLoseExtension } from '../../renderer-core/resources/extensions.ts';

export const DEFAULT_OUTAGE_MS = 500;
const POLL_MS = 10;

export const isLive = ({ phase, home }: Context): boolean => phase === 'live' && !home.isContextLost();

/**
 * Really loses a live context. The layer is told the cause and nothing else: it finds out as it would of any other
 * loss. As with a browser, the restore comes only if the event was cancelled; with a null outage it never does.
 */
export function loseContext(context: Context, label: LossLabel, outageMs: number | null = DEFAULT_OUTAGE_MS): void {
  if (!isLive(context)) return;
  const { canvas, home } = context;
  const earlier = context.cycle;
  context.nextLoss = label;
  callLoseExtension(context, 'loseContext');
  if (outageMs === null) return;

  // After `uninstall` the layer no longer follows the event, and the page must still get its context back.
  let event: Event | undefined;
  const onLost = (lost: Event): void => {
    event = lost;
  };
  canvas.addEventListener('webglcontextlost', onLost, { once: true });
  const comeBack = (): void => {
    const cycle = context.cycle === earlier ? null : context.cycle;
    if (cycle ? !cycle.eventSeen || cycle.pendingEvent : !event) return void setTimeout(comeBack, POLL_MS);
    canvas.removeEventListener('webglcontextlost', onLost);
    const wanted = cycle ? cycle.wasHidden || cycle.cancelled : event?.defaultPrevented;
    const sameLoss = !cycle || cycle.number === (earlier?.number ?? 0) + 1;
    if (wanted && sameLoss && home.isContextLost()) callLoseExtension(context, 'restoreContext');
  };
  setTimeout(comeBack, outageMs);
}

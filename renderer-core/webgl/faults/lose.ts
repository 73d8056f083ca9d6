import type { LossLabel } from '../../lifecycle/cycle.ts';
import { DEFAULT_OUTAGE_MS } from '../../lifecycle/simulated.ts';
import { ownListener } from '../../platform/own-listener.ts';
import { outsideZones, timing } from '../../platform/timing.ts';
import { LOST } from '../gl/driver.ts';
import { lostEventOf } from '../recover/hand-over.ts';
import type { Context } from '../track/context.ts';

const POLL_MS = 10;
const MAX_POLLS = 1000;

/** Each ends a context's simulated outage. */
const endings = new WeakMap<Context, () => void>();

export const endOutage = (context: Context): void => endings.get(context)?.();

export const isLive = ({ isAlive, loseExtension }: Context): boolean => isAlive && !!loseExtension;

/**
 * Really loses a live context. The layer is told the cause and nothing else: it finds out as it would of any other
 * loss. As with a browser, the restore comes only if the event was cancelled; with a null outage, only at `endOutage`.
 */
export function loseContext(context: Context, label: LossLabel, outageMs: number | null = DEFAULT_OUTAGE_MS): void {
  if (!isLive(context)) return;
  const { canvas, home } = context;
  const number = (context.cycle?.number ?? 0) + 1;
  context.expectedLoss = { label, outageMs };
  context.callLoseExtension('loseContext');

  // After `uninstall` the layer no longer follows the event, and the page must still get its context back.
  let event: Event | undefined;
  const onLost = (lost: Event): void => {
    event ??= lost;
  };
  if (outageMs !== null) outsideZones(() => canvas.addEventListener(LOST, ownListener(onLost)));
  const comeBack = (polls: number): void => {
    const cycle = context.cycle?.number === number ? context.cycle : null;
    const lostEvent = cycle && lostEventOf(cycle);
    if (polls && (lostEvent?.finish || !(event || lostEvent?.arrived))) {
      timing.setTimeout(comeBack, POLL_MS, polls - 1);
      return;
    }
    canvas.removeEventListener(LOST, onLost);
    const overtaken = (context.cycle?.number ?? 0) > number;
    const wanted = cycle?.wasHidden || cycle?.cancelled || event?.defaultPrevented;
    if (wanted && !overtaken && home.isContextLost()) context.callLoseExtension('restoreContext');
  };
  const timer = outageMs === null ? undefined : timing.setTimeout(end, outageMs);
  endings.set(context, end);
  function end(): void {
    timing.clearTimeout(timer);
    if (endings.get(context) === end) endings.delete(context);
    comeBack(MAX_POLLS);
  }
}

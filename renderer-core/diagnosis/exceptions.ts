import type { Context } from '../context.ts';
import type { Host } from '../host.ts';
import type { Stack } from '../log/events.ts';
import { scrubText } from '../log/scrub.ts';
import { timing } from '../platform.ts';
import { placeOf, reportFinding } from './findings.ts';
import { reportForCycle } from './mistakes.ts';

/** An exception later than this is blamed on a context only if the page has just used it. */
const CYCLE_MS = 15_000;
/** After a recovery of ours, the page's first frames show whether its loop has survived. */
const AFTER_RECOVERY_MS = 2000;
const JUST_USED_MS = 50;
const MAX_TEXT = 1000;

const usedAt = new WeakMap<Context, number>();

/** The page is running code that concerns this context, so an exception now is probably about it. */
export function noteSuspect(context: Context): void {
  usedAt.set(context, timing.now());
}

const lastUse = (context: Context): number =>
  context.cycle?.event?.eventPhase
    ? Number.POSITIVE_INFINITY
    : Math.max(usedAt.get(context) ?? 0, context.cycle?.trial ? 0 : context.clock.frameStart);

/** Whether an exception now may belong to the context's latest cycle. */
export function isOpenToExceptions({ cycle, outage }: Context): boolean {
  const justRecovered = cycle?.recoveredBy === 'layer' && timing.now() - (cycle.restoredAt ?? 0) < AFTER_RECOVERY_MS;
  return !!cycle?.trial || !!outage || justRecovered;
}

/** Files an uncaught exception under the open cycle that it most likely belongs to. */
export function fileException(host: Host, message: string, stack: Stack): void {
  const now = timing.now();
  const [context] = host
    .contexts()
    .filter((context) => {
      const { cycle } = context;
      if (!cycle || !isOpenToExceptions(context)) return false;
      const awaitsRecovery = cycle.label.cause !== 'deliberate' || cycle.cancelled;
      return (
        now - lastUse(context) < JUST_USED_MS || (awaitsRecovery && now - (cycle.restoredAt ?? cycle.lostAt) < CYCLE_MS)
      );
    })
    .sort((a, b) => lastUse(b) - lastUse(a));
  if (!context?.cycle) return;
  if (context.cycle.trial) context.cycle.trial.threw = true;
  else context.cycle.noteException(context);
  const detail = scrubText(message.slice(0, MAX_TEXT));
  reportForCycle(context, 'exceptionDuringCycle', placeOf(stack) || detail, () => ({ detail, stack }));
}

/** `getContext` gave null. That is a block if the browser says so, or if a real loss is still waiting for its restore. */
export function fileCreationFailure(host: Host, message: string, stack?: Stack): void {
  const waiting = host.contexts().find(({ phase, cycle }) => phase !== 'live' && !cycle?.label.certain);
  if (!/blocked/i.test(message) && (!waiting || /existing context/i.test(message))) return;
  const cycle = waiting?.cycle?.number;
  reportFinding(waiting ?? host, 'webglBlocked', cycle ?? '', {
    cycle,
    detail: `getContext returned null: ${message}`,
    stack,
  });
}

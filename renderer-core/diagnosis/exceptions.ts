import type { Cycle } from '../lifecycle/cycle.ts';
import type { Gpu } from '../lifecycle/gpu.ts';
import { Hook, stateOn } from '../lifecycle/hooks.ts';
import type { Feature, Host } from '../lifecycle/host.ts';
import type { Stack } from '../log/events.ts';
import { scrubText } from '../log/scrub.ts';
import { parseStack, placeOf } from '../platform/stack.ts';
import { timing } from '../platform/timing.ts';
import { reportForCycle } from './findings.ts';

/** An exception later than this is blamed on a context only if the page has just used it. */
const CYCLE_MS = 15_000;
/** After a recovery of ours, the page's first frames show whether its loop has survived. */
const AFTER_RECOVERY_MS = 2000;
const JUST_USED_MS = 50;
const MAX_TEXT = 1000;

/** What tells whether an exception belongs to a cycle. */
interface Suspicion {
  /** The page is recovering by itself, and is being watched. */
  pageRecovers: boolean;
  /** When the page last ran code that concerns the GPU. */
  usedAt: number;
  /** The lost event that the page got. */
  event: Event | null;
}

export const suspicionOf = stateOn((_: Cycle): Suspicion => ({ pageRecovers: false, usedAt: 0, event: null }));

/** An uncaught exception has been put down to this cycle. */
export const pageThrew = new Hook<Gpu, Cycle, { message: string; stack: Stack }>();

function lastUse({ cycle, clock }: Gpu): number {
  const { event, usedAt, pageRecovers } = suspicionOf(cycle as Cycle);
  if (event?.eventPhase) return Number.POSITIVE_INFINITY;
  return pageRecovers ? usedAt : clock.frameStart;
}

/** Whether an exception now may belong to the context's latest cycle. */
function isOpenToExceptions({ cycle, inOutage }: Gpu): boolean {
  // A slow rebuild can use up that time before the page gets to run, so it lasts at least until the verdict.
  const justRecovered =
    cycle?.recoveredBy === 'layer' && (!cycle.report || timing.now() - (cycle.restoredAt ?? 0) < AFTER_RECOVERY_MS);
  return (!!cycle && suspicionOf(cycle).pageRecovers) || inOutage || justRecovered;
}

/** Files an uncaught exception under the open cycle that it most likely belongs to. */
function fileException(host: Host, message: string, stack: Stack): void {
  const now = timing.now();
  const [gpu] = host
    .contexts()
    .filter((gpu) => {
      const { cycle } = gpu;
      if (!cycle || !isOpenToExceptions(gpu)) return false;
      const awaitsRecovery = cycle.label.cause !== 'deliberate' || cycle.cancelled;
      return (
        now - lastUse(gpu) < JUST_USED_MS || (awaitsRecovery && now - (cycle.restoredAt ?? cycle.lostAt) < CYCLE_MS)
      );
    })
    .sort((a, b) => lastUse(b) - lastUse(a));
  if (gpu?.cycle) pageThrew.notify(gpu, gpu.cycle, { message, stack });
}

/** Puts the page's uncaught exceptions down to the cycles that they belong to. */
export const exceptions: Feature = (host) => {
  const onThrown = ({ error, reason, message, filename, lineno, colno }: ErrorEvent & PromiseRejectionEvent): void => {
    // Reading an error's stack can run code of the page's, so it waits until there is a cycle to file it under.
    if (!host.contexts().some(isOpenToExceptions)) return;
    try {
      const trace = (error ?? reason)?.stack ?? `@${filename}:${lineno}:${colno}`;
      fileException(host, message ?? `Unhandled rejection: ${reason}`, parseStack(`${trace}`));
    } catch {
      // A page can throw a value that cannot be turned into text.
    }
  };
  host.listen('error', onThrown);
  host.listen('unhandledrejection', onThrown);
};

/** Gives each of those a finding. */
export const exceptionFindings: Feature = (host) =>
  pageThrew.on(host, (gpu, _, { message, stack }) => {
    const detail = scrubText(message.slice(0, MAX_TEXT));
    reportForCycle(gpu, 'exceptionDuringCycle', placeOf(stack) || detail, () => ({ detail, stack }));
  });

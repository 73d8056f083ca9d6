import { isVital } from '../renderer-core/log/vital.ts';

const MB = 2 ** 20;

/** Sizes are characters of JSON, which is bytes for all but non-Latin text. */
export const MAX_EVENT_SIZE = 8 * MB;
export const BATCH_SIZE = MB;
/** What one frame may have waiting for the background. */
export const MAX_UNSENT_SIZE = 256 * MB;
/** One frame's share of `storage.local`'s 10 MB. The reserve is for the vital events of a frame that is leaving. */
export const BACKUP_LIMITS = { size: 2 * MB, reserve: MB };

/** For each frame, and again for each page load as a whole. The bursts leave room for the heaviest start-up. */
export const RATE = {
  size: { burst: 256 * MB, perSecond: MB },
  events: { burst: 100_000, perSecond: 500 },
};

export interface Quota {
  bytes: number;
  sessions: number;
}

export interface HistoryLimits {
  total: Quota;
  /** So that no site can push all the others out. */
  site: Quota;
  session: { bytes: number; events: number };
}

export const HISTORY: HistoryLimits = {
  total: { bytes: 1024 * MB, sessions: 1000 },
  site: { bytes: 512 * MB, sessions: 200 },
  // Under the log format's own limits, so that any stored session can be exported and imported.
  session: { bytes: 240 * MB, events: 900_000 },
};

export const DROP_REASONS = {
  size: `Larger than ${MAX_EVENT_SIZE / MB} MB`,
  rate: `Past the limit of ${RATE.events.perSecond} events or ${RATE.size.perSecond / MB} MB a second`,
  invalid: 'Not a valid event',
  unsaved: 'Shown live, but not saved to history',
  gone: `Past the ${BACKUP_LIMITS.size / MB} MB kept of a page that goes while the extension is waking`,
};

/** The share of a burst that only vital events may use, so that a loss still shows in the middle of a flood. */
const RESERVE = 0.02;

/** A token bucket over events and their size. The function it returns says whether one more event may pass. */
export function rateLimiter(now: () => number = Date.now): (event: string) => boolean {
  let sizeLeft = RATE.size.burst;
  let eventsLeft = RATE.events.burst;
  let last = now();
  return (event) => {
    const time = now();
    const seconds = Math.max(0, time - last) / 1000;
    last = time;
    sizeLeft = Math.min(RATE.size.burst, sizeLeft + seconds * RATE.size.perSecond);
    eventsLeft = Math.min(RATE.events.burst, eventsLeft + seconds * RATE.events.perSecond);
    const reserve = isVital(event) ? 0 : RESERVE;
    if (sizeLeft - event.length < reserve * RATE.size.burst || eventsLeft - 1 < reserve * RATE.events.burst)
      return false;
    sizeLeft -= event.length;
    eventsLeft--;
    return true;
  };
}

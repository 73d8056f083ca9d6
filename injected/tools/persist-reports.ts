import type { IncidentReport } from '../../renderer-core/log/fleet/types.ts';
import { REPORT_FORMAT } from '../../renderer-core/log/fleet/version.ts';
import { timing } from '../../renderer-core/platform/timing.ts';
import type { Layer } from '../layer.ts';

const PREFIX = 'gpu-vitals:unreported:1:';

/** Without HTTPS there are no locks, so a tab signs what it keeps this often. A hidden one gets to it once a minute. */
const SIGN_EVERY_MS = 10_000;
const DEAD_AFTER_MS = 90_000;

type Kept = IncidentReport & { aliveAt?: number };

/** A lock ends with its tab, however that ends. */
function withLock(name: string, work: () => unknown): void {
  navigator.locks?.request(name, work).catch(() => {});
}

/** Storage may be blocked, full or corrupt, and the page must not notice. */
function attempt(work: () => void): void {
  try {
    work();
  } catch {}
}

/** Reports what dead tabs left. A tab that is alive holds its lock until it has reported for itself. */
function reportLeftovers(layer: Layer): void {
  for (const key of Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) {
    const take = (): void => {
      if (!layer.installed) return;
      let kept: Kept[] = [];
      attempt(() => (kept = [...JSON.parse(localStorage.getItem(key) ?? '[]')]));
      if (Math.abs(timing.date() - (kept[0]?.aliveAt ?? -Infinity)) < DEAD_AFTER_MS) {
        timing.setTimeout(attempt, SIGN_EVERY_MS, take);
        return;
      }
      localStorage.removeItem(key);
      for (const { aliveAt: _, ...report } of kept) if (report.format === REPORT_FORMAT) layer.sendReport(report);
    };
    if (navigator.locks) withLock(key, () => attempt(take));
    else attempt(take);
  }
}

/** Keeps undecided incidents in `localStorage`, as they are to be reported if the tab dies. */
export function persistReports(layer: Layer): void {
  const key = PREFIX + layer.realm;
  let saved: string | undefined;
  let unlock: (() => void) | undefined;

  function keep(pending: IncidentReport[]): void {
    // Browsers discard hidden tabs as a matter of course.
    const outcome = document.hidden ? 'interrupted' : 'killed';
    const aliveAt = navigator.locks ? undefined : Math.floor(timing.date() / SIGN_EVERY_MS) * SIGN_EVERY_MS;
    const text = JSON.stringify(pending.map((report): Kept => ({ ...report, outcome, recoveryMs: null, aliveAt })));
    const before = saved;
    saved = text;
    if (before === undefined) reportLeftovers(layer);
    if (text === (before ?? '[]')) return;
    if (pending.length > 0) {
      if (!unlock) {
        const reported = new Promise<void>((resolve) => {
          unlock = resolve;
        });
        withLock(key, () => reported);
      }
      localStorage.setItem(key, text);
    } else {
      localStorage.removeItem(key);
      // A removal reaches other tabs a little later than a lock does.
      if (unlock) timing.setTimeout(unlock, 1000);
      unlock = undefined;
    }
  }

  layer.keepReports ??= (pending) => attempt(() => keep(pending));
  layer.updateReports?.();
}

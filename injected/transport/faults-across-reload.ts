import type { Faults } from '../../renderer-core/log/events.ts';
import { timing } from '../../renderer-core/platform/timing.ts';

/** `sessionStorage` is the one place, private to a tab, that can be read before the page's first script. */
const KEY = 'gpu-vitals:faults';
const VALID_MS = 30_000;

export function armAfterReload(faults: Faults): void {
  try {
    sessionStorage.setItem(KEY, JSON.stringify({ faults, until: timing.date() + VALID_MS }));
  } catch {
    // A sandboxed frame has no storage, and starts without faults.
  }
}

export function faultsFromBeforeReload(): Faults | undefined {
  try {
    const saved = sessionStorage.getItem(KEY);
    if (!saved) return;
    // Frames of one origin share the entry, so the outermost removes it once the others have loaded.
    if (!frameElement) addEventListener('load', () => sessionStorage.removeItem(KEY));
    const { faults, until } = JSON.parse(saved);
    return timing.date() < until ? faults : undefined;
  } catch {
    return;
  }
}

import { timing } from '../renderer-core/platform/timing.ts';
import type { CalibrateOptions, Protection } from './api.ts';
import { amount } from './settings.ts';

const VERSION = 1;
const DEFAULT_FLOOR = 32 * 2 ** 20;
const SAFE_SHARE = 0.9;
const SUSPICION_MS = 30 * 24 * 60 * 60 * 1000;
/** Every context of a page reports the loss that they share. */
const SAME_LOSS_MS = 1000;

/** Even naming `localStorage` throws where it is blocked. */
function read(key: string, storage: CalibrateOptions['storage']): number | undefined {
  try {
    const { version, bytes } = JSON.parse((storage ?? localStorage).getItem(key) as string);
    if (version === VERSION && Number.isFinite(bytes) && bytes > 0) return bytes;
  } catch {}
}

/** One suspicion may be a driver's reset that happened to follow an allocation. Notes this one, for the next. */
function isSuspectedAgain(key: string, storage: CalibrateOptions['storage']): boolean {
  try {
    const store = storage ?? localStorage;
    const since = timing.date() - Number(store.getItem(key));
    store.setItem(key, `${timing.date()}`);
    return since > SAME_LOSS_MS && since < SUSPICION_MS;
  } catch {
    return false;
  }
}

/**
 * Lowers the threshold to what earlier runs found this device to take, and saves a lower one when memory runs out.
 * Returns a function that stops the saving.
 */
export function calibrate(vitals: Protection, options: CalibrateOptions = {}): () => void {
  // Every `file://` page has the same origin, so the path has to tell them apart.
  const { app = globalThis.location?.pathname, storage, reload, simulated } = options;
  const floor = amount('floor', options.floor, DEFAULT_FLOOR);
  const key = `gpu-vitals:threshold:${app}`;
  const saved = read(key, storage);
  if (saved) vitals.criticalThreshold = Math.min(vitals.criticalThreshold, Math.max(saved, floor));

  return vitals.on('outOfMemory', ({ memUsed, criticalThreshold, source }) => {
    if (source === 'simulated' && !simulated) return;
    if (source === 'suspected' && !isSuspectedAgain(`gpu-vitals:suspected:${app}`, storage)) return;
    const bytes = Math.max(floor, Math.floor(Math.min(memUsed, criticalThreshold) * SAFE_SHARE));
    try {
      (storage ?? localStorage).setItem(key, JSON.stringify({ version: VERSION, bytes }));
    } catch {}
    // Only a start with a lower threshold can go differently.
    if (reload && bytes < vitals.criticalThreshold && read(key, storage) === bytes) globalThis.location?.reload?.();
  });
}

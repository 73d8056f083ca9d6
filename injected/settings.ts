import type { Settings } from '../renderer-core/lifecycle/host.ts';
import { refuse } from '../renderer-core/platform/values.ts';
import type { InstallOptions } from './api.ts';

const MEGABYTE = 2 ** 20;

export const MADE_TOO_EARLY = 'This context was made before the page asked for protection.';

export function amount(
  name: string,
  value: number | undefined,
  fallback: number,
  most = Number.MAX_SAFE_INTEGER,
): number {
  if (value === undefined) return fallback;
  if (typeof value !== 'number' || !(value >= 0)) refuse(`${name} must be a number, 0 or more`);
  return Math.min(value, most);
}

/** These take effect in any call of `install`, and no later call undoes them. */
export function givenInAnyCall({ release, thumbnails }: InstallOptions): Pick<Settings, 'release' | 'thumbnails'> {
  if (typeof (release ?? '') !== 'string') refuse('release must be a string');
  return { ...(release && { release }), ...(thumbnails === false && { thumbnails }) };
}

export function settingsFrom({
  mode = 'protect',
  criticalThreshold,
  copyBudget,
  restoreDeadlineMs,
  stacks = true,
}: InstallOptions): Settings {
  if (mode !== 'protect' && mode !== 'observe') refuse("mode must be 'observe' or 'protect'");
  const {
    deviceMemory,
    userAgent = '',
    maxTouchPoints = 0,
  } = (globalThis.navigator ?? {}) as Navigator & { deviceMemory?: number };
  // These kill a tab that takes too much. An iPad calls itself a Mac.
  const isSmallDevice =
    /Android|iPhone|iPad|Mobi|TV|Tizen|Web0S|CrKey/.test(userAgent) ||
    (/Macintosh/.test(userAgent) && maxTouchPoints > 1);
  // Where the browser does not say how many gigabytes it has, an ordinary laptop is assumed.
  const eighthOfMemory = Math.min(deviceMemory ?? 4, 8) * 128 * MEGABYTE;
  const defaultBudget = isSmallDevice ? (deviceMemory ? eighthOfMemory / 4 : 64 * MEGABYTE) : eighthOfMemory;
  return {
    mode,
    criticalThreshold: amount('criticalThreshold', criticalThreshold, eighthOfMemory),
    copyBudget: amount('copyBudget', copyBudget, defaultBudget),
    restoreDeadlineMs: amount('restoreDeadlineMs', restoreDeadlineMs, 5000, 2 ** 31 - 1),
    stacks,
  };
}

export function checkOptionNames(options: object, known: readonly string[]): void {
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown) refuse(`this entry has no option ${unknown}, only ${known.join(', ')}`);
}

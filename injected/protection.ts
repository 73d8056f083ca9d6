import type { Canvas } from '../renderer-core/platform/canvas.ts';
import { refuse } from '../renderer-core/platform/values.ts';
import type { InstallOptions } from './api.ts';
import { type Entry, installEntry } from './install.ts';
import { settingsFrom } from './settings.ts';

/** The page's choice, asked once for each canvas so that it cannot change in the middle of a loss. */
function askOnce(shouldProtect: InstallOptions['shouldProtect']): ((canvas: Canvas) => boolean) | undefined {
  if (shouldProtect === undefined) return undefined;
  if (typeof shouldProtect !== 'function') refuse('shouldProtect must be a function');
  const answers = new WeakMap<Canvas, boolean>();
  return (canvas) => {
    if (!answers.has(canvas)) {
      // This stands if it throws, or if it asks the canvas for a context itself.
      answers.set(canvas, true);
      try {
        answers.set(canvas, Boolean(shouldProtect(canvas)));
      } catch (error) {
        console.error('GPU Vitals: shouldProtect threw:', error);
      }
    }
    return answers.get(canvas) as boolean;
  };
}

/** What the entries that protect have in common. */
export const PROTECTING: Omit<Entry, 'parts'> = {
  depth: 1,
  options: ['mode', 'criticalThreshold', 'copyBudget', 'restoreDeadlineMs', 'stacks', 'release', 'shouldProtect'],
  settingsFrom,
};

export type ProtectionOptions = Omit<InstallOptions, 'persistLog' | 'thumbnails'>;

/** `installEntry` for those entries, so that the monitor does without this file. */
export const installProtection: typeof installEntry = (entry, options, installer) => {
  const shouldProtect = askOnce(options.shouldProtect);
  const layer = installEntry(entry, options, installer);
  if (shouldProtect) layer.shouldProtect = shouldProtect;
  return layer;
};

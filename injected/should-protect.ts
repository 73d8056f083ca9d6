import type { Canvas } from '../renderer-core/platform/canvas.ts';
import { refuse } from '../renderer-core/platform/values.ts';
import type { InstallOptions } from './api.ts';
import { installEntry } from './install.ts';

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

/** `installEntry` for the entries that protect, so that the monitor does without this file. */
export const installProtection: typeof installEntry = (entry, options, installer) => {
  const shouldProtect = askOnce(options.shouldProtect);
  const layer = installEntry(entry, options, installer);
  if (shouldProtect) layer.shouldProtect = shouldProtect;
  return layer;
};

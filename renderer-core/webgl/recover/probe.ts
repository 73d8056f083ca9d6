import { stateOn } from '../../lifecycle/hooks.ts';
import { memoryOf } from '../../memory/state.ts';
import { timing } from '../../platform/timing.ts';
import * as GL from '../gl/constants.ts';
import type { Context } from '../track/context.ts';
import { drainErrors, errorTaken, foundDead, mayBeDying } from '../track/errors.ts';
import { watchError } from './extension-use.ts';

const BUSY_INTERVAL_MS = 5000;

const lastProbeOf = stateOn((_: Context) => ({ frame: 1, at: timing.now() }));

/** `getError` waits for the GPU, so it runs once after a burst, and seldom on a page that never rests. */
export function probeIfDue(context: Context, now: number, idle: boolean): void {
  const last = lastProbeOf(context);
  const memory = memoryOf(context);
  const overdue = memory.unchecked && now - last.at >= BUSY_INTERVAL_MS;
  if (last.frame === context.clock.frame || !(idle || overdue)) return;
  last.frame = context.clock.frame;
  last.at = now;
  memory.unchecked = false;
  drainErrors(context);
  if (context.errors.size) watchError(context);
}

/** GL keeps one flag per code, so an error that recurred since the probe comes once. */
function takeNextError(context: Context): number {
  const { errors } = context;
  if (context.phase !== 'waiting') {
    if (errors.size) drainErrors(context);
    else {
      const code = context.gl.getError();
      if (code === GL.CONTEXT_LOST_WEBGL && context.protecting && context.phase !== 'lost') return GL.NO_ERROR;
      if (code === GL.OUT_OF_MEMORY) drainErrors(context, new Set([code]));
      else if (!mayBeDying(code) || !foundDead(context)) {
        if (code) errorTaken.notify(context, code);
        else memoryOf(context).confirmed = memoryOf(context).allocations;
        return code;
      }
    }
  }
  const [code = GL.NO_ERROR] = errors;
  errors.delete(code);
  return code;
}

/** The page's `getError`. */
export function nextError(context: Context): number {
  const code = takeNextError(context);
  if (!code || context.phase === 'lost') return code;
  const { shadow } = context;
  watchError(context);
  return context.shadow === shadow ? code : takeNextError(context);
}

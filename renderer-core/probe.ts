import type { Context } from './context.ts';
import * as GL from './gl/constants.ts';
import { type Driver, isAlive, tryCall } from './gl/driver.ts';
import { notify } from './host.ts';
import { handleLateFailure } from './memory/repair.ts';
import { noticeLoss } from './recovery/lifecycle.ts';
import { watchError } from './resources/extension-use.ts';

/** A broken driver can report errors for ever. */
const MAX_DRAIN = 32;
const BUSY_INTERVAL_MS = 5000;

/** Returns whether the queue came to an end. */
function readQueue(gl: Driver, codes: Set<number>): boolean {
  for (let calls = 0; calls < MAX_DRAIN; calls++) {
    const code = gl.getError();
    if (!code) return true;
    codes.add(code);
  }
  return false;
}

/** Empties the driver's error queue. */
export function takeErrors(gl: Driver): Set<number> {
  const codes = new Set<number>();
  readQueue(gl, codes);
  return codes;
}

/** Asks whether the GPU process is dead, at the cost of a round trip, and begins the outage if so. */
export function foundDead(context: Context): boolean {
  const { phase, protecting, gl } = context;
  if (!protecting || (phase !== 'live' && phase !== 'standIn') || isAlive(gl)) return false;
  noticeLoss(context);
  return true;
}

/** The browser judges an enum by itself. */
const mayBeDying = (code: number): boolean => code !== GL.NO_ERROR && code !== GL.INVALID_ENUM;

/** A dead GPU process refuses good calls. The page is not to hear that, and the shadow is not to go by it. */
export function dropDyingErrors(context: Context, codes: Set<number>): Set<number> {
  const { protecting, gl } = context;
  if (![...codes].some(mayBeDying) || !protecting || gl.isContextLost() || isAlive(gl)) return codes;
  // It may also be why the process died.
  if (codes.has(GL.OUT_OF_MEMORY)) notify('error', context, GL.OUT_OF_MEMORY);
  codes.clear();
  return codes;
}

/** Puts errors where the page's next `getError` finds them. */
export function oweErrors(context: Context, codes: Iterable<number>): void {
  for (const code of codes) {
    if (code === GL.CONTEXT_LOST_WEBGL && context.protecting && context.phase !== 'lost') continue;
    context.errors.add(code);
    notify('error', context, code);
  }
}

/** Takes the driver's errors for the page. `codes` are any that have been taken already. */
export function drainErrors(context: Context, codes = new Set<number>()): void {
  const { memory } = context;
  const emptied = readQueue(context.gl, codes);
  dropDyingErrors(context, codes);
  try {
    if (codes.has(GL.OUT_OF_MEMORY)) handleLateFailure(context, emptied);
  } catch (error) {
    context.fault(error);
  }
  memory.confirmed = memory.allocations;
  oweErrors(context, codes);
}

/** Makes a call and returns the errors that it alone raised. Earlier ones are kept for the page. */
export function errorsOf(context: Context, method: string, args: unknown[]): Set<number> {
  drainErrors(context);
  if (!tryCall(context.gl, method, args)) return new Set([GL.INVALID_VALUE]);
  return dropDyingErrors(context, takeErrors(context.gl));
}

/** `getError` waits for the GPU, so it runs once after a burst, and seldom on a page that never rests. */
export function probeIfDue(context: Context, now: number, idle: boolean): void {
  const { clock } = context;
  const overdue = clock.allocatedSinceProbe && now - clock.probedAt >= BUSY_INTERVAL_MS;
  if (clock.probedFrame === clock.frame || !(idle || overdue)) return;
  clock.probedFrame = clock.frame;
  clock.probedAt = now;
  clock.allocatedSinceProbe = false;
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
        if (code) notify('error', context, code);
        else context.memory.confirmed = context.memory.allocations;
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
  const { era } = context;
  watchError(context);
  return context.era === era ? code : takeNextError(context);
}

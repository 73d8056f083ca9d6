import { Hook, Job } from '../../lifecycle/hooks.ts';
import { noticeLoss } from '../../lifecycle/losses.ts';
import { memoryOf } from '../../memory/state.ts';
import * as GL from '../gl/constants.ts';
import { type Driver, isAlive, tryCall } from '../gl/driver.ts';
import { running } from './call.ts';
import type { Context } from './context.ts';

/** A broken driver can report errors for ever. */
const MAX_DRAIN = 32;
/** A GL error was taken from the driver, by the probe or by the page. */
export const errorTaken = new Hook<Context, number>();
/** The driver has reported `OUT_OF_MEMORY` some calls after the fact. It gets whether the queue came to an end. */
export const handleOutOfMemory = new Job<Context, [queueEmptied: boolean]>();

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
export const mayBeDying = (code: number): boolean => code !== GL.NO_ERROR && code !== GL.INVALID_ENUM;

/** A dead GPU process refuses good calls. The page is not to hear that, and the shadow is not to go by it. */
export function dropDyingErrors(context: Context, codes: Set<number>): Set<number> {
  const { protecting, gl } = context;
  if (![...codes].some(mayBeDying) || !protecting || gl.isContextLost() || isAlive(gl)) return codes;
  // It may also be why the process died.
  if (codes.has(GL.OUT_OF_MEMORY)) errorTaken.notify(context, GL.OUT_OF_MEMORY);
  codes.clear();
  return codes;
}

/** Puts errors where the page's next `getError` finds them. */
export function oweErrors(context: Context, codes: Iterable<number>): void {
  for (const code of codes) {
    if (code === GL.CONTEXT_LOST_WEBGL && context.protecting && context.phase !== 'lost') continue;
    context.errors.add(code);
    errorTaken.notify(context, code);
  }
}

/** Takes the driver's errors for the page. `codes` are any that have been taken already. */
export function drainErrors(context: Context, codes = new Set<number>()): void {
  const memory = memoryOf(context);
  const emptied = readQueue(context.gl, codes);
  dropDyingErrors(context, codes);
  try {
    if (codes.has(GL.OUT_OF_MEMORY)) handleOutOfMemory.run(context, emptied);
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

/** Tries the page's running call, where only the browser can judge it and making it twice does no harm. */
export function isRefusedOnTrial(context: Context): boolean {
  const { call, args } = running;
  return !!call && errorsOf(context, call.name, args).size > 0;
}

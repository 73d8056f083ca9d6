import { noticeLoss } from '../../lifecycle/losses.ts';
import { timing } from '../../platform/timing.ts';
import { capitalised, type Native } from '../../platform/values.ts';
import { runAllocation } from '../content/room/allocation.ts';
import * as GL from '../gl/constants.ts';
import { isAlive } from '../gl/driver.ts';
import { deleteQuietly } from '../gl/link.ts';
import { slotOf } from '../gl/uniforms.ts';
import { useUnmodelled, watchCall } from '../recover/extension-use.ts';
import { followCanvasSize } from '../recover/outage.ts';
import { backingOf, type Resource, renew, resourceOf } from '../shadow/resource.ts';
import { type Call, running } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { foundDead } from '../track/errors.ts';
import { extensionsOf } from '../track/extensions.ts';
import { returnList, takeList } from './argument-lists.ts';
import { isPlainRefusal } from './doubts.ts';
import { calling, callingWhileLost, staleUse, waited } from './hooks.ts';
import { callWhileWaiting } from './journaling.ts';

/** What a call's objects mean for it, from harmless to worst. */
const ACCEPTED = 0;
const UNKNOWN_OBJECT = 1;
const REJECTED = 2;
/** Deleted, on a driver that does not know of it. */
const GONE = 3;

/** The way in for every call that is not on a fast path. */
export function dispatch(context: Context, method: Call, args: unknown[]): unknown {
  const call = method.shorter && args.length <= method.shorter.signature.length ? method.shorter : method;
  if (!context.fast.areOn) calling.notify(context, call, args);
  if (context.phase !== 'lost' && context.phase !== 'waiting' && context.gl.isContextLost()) noticeLoss(context);
  if (context.phase === 'lost') callingWhileLost.notify(context, call, args);
  if (call.command) context.clock.touch();
  const start = call.waits?.(context, args) ? timing.now() : 0;
  let result = call.run ? call.run(context, call, args) : route(context, call, args);
  // A dying GPU process may refuse to make an object.
  if (call.run && result === null && foundDead(context)) result = call.run(context, call, args);
  if (start && context.phase === 'live') waited.notify(context, call, timing.now() - start);
  return result;
}

export function route(context: Context, call: Call, args: unknown[]): unknown {
  // The page's own context lacks the methods of an extension that was enabled on the stand-in.
  if (context.phase === 'lost') return context.home[call.name]?.(...args);
  if (context.phase === 'waiting') return callWhileWaiting(context, call, args, route);
  if (context.phase === 'standIn') followCanvasSize(context);
  return execute(context, call, args);
}

function standingOf(context: Context, resource: Resource, call: Call): number {
  if (resource.shadow !== context.shadow) {
    staleUse.notify(context, resource, call);
    return REJECTED;
  }
  if (resource.freed) return context.deletesFail ? GONE : REJECTED;
  // A deleted shader or program works for as long as something holds it.
  return resource.deleted && resource.kind !== 'shader' && resource.kind !== 'program' ? REJECTED : ACCEPTED;
}

function nativeFor(context: Context, resource: Resource, standing: number): object | null {
  if (standing === ACCEPTED) return backingOf(resource);
  const isOurs = resource.context === context && resource.shadow === context.shadow;
  // A rebuild leaves out what was deleted. GL's error for a deleted object need not be that for a stale one.
  if (isOurs && standing === REJECTED && resource.freed && resource.driverId !== context.driverId) {
    renew(resource);
    deleteQuietly(context.gl, `delete${capitalised(resource.kind)}`, resource.backing);
  }
  return resource.backing;
}

/** Fills in the arguments for the driver and the values for our handlers. */
function convert(context: Context, call: Call, args: unknown[], natives: unknown[], values: unknown[]): number {
  const { signature } = call;
  let status = ACCEPTED;
  values[0] = context;
  for (let index = 0; index < args.length; index++) natives[index] = args[index];
  for (let index = 0; index < signature.length; index++) {
    let value = index < args.length ? args[index] : undefined;
    switch (signature[index]) {
      case 'u':
        value = (value as number) >>> 0;
        break;
      case 'i':
        value = (value as number) | 0;
        break;
      case 'l':
        value = Math.trunc(value as number) || 0;
        break;
      case 'f':
        if (typeof value !== 'number') value = Number(value);
        break;
      case 'b':
        value = !!value;
        break;
      case 's':
        value = `${value}`;
        break;
      case 'I':
        if (value) natives[index] = value = context.host.imageSource(value);
        break;
      case 'L': {
        const slot = slotOf(value);
        if (slot) natives[index] = slot.backing;
        const program = slot?.link.owner as Resource | undefined;
        if (program && (program.context !== context || program.shadow !== context.shadow))
          standingOf(context, program, call);
        if (!slot) status = Math.max(status, value ? UNKNOWN_OBJECT : REJECTED);
        value = slot;
        break;
      }
      case 'O': {
        const resource = resourceOf(value);
        const standing = resource ? standingOf(context, resource, call) : value ? UNKNOWN_OBJECT : ACCEPTED;
        if (resource) natives[index] = nativeFor(context, resource, standing);
        status = Math.max(status, standing);
        value = resource ?? null;
      }
    }
    values[index + 1] = value;
  }
  return status;
}

const GONE_RESULTS: Record<string, number> = {
  getAttribLocation: -1,
  getFragDataLocation: -1,
  clientWaitSync: GL.WAIT_FAILED,
};

/** What GL does with a deleted object. */
function refuse(context: Context, call: Call, values: unknown[]): unknown {
  if (call.role === 'exists') return false;
  const { kind } = values[1] as Resource;
  const byName = (kind === 'shader' || kind === 'program') && call.name !== 'useProgram';
  context.errors.add(byName ? GL.INVALID_VALUE : GL.INVALID_OPERATION);
  return call.command ? undefined : (GONE_RESULTS[call.name] ?? null);
}

/** Runs a handler; a fault in it is ours and never the page's. */
function guarded(context: Context, handler: Native | undefined, values: unknown[], fallback?: unknown): unknown {
  try {
    return handler ? handler(...values) : fallback;
  } catch (error) {
    context.fault(error);
    return fallback;
  }
}

/** Makes the call on the present driver and records its effect. */
export function execute(context: Context, call: Call, args: unknown[]): unknown {
  const { watch } = extensionsOf(context);
  if (watch) guarded(context, watchCall, [context, watch, call, args]);
  if (context.phase === 'lost') return route(context, call, args);
  const { phase, driverId } = context;
  const natives = takeList(args.length);
  const values = takeList(call.signature.length + 1);
  try {
    const status = convert(context, call, args, natives, values);
    if (status === GONE) return refuse(context, call, values);
    const accepted = status === ACCEPTED;
    running.call = call;
    running.args = natives;
    if (accepted && (call.prepare || call.answer)) {
      guarded(context, call.prepare, values);
      if (context.phase !== phase || context.driverId !== driverId) return route(context, call, args);
      const answer = guarded(context, call.answer, values);
      if (answer !== undefined) return answer;
    }
    if (call.allocates) return runAllocation(context, call, natives, values);
    const result = context.gl[call.name](...natives);
    if (status === UNKNOWN_OBJECT) {
      useUnmodelled(context, `${call.name} was given an object that the layer did not see being made.`);
    }
    if (!call.command && context.protecting) {
      const doubted = accepted && isDoubtful(context, call, result, natives, values);
      if (doubted ? !isAlive(context.gl) : context.gl.isContextLost()) {
        noticeLoss(context);
        return route(context, call, args);
      }
    }
    if (!accepted) return result;
    if (!(call.unobserved && context.asksBindings)) guarded(context, call.record, values);
    if (!call.result) return result;
    const answer = resultOf(context, call, result, values);
    // The handler asked GL for more, and found it dead.
    return context.phase === phase ? answer : route(context, call, args);
  } finally {
    if (call.invalidates === 'draw' || watch?.draws) context.fast.forgetDraw();
    returnList(natives);
    returnList(values);
  }
}

function isDoubtful(context: Context, call: Call, result: unknown, natives: unknown[], values: unknown[]): boolean {
  const converted = call.signature.length;
  try {
    const first = converted > 0 ? values[1] : natives[0];
    const second = converted > 1 ? values[2] : natives[1];
    return !!call.doubtful?.(context, result, first, second) && !isPlainRefusal(context, call, result, natives);
  } catch (error) {
    context.fault(error);
    return false;
  }
}

function resultOf(context: Context, call: Call, result: unknown, values: unknown[]): unknown {
  try {
    return call.result?.(context, result as never, values[1], values[2], values[3]);
  } catch (error) {
    context.fault(error);
    return result;
  }
}

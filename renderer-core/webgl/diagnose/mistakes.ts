/** Findings that one call, or one step of a cycle, is enough to show. */

import { suspicionOf } from '../../diagnosis/exceptions.ts';
import { isWithheld } from '../../diagnosis/explanations.ts';
import { nameOf, reportFinding, reportForCycle } from '../../diagnosis/findings.ts';
import type { Cycle } from '../../lifecycle/cycle.ts';
import type { Host } from '../../lifecycle/host.ts';
import type { FindingCode, Stack } from '../../log/events.ts';
import { callerStack } from '../../platform/stack.ts';
import * as GL from '../gl/constants.ts';
import { tooLargeFor } from '../recover/rebuild.ts';
import type { Resource } from '../shadow/resource.ts';
import { type Call, isOneOf } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { isLoseExtension } from '../track/extensions.ts';
import { type Attempt, attemptOf, whyUnwanted } from './attempt.ts';

const reportCall = (context: Context, code: FindingCode, detail: string, subject = ''): void =>
  reportForCycle(context, code, subject, () => ({ detail, stack: callerStack() }));

/** Calls that a page makes as it starts. */
const START_UP = [
  'create',
  'getParameter',
  'getShaderParameter',
  'getShaderPrecisionFormat',
  'getContextAttributes',
  'getSupportedExtensions',
];

export function checkCallWhileLost(
  context: Context,
  cycle: Cycle,
  attempt: Attempt,
  call: Call,
  args: unknown[],
): void {
  const { name } = call;
  const { event } = suspicionOf(cycle);
  if (name === 'restoreContext') {
    if (!event || event.eventPhase)
      reportCall(context, 'restoreInsideHandler', 'restoreContext() was called before the lost event was over.');
  } else if (name === 'getExtension' && isLoseExtension(args[0] as string)) {
    reportCall(context, 'loseExtensionRequestedLate', 'getExtension returned null, since the context was lost.');
  } else if (
    isOneOf(call, ['getShaderParameter', 'getProgramParameter']) &&
    (args[1] === GL.COMPILE_STATUS || args[1] === GL.LINK_STATUS)
  ) {
    reportCall(context, 'statusReadWhileLost', `${name} returned null because of the loss, whatever the source.`);
  }
  const { drew, camera } = attempt.baseline;
  if (cycle.number === 1 && !drew && !camera.frames && isOneOf(call, START_UP))
    reportCall(
      context,
      'lostDuringStartUp',
      `It was lost before its first frame, and the page went on to call ${name}.`,
    );
}

/** Calls that only tidy up after an object. */
const TIDYING = ['delete', 'exists', 'detachShader', 'getAttachedShaders'];

/** Returns whether the call needed the object to work. */
export function checkStaleUse(context: Context, resource: Resource, call: Call): boolean {
  if (isOneOf(call, TIDYING)) {
    if (call.role === 'delete') reportCall(context, 'staleDelete', 'The page deleted objects that the loss had freed.');
    return false;
  }
  const { entry, shadow } = resource;
  reportForCycle(context, shadow ? 'staleObject' : 'createdWhileLost', entry.id, () => ({
    detail: `${nameOf(resource.summary())}, made ${shadow ? 'before' : 'during'} the loss, was passed to ${call.name}.`,
    stack: callerStack(),
    createdAt: entry.stack,
  }));
  return true;
}

export const reportDeadExtension = (context: Context, extension: string, { name }: Call): void =>
  reportCall(context, 'deadExtension', `${name} was called on the old ${extension} object.`, extension);

export function checkCancelled(context: Context, cycle: Cycle): void {
  const { cancelled, label } = cycle;
  const attempt = attemptOf(cycle);
  if (
    cancelled ||
    isWithheld(cycle) ||
    (attempt && whyUnwanted(context, attempt)) ||
    label.cause === 'deliberate' ||
    label.cause === 'evicted'
  )
    return;
  reportForCycle(context, 'lossNotCancelled', '', () => ({ detail: 'No listener called preventDefault().' }));
}

export function checkEviction(context: Context, { label: { cause, evidence, stack } }: Cycle): void {
  if (cause !== 'evicted') return;
  const detail = `${evidence[0]} The limit is ${context.host.contextLimit}.`;
  reportForCycle(context, 'tooManyContexts', '', () => ({ detail, stack }));
}

export function checkGpu(context: Context, cycle: Cycle): void {
  const { number } = cycle;
  const { gpuBefore } = cycle.atLoss;
  const { limits, extensions } = context.hardware;
  const changes = [
    ...Object.entries(gpuBefore.limits).flatMap(([name, was]) =>
      /^MAX/.test(name) && limits[name] < was ? `${name} fell from ${was} to ${limits[name]}` : [],
    ),
    ...gpuBefore.extensions.flatMap((name) => (extensions.includes(name) ? [] : `${name} is gone`)),
  ];
  if (!changes.length) return;
  const misfits = tooLargeFor(
    context.hardware,
    attemptOf(cycle)?.baseline.items.flatMap(({ resource }) => resource ?? []) ?? [],
  );
  const labels = misfits.slice(0, 10).map((resource) => resource.summary().label);
  // A hand-over restores the context a second time, and knows more.
  reportFinding(context, 'weakerGpu', number, {
    cycle: number,
    count: 1,
    detail: `${changes.join('; ')}.${misfits.length ? ` No longer fitting (${misfits.length}): ${labels.join(', ')}.` : ''}`,
    createdAt: misfits[0]?.entry.stack,
  });
}

/** `getContext` gave null. That is a block if the browser says so, or if a real loss is still waiting for its restore. */
export function fileCreationFailure(host: Host, message: string, stack?: Stack): void {
  const waiting = host.contexts().find(({ phase, cycle }) => phase !== 'live' && !cycle?.label.certain);
  if (!/blocked/i.test(message) && (!waiting || /existing context/i.test(message))) return;
  const cycle = waiting?.cycle?.number;
  reportFinding(waiting ?? host, 'webglBlocked', cycle ?? '', {
    cycle,
    detail: `getContext returned null: ${message}`,
    stack,
  });
}

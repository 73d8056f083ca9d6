/** Findings that one call, or one step of a cycle, is enough to show. */
import type { Call } from '../calls/call.ts';
import type { Context } from '../context.ts';
import * as GL from '../gl/constants.ts';
import type { FindingCode } from '../log/events.ts';
import type { Cycle } from '../recovery/cycle.ts';
import { tooLargeFor } from '../recovery/rebuild.ts';
import type { Resource } from '../resources/resource.ts';
import { callerStack } from '../stack.ts';
import { type Details, nameOf, reportFinding } from './findings.ts';
import type { Trial } from './trial.ts';

/** Files a finding under the context's latest cycle. */
export function reportForCycle(
  context: Context,
  code: FindingCode,
  subject: string | number,
  details: () => Details,
): void {
  const cycle = context.cycle?.number;
  reportFinding(context, code, `${cycle}:${subject}`, () => ({ cycle, ...details() }));
}

const reportCall = (context: Context, code: FindingCode, detail: string, subject = ''): void =>
  reportForCycle(context, code, subject, () => ({ detail, stack: callerStack() }));

export function checkCallWhileLost(
  context: Context,
  cycle: Cycle,
  trial: Trial,
  { name }: Call,
  args: unknown[],
): void {
  if (name === 'restoreContext') {
    if (!cycle.event || cycle.event.eventPhase)
      reportCall(context, 'restoreInsideHandler', 'restoreContext() was called before the lost event was over.');
  } else if (name === 'getExtension' && /lose_context/i.test(args[0] as string)) {
    reportCall(context, 'loseExtensionRequestedLate', 'getExtension returned null, since the context was lost.');
  } else if (
    /^get(Shader|Program)Parameter/.test(name) &&
    (args[1] === GL.COMPILE_STATUS || args[1] === GL.LINK_STATUS)
  ) {
    reportCall(context, 'statusReadWhileLost', `${name} returned null because of the loss, whatever the source.`);
  }
  const { drew, camera } = trial.baseline;
  if (cycle.number === 1 && !drew && !camera.frames && /^(create|get(Parameter|ShaderP|ContextA|Supported))/.test(name))
    reportCall(
      context,
      'lostDuringStartUp',
      `It was lost before its first frame, and the page went on to call ${name}.`,
    );
}

/** Calls that only tidy up after an object. */
const TIDYING = /^(delete|detach|is|getAttached)/;

/** Returns whether the call needed the object to work. */
export function checkStaleUse(context: Context, resource: Resource, { name }: Call): boolean {
  if (TIDYING.test(name)) {
    if (/^delete/.test(name)) reportCall(context, 'staleDelete', 'The page deleted objects that the loss had freed.');
    return false;
  }
  const { entry, era } = resource;
  reportForCycle(context, era < 0 ? 'createdWhileLost' : 'staleObject', entry.id, () => ({
    detail: `${nameOf(resource.summary())}, made ${era < 0 ? 'during' : 'before'} the loss, was passed to ${name}.`,
    stack: callerStack(),
    createdAt: entry.stack,
  }));
  return true;
}

export const reportDeadExtension = (context: Context, extension: string, { name }: Call): void =>
  reportCall(context, 'deadExtension', `${name} was called on the old ${extension} object.`, extension);

export function checkCancelled(context: Context, { cancelled, label, trial }: Cycle): void {
  if (cancelled || trial?.isProbe || label.cause === 'deliberate' || label.cause === 'evicted') return;
  reportForCycle(context, 'lossNotCancelled', '', () => ({ detail: 'No listener called preventDefault().' }));
}

export function checkEviction(context: Context, { label: { cause, evidence, stack } }: Cycle): void {
  if (cause !== 'evicted') return;
  const detail = `${evidence[0]} The limit is ${context.host.contextLimit}.`;
  reportForCycle(context, 'tooManyContexts', '', () => ({ detail, stack }));
}

export function checkGpu(context: Context, { gpuBefore, trial, number }: Cycle): void {
  const { limits, extensions } = context.gpu;
  const changes = [
    ...Object.entries(gpuBefore.limits).flatMap(([name, was]) =>
      /^MAX/.test(name) && limits[name] < was ? `${name} fell from ${was} to ${limits[name]}` : [],
    ),
    ...gpuBefore.extensions.flatMap((name) => (extensions.includes(name) ? [] : `${name} is gone`)),
  ];
  if (!changes.length) return;
  const misfits = tooLargeFor(context.gpu, trial?.baseline.items.flatMap(({ resource }) => resource ?? []) ?? []);
  const labels = misfits.slice(0, 10).map((resource) => resource.summary().label);
  // A hand-over restores the context a second time, and knows more.
  reportFinding(context, 'weakerGpu', number, {
    cycle: number,
    count: 1,
    detail: `${changes.join('; ')}.${misfits.length ? ` No longer fitting (${misfits.length}): ${labels.join(', ')}.` : ''}`,
    createdAt: misfits[0]?.entry.stack,
  });
}

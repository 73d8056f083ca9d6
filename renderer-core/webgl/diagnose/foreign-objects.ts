import { nameOf, reportFinding } from '../../diagnosis/findings.ts';
import { frameEnded } from '../../lifecycle/clock.ts';
import { created } from '../../lifecycle/gpu.ts';
import type { Feature } from '../../lifecycle/host.ts';
import { labelOfCanvas } from '../../platform/canvas.ts';
import { callerStack } from '../../platform/stack.ts';
import { staleUse } from '../calls/hooks.ts';
import { drew } from '../content/inspection.ts';
import type { Resource } from '../shadow/resource.ts';
import type { Call } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import type { WebGlHost } from '../track/host.ts';

/** A context that has not drawn by then gets its fast paths all the same. */
const MOST_FRAMES = 60;

/** The contexts whose every call is looked at, and whether each has drawn. */
const watched = new WeakMap<Context, boolean>();

/** `observe` does not look at binds. A cache that two contexts share shows by the later one's first picture. */
function watchNewcomer(context: Context): void {
  if (context.protecting || !context.host.contexts().some(({ resourcesMade }) => resourcesMade > 0)) return;
  watched.set(context, false);
  context.fast.hold('newcomer', true);
}

function stopIfDone(context: Context): void {
  const hasDrawn = watched.get(context);
  if (hasDrawn === undefined || (!hasDrawn && context.clock.frame < MOST_FRAMES)) return;
  watched.delete(context);
  context.fast.hold('newcomer', false);
}

function checkOwner(context: Context, resource: Resource, call: Call): void {
  const { context: owner, entry } = resource;
  // Asking whether an object is this context's is no mistake.
  if (owner === context || call.role === 'exists') return;
  reportFinding(context, 'foreignObject', `${owner.id}:${entry.id}`, () => ({
    detail: `${nameOf(resource.summary())} of another context, ${owner.isAlive ? 'on' : 'lost from'} ${labelOfCanvas(owner.canvas)}, was passed to ${call.name}.`,
    stack: callerStack(),
    createdAt: entry.stack,
  }));
}

/** Finds an object of one context that is used on another. */
export const foreignObjects: Feature<WebGlHost> = (host) => {
  created.on(host, watchNewcomer);
  drew.on(host, (context) => {
    if (watched.has(context)) watched.set(context, true);
  });
  frameEnded.on(host, stopIfDone);
  staleUse.on(host, checkOwner);
};

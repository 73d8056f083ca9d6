import { frameEnded, tick } from '../../lifecycle/clock.ts';
import { created } from '../../lifecycle/gpu.ts';
import { stateOn } from '../../lifecycle/hooks.ts';
import type { Feature } from '../../lifecycle/host.ts';
import { timing } from '../../platform/timing.ts';
import type { Context } from '../track/context.ts';
import type { WebGlHost } from '../track/host.ts';

const CHECK_EVERY_MS = 1000;

const lastCheckOf = stateOn((_: Context) => ({ at: 0 }));

/**
 * An observed context's binds go straight to the browser, so another context's object, or one from before a loss, would
 * pass unseen. Where there can be such objects, every call is looked at in one frame a second and in the first of a burst.
 */
export const spotChecks: Feature<WebGlHost> = (host) => {
  /** The first two contexts that made objects. One that an engine only asks about the GPU has none to mix up. */
  const makers = new Set<string>();
  const noteMaker = ({ id, resourcesMade }: Context): void => {
    if (resourcesMade && makers.size < 2) makers.add(id);
  };
  const mayErr = ({ asksBindings, cycle, id }: Context): boolean =>
    asksBindings && (!!cycle || makers.size > Number(makers.has(id)));
  const check = (context: Context): void => {
    lastCheckOf(context).at = timing.now();
    if (mayErr(context)) context.fast.hold('spotCheck', true);
  };
  created.on(host, (context) => {
    host.contexts().forEach(noteMaker);
    check(context);
  });
  tick.on(host, (context, idle) => {
    noteMaker(context);
    if (mayErr(context) && (idle || timing.now() - lastCheckOf(context).at >= CHECK_EVERY_MS)) check(context);
  });
  frameEnded.on(host, (context) => {
    if (mayErr(context)) context.fast.hold('spotCheck', false);
  });
};

import { reportForCycle } from '../../diagnosis/findings.ts';
import type { Cycle } from '../../lifecycle/cycle.ts';
import type { Feature } from '../../lifecycle/host.ts';
import { lost } from '../../lifecycle/losses.ts';
import type { Stack } from '../../log/events.ts';
import { callerStack } from '../../platform/stack.ts';
import { timing } from '../../platform/timing.ts';
import { compatibilityAsked } from '../recover/xr.ts';
import type { Context } from '../track/context.ts';
import type { WebGlHost } from '../track/host.ts';

/** The browser has to find the headset before it moves to its GPU. */
const MOVE_MS = 5000;

/** Puts a loss down to `makeXRCompatible()`, for which a browser may move every context to another GPU. */
export const xrSwitch: Feature<WebGlHost> = (host) => {
  let request: { at: number; contextId: string; stack: Stack; moved: Set<string> } | undefined;

  compatibilityAsked.on(host, ({ id, home }) => {
    if (!Reflect.get(home.getContextAttributes() ?? {}, 'xrCompatible'))
      request = { at: timing.now(), contextId: id, stack: callerStack(), moved: new Set() };
  });

  lost.on(host, (context: Context, cycle: Cycle) => {
    const { label, lostAt } = cycle;
    const isExplained = label.certain || label.cause === 'outOfMemory';
    if (!request || isExplained || lostAt - request.at > MOVE_MS || request.moved.has(context.id)) return;
    const { at, contextId, stack, moved } = request;
    const detail = `The page called makeXRCompatible() ${Math.round(lostAt - at)} ms before the loss.`;
    moved.add(context.id);
    cycle.label = { cause: 'gpuSwitch', certain: false, evidence: [detail], stack };
    if (contextId === context.id) reportForCycle(context, 'lateXrRequest', '', () => ({ detail, stack }));
  });
};

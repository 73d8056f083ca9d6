import { tick } from '../../lifecycle/clock.ts';
import type { Feature } from '../../lifecycle/host.ts';
import type { WebGpuHost, Wrappers } from '../track/host.ts';
import { ANSWERS } from './answers.ts';
import { CANVASES } from './canvases.ts';
import { encodingCalls, forgetLatestPass } from './encoding.ts';
import { objectCalls } from './objects.ts';
import { QUEUE } from './queue.ts';

function protectingWrappers(): Wrappers {
  const all: Wrappers = {};
  for (const wrappers of [objectCalls(), encodingCalls(), QUEUE, CANVASES, ANSWERS])
    for (const name in wrappers) all[name] = { ...all[name], ...wrappers[name] };
  return all;
}

/** Keeps what the page does with a protected device. Every feature above it sees one device that is never lost. */
export const protectedCalls: Feature<WebGpuHost> = (host) => {
  host.wrapToProtect(protectingWrappers);
  tick.on(host, forgetLatestPass);
};

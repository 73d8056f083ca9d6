import { tick } from '../../../lifecycle/clock.ts';
import { created } from '../../../lifecycle/gpu.ts';
import { stateOn } from '../../../lifecycle/hooks.ts';
import type { Feature } from '../../../lifecycle/host.ts';
import { lost } from '../../../lifecycle/losses.ts';
import { evict, listEvictable, trim } from '../../../memory/eviction.ts';
import { measureScreen } from '../../../memory/figures.ts';
import { foldError, reportFolded, suspectMemory } from '../../../memory/incidents.ts';
import { memoryOf } from '../../../memory/state.ts';
import * as GL from '../../gl/constants.ts';
import { allocateStorage, renew, resourcesOf, reviveResource } from '../../shadow/resource.ts';
import { canvasSettingsOf } from '../../shadow/state.ts';
import { Texture } from '../../shadow/textures.ts';
import type { Context } from '../../track/context.ts';
import { drainErrors, errorTaken, handleOutOfMemory } from '../../track/errors.ts';
import type { WebGlHost } from '../../track/host.ts';
import { allocateWithRoom, revive } from './allocation.ts';
import { isDetached, releaseIfHeld } from './release.ts';
import { feedStarved, handleLateFailure } from './repair.ts';

const ERROR_NAMES: Record<number, string | undefined> = {
  [GL.INVALID_ENUM]: 'INVALID_ENUM',
  [GL.INVALID_VALUE]: 'INVALID_VALUE',
  [GL.INVALID_OPERATION]: 'INVALID_OPERATION',
  [GL.OUT_OF_MEMORY]: 'OUT_OF_MEMORY',
  [GL.INVALID_FRAMEBUFFER_OPERATION]: 'INVALID_FRAMEBUFFER_OPERATION',
};

const multisamplingOf = stateOn((_: Context) => ({ samples: 0 }));

/** Asked while the default framebuffer is still the bound one. */
function noteSampleCount(context: Context): void {
  if (context.attributes.antialias) multisamplingOf(context).samples = context.gl.getParameter(GL.SAMPLES);
}

/** One colour buffer, the multisampled one that resolves into it, and depth with stencil. */
function drawingBufferBytes(context: Context): number {
  const { home, attributes } = context;
  const count = multisamplingOf(context).samples;
  const color = canvasSettingsOf(context).get('drawingBufferStorage')?.[0] === GL.RGBA16F ? 8 : 4;
  const depth = attributes.depth || attributes.stencil ? 4 : 0;
  const pixels = home['get drawingBufferWidth']() * home['get drawingBufferHeight']();
  return pixels * (color * (1 + count) + depth * Math.max(1, count));
}

/** Keeps a context within the GPU's memory, and reports when that runs out. */
export const memoryCleanUp: Feature<WebGlHost> = (host) => {
  allocateStorage.doneBy(host, (_, resource, bytes, doubtful) => allocateWithRoom(resource, bytes, doubtful));
  reviveResource.doneBy(host, (_, resource) => (resource instanceof Texture ? revive(resource) : renew(resource)));
  handleOutOfMemory.doneBy(host, handleLateFailure);
  listEvictable.doneBy(host, (context) => resourcesOf(context).filter(isDetached));
  evict.doneBy(host, (_, texture, urgent) => releaseIfHeld(texture as Texture, urgent));
  measureScreen.doneBy(host, drawingBufferBytes);

  created.on(host, noteSampleCount);
  errorTaken.on(host, (context, code) => {
    const name = ERROR_NAMES[code];
    if (name) foldError(context, name);
  });
  lost.on(host, (context, cycle) => {
    suspectMemory(context, cycle);
    memoryOf(context).starved.clear();
  });
  tick.on(host, (context, idle) => {
    if (context.phase === 'live') {
      if (memoryOf(context).starved.size) feedStarved(context, idle, drainErrors);
      trim(context, idle);
    }
    reportFolded(context, idle);
  });
};

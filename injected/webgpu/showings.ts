import { created } from '../../renderer-core/lifecycle/gpu.ts';
import type { Native } from '../../renderer-core/platform/values.ts';
import { EXPORTS } from '../../renderer-core/webgpu/calls/exports.ts';
import { freeCanvases, noteShown, noteWiped, pictureIn } from '../../renderer-core/webgpu/content/showings.ts';
import { prototypeOf } from '../../renderer-core/webgpu/track/host.ts';
import type { GpuWatcher } from '../watcher.ts';
import { canvasPrototypes } from '../webgl/requests.ts';
import { followPixels, penPrototypes } from './pixel-patches.ts';

/** Follows where the pictures of protected devices go, from the page's first device on. */
export function followShowings(host: GpuWatcher): void {
  if (!prototypeOf('GPU')) return;
  const { patcher } = host;
  // Nothing else tells a canvas of the page's own making from one that an element has transferred.
  const construct = (...call: Parameters<typeof Reflect.construct>): object => {
    const canvas = Reflect.construct(...call);
    freeCanvases.add(canvas);
    return canvas;
  };
  patcher.patch(globalThis, 'OffscreenCanvas', (native) => new Proxy<Native>(native, { construct }));
  patcher.patch(prototypeOf('OffscreenCanvas'), 'constructor', () => OffscreenCanvas as never);

  let isFollowing = false;
  created.on(host, () => {
    if (isFollowing) return;
    isFollowing = true;
    for (const prototype of [...canvasPrototypes(), ...penPrototypes()])
      for (const name in EXPORTS) patcher.patch(prototype, name, EXPORTS[name]);
    followPixels(patcher, pictureIn, (picture, target, pen) => {
      noteShown(picture, target);
      if (pen?.isContextLost?.()) noteWiped(target);
    });
  });
}

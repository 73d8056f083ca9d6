import { useUnmodelled } from '../../renderer-core/webgl/recover/extension-use.ts';
import { contextOf } from '../../renderer-core/webgl/track/context-stamp.ts';
import type { Patcher } from '../patcher.ts';

/** An XR session draws to framebuffers and textures that never pass through us, so protection ends when it gets any. */
export function watchXrLayers(patcher: Patcher): void {
  for (const name of ['XRWebGLLayer', 'XRWebGLBinding']) {
    patcher.patch(
      globalThis,
      name,
      (native) =>
        new Proxy(native, {
          construct(target, args, newTarget) {
            const context = contextOf(args[1]);
            const endProtection = (): void => {
              if (context) useUnmodelled(context, `The layer does not model what an ${name} draws to.`);
            };
            // The browser refuses a lost context, and the page must be able to see why.
            if (context?.inOutage) endProtection();
            const made = Reflect.construct(target, args, newTarget);
            // An inline session has no framebuffer of its own: it draws to the canvas.
            if (made.framebuffer !== null) endProtection();
            return made;
          },
        }),
    );
  }
}

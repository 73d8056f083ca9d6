import * as GL from '../gl/constants.ts';
import { borrow, restoreFramebuffers } from '../shadow/borrow.ts';
import { framebuffersOf } from '../shadow/framebuffers.ts';
import type { Picture } from '../shadow/picture.ts';
import { textureLike } from '../shadow/quad.ts';
import { backingOf } from '../shadow/resource.ts';
import { isEnabled } from '../shadow/state.ts';
import { boundTexture } from '../shadow/textures.ts';

function makeKept(picture: Picture): void {
  const { context, kept, takesBlit, format } = picture;
  const { gl } = context;
  kept.texture = textureLike(context, picture);
  // GPUs seldom have a three-byte format, so a copy to one goes through the CPU. A blit does not.
  if (!takesBlit || format.internal !== GL.RGB8) return;
  kept.target = gl.createFramebuffer();
  gl.bindFramebuffer(GL.FRAMEBUFFER, kept.target);
  gl.framebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, kept.texture, 0);
}

function copy({ context, kept, width, height }: Picture): void {
  const { gl } = context;
  gl.bindTexture(GL.TEXTURE_2D, kept.texture);
  gl.copyTexSubImage2D(GL.TEXTURE_2D, 0, 0, 0, 0, 0, width, height);
  gl.bindTexture(GL.TEXTURE_2D, backingOf(boundTexture(context, GL.TEXTURE_2D)));
}

function blit({ context, kept, width, height }: Picture): void {
  const { gl } = context;
  const scissored = context.borrowed ? gl.isEnabled(GL.SCISSOR_TEST) : isEnabled(context, GL.SCISSOR_TEST);
  if (scissored) gl.disable(GL.SCISSOR_TEST);
  gl.bindFramebuffer(GL.DRAW_FRAMEBUFFER, kept.target);
  gl.blitFramebuffer(0, 0, width, height, 0, 0, width, height, GL.COLOR_BUFFER_BIT, GL.NEAREST);
  if (scissored) gl.enable(GL.SCISSOR_TEST);
}

/** Copies the drawing buffer on the GPU, since the browser wipes it on presenting it and any frame may be the last. */
export function keepFrame(picture: Picture): void {
  const { context, kept, version } = picture;
  const { gl, driverId } = context;
  if (kept.driverId !== driverId) {
    kept.driverId = driverId;
    borrow(context, () => makeKept(picture));
  } else if (kept.version === version) return;
  kept.version = version;

  const { defaultFramebuffer, readFramebuffer } = framebuffersOf(context);
  const unreadable = defaultFramebuffer.readBuffer === GL.NONE;
  const rebind = context.borrowed || readFramebuffer;
  if (rebind) gl.bindFramebuffer(GL.FRAMEBUFFER, null);
  if (unreadable) gl.readBuffer(GL.BACK);
  if (kept.target) blit(picture);
  else copy(picture);
  if (unreadable) gl.readBuffer(GL.NONE);
  if (rebind || kept.target) restoreFramebuffers(context);
}

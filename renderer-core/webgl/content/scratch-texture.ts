import * as GL from '../gl/constants.ts';
import { deleteQuietly } from '../gl/link.ts';
import type { Context } from '../track/context.ts';

/** Specifies the bound texture as 8-bit RGBA. */
export function fillScratch({ gl }: Context, width: number, height: number, pixels: Uint8Array | null): void {
  gl.texImage2D(GL.TEXTURE_2D, 0, GL.RGBA, width, height, 0, GL.RGBA, GL.UNSIGNED_BYTE, pixels);
}

/**
 * Under `borrow`: `fill` specifies a bound texture of ours, and `use` then runs with it as the framebuffer.
 * The bindings are put back, so this can run in the middle of other work.
 */
export function withScratchTexture({ gl, webgl2 }: Context, fill: () => void, use: () => void): void {
  const oldTexture = gl.getParameter(GL.TEXTURE_BINDING_2D);
  const oldDraw = gl.getParameter(GL.FRAMEBUFFER_BINDING);
  const oldRead = webgl2 && gl.getParameter(GL.READ_FRAMEBUFFER_BINDING);
  const texture = gl.createTexture();
  const framebuffer = gl.createFramebuffer();
  try {
    gl.bindTexture(GL.TEXTURE_2D, texture);
    fill();
    gl.bindFramebuffer(GL.FRAMEBUFFER, framebuffer);
    gl.framebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, texture, 0);
    use();
  } finally {
    gl.bindTexture(GL.TEXTURE_2D, oldTexture);
    gl.bindFramebuffer(GL.FRAMEBUFFER, oldDraw);
    if (webgl2) gl.bindFramebuffer(GL.READ_FRAMEBUFFER, oldRead);
    deleteQuietly(gl, 'deleteFramebuffer', framebuffer);
    deleteQuietly(gl, 'deleteTexture', texture);
  }
}

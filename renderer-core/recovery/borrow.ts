import type { Context } from '../context.ts';
import * as GL from '../gl/constants.ts';
import type { Driver } from '../gl/driver.ts';
import { WEBGL2_BUFFER_TARGETS } from '../resources/buffers.ts';
import { backingOf } from '../resources/resource.ts';
import { resetPixelStore, restoreState } from '../resources/state.ts';
import { TEXTURE_TARGETS } from '../resources/textures.ts';

export function restoreFramebuffers({ gl, shadow, webgl2 }: Context): void {
  gl.bindFramebuffer(GL.FRAMEBUFFER, backingOf(shadow.drawFramebuffer));
  if (webgl2) gl.bindFramebuffer(GL.READ_FRAMEBUFFER, backingOf(shadow.readFramebuffer));
}

/** Puts back every binding that work of ours may change. Ours use the active texture unit only. */
export function restoreBindings(context: Context): void {
  const { gl, shadow, webgl2 } = context;
  gl.activeTexture(GL.TEXTURE0 + shadow.unit);
  for (let index = 0; index < (webgl2 ? 4 : 2); index++) {
    gl.bindTexture(TEXTURE_TARGETS[index], backingOf(shadow.textures[shadow.unit * 4 + index]));
  }
  restoreFramebuffers(context);
  gl.bindRenderbuffer(GL.RENDERBUFFER, backingOf(shadow.renderbuffer));
  gl.bindVertexArray?.(backingOf(shadow.vertexArray));
  if (webgl2) {
    gl.bindSampler(shadow.unit, backingOf(shadow.samplers[shadow.unit]));
    // Even binding the same one is an error while the browser takes it to be capturing.
    const feedback = backingOf(shadow.transformFeedback);
    if (gl.getParameter(GL.TRANSFORM_FEEDBACK_BINDING) !== feedback)
      gl.bindTransformFeedback(GL.TRANSFORM_FEEDBACK, feedback);
  }
  for (const target of [GL.ARRAY_BUFFER, ...(webgl2 ? WEBGL2_BUFFER_TARGETS : [])]) {
    gl.bindBuffer(target, backingOf(shadow.buffers.get(target)));
  }
}

/** Runs GL work of our own with tightly packed pixels and no pixel buffers, then puts the page's state back. */
export function borrow(context: Context, work: (gl: Driver) => void): void {
  const { gl } = context;
  if (context.borrowed) {
    work(gl);
    return;
  }
  context.borrowed = true;
  try {
    resetPixelStore(context);
    gl.pixelStorei(GL.UNPACK_ALIGNMENT, 1);
    if (context.webgl2) {
      gl.bindBuffer(GL.PIXEL_PACK_BUFFER, null);
      gl.bindBuffer(GL.PIXEL_UNPACK_BUFFER, null);
    }
    work(gl);
  } finally {
    gl.pixelStorei(GL.UNPACK_ALIGNMENT, 4);
    restoreState(context);
    restoreBindings(context);
    context.borrowed = false;
  }
}

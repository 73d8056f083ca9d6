import * as GL from '../gl/constants.ts';
import type { Driver } from '../gl/driver.ts';
import type { Context } from '../track/context.ts';
import { BUFFER_TARGETS, boundBuffer } from './buffers.ts';
import { framebuffersOf } from './framebuffers.ts';
import { renderbuffersOf } from './renderbuffers.ts';
import { backingOf } from './resource.ts';
import { samplersOf } from './samplers.ts';
import { resetPixelStore, restoreState } from './state.ts';
import { TEXTURE_TARGETS, unitsOf } from './textures.ts';
import { feedbacksOf } from './transform-feedback.ts';
import { vertexArraysOf } from './vertex-arrays.ts';

export function restoreFramebuffers(context: Context): void {
  const { gl, webgl2 } = context;
  gl.bindFramebuffer(GL.FRAMEBUFFER, backingOf(framebuffersOf(context).drawFramebuffer));
  if (webgl2) gl.bindFramebuffer(GL.READ_FRAMEBUFFER, backingOf(framebuffersOf(context).readFramebuffer));
}

/** Puts back every binding that work of ours may change. Ours use the active texture unit only. */
export function restoreBindings(context: Context): void {
  const { gl, webgl2 } = context;
  const units = unitsOf(context);
  gl.activeTexture(GL.TEXTURE0 + units.active);
  for (let index = 0; index < (webgl2 ? 4 : 2); index++) {
    gl.bindTexture(TEXTURE_TARGETS[index], backingOf(units.textures[units.active * 4 + index]));
  }
  restoreFramebuffers(context);
  gl.bindRenderbuffer(GL.RENDERBUFFER, backingOf(renderbuffersOf(context).bound));
  gl.bindVertexArray?.(backingOf(vertexArraysOf(context).bound));
  if (webgl2) {
    gl.bindSampler(units.active, backingOf(samplersOf(context)[units.active]));
    // Even binding the same one is an error while the browser takes it to be capturing.
    const feedback = backingOf(feedbacksOf(context).bound);
    if (gl.getParameter(GL.TRANSFORM_FEEDBACK_BINDING) !== feedback)
      gl.bindTransformFeedback(GL.TRANSFORM_FEEDBACK, feedback);
  }
  for (const target of webgl2 ? BUFFER_TARGETS : [GL.ARRAY_BUFFER]) {
    gl.bindBuffer(target, backingOf(boundBuffer(context, target)));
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

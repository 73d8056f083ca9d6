import * as GL from '../gl/constants.ts';
import type { Driver } from '../gl/driver.ts';
import type { Context } from '../track/context.ts';
import { drainErrors, takeErrors } from '../track/errors.ts';
import { BUFFER_TARGETS, boundBuffer } from './buffers.ts';
import { framebuffersOf } from './framebuffers.ts';
import { renderbuffersOf } from './renderbuffers.ts';
import { askBinding, backingOf, type Resource } from './resource.ts';
import { samplersOf } from './samplers.ts';
import { resetPixelStore, restoreState } from './state.ts';
import { activeUnit, boundTexture, TEXTURE_TARGETS } from './textures.ts';
import { feedbacksOf } from './transform-feedback.ts';
import { vertexArraysOf } from './vertex-arrays.ts';

export function restoreFramebuffers(context: Context): void {
  const { gl, webgl2 } = context;
  gl.bindFramebuffer(GL.FRAMEBUFFER, backingOf(framebuffersOf(context).drawFramebuffer));
  if (webgl2) gl.bindFramebuffer(GL.READ_FRAMEBUFFER, backingOf(framebuffersOf(context).readFramebuffer));
}

/** The bindings that may have to be asked of GL. */
function pageBindings(context: Context) {
  const { gl, webgl2, asksBindings } = context;
  const asksArray = asksBindings && 'bindVertexArray' in gl;
  return {
    unit: activeUnit(context),
    textures: TEXTURE_TARGETS.slice(0, webgl2 ? 4 : 2).map((target) => boundTexture(context, target)),
    buffers: BUFFER_TARGETS.slice(0, webgl2 ? undefined : 1).map((target) => boundBuffer(context, target)),
    vertexArray: asksArray ? askBinding<Resource>(context, GL.VERTEX_ARRAY_BINDING) : vertexArraysOf(context).bound,
  };
}

/** Puts back every binding that work of ours may change. Ours use the active texture unit only. */
export function restoreBindings(context: Context, bindings = pageBindings(context)): void {
  const { gl, webgl2 } = context;
  const { unit, textures, buffers, vertexArray } = bindings;
  gl.activeTexture(GL.TEXTURE0 + unit);
  // Chromium loses track of a unit's 3D texture when null is bound there, so the textures go last.
  for (const [index, texture] of textures.entries()) if (!texture) gl.bindTexture(TEXTURE_TARGETS[index], null);
  for (const [index, texture] of textures.entries())
    if (texture) gl.bindTexture(TEXTURE_TARGETS[index], backingOf(texture));
  restoreFramebuffers(context);
  gl.bindRenderbuffer(GL.RENDERBUFFER, backingOf(renderbuffersOf(context).bound));
  gl.bindVertexArray?.(backingOf(vertexArray));
  if (webgl2) {
    gl.bindSampler(unit, backingOf(samplersOf(context)[unit]));
    // Even binding the same one is an error while the browser takes it to be capturing.
    const feedback = backingOf(feedbacksOf(context).bound);
    if (gl.getParameter(GL.TRANSFORM_FEEDBACK_BINDING) !== feedback)
      gl.bindTransformFeedback(GL.TRANSFORM_FEEDBACK, feedback);
  }
  for (const [index, buffer] of buffers.entries()) gl.bindBuffer(BUFFER_TARGETS[index], backingOf(buffer));
}

/** Runs GL work of our own with tightly packed pixels and no pixel buffers, then puts the page's state back. */
export function borrow(context: Context, work: (gl: Driver) => void): void {
  const { gl } = context;
  if (context.borrowed) {
    work(gl);
    return;
  }
  const asked = context.asksBindings ? pageBindings(context) : undefined;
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
    restoreBindings(context, asked);
    context.borrowed = false;
  }
}

/** The same for work that GL may refuse, which the page does not hear of. Returns whether it took it all. */
export function tryQuietly(context: Context, work: () => void): boolean {
  drainErrors(context);
  try {
    borrow(context, work);
  } catch {
    // An upload's source is from another origin, and the page's own call says so.
    return false;
  }
  return !takeErrors(context.gl).size;
}

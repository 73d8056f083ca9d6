import * as GL from '../gl/constants.ts';
import { errorsOf } from '../probe.ts';
import { deleteQuietly } from '../resources/link.ts';
import { resetPipeline } from '../resources/state.ts';
import { textureLike } from './quad.ts';
import type { Surface } from './surface.ts';

/**
 * Blits a depth or multisampled renderbuffer, or the canvas's depth, into a texture, and has `read` read that. The
 * texture is attached to the bound framebuffer. False if GL refuses, as when the canvas has another format.
 */
export function readResolved(surface: Surface, read: (texture: WebGLTexture) => boolean): boolean {
  const { context, owner, width, height, isTestBuffer, attachmentPoint } = surface;
  const { gl } = context;
  const texture = textureLike(context, surface);
  const [from, to] = [owner && gl.createFramebuffer(), gl.createFramebuffer()];
  resetPipeline(context);
  gl.bindFramebuffer(GL.FRAMEBUFFER, to);
  gl.framebufferTexture2D(GL.FRAMEBUFFER, attachmentPoint, GL.TEXTURE_2D, texture, 0);
  gl.bindFramebuffer(GL.READ_FRAMEBUFFER, from);
  if (owner) gl.framebufferRenderbuffer(GL.READ_FRAMEBUFFER, attachmentPoint, GL.RENDERBUFFER, owner.backing);
  const box = [0, 0, width, height];
  const mask = isTestBuffer ? GL.DEPTH_BUFFER_BIT : GL.COLOR_BUFFER_BIT;
  const refused = errorsOf(context, 'blitFramebuffer', [...box, ...box, mask, GL.NEAREST]).size > 0;
  gl.bindFramebuffer(GL.FRAMEBUFFER, to);
  const saved = !refused && read(texture);
  for (const framebuffer of [from, to]) deleteQuietly(gl, 'deleteFramebuffer', framebuffer);
  deleteQuietly(gl, 'deleteTexture', texture);
  return saved;
}

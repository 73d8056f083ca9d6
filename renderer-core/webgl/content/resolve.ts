import * as GL from '../gl/constants.ts';
import type { Driver } from '../gl/driver.ts';
import { FORMATS, type Format } from '../gl/formats.ts';
import { deleteQuietly } from '../gl/link.ts';
import { textureLike } from '../shadow/quad.ts';
import { resetPipeline } from '../shadow/state.ts';
import { attachmentPointOf, type Surface } from '../shadow/surface.ts';
import { errorsOf } from '../track/errors.ts';

/** A canvas does not say which of these its depth buffer has, and a blit takes only the same. */
const CANVAS_DEPTHS = [GL.DEPTH24_STENCIL8, GL.DEPTH_COMPONENT24, GL.DEPTH_COMPONENT16];
const canvasDepths = new WeakMap<Driver, Format>();

type Reader = (texture: WebGLTexture) => boolean;

/** Undefined if GL refuses the blit. */
function readAs(surface: Surface, format: Format, read: Reader): boolean | undefined {
  const { context, owner, width, height, isTestBuffer } = surface;
  const { gl } = context;
  const point = attachmentPointOf(format);
  const texture = textureLike(context, { format, width, height });
  const [from, to] = [owner && gl.createFramebuffer(), gl.createFramebuffer()];
  resetPipeline(context);
  gl.bindFramebuffer(GL.FRAMEBUFFER, to);
  gl.framebufferTexture2D(GL.FRAMEBUFFER, point, GL.TEXTURE_2D, texture, 0);
  gl.bindFramebuffer(GL.READ_FRAMEBUFFER, from);
  if (owner) gl.framebufferRenderbuffer(GL.READ_FRAMEBUFFER, point, GL.RENDERBUFFER, owner.backing);
  const box = [0, 0, width, height];
  const mask = isTestBuffer ? GL.DEPTH_BUFFER_BIT : GL.COLOR_BUFFER_BIT;
  const refused = errorsOf(context, 'blitFramebuffer', [...box, ...box, mask, GL.NEAREST]).size > 0;
  gl.bindFramebuffer(GL.FRAMEBUFFER, to);
  const saved = refused ? undefined : read(texture);
  for (const framebuffer of [from, to]) deleteQuietly(gl, 'deleteFramebuffer', framebuffer);
  deleteQuietly(gl, 'deleteTexture', texture);
  return saved;
}

/**
 * Blits a depth or multisampled renderbuffer, or the canvas's depth, into a texture, and has `read` read that. The
 * texture is attached to the bound framebuffer. Undefined if GL refuses.
 */
export function readResolved(surface: Surface, read: Reader): boolean | undefined {
  const { gl } = surface.context;
  const known = surface.owner ? surface.format : canvasDepths.get(gl);
  for (const format of known ? [known] : CANVAS_DEPTHS.flatMap((internal) => FORMATS.get(internal) ?? [])) {
    const saved = readAs(surface, format, read);
    if (saved === undefined) continue;
    if (!surface.owner) canvasDepths.set(gl, format);
    return saved;
  }
}

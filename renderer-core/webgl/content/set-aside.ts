import type { Box } from '../gl/box.ts';
import * as GL from '../gl/constants.ts';
import type { Driver } from '../gl/driver.ts';
import type { Format } from '../gl/formats.ts';
import { deleteQuietly } from '../gl/link.ts';
import { tryQuietly } from '../shadow/borrow.ts';
import { type ScratchTarget, textureLike } from '../shadow/quad.ts';
import type { Context } from '../track/context.ts';

/** Each refusal is a warning in the page's console, so a format is tried once. */
const refusedFormats = new WeakMap<Driver, Set<Format>>();

/** A copy on the GPU of part of an image, which holds still while it is read. */
export interface SetAside extends ScratchTarget {
  texture: WebGLTexture | null;
}

/** Under `borrow`: copies the box from the bound framebuffer, which stays bound. Undefined if GL refuses. */
export function setAside(context: Context, format: Format, { x, y, width, height }: Box): SetAside | undefined {
  const { gl } = context;
  const refused = refusedFormats.get(gl) ?? new Set();
  refusedFormats.set(gl, refused);
  if (refused.has(format)) return;
  const source = gl.getParameter(GL.FRAMEBUFFER_BINDING);
  const framebuffer = gl.createFramebuffer();
  let texture: WebGLTexture | null = null;
  let isComplete = false;
  const isTaken = tryQuietly(context, () => {
    texture = textureLike(context, { format, width, height });
    gl.copyTexSubImage2D(GL.TEXTURE_2D, 0, 0, 0, x, y, width, height);
    gl.bindFramebuffer(GL.FRAMEBUFFER, framebuffer);
    gl.framebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, texture, 0);
    isComplete = gl.checkFramebufferStatus(GL.FRAMEBUFFER) === GL.FRAMEBUFFER_COMPLETE;
    gl.bindFramebuffer(GL.FRAMEBUFFER, source);
  });
  const release = (): void => {
    deleteQuietly(gl, 'deleteFramebuffer', framebuffer);
    deleteQuietly(gl, 'deleteTexture', texture);
  };
  if (isTaken && isComplete) return { framebuffer, texture, release };
  refused.add(format);
  release();
}

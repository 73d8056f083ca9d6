import * as GL from '../gl/constants.ts';
import { isAlive } from '../gl/driver.ts';
import { deleteQuietly } from '../gl/link.ts';
import { narrowing, readPlan } from '../gl/read-formats.ts';
import { type Buffer, BufferContent } from '../shadow/buffers.ts';
import type { Content } from '../shadow/content.ts';
import { Framebuffer, surfaceAt } from '../shadow/framebuffers.ts';
import { Mipmaps } from '../shadow/mipmaps.ts';
import { Picture } from '../shadow/picture.ts';
import type { RenderbufferSurface } from '../shadow/renderbuffers.ts';
import { backingOf, resourcesOf } from '../shadow/resource.ts';
import { StencilHalf, type Surface } from '../shadow/surface.ts';
import { TextureSurface } from '../shadow/texture-levels.ts';
import { hasExtension } from '../track/extensions.ts';
import type { Batch } from './batch.ts';
import { saveDepth, saveDepthTexture } from './depth.ts';
import { keepFrame } from './kept-frame.ts';
import { readImage } from './read-image.ts';
import { readResolved } from './resolve.ts';
import { saveStencil } from './stencil.ts';

// How each kind of content is read from the GPU. Each function says whether it could begin.

/** A deleted image cannot be attached anew, but a framebuffer that still holds it can be read. */
function readThroughHolder(surface: Surface): boolean {
  const { context } = surface;
  for (const holder of resourcesOf(context)) {
    if (!(holder instanceof Framebuffer)) continue;
    const slot = (holder.state.readBuffer ?? GL.COLOR_ATTACHMENT0) - GL.COLOR_ATTACHMENT0;
    if (slot < 0 || holder.views > 1 || surfaceAt(context, holder, slot) !== surface) continue;
    context.gl.bindFramebuffer(GL.FRAMEBUFFER, holder.backing);
    return context.gl.checkFramebufferStatus(GL.FRAMEBUFFER) === GL.FRAMEBUFFER_COMPLETE;
  }
  return false;
}

function attachTexture(surface: TextureSurface): boolean {
  const { context, layer } = surface;
  const { gl } = context;
  const { texture, target, index } = surface.level;
  if (texture.deleted) return readThroughHolder(surface);
  if (index && !context.webgl2 && !hasExtension(context, 'fbo_render_mipmap')) return false;
  const backing = backingOf(texture);
  if (layer < 0) gl.framebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, target, backing, index);
  else gl.framebufferTextureLayer(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, backing, index, layer);
  return gl.checkFramebufferStatus(GL.FRAMEBUFFER) === GL.FRAMEBUFFER_COMPLETE;
}

function attachRenderbuffer(surface: Surface): boolean {
  const { context, owner, bytes } = surface;
  if (!bytes) return false;
  if (!owner || owner.deleted) return readThroughHolder(surface);
  context.gl.framebufferRenderbuffer(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.RENDERBUFFER, owner.backing);
  return true;
}

function attachPicture(picture: Picture, framebuffer: WebGLFramebuffer): boolean {
  const { gl } = picture.context;
  if (!picture.fitsCanvas) return false;
  keepFrame(picture);
  gl.bindFramebuffer(GL.FRAMEBUFFER, framebuffer);
  gl.framebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, picture.kept.texture, 0);
  return true;
}

/** Makes the surface what `readPixels` reads, given a bound framebuffer of ours. */
function attach(surface: Surface, framebuffer: WebGLFramebuffer): boolean {
  if (surface instanceof Picture) return attachPicture(surface, framebuffer);
  return surface instanceof TextureSurface ? attachTexture(surface) : attachRenderbuffer(surface);
}

/** Reads the bound framebuffer into the surface's copy. */
function readBound(surface: Surface, batch: Batch): true {
  const { format } = surface;
  const plan = readPlan(format);
  return readImage(surface, batch, format, { ...plan, convert: narrowing(format, plan) }, plan.keptType);
}

function saveColor(surface: Surface, batch: Batch): boolean {
  const { gl } = surface.context;
  const framebuffer = gl.createFramebuffer();
  gl.bindFramebuffer(GL.FRAMEBUFFER, framebuffer);
  const readable = attach(surface, framebuffer) && readBound(surface, batch);
  deleteQuietly(gl, 'deleteFramebuffer', framebuffer);
  return readable;
}

/** Depth and multisampled colour are first blitted into a texture. */
function saveResolved(surface: RenderbufferSurface, batch: Batch): boolean {
  if (surface.owner?.deleted || !surface.bytes || !surface.format.types.length) return false;
  const saved = readResolved(surface, (texture) =>
    surface.isTestBuffer ? saveDepth(surface, texture, batch) : readBound(surface, batch),
  );
  // Each refusal would be a warning in the page's console.
  surface.unreadable = saved === undefined && isAlive(surface.context.gl);
  return !!saved;
}

function saveBuffer(content: BufferContent, batch: Batch): boolean {
  const buffer = content.owner as Buffer;
  // A deleted buffer cannot be bound, and an index buffer cannot be copied to a staging buffer.
  if (buffer.deleted || buffer.holdsIndices || buffer.captures || !content.size) return false;
  const parts = content.unsavedParts;
  batch.readBuffer(buffer, parts, (...data) => (parts ? content.keepParts(parts, data) : content.keep(data[0])));
  return true;
}

export function readBack(content: Content, batch: Batch): boolean {
  if (content instanceof BufferContent) return saveBuffer(content, batch);
  if (content instanceof StencilHalf) return saveStencil(content, batch);
  if (content instanceof Mipmaps) {
    // Each level is then read by itself.
    content.abandon();
    return true;
  }
  if (!content.scratch) return saveColor(content as Surface, batch);
  if (content instanceof TextureSurface) return saveDepthTexture(content, batch);
  return saveResolved(content as RenderbufferSurface, batch);
}

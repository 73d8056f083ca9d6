import { shadowState } from '../../lifecycle/gpu.ts';
import { within } from '../../platform/values.ts';
import * as GL from '../gl/constants.ts';
import type { Driver } from '../gl/driver.ts';
import { type Condition, FORMATS, type Format, imageBytes, isInteger } from '../gl/formats.ts';
import { deleteQuietly } from '../gl/link.ts';
import { allocating, type CallTable, command, enumQuery } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { hasExtension } from '../track/extensions.ts';
import type { Content } from './content.ts';
import { detachFromBound } from './framebuffers.ts';
import { paint } from './quad.ts';
import { allocate, Resource, setBytes } from './resource.ts';
import { Surface } from './surface.ts';

const WEBGL1_FORMATS: Record<number, Condition | undefined> = {
  [GL.RGBA4]: true,
  [GL.RGB565]: true,
  [GL.RGB5_A1]: true,
  [GL.DEPTH_COMPONENT16]: true,
  [GL.STENCIL_INDEX8]: true,
  [GL.DEPTH_STENCIL]: true,
  [GL.SRGB8_ALPHA8]: 'EXT_sRGB',
  [GL.RGBA32F]: 'color_buffer_float|OES_texture_float$',
  [GL.RGBA16F]: 'color_buffer_half_float|OES_texture_half_float$',
  [GL.RGB16F]: 'color_buffer_half_float|OES_texture_half_float$',
};

export class RenderbufferSurface extends Surface {
  samples = 0;
  /** GL has refused to resolve it. */
  unreadable = false;
  /** As the page named the format. */
  internalFormat = 0;

  /** Single samples cannot be read or put back. */
  override get scratch(): boolean {
    return this.samples > 0 || super.scratch;
  }

  /**
   * Putting it back in WebGL 1 takes a texture of the same format, and only the 16-bit formats have one for sure.
   * Depth and multisampled colour are worth their extra passes only where strokes build up on them.
   */
  override get saveable(): boolean {
    const { context } = this;
    if (!this.scratch) return context.webgl2 || this.format.bytes === 2;
    return (
      context.webgl2 &&
      this.needed &&
      this.drawnOver &&
      !this.unreadable &&
      this.format.layout !== GL.STENCIL_INDEX8 &&
      (!!this.owner || !!context.attributes.preserveDrawingBuffer)
    );
  }

  override get takesBlit(): boolean {
    return super.takesBlit && !this.samples && !!this.owner;
  }

  /** Gives the bound renderbuffer its storage. */
  specify(gl: Driver): void {
    const { samples, internalFormat, width, height } = this;
    if (samples) gl.renderbufferStorageMultisample(GL.RENDERBUFFER, samples, internalFormat, width, height);
    else gl.renderbufferStorage(GL.RENDERBUFFER, internalFormat, width, height);
  }
}

export class Renderbuffer extends Resource {
  surface: RenderbufferSurface | null = null;

  override contents(): Content[] {
    const { surface } = this;
    return surface ? [surface, surface.stencilHalf] : [];
  }

  override describe(): string {
    return `${this.surface?.width ?? 0}x${this.surface?.height ?? 0} renderbuffer`;
  }

  override rebuild(gl: Driver): void {
    const { surface, context } = this;
    if (this.everBound) gl.bindRenderbuffer(GL.RENDERBUFFER, this.backing);
    if (!surface) return;
    surface.specify(gl);
    if (!surface.patches.length) return;
    const framebuffer = gl.createFramebuffer();
    gl.bindFramebuffer(GL.FRAMEBUFFER, framebuffer);
    gl.framebufferRenderbuffer(GL.FRAMEBUFFER, surface.attachmentPoint, GL.RENDERBUFFER, this.backing);
    paint(context, surface);
    deleteQuietly(gl, 'deleteFramebuffer', framebuffer);
  }

  override unbind(): void {
    const { context } = this;
    if (renderbuffersOf(context).bound === this) renderbuffersOf(context).bound = null;
    detachFromBound(this);
  }
}

export const renderbuffersOf = shadowState((_: Context) => ({ bound: null as Renderbuffer | null }));

function formatFor(context: Context, internal: number): Format | undefined {
  const format = FORMATS.get(internal === GL.DEPTH_STENCIL ? GL.DEPTH24_STENCIL8 : internal);
  if (!format) return;
  const allowed = context.webgl2
    ? hasExtension(context, format.renderable) && hasExtension(context, format.available)
    : hasExtension(context, WEBGL1_FORMATS[internal] ?? false);
  return allowed ? format : undefined;
}

function storage(
  context: Context,
  target: number,
  samples: number,
  internal: number,
  width: number,
  height: number,
): void {
  const renderbuffer = renderbuffersOf(context).bound;
  const { MAX_RENDERBUFFER_SIZE: largest, MAX_SAMPLES = 0 } = context.limits;
  const format = formatFor(context, internal);
  if (!renderbuffer || !format || target !== GL.RENDERBUFFER) return;
  if (!within(width, 0, largest) || !within(height, 0, largest)) return;
  if (!within(samples, 0, isInteger(format) || internal === GL.DEPTH_STENCIL ? 0 : MAX_SAMPLES)) return;
  const bytes = imageBytes(format, width, height) * Math.max(1, samples);
  // Drivers differ in which formats an extension brings, and in how many samples each can have.
  if (!allocate(renderbuffer, bytes, format.renderable !== true)) return;
  for (const content of renderbuffer.contents()) content.discard();
  const surface = new RenderbufferSurface(context, renderbuffer, format, width, height);
  surface.samples = samples;
  renderbuffer.surface = surface;
  surface.internalFormat = internal;
  context.fast.forgetDraw();
  setBytes(renderbuffer, bytes);
}

export const renderbufferCalls: CallTable = {
  bindRenderbuffer: command('uO', (context, target: number, renderbuffer: Renderbuffer | null) => {
    if (target !== GL.RENDERBUFFER) return;
    if (renderbuffer) renderbuffer.everBound = true;
    renderbuffersOf(context).bound = renderbuffer;
  }),
  renderbufferStorage: allocating('uuii', (context, target, internal, width, height) =>
    storage(context, target, 0, internal, width, height),
  ),
  renderbufferStorageMultisample: allocating('uiuii', storage),
  getRenderbufferParameter: enumQuery(''),
};

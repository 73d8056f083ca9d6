import { shadowState } from '../../lifecycle/gpu.ts';
import { isInDocument } from '../../platform/canvas.ts';
import * as GL from '../gl/constants.ts';
import { FORMATS, type Format } from '../gl/formats.ts';
import { deleteQuietly } from '../gl/link.ts';
import type { Context } from '../track/context.ts';
import type { Content } from './content.ts';
import { RenderbufferSurface } from './renderbuffers.ts';
import { canvasSettingsOf } from './state.ts';
import { Surface } from './surface.ts';

/**
 * The drawing buffer. The browser wipes it on presenting it and any frame may be the last, so each frame ends with a
 * copy on the GPU. That copy is read back only once the page stops drawing.
 */
export class Picture extends Surface {
  readonly canvasWidth = this.context.canvas.width;
  readonly canvasHeight = this.context.canvas.height;
  readonly depth = new RenderbufferSurface(
    this.context,
    null,
    FORMATS.get(GL.DEPTH24_STENCIL8) as Format,
    this.width,
    this.height,
  );
  /** Its copy on the GPU. `target` is a framebuffer over `texture`, where that is filled by a blit. */
  readonly kept = {
    texture: null as WebGLTexture | null,
    target: null as WebGLFramebuffer | null,
    driverId: 0,
    version: -1,
  };

  get parts(): Content[] {
    return [this, this.depth, this.depth.stencilHalf];
  }

  /** One that was made while the context was lost has no size. */
  get fitsCanvas(): boolean {
    const { canvas } = this.context;
    return this.width > 0 && canvas.width === this.canvasWidth && canvas.height === this.canvasHeight;
  }

  /** By being presented. An offscreen canvas is only if it has a placeholder, which we cannot see. */
  get mayBeWiped(): boolean {
    const { attributes, canvas } = this.context;
    return !attributes.preserveDrawingBuffer && (canvas as HTMLCanvasElement).isConnected !== false;
  }

  override get accumulates(): boolean {
    return super.accumulates && !this.mayBeWiped;
  }

  /** A multisampled blit needs formats that match, and the drawing buffer's real format is the browser's secret. */
  override get takesBlit(): boolean {
    return super.takesBlit && !this.context.attributes.antialias;
  }

  release(): void {
    for (const part of this.parts) part.discard();
    const { gl, driverId } = this.context;
    if (this.kept.driverId !== driverId) return;
    deleteQuietly(gl, 'deleteFramebuffer', this.kept.target);
    deleteQuietly(gl, 'deleteTexture', this.kept.texture);
  }
}

export const drawingBufferOf = shadowState((_: Context) => ({
  picture: null as Picture | null,
  /** When the page last took the picture away as a bitmap. */
  takenAt: 0,
  /** It holds a frame that the browser would have wiped by now. */
  wipePending: false,
}));

/** The canvas was resized or reset, which blanks it. */
export function forgetPicture(context: Context): void {
  drawingBufferOf(context).picture?.release();
  drawingBufferOf(context).picture = null;
  context.fast.forgetDraw();
}

export function pictureOf(context: Context): Picture {
  const buffer = drawingBufferOf(context);
  const { gl } = context;
  if (buffer.picture && !buffer.picture.fitsCanvas) forgetPicture(context);
  if (!buffer.picture) {
    const stored = canvasSettingsOf(context).get('drawingBufferStorage')?.[0] as number | undefined;
    const format = FORMATS.get(stored ?? (context.attributes.alpha ? GL.RGBA8 : GL.RGB8)) as Format;
    buffer.picture = new Picture(
      context,
      null,
      format,
      gl['get drawingBufferWidth'](),
      gl['get drawingBufferHeight'](),
    );
  }
  return buffer.picture;
}

/** A canvas outside the document is never presented, and so keeps its pixels. */
export const isWipedBetweenFrames = ({ attributes, canvas }: Context): boolean =>
  !attributes.preserveDrawingBuffer && isInDocument(canvas);

import type { Context } from '../context.ts';
import * as GL from '../gl/constants.ts';
import type { Driver } from '../gl/driver.ts';
import { FORMATS, type Format } from '../gl/formats.ts';
import { notify } from '../host.ts';
import { timing } from '../platform.ts';
import { borrow, restoreFramebuffers } from '../recovery/borrow.ts';
import { deleteQuietly } from '../resources/link.ts';
import { RenderbufferSurface } from '../resources/renderbuffers.ts';
import { backingOf } from '../resources/resource.ts';
import { resetPipeline } from '../resources/state.ts';
import { save } from './checkpoints.ts';
import type { Content } from './content.ts';
import { paint, textureLike } from './quad.ts';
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
  private kept: WebGLTexture | null = null;
  /** A framebuffer over `kept`, where it is filled by a blit. */
  private keptTarget: WebGLFramebuffer | null = null;
  private keptEpoch = 0;
  private keptVersion = -1;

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

  copyOnGpu(): void {
    const { context } = this;
    const { gl, shadow, epoch } = context;
    if (this.keptEpoch !== epoch) {
      this.keptEpoch = epoch;
      borrow(context, () => this.makeKept());
    } else if (this.keptVersion === this.version) return;
    this.keptVersion = this.version;
    const unreadable = shadow.defaultFramebuffer.readBuffer === GL.NONE;
    const rebind = context.borrowed || shadow.readFramebuffer;
    if (rebind) gl.bindFramebuffer(GL.FRAMEBUFFER, null);
    if (unreadable) gl.readBuffer(GL.BACK);
    if (this.keptTarget) this.blit();
    else this.copy();
    if (unreadable) gl.readBuffer(GL.NONE);
    if (rebind || this.keptTarget) restoreFramebuffers(context);
  }

  private makeKept(): void {
    const { gl } = this.context;
    this.kept = textureLike(this.context, this);
    // GPUs seldom have a three-byte format, so a copy to one goes through the CPU. A blit does not.
    if (!this.takesBlit || this.format.internal !== GL.RGB8) return;
    this.keptTarget = gl.createFramebuffer();
    gl.bindFramebuffer(GL.FRAMEBUFFER, this.keptTarget);
    gl.framebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, this.kept, 0);
  }

  private copy(): void {
    const { gl, shadow } = this.context;
    gl.bindTexture(GL.TEXTURE_2D, this.kept);
    gl.copyTexSubImage2D(GL.TEXTURE_2D, 0, 0, 0, 0, 0, this.width, this.height);
    gl.bindTexture(GL.TEXTURE_2D, backingOf(shadow.textures[shadow.unit * 4]));
  }

  private blit(): void {
    const { context, width, height } = this;
    const { gl } = context;
    const scissored = gl.isEnabled(GL.SCISSOR_TEST);
    if (scissored) gl.disable(GL.SCISSOR_TEST);
    gl.bindFramebuffer(GL.DRAW_FRAMEBUFFER, this.keptTarget);
    gl.blitFramebuffer(0, 0, width, height, 0, 0, width, height, GL.COLOR_BUFFER_BIT, GL.NEAREST);
    if (scissored) gl.enable(GL.SCISSOR_TEST);
  }

  protected override attach(gl: Driver, framebuffer: WebGLFramebuffer): boolean {
    if (!this.fitsCanvas) return false;
    this.copyOnGpu();
    gl.bindFramebuffer(GL.FRAMEBUFFER, framebuffer);
    gl.framebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, this.kept, 0);
    return true;
  }

  release(): void {
    for (const part of this.parts) part.discard();
    const { gl, epoch } = this.context;
    if (this.keptEpoch !== epoch) return;
    deleteQuietly(gl, 'deleteFramebuffer', this.keptTarget);
    deleteQuietly(gl, 'deleteTexture', this.kept);
  }
}

/** The canvas was resized or reset, which blanks it. */
export function forgetPicture(context: Context): void {
  context.shadow.picture?.release();
  context.shadow.picture = null;
  context.drawReady = false;
}

export function pictureOf(context: Context): Picture {
  const { shadow, gl } = context;
  if (shadow.picture && !shadow.picture.fitsCanvas) forgetPicture(context);
  if (!shadow.picture) {
    const stored = shadow.canvasSettings.get('drawingBufferStorage')?.[0] as number | undefined;
    const format = FORMATS.get(stored ?? (context.attributes.alpha ? GL.RGBA8 : GL.RGB8)) as Format;
    shadow.picture = new Picture(
      context,
      null,
      format,
      gl['get drawingBufferWidth'](),
      gl['get drawingBufferHeight'](),
    );
  }
  return shadow.picture;
}

/** A canvas outside the document is never presented, and so keeps its pixels. */
export const isWipedBetweenFrames = ({ attributes, canvas }: Context): boolean =>
  !attributes.preserveDrawingBuffer && !!(canvas as HTMLCanvasElement).isConnected;

/** For a frame that the browser did not get to present: the next one must still start blank. */
export function wipeBeforeNextFrame(context: Context): void {
  context.shadow.wipePending = isWipedBetweenFrames(context);
}

export function wipe(context: Context): void {
  context.shadow.wipePending = false;
  borrow(context, (gl) => {
    resetPipeline(context);
    gl.bindFramebuffer(GL.FRAMEBUFFER, null);
    gl.clear(GL.COLOR_BUFFER_BIT | GL.DEPTH_BUFFER_BIT | GL.STENCIL_BUFFER_BIT);
  });
}

/** Before a write to the drawing buffer. */
export function beginPicture(context: Context): void {
  const { shadow, clock } = context;
  const picture = pictureOf(context);
  if (shadow.wipePending) wipe(context);
  if (picture.writtenFrame === clock.frame) return;
  if (!isWipedBetweenFrames(context)) {
    if (picture.origin && picture.mayBeWiped && context.protecting) shadow.redo.revise(picture, null);
    return;
  }
  // The browser may not have presented the last frame yet, so only a new drawing buffer is surely blank.
  const blank = picture.origin || !context.protecting ? null : shadow.redo.present(picture);
  picture.noteGpuWrite(true, false);
  picture.revision = blank;
  picture.depth.noteErased();
  picture.depth.stencilHalf.noteErased();
}

export function endPictureFrame(context: Context): void {
  const { shadow, clock, cycle } = context;
  const { picture } = shadow;
  if (!context.protecting || picture?.writtenFrame !== clock.frame) return;
  if (picture.dirty && !context.attributes.preserveDrawingBuffer && picture.fitsCanvas) picture.copyOnGpu();
  if (context.phase === 'standIn') wipeBeforeNextFrame(context);
  else if (cycle?.judging && !picture.tainted) cycle.goodAt ??= timing.now();
  // Now and not later: once the frame is presented, any read of ours would bring forward the browser's wipe of it.
  if (picture.urgent && shadow.unsaved.has(picture)) save(context, [picture]);
}

/** The page is about to take the picture away as a bitmap, so its frame ends here. */
export function beforePictureIsTaken(context: Context): void {
  const { shadow, clock, phase } = context;
  if (phase === 'lost' || shadow.picture?.writtenFrame !== clock.frame) return;
  shadow.picture.rely();
  notify('frameEnded', context);
  clock.frame++;
}

/** The drawing buffer is blank again. */
export function notePictureTaken(context: Context): void {
  const { shadow } = context;
  shadow.takenAt = timing.now();
  shadow.wipePending = false;
  for (const part of shadow.picture?.parts ?? []) part.discard();
}

export function restorePicture(context: Context): void {
  const { shadow, gl } = context;
  for (const [method, args] of shadow.canvasSettings) gl[method](...args);
  const picture = pictureOf(context);
  for (const surface of [picture, picture.depth]) {
    if (!surface.patches.length) continue;
    gl.bindFramebuffer(GL.FRAMEBUFFER, null);
    paint(context, surface);
  }
}

/** After a rebuild, the drawing buffer holds the last frame as if the page had just drawn it. */
export function endRebuiltFrame(context: Context): void {
  const { shadow, clock, attributes } = context;
  const { picture } = shadow;
  if (!picture || !(picture.dirty || picture.patches.length)) return;
  if (picture.dirty && !attributes.preserveDrawingBuffer) picture.copyOnGpu();
  // A frame that the loss cut in two goes on from what is there.
  if (picture.writtenFrame !== clock.frame) wipeBeforeNextFrame(context);
}

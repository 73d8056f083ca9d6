import { timing } from '../../platform/timing.ts';
import * as GL from '../gl/constants.ts';
import { borrow } from '../shadow/borrow.ts';
import { type Content, copiesOf } from '../shadow/content.ts';
import { framebufferStateOf, framebuffersOf, surfaceAt } from '../shadow/framebuffers.ts';
import { drawingBufferOf, isWipedBetweenFrames, pictureOf } from '../shadow/picture.ts';
import { paint } from '../shadow/quad.ts';
import { canvasSettingsOf, resetPipeline } from '../shadow/state.ts';
import type { Surface } from '../shadow/surface.ts';
import type { Context } from '../track/context.ts';
import { save } from './checkpoints.ts';
import { keepFrame } from './kept-frame.ts';

// Follows the drawing buffer from frame to frame, and through a rebuild.

/** For a frame that the browser did not get to present: the next one must still start blank. */
export function wipeBeforeNextFrame(context: Context): void {
  drawingBufferOf(context).wipePending = isWipedBetweenFrames(context);
}

export function wipe(context: Context): void {
  drawingBufferOf(context).wipePending = false;
  borrow(context, (gl) => {
    resetPipeline(context);
    gl.bindFramebuffer(GL.FRAMEBUFFER, null);
    gl.clear(GL.COLOR_BUFFER_BIT | GL.DEPTH_BUFFER_BIT | GL.STENCIL_BUFFER_BIT);
  });
}

function eraseIfUsed(content: Content): void {
  if (content.origin === 'gpu' || content.tainted || content.revision || content.copyBytes) content.noteErased();
}

/** Before a write to the drawing buffer. */
export function beginPicture(context: Context): void {
  const { clock } = context;
  const picture = pictureOf(context);
  if (drawingBufferOf(context).wipePending) wipe(context);
  if (picture.writtenFrame === clock.frame) return;
  const { redo } = copiesOf(context);
  if (!isWipedBetweenFrames(context)) {
    if (picture.origin && picture.mayBeWiped && context.protecting) redo.revise(picture, null);
    return;
  }
  // The browser may not have presented the last frame yet, so only a new drawing buffer is surely blank.
  const blank = picture.origin || !context.protecting ? null : redo.present(picture);
  picture.noteGpuWrite(true, false);
  picture.revision = blank;
  eraseIfUsed(picture.depth);
  eraseIfUsed(picture.depth.stencilHalf);
}

export function endPictureFrame(context: Context): void {
  const { clock } = context;
  const { picture } = drawingBufferOf(context);
  if (!context.protecting || picture?.writtenFrame !== clock.frame) return;
  if (picture.dirty && !context.attributes.preserveDrawingBuffer && picture.fitsCanvas) keepFrame(picture);
  if (context.phase === 'standIn') wipeBeforeNextFrame(context);

  // Now and not later: once the frame is presented, any read of ours would bring forward the browser's wipe of it.
  if (picture.urgent && copiesOf(context).unsaved.has(picture)) save(context, [picture]);
}

/** The page is about to take the picture away as a bitmap, so its frame ends here. */
export function beforePictureIsTaken(context: Context): void {
  const { clock, phase } = context;
  const { picture } = drawingBufferOf(context);
  if (phase === 'lost' || picture?.writtenFrame !== clock.frame) return;
  picture.rely();
  clock.endFrame();
}

/** The drawing buffer is blank again. */
export function notePictureTaken(context: Context): void {
  const drawingBuffer = drawingBufferOf(context);
  drawingBuffer.takenAt = timing.now();
  drawingBuffer.wipePending = false;
  for (const part of drawingBuffer.picture?.parts ?? []) part.discard();
}

export function restorePicture(context: Context): void {
  const { gl } = context;
  for (const [method, args] of canvasSettingsOf(context)) gl[method](...args);
  const picture = pictureOf(context);
  for (const surface of [picture, picture.depth]) {
    if (!surface.patches.length) continue;
    gl.bindFramebuffer(GL.FRAMEBUFFER, null);
    paint(context, surface);
  }
}

/** After a rebuild, the drawing buffer holds the last frame as if the page had just drawn it. */
export function endRebuiltFrame(context: Context): void {
  const { clock, attributes } = context;
  const { picture } = drawingBufferOf(context);
  if (!picture || !(picture.dirty || picture.patches.length)) return;
  if (picture.dirty && !attributes.preserveDrawingBuffer) keepFrame(picture);
  // A frame that the loss cut in two goes on from what is there.
  if (picture.writtenFrame !== clock.frame) wipeBeforeNextFrame(context);
}

/** What a read or a copy takes from. Undefined if that is nothing, or a canvas that has been wiped since it was drawn. */
export function readSurface(context: Context): Surface | undefined {
  const { readFramebuffer, drawFramebuffer } = framebuffersOf(context);
  const { wipePending } = drawingBufferOf(context);
  const { readBuffer } = framebufferStateOf(context, readFramebuffer);
  if (readBuffer === GL.NONE) return;
  if (readFramebuffer)
    return surfaceAt(context, readFramebuffer, (readBuffer ?? GL.COLOR_ATTACHMENT0) - GL.COLOR_ATTACHMENT0);
  const picture = pictureOf(context);
  if (picture.tainted && picture.writtenFrame !== context.clock.frame && isWipedBetweenFrames(context)) {
    if (wipePending && !drawFramebuffer) beginPicture(context);
    return;
  }
  return picture;
}

import { wipe } from '../content/picture-frames.ts';
import { drawingBufferOf, forgetPicture } from '../shadow/picture.ts';
import { canvasSettingsOf } from '../shadow/state.ts';
import type { Context } from '../track/context.ts';
import { outageOf } from './outage.ts';

/** The page set the canvas's size to what it was. Browsers differ on whether that blanks it, so we look again. */
export function noteSameSize(context: Context): void {
  if (context.phase === 'live' && context.attributes.preserveDrawingBuffer)
    drawingBufferOf(context).picture?.noteGpuWrite(false, false);
}

/** The page changed the canvas's size or took its pixels, which blanks it. */
export function noteBlanked(context: Context): void {
  // In an outage, what gets blanked is the page's lost canvas and not the buffer that will be drawn to.
  const hidden = context.inOutage;
  const blank = (): void => {
    const { canvas, gl } = context;
    // A drawing buffer that was given a size of its own follows the canvas again.
    const storage = canvasSettingsOf(context).get('drawingBufferStorage');
    storage?.splice(1, 2, canvas.width, canvas.height);
    if (storage && hidden) gl.drawingBufferStorage(...storage);
    forgetPicture(context);
    drawingBufferOf(context).wipePending = false;
    if (hidden) wipe(context);
  };
  if (context.phase === 'waiting') outageOf(context)?.journal.push(blank);
  else blank();
}

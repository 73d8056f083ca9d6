import { running } from '../calls/dispatch.ts';
import type { Context } from '../context.ts';
import * as GL from '../gl/constants.ts';
import { isInteger } from '../gl/formats.ts';
import { errorsOf } from '../probe.ts';
import { borrow } from '../recovery/borrow.ts';
import { isEnabled, slotFor } from '../resources/state.ts';
import type { Content } from './content.ts';
import { drawsAreCounted, scratchTarget } from './quad.ts';
import { Batch } from './readback.ts';
import type { Surface } from './surface.ts';

const SIDE = 32;
/** A colour that four bits a channel hold exactly and that a page is unlikely to draw. */
const BACKGROUND = [0x11, 0xee, 0x33, 0x77];

const boxCovers = (box: Float64Array | undefined, { width, height }: Surface): boolean =>
  !!box && box[0] <= 0 && box[1] <= 0 && box[0] + box[2] >= width && box[1] + box[3] >= height;

export const scissorCovers = (context: Context, surface: Surface): boolean =>
  !isEnabled(context, GL.SCISSOR_TEST) || boxCovers(slotFor(context, 'scissor')?.args, surface);

export function writesEveryChannel(context: Context, drawBuffer: number): boolean {
  const all = slotFor(context, 'colorMask');
  const own = slotFor(context, 'colorMaski', drawBuffer);
  const first = own && own.order > (all?.order ?? 0) ? 1 : 0;
  const args = (first ? own : all)?.args;
  return !args || !!(args[first] && args[first + 1] && args[first + 2] && args[first + 3]);
}

/**
 * For a clear or copy that would replace all of the content. Lost content is repaired only if GL takes the call, and
 * only GL knows all its reasons to refuse. Making such a call twice does no harm, so it is tried.
 */
export function isTaken({ context, tainted }: Content): boolean {
  const { call, args } = running;
  if (!tainted || !context.protecting || !call) return true;
  return !errorsOf(context, call.name, args).size;
}

/**
 * A full-screen pass and a brush stroke are the same calls. To tell them apart, this repeats the running draw on a
 * tiny target and sets `overdrawn` if no pixel was left: at once if `blocking`, else a few frames later.
 */
export function measureCoverage(context: Context, surface: Surface, blocking: boolean): void {
  const { call, args } = running;
  surface.overdrawn = false;
  if (isEnabled(context, GL.BLEND) || slotFor(context, 'enablei') || isInteger(surface.format)) return;
  if (!boxCovers(slotFor(context, 'viewport')?.args, surface) || !scissorCovers(context, surface)) return;
  if (!call || !writesEveryChannel(context, 0) || drawsAreCounted(context)) return;
  borrow(context, (gl) => {
    const release = scratchTarget(context, SIDE, SIDE);
    const batch = new Batch(context, blocking || undefined);
    gl.disable(GL.SCISSOR_TEST);
    gl.clearColor(...(BACKGROUND.map((value) => value / 255) as [number, number, number, number]));
    gl.clear(GL.COLOR_BUFFER_BIT);
    gl.clearColor(0, 0, 0, 0);
    gl[call.name](...args);
    batch.readPixels({ width: SIDE, height: SIDE }, GL.RGBA, GL.UNSIGNED_BYTE, null, (pixels) => {
      const [background] = new Uint32Array(new Uint8Array(BACKGROUND).buffer);
      surface.overdrawn = !new Uint32Array(pixels.buffer).includes(background);
      return true;
    });
    batch.close();
    release();
  });
}

import { type Box, contains, overlapOf, type Size } from '../gl/box.ts';
import * as GL from '../gl/constants.ts';
import { tryCall } from '../gl/driver.ts';
import { isInteger } from '../gl/formats.ts';
import { borrow } from '../shadow/borrow.ts';
import type { Content } from '../shadow/content.ts';
import { framebuffersOf } from '../shadow/framebuffers.ts';
import { scratchTarget } from '../shadow/quad.ts';
import { isEnabled, slotFor } from '../shadow/state.ts';
import type { Surface } from '../shadow/surface.ts';
import { running } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { drainErrors, isRefusedOnTrial, takeErrors } from '../track/errors.ts';
import { Batch, BYTES } from './batch.ts';
import { drawsAreCounted } from './draw-aside.ts';

const TINY: Size = { width: 32, height: 32 };
/** With any of these, a pixel that is drawn can keep some of what it was. */
const KEEP_OLD_COLOR = [GL.BLEND, GL.SAMPLE_COVERAGE, GL.SAMPLE_ALPHA_TO_COVERAGE];

function boxOf(context: Context, method: string, margin = 0): Box | undefined {
  const args = slotFor(context, method)?.args;
  return (
    args && { x: args[0] - margin, y: args[1] - margin, width: args[2] + 2 * margin, height: args[3] + 2 * margin }
  );
}

function boxCovers(context: Context, method: string, surface: Surface): boolean {
  const box = boxOf(context, method);
  return !!box && contains(box, surface);
}

export const scissorCovers = (context: Context, surface: Surface): boolean =>
  !isEnabled(context, GL.SCISSOR_TEST) || boxCovers(context, 'scissor', surface);

/** Outside this, the running call leaves an attachment as it is. A canvas may be wiped, so it is always read whole. */
export const scissorBox = (context: Context): Box | undefined =>
  context.protecting && framebuffersOf(context).drawFramebuffer && isEnabled(context, GL.SCISSOR_TEST)
    ? boxOf(context, 'scissor')
    : undefined;

/** The same for a draw to a framebuffer. Points and lines may spill out of the viewport. */
export function drawnBox(context: Context): Box | undefined {
  const scissor = scissorBox(context);
  const isFilled = (running.args[0] as number) >>> 0 >= GL.TRIANGLES && !slotFor(context, 'polygonMode');
  const viewport = isFilled ? boxOf(context, 'viewport', 1) : undefined;
  return scissor && viewport ? overlapOf(scissor, viewport) : (scissor ?? viewport);
}

export function writesEveryChannel(context: Context, drawBuffer: number): boolean {
  const all = slotFor(context, 'colorMask');
  const own = slotFor(context, 'colorMaski', drawBuffer);
  const first = own && own.order > (all?.order ?? 0) ? 1 : 0;
  const args = (first ? own : all)?.args;
  return !args || !!(args[first] && args[first + 1] && args[first + 2] && args[first + 3]);
}

/**
 * For a clear, copy or draw that would replace all of the content. Lost content is repaired only if GL takes the
 * call, and only GL knows all its reasons to refuse. Making such a call twice does no harm, so it is tried.
 */
export const isTaken = ({ context, tainted }: Content): boolean =>
  !tainted || !context.protecting || !isRefusedOnTrial(context);

/** Whether the state lets the running draw replace all that the surface holds. */
export function mayCover(context: Context, surface: Surface): boolean {
  if (KEEP_OLD_COLOR.some((capability) => isEnabled(context, capability)) || slotFor(context, 'enablei')) return false;
  if (!boxCovers(context, 'viewport', surface) || !scissorCovers(context, surface)) return false;
  return !isInteger(surface.format) && writesEveryChannel(context, 0) && !drawsAreCounted(context);
}

/** Repeats the running draw in black on a white target, and sets `overdrawn` to whether it left no pixel. */
function repeatDraw(context: Context, surface: Surface, size: Size, blocking: boolean): void {
  const { call, args } = running;
  surface.overdrawn = false;
  if (!call || !mayCover(context, surface)) return;
  // Our target may not suit the draw. What GL says to that is not for the page.
  drainErrors(context);
  borrow(context, (gl) => {
    const { release } = scratchTarget(context, size.width, size.height);
    const batch = new Batch(context, blocking);
    gl.disable(GL.SCISSOR_TEST);
    gl.clearColor(1, 1, 1, 1);
    gl.clear(GL.COLOR_BUFFER_BIT);
    gl.clearColor(0, 0, 0, 0);
    gl.enable(GL.BLEND);
    gl.blendEquation(GL.FUNC_ADD);
    gl.blendFunc(GL.ZERO, GL.ZERO);
    tryCall(gl, call.name, args);
    gl.blendFunc(GL.ONE, GL.ZERO);
    gl.disable(GL.BLEND);
    batch.readPixels(size, BYTES, null, (pixels) => {
      surface.overdrawn = !new Int32Array(pixels.buffer).includes(-1);
      return true;
    });
    batch.close();
    release();
  });
  takeErrors(context.gl);
}

/**
 * A full-screen pass and a brush stroke are the same calls. This tells them apart cheaply, on a tiny target: at once
 * if `blocking`, else a few frames later.
 */
export const estimateCoverage = (context: Context, surface: Surface, blocking: boolean): void =>
  repeatDraw(context, surface, TINY, blocking);

/** Whether the running draw replaces all of a lost surface. A tiny target would miss a thin border. */
export function drawRepairs(context: Context, surface: Surface): boolean {
  repeatDraw(context, surface, TINY, true);
  if (surface.overdrawn) repeatDraw(context, surface, surface, true);
  return !!surface.overdrawn && isTaken(surface);
}

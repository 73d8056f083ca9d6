import { type Box, contains } from '../gl/box.ts';
import * as GL from '../gl/constants.ts';
import type { Content } from '../shadow/content.ts';
import {
  colorTarget,
  DEPTH_SLOT,
  drawBufferCount,
  framebuffersOf,
  STENCIL_SLOT,
  surfaceAt,
  viewsOf,
} from '../shadow/framebuffers.ts';
import { isEnabled, slotFor } from '../shadow/state.ts';
import type { Surface } from '../shadow/surface.ts';
import { type CallTable, command, type Handler, retargeting } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { isTaken, scissorBox, scissorCovers, writesEveryChannel } from './coverage.ts';
import { beginPicture, readSurface } from './picture-frames.ts';
import { bothFramebuffers, drawFramebuffer, reading, state } from './redo/bindings.ts';
import { noteErased, noteWrite, recordCall } from './redo/record.ts';

const ALL_BITS = GL.COLOR_BUFFER_BIT | GL.DEPTH_BUFFER_BIT | GL.STENCIL_BUFFER_BIT;

function writesAllStencilBits(context: Context): boolean {
  const masks = [
    slotFor(context, 'stencilMask'),
    slotFor(context, 'stencilMaskSeparate', GL.FRONT),
    slotFor(context, 'stencilMaskSeparate', GL.FRONT_AND_BACK),
  ];
  let latest = masks[0];
  for (const mask of masks) if (mask && mask.order > (latest?.order ?? 0)) latest = mask;
  return !latest || (latest.args[latest === masks[0] ? 0 : 1] & 0xff) === 0xff;
}

/** Content that cannot be read is still exact if it was cleared to what a new image holds. */
function clearScratch(content: Content, whole: boolean, toInitial: boolean): void {
  const covers = whole && isTaken(content);
  if (covers && toInitial && !(content.owner?.kind === 'texture' && content.saveable)) noteErased(content);
  else noteWrite(content, covers, false);
}

/** `only` picks one draw buffer. */
function noteClear(context: Context, mask: number, depth: number, stencil: number, only = -1): void {
  const framebuffer = framebuffersOf(context).drawFramebuffer;
  if (!mask || mask & ~ALL_BITS || isEnabled(context, GL.RASTERIZER_DISCARD)) return;
  if (!framebuffer) beginPicture(context);
  for (let view = viewsOf(framebuffer) - 1; view >= 0; view--) {
    for (let index = 0; mask & GL.COLOR_BUFFER_BIT && index < drawBufferCount(context); index++) {
      const target = only < 0 || only === index ? colorTarget(context, index, view) : undefined;
      if (!target) continue;
      const covers = scissorCovers(context, target) && writesEveryChannel(context, index) && isTaken(target);
      noteWrite(target, covers, false, scissorBox(context));
    }
    const depthImage = mask & GL.DEPTH_BUFFER_BIT && surfaceAt(context, framebuffer, DEPTH_SLOT, view);
    if (depthImage && slotFor(context, 'depthMask')?.args[0] !== 0) {
      clearScratch(depthImage, scissorCovers(context, depthImage), depth >= 1);
    }
    const stencilImage = mask & GL.STENCIL_BUFFER_BIT && surfaceAt(context, framebuffer, STENCIL_SLOT, view);
    if (stencilImage) {
      clearScratch(
        stencilImage.stencilHalf,
        scissorCovers(context, stencilImage) && writesAllStencilBits(context),
        !stencil,
      );
    }
  }
  recordCall(context, () => [drawFramebuffer, state]);
}

const BUFFER_BITS: Record<number, number | undefined> = {
  [GL.COLOR]: GL.COLOR_BUFFER_BIT,
  [GL.DEPTH]: GL.DEPTH_BUFFER_BIT,
  [GL.STENCIL]: GL.STENCIL_BUFFER_BIT,
};

const before = (signature: string, prepare: Handler) => retargeting(signature, undefined, { prepare, role: 'clear' });

const clearBuffer = (other: number) =>
  before('ui.u', (context, buffer: number, index: number, values: number[] | undefined, start: number) => {
    const value = values?.[start] ?? Number.NaN;
    if (buffer === GL.COLOR || (buffer === other && !index))
      noteClear(context, BUFFER_BITS[buffer] ?? 0, value, value, index);
  });

const boxBetween = (x0: number, y0: number, x1: number, y1: number): Box => ({
  x: Math.min(x0, x1),
  y: Math.min(y0, y1),
  width: Math.abs(x1 - x0),
  height: Math.abs(y1 - y0),
});

function noteBlit(context: Context, from: Box, to: Box, mask: number): void {
  const { drawFramebuffer: drawn, readFramebuffer: read } = framebuffersOf(context);
  // What lies outside the source leaves the target as it was.
  const covers = (target: Surface, source?: Surface, part: Content = target): boolean =>
    contains(to, target) && (!source || contains(source, from)) && scissorCovers(context, target) && isTaken(part);
  const sources: (Content | undefined)[] = [];
  const color = mask & GL.COLOR_BUFFER_BIT ? readSurface(context) : undefined;
  if (!drawn) beginPicture(context);
  for (let index = 0; mask & GL.COLOR_BUFFER_BIT && index < drawBufferCount(context); index++) {
    const target = colorTarget(context, index, 0);
    if (target) noteWrite(target, covers(target, color), !!color?.rely(), drawn ? to : undefined);
    sources[0] = color;
  }
  for (const slot of [DEPTH_SLOT, STENCIL_SLOT]) {
    const target =
      mask & (slot === DEPTH_SLOT ? GL.DEPTH_BUFFER_BIT : GL.STENCIL_BUFFER_BIT) && surfaceAt(context, drawn, slot);
    const source = target && surfaceAt(context, read, slot);
    if (!source) continue;
    const [written, taken] = slot === DEPTH_SLOT ? [target, source] : [target.stencilHalf, source.stencilHalf];
    noteWrite(written, covers(target, source, written), taken.rely());
    sources.push(taken);
  }
  recordCall(context, () => [...sources.map(reading), bothFramebuffers, state]);
}

/** Calls that write a framebuffer without drawing. */
export const clearCalls: CallTable = {
  clear: before('u', (context, mask: number) =>
    noteClear(
      context,
      mask,
      slotFor(context, 'clearDepth')?.args[0] ?? 1,
      slotFor(context, 'clearStencil')?.args[0] ?? 0,
    ),
  ),
  clearBufferfv: clearBuffer(GL.DEPTH),
  clearBufferiv: clearBuffer(GL.STENCIL),
  clearBufferuiv: clearBuffer(GL.COLOR),
  clearBufferfi: before('uifi', (context, buffer: number, index: number, depth: number, stencil: number) => {
    if (buffer === GL.DEPTH_STENCIL && !index)
      noteClear(context, GL.DEPTH_BUFFER_BIT | GL.STENCIL_BUFFER_BIT, depth, stencil);
  }),
  blitFramebuffer: before('iiiiiiiiu', (context, a, b, c, d, e, f, g, h, mask) =>
    noteBlit(context, boxBetween(a, b, c, d), boxBetween(e, f, g, h), mask),
  ),
  // What is invalidated may be anything afterwards, so what we hold is as right as any.
  invalidateFramebuffer: command(''),
  invalidateSubFramebuffer: command(''),
};

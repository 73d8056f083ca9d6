import { shadowState } from '../../lifecycle/gpu.ts';
import { handOver } from '../../lifecycle/losses.ts';
import { type Box, byteRange } from '../gl/box.ts';
import * as GL from '../gl/constants.ts';
import { pixelBytes } from '../gl/pixel-types.ts';
import { boundBuffer } from '../shadow/buffers.ts';
import { type Content, copiesOf } from '../shadow/content.ts';
import { summaryOf } from '../shadow/over-budget.ts';
import { pixelStore } from '../shadow/state.ts';
import { always, type CallTable, query } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { saveDuringStall } from './checkpoints.ts';
import { isTaken } from './coverage.ts';
import { readSurface } from './picture-frames.ts';
import { bufferAt, readFramebuffer, reading, state } from './redo/bindings.ts';
import { noteWrite, recordCall } from './redo/record.ts';

/** Whether the page has read a result from a framebuffer or a buffer. */
export const pageReadsOf = shadowState((_: Context) => ({ readsBack: false }));

/** The page is about to read content into its own memory. It must get the truth or a loss. */
export function beforeRead(context: Context, content: Content | undefined): void {
  if (content?.owner) pageReadsOf(context).readsBack = true;
  const { redo } = copiesOf(context);
  // A page that reads once is likely to read again, perhaps just as the GPU goes.
  if (content?.dirty && context.protecting) redo.need(redo.present(content));
  if (content?.rely()) {
    handOver(context, 'readOfLostContent', `The page read a ${summaryOf(content).label} that the loss left wrong.`);
  }
}

const packBuffer = (context: Context) => boundBuffer(context, GL.PIXEL_PACK_BUFFER);

/** The bytes of the pack buffer that a read can write. Undefined unless its rows are simply one after another. */
function packedRange(context: Context, offset: number, rowBytes: number, rows: number): Box | undefined {
  if ([GL.PACK_ROW_LENGTH, GL.PACK_SKIP_PIXELS, GL.PACK_SKIP_ROWS].some((pname) => pixelStore(context, pname))) return;
  const alignment = pixelStore(context, GL.PACK_ALIGNMENT);
  return rowBytes > 0
    ? byteRange(Math.trunc(offset) || 0, Math.ceil(rowBytes / alignment) * alignment * rows)
    : undefined;
}

export const readCalls: CallTable = {
  getBufferSubData: query('u', {
    waits: always,
    prepare: (context, target: number) => beforeRead(context, boundBuffer(context, target)?.content),
    doubtful: () => true,
  }),
  readPixels: query('iiiiuu.', {
    waits: (context) => !packBuffer(context),
    prepare(context): void {
      const surface = readSurface(context);
      if (packBuffer(context)) return;
      beforeRead(context, surface);
      if (context.phase !== 'lost') saveDuringStall(context);
    },
    doubtful: (context) => !packBuffer(context),
    record(context, _x, _y, width: number, height: number, layout: number, type: number, offset: unknown): void {
      const buffer = packBuffer(context);
      if (!buffer?.content.size || typeof offset !== 'number') return;
      const { content } = buffer;
      const source = readSurface(context);
      context.clock.touch();
      const covers = !offset && width * height * pixelBytes(layout, type) === content.size && isTaken(content);
      content.awaited = true;
      noteWrite(
        content,
        covers,
        !!source?.rely(),
        packedRange(context, offset, width * pixelBytes(layout, type), height),
      );
      recordCall(context, () => [reading(source), readFramebuffer, bufferAt(GL.PIXEL_PACK_BUFFER, buffer), state]);
    },
  }),
};

import { type CallTable, query } from '../calls/call.ts';
import type { Context } from '../context.ts';
import * as GL from '../gl/constants.ts';
import { pixelBytes } from '../gl/pixel-types.ts';
import { handOver } from '../recovery/hand-over.ts';
import { boundBuffer } from '../resources/buffers.ts';
import { readSurface } from '../resources/framebuffers.ts';
import { summaryOf } from './budget.ts';
import { saveDuringStall } from './checkpoints.ts';
import type { Content } from './content.ts';
import { isTaken } from './coverage.ts';
import { bufferAt, readFramebuffer, reading, state } from './redo/bindings.ts';
import { noteWrite, recordCall } from './redo/record.ts';

/** The page is about to read content into its own memory. It must get the truth or a loss. */
export function beforeRead(context: Context, content: Content | undefined): void {
  const { shadow } = context;
  if (content?.owner) shadow.readsBack = true;
  // A page that reads once is likely to read again, perhaps just as the GPU goes.
  if (content?.dirty && context.protecting) shadow.redo.need(shadow.redo.present(content));
  if (content?.rely()) {
    handOver(context, 'readOfLostContent', `The page read a ${summaryOf(content).label} that the loss left wrong.`);
  }
}

const packBuffer = (context: Context) => boundBuffer(context, GL.PIXEL_PACK_BUFFER);

export const readCalls: CallTable = {
  readPixels: query('iiiiuu.', {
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
      noteWrite(content, covers, !!source?.rely());
      recordCall(context, () => [reading(source), readFramebuffer, bufferAt(GL.PIXEL_PACK_BUFFER, buffer), state]);
    },
  }),
};

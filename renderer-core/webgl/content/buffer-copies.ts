import { within } from '../../platform/values.ts';
import { byteRange } from '../gl/box.ts';
import { isForReading, usableBuffer } from '../shadow/buffers.ts';
import { type CallTable, command } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { bufferAt, reading } from './redo/bindings.ts';
import { noteWrite, recordCall } from './redo/record.ts';

function copyBufferSubData(
  context: Context,
  from: number,
  to: number,
  start: number,
  offset: number,
  size: number,
): void {
  const source = usableBuffer(context, from);
  const target = usableBuffer(context, to);
  if (!source || !target || size <= 0 || source.holdsIndices !== target.holdsIndices) return;
  if (!within(start, 0, source.content.size - size) || !within(offset, 0, target.content.size - size)) return;
  if (source === target && Math.abs(start - offset) < size) return;
  const { content } = source;
  if (!content.exact || content.tainted) {
    noteWrite(target.content, size === target.content.size, content.rely(), byteRange(offset, size));
    target.content.awaited ||= isForReading(target);
    recordCall(context, () => [reading(content), bufferAt(from, source), bufferAt(to, target)]);
  } else target.content.write(offset, content.store ?? new Uint8Array(size), content.store ? start : 0, size);
}

export const bufferCopyCalls: CallTable = { copyBufferSubData: command('uulll', copyBufferSubData) };

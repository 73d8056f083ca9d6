import { stateOn } from '../../lifecycle/hooks.ts';
import { handOver } from '../../lifecycle/losses.ts';
import { deferred } from '../../platform/deferred.ts';
import { hasRoom } from '../content/budget.ts';
import { keepUpload } from '../content/buffer-writes.ts';
import { compact } from '../content/compaction.ts';
import { damageBehind, Gap, summaryOf } from '../content/gaps.ts';
import { witnessOf } from '../content/witness.ts';
import type { KeptBuffer, Mapping } from '../shadow/buffers.ts';
import { calledOn } from '../shadow/kept.ts';
import { logOf } from '../shadow/log.ts';
import { directly } from '../shadow/native-device.ts';
import type { Shadow } from '../shadow/shadow.ts';
import { MAP } from '../track/flags.ts';
import type { Wrap } from '../track/host.ts';
import { nameOf } from '../track/storage.ts';
import { type Call, intercept } from './call.ts';

// A mapping outlasts a loss: its ranges stay the page's, and what it wrote goes to the new buffer at `unmap`.

/** Counts the buffers that are mapped since their creation, and that a pass could use. */
export const mappingsOf = stateOn((_: Shadow) => ({ bindable: 0 }));

function noteInUse(mapping: Mapping): void {
  if (!mapping.isInUse) mapping.native.mappingsInUse++;
  mapping.isInUse = true;
}

const isMapped = (holder: GPUBuffer | undefined): holder is GPUBuffer => directly(() => holder?.mapState === 'mapped');

/** The browser's own have a stack, which the constructor does not give. */
const refusal = (message: string, name = 'OperationError'): DOMException =>
  Object.assign(new DOMException(message, name), { stack: new Error(message).stack });

/** Whether a read gives what it would have without the loss. If not, the page is told of the loss instead. */
async function readsTrue(buffer: KeptBuffer, { from, to }: Mapping): Promise<boolean> {
  const { shadow, content } = buffer;
  if (!logOf(shadow).hasDamage) return true;
  await witnessOf(shadow).read();
  compact(shadow);
  const [step] = damageBehind(shadow, { parts: [content.range(from, to - from)] });
  const source = step && nameOf(summaryOf(step.writes[0].content));
  if (source)
    handOver(shadow.device, 'readOfLostContent', `${source} is not exact, and the page reads what was made from it.`);
  return !source && !shadow.isOver;
}

async function mapTruly(call: Call<KeptBuffer>, mapping: Mapping): Promise<void> {
  const { self: buffer } = call;
  const { shadow } = buffer;
  do {
    const { native } = shadow;
    mapping.native = native;
    mapping.holder = buffer.native() as GPUBuffer;
    try {
      await call.make();
      const isTrue = (await native.isSound) && (mapping.writes || (await readsTrue(buffer, mapping)));
      if (isTrue && !native.lostAt && isMapped(mapping.holder)) {
        if (!mapping.writes && buffer.mapping === mapping) noteInUse(mapping);
        return;
      }
    } catch (error) {
      if (buffer.mapping !== mapping || shadow.isOver || (await native.survives())) throw error;
    }
    if (buffer.mapping === mapping) await native.succeeded.promise;
  } while (buffer.mapping === mapping && !shadow.isOver);
  throw refusal('The device was lost.', 'AbortError');
}

const mapAsync = intercept<KeptBuffer>((call) => {
  const { self: buffer, args } = call;
  const { shadow } = buffer;
  if (shadow.isOver || (buffer.mapping && buffer.mapping.holder === buffer.native())) return call.make();
  if (buffer.mapping) return Promise.reject(refusal('The buffer is mapped already.'));
  const [mode, from = 0, size = buffer.content.bytes - from] = args;
  const { promise, resolve, reject } = deferred<void>();
  const writes = !!(mode & MAP.WRITE);
  const mapping: Mapping = { writes, from: +from, to: +from + +size, native: shadow.native, ranges: [], abort: reject };
  buffer.mapping = mapping;
  mapTruly(call, mapping).then(
    () => {
      mapping.abort = undefined;
      resolve();
    },
    (error) => {
      if (buffer.mapping === mapping) buffer.mapping = undefined;
      reject(error);
    },
  );
  return promise;
});

/** For a buffer whose native mapping is gone, or never was: a dying device refuses to map at creation. */
function ownRange(
  buffer: KeptBuffer,
  { writes, from, to, ranges }: Mapping,
  offset: number,
  size: number,
): ArrayBuffer {
  const overlaps = ranges.some(([start, , length]) => offset < start + length && start < offset + size);
  if (offset % 8 || size % 4 || offset < from || offset + size > to || overlaps)
    throw refusal('The range is not valid.');
  if (!writes) {
    handOver(buffer.shadow.device, 'readOfLostContent', 'A buffer that was mapped for reading went with the device.');
    throw refusal('The device was lost.');
  }
  const data = new Uint8Array(size);
  buffer.readStaging(data, offset);
  return data.buffer;
}

const getMappedRange = intercept<KeptBuffer>((call) => {
  const { self: buffer, args, native } = call;
  const { mapping, shadow, content } = buffer;
  if (!mapping) return call.make();
  if (mapping.abort) throw refusal('The buffer is not mapped.');
  const offset = Math.trunc(args[0] ?? 0);
  const data: ArrayBuffer =
    isMapped(mapping.holder) || (shadow.isOver && mapping.holder)
      ? native.apply(mapping.holder, args)
      : ownRange(buffer, mapping, offset, args[1] ?? Math.max(0, content.bytes - offset));
  const length = data.byteLength;
  mapping.ranges.push([offset, data, length]);
  noteInUse(mapping);
  // What the page has read need not be made again, so the work behind it can go.
  if (!mapping.writes && length && shadow.keeps && hasRoom(shadow, length))
    call.keep(() => keepUpload(buffer, offset, new Uint8Array(data)));
  return data;
});

function keepRanges(buffer: KeptBuffer, { ranges, holder }: Mapping): void {
  const { shadow, content } = buffer;
  const isOnItsBuffer = holder === buffer.backing && buffer.madeOn === shadow.native;
  for (const [offset, data, length] of ranges.filter(([, , length]) => length)) {
    const bytes = data.byteLength && new Uint8Array(data);
    if (bytes && shadow.keeps) keepUpload(buffer, offset, bytes);
    if (bytes && !isOnItsBuffer && !buffer.isStaging)
      shadow.native.quietly(() => shadow.native.queue.writeBuffer(buffer.native() as GPUBuffer, offset, bytes));
    if (bytes) continue;
    // The page has transferred a range of our own.
    const gap = new Gap(content.range(offset, length), 'missing');
    gap.damage = { state: 'missing' };
    logOf(shadow).add(gap);
  }
  if (isOnItsBuffer || !buffer.isStaging) return;
  if (buffer.madeOn === shadow.native && isMapped(buffer.backing)) directly(() => buffer.fillStaging(buffer.backing));
  else buffer.discard();
}

/** For `unmap` and `destroy`. */
export function endMapping(call: Call<KeptBuffer>, keepsWrites: boolean): void {
  const { self: buffer } = call;
  const { mapping, shadow } = buffer;
  if (!mapping) return;
  buffer.mapping = undefined;
  if (!buffer.isMappable && !mapping.abort) mappingsOf(shadow).bindable--;
  if (mapping.abort) mapping.abort(refusal('The buffer was unmapped before it could be mapped.', 'AbortError'));
  else if (mapping.writes && keepsWrites && !shadow.isOver) call.keep(() => keepRanges(buffer, mapping));
  directly(() => mapping.holder?.unmap());
  const own = mapping.ranges.flatMap(([, data]) => (data.byteLength ? data : []));
  if (own.length) structuredClone(own, { transfer: own });
  if (mapping.isInUse && !--mapping.native.mappingsInUse) mapping.native.whenUnmapped?.();
}

export const MAPPING: Record<string, Wrap> = {
  mapAsync,
  getMappedRange,
  unmap: intercept<KeptBuffer>((call) => (call.self.mapping ? endMapping(call, true) : call.make())),
  'get mapState': (native) =>
    function (this: GPUBuffer) {
      const buffer = calledOn<KeptBuffer>(this);
      if (!buffer) return native.call(this);
      const { mapping, shadow } = buffer;
      if (!mapping || (shadow.isOver && mapping.holder && native.call(mapping.holder) === 'unmapped'))
        return 'unmapped';
      return mapping.abort ? 'pending' : 'mapped';
    },
};

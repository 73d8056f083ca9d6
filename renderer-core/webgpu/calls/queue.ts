import { keepWrite } from '../content/buffer-writes.ts';
import { isImage, keepImage, prepareImage, takesImage } from '../content/images.ts';
import { keepTexels } from '../content/texels.ts';
import { witnessOf } from '../content/witness.ts';
import { bytesOf } from '../shadow/arguments.ts';
import { KeptBuffer } from '../shadow/buffers.ts';
import { encodeAll, KeptEncoder, Submit, type Work } from '../shadow/encoders.ts';
import { keptBuffer, keptOf } from '../shadow/kept.ts';
import { logOf } from '../shadow/log.ts';
import { calls } from '../shadow/native-device.ts';
import { noteInScope } from '../shadow/scopes.ts';
import type { Shadow } from '../shadow/shadow.ts';
import { KeptTexture } from '../shadow/textures.ts';
import { BUFFER } from '../track/flags.ts';
import type { Wrap, Wrappers } from '../track/host.ts';
import { type Call, intercept } from './call.ts';
import { mappingsOf } from './mapping.ts';

/** Only a copy can use a buffer that `mapAsync` has mapped. */
function usesMapped(shadow: Shadow, works: Work[]): boolean {
  const { bindable } = mappingsOf(shadow);
  for (const work of works) {
    if (!bindable && work.method.startsWith('begin')) continue;
    if ([...work.reads, ...work.writes].some(({ content }) => keptOf<KeptBuffer>(content.handle.deref())?.mapping))
      return true;
  }
  return false;
}

const isCommandBuffer = (kept: unknown): kept is KeptEncoder =>
  kept instanceof KeptEncoder && kept.recipe.method === 'finish';

const submit = intercept((call) => {
  const { shadow } = call.self;
  const [handles] = call.copy().args;
  if (!Array.isArray(handles)) return call.make();
  const buffers: KeptEncoder[] = [];
  for (const handle of handles) {
    const buffer = keptOf(handle);
    if (!isCommandBuffer(buffer)) return call.make();
    buffers.push(buffer);
  }

  const natives: object[] = [];
  const works: Work[][] = [];
  let isValid = true;
  // A command buffer is used up by its first submit, valid or not.
  for (const buffer of buffers) {
    natives.push(buffer.native());
    works.push(buffer.works);
    isValid &&= !buffer.isInvalid && !buffer.isSubmitted && buffer.shadow === shadow;
    buffer.isSubmitted = true;
  }
  const step = new Submit(works, ++shadow.serial);
  call.keep(() => {
    isValid &&= !usesMapped(shadow, step.works);
    noteInScope(shadow, isValid && step);
    // A buffer that was mapped on the lost device is not mapped on this one.
    if (!isValid && shadow.epoch) natives.push(shadow.remake(() => encodeAll(shadow.native.raw, [], true).finish()));
    if (!isValid || !shadow.keeps || !step.works.length) return;
    logOf(shadow).add(step);
    if (shadow.device.phase === 'live') natives.push(witnessOf(shadow).mark(step));
  });
  call.native.call(shadow.native.queue, natives);
});

const refusedWrite = intercept((call) => {
  const buffer = keptOf(call.args[0]);
  if (buffer instanceof KeptBuffer && (buffer.added & BUFFER.COPY_DST || (buffer.mapping && buffer.shadow.epoch))) {
    call.args = [buffer.decoy(), ...call.args.slice(1)];
    call.isChanged = true;
  }
  call.make();
  noteInScope(call.self.shadow, false);
});

/** A frame may have thousands of these. */
const writeBuffer: Wrap = (native) => {
  const refuse = refusedWrite(native);
  return function (this: GPUQueue, handle: unknown, at: number, data: Float32Array, start?: number, count?: number) {
    const buffer = keptBuffer<KeptBuffer>(handle);
    if (!buffer || calls.areDirect || buffer.shadow.queue !== this || buffer.writableBytes < 0)
      return refuse.call(this, handle, at, data, start, count);
    const { shadow } = buffer;
    const isWhole = start === undefined && count === undefined;
    const backing = buffer.epoch === shadow.epoch ? buffer.backing : buffer.native();
    // The browser takes time over each argument.
    if (isWhole) native.call(shadow.native.queue, backing, at, data);
    else native.call(shadow.native.queue, backing, at, data, start, count);
    const offset = Math.trunc(at);
    const bytes = isWhole && data instanceof Float32Array ? data : bytesOf(data, start, count);
    const length = bytes.byteLength;
    if (offset % 4 || offset + length > buffer.writableBytes) noteInScope(shadow, false);
    else if (length && shadow.keeps) keepWrite(buffer, offset, bytes, length);
  };
};

function targetOf(call: Call, index: number): KeptTexture | undefined {
  call.forbid(call.args, index, 'COPY_DST');
  const texture = keptOf(call.args[index]?.texture);
  return texture instanceof KeptTexture && texture.shadow === call.self.shadow ? texture : undefined;
}

const writeTexture = intercept((call) => {
  const { shadow } = call.self;
  const texture = targetOf(call.copy(3, 1), 0);
  const [place, data, layout, size] = call.args;
  call.make();
  call.keep(() => {
    if (!texture || (shadow.keeps && !keepTexels(texture, place, data, layout ?? {}, size))) noteInScope(shadow, false);
  });
});

const copyExternalImageToTexture = intercept((call) => {
  const { shadow } = call.self;
  const texture = targetOf(call.copy(2), 1);
  const [from, place, size] = call.args;
  const prepared = from && shadow.keeps ? prepareImage.run(shadow.device, from.source) : undefined;
  if (prepared && prepared.source !== from.source) {
    from.source = prepared.source;
    call.isChanged = true;
  }
  const isTaken = (): boolean => !!texture && !!size && takesImage(texture, place, size);
  try {
    call.make();
  } catch (error) {
    // A dying device throws a `TypeError`. What the standard has it throw for a bad image is a `DOMException`.
    if ((error as Error).name !== 'TypeError' || !isImage(from?.source) || !isTaken()) throw error;
  }
  call.keep(() => {
    if (!texture || !isTaken()) noteInScope(shadow, false);
    else if (shadow.keeps) keepImage(texture, from, place, size, prepared?.damage);
  });
});

export const QUEUE: Wrappers = { GPUQueue: { submit, writeBuffer, writeTexture, copyExternalImageToTexture } };

import { shadowState } from '../../lifecycle/gpu.ts';
import { Job } from '../../lifecycle/hooks.ts';
import { isObject, within } from '../../platform/values.ts';
import type { Box } from '../gl/box.ts';
import * as GL from '../gl/constants.ts';
import type { Driver } from '../gl/driver.ts';
import { bytesOf, elementBytes, type NumberArray, type NumberArrayConstructor } from '../gl/pixel-types.ts';
import { allocating, type CallTable, command, enumQuery, plain, UNOBSERVED } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { Content, type Copy } from './content.ts';
import type { Revision } from './redo-log.ts';
import { allocate, askBinding, backingOf, free, Resource, setBytes, swapHold } from './resource.ts';
import { feedbacksOf } from './transform-feedback.ts';
import { vertexArraysOf } from './vertex-arrays.ts';

/** An indexed binding. A size of 0 means the whole buffer. */
export interface BufferRange {
  buffer: Buffer | null;
  offset: number;
  size: number;
}

const COPY_TARGETS = [GL.COPY_READ_BUFFER, GL.COPY_WRITE_BUFFER];
/** WebGL 1 has only the first. The index buffer is not here: it belongs to the vertex array. */
export const BUFFER_TARGETS = [
  GL.ARRAY_BUFFER,
  ...COPY_TARGETS,
  GL.PIXEL_PACK_BUFFER,
  GL.PIXEL_UNPACK_BUFFER,
  GL.UNIFORM_BUFFER,
  GL.TRANSFORM_FEEDBACK_BUFFER,
];
export const BUFFER_BINDINGS = [
  GL.ARRAY_BUFFER_BINDING,
  ...COPY_TARGETS,
  GL.PIXEL_PACK_BUFFER_BINDING,
  GL.PIXEL_UNPACK_BUFFER_BINDING,
  GL.UNIFORM_BUFFER_BINDING,
  GL.TRANSFORM_FEEDBACK_BUFFER_BINDING,
];
/** No browser allocates a buffer of this size or more. */
const MAX_BUFFER_BYTES = 2 ** 30;

export const buffersOf = shadowState((_: Context) => ({
  /** In the order of `BUFFER_TARGETS`. */
  bound: BUFFER_TARGETS.map((): Buffer | null => null),
  uniformRanges: [] as BufferRange[],
  /**
   * Once a fence has passed, Chromium copies every buffer with a `*_READ` usage. It loses the context if one is then
   * bound for feedback or has been given another usage, and raises an error if one holds indices.
   * So on such a page we set no fence of our own.
   */
  avoidsFences: false,
}));

/** The page has written to part of a buffer that held the revision. */
export const recordBufferUpload = new Job<Context, [Revision, offset: number, bytes: Uint8Array]>();

export class BufferContent extends Content {
  size = 0;
  /** Null while it is all zeros. May be longer than `size`, so that a streamed buffer keeps its store. */
  store: Uint8Array | null = null;
  /** The store as the kind of array that was last written, which saves a view on each write. */
  private view: NumberArray | null = null;
  private viewKind: unknown = null;
  private viewUnit = 1;

  override get scratch(): boolean {
    return false;
  }

  override get saveable(): boolean {
    return true;
  }

  override get bytes(): number {
    return this.size;
  }

  override get mayBeTarget(): boolean {
    return this.writtenFrame === this.context.clock.frame;
  }

  get exact(): boolean {
    return !this.dirty && !this.overBudget;
  }

  /** Takes a readback as the copy. */
  keep(bytes: Uint8Array): boolean {
    if (this.size !== bytes.length || !this.reserve(this.size)) return false;
    this.dropCopy();
    this.store = bytes;
    return true;
  }

  /** Takes a readback of some parts into the copy. */
  keepParts(parts: Box[], data: Uint8Array[]): boolean {
    if (!this.store && !this.reserve(this.size)) return false;
    if (this.copiedRevision) this.unshare();
    this.store ??= new Uint8Array(this.size);
    for (const [index, { x }] of parts.entries()) this.store.set(data[index], x);
    return true;
  }

  protected override dropCopy(): void {
    this.store = this.view = null;
  }

  override freeze(): Copy {
    return { bytes: this.copyBytes, patches: [], store: this.store, size: this.size };
  }

  protected override unshare(): void {
    this.store = this.store?.slice() ?? null;
    this.view = null;
  }

  resize(size: number, zeroed: boolean): void {
    this.noteUpload(true);
    const capacity = this.store?.length ?? 0;
    if (!within(size, capacity / 2, capacity)) this.discard();
    else if (zeroed) this.store?.fill(0, 0, size);
    this.size = size;
    this.origin = zeroed ? null : 'upload';
  }

  /** Does all that `write` would, where that is only to copy a whole array like the last. Returns whether it did. */
  rewrite(offset: number, source: NumberArray): boolean {
    const { view, viewUnit } = this;
    if (view === null || source.constructor !== this.viewKind || offset < 0 || offset & (viewUnit - 1)) return false;
    const { length } = source;
    if (length === 0 || offset + length * viewUnit > this.size) return false;
    if (this.origin !== 'upload' || this.dirty || this.tainted) return false;
    if (this.revision !== null || this.copiedRevision !== null || this.writtenFrame === this.context.clock.frame)
      return false;
    this.version++;
    view.set(source, offset / viewUnit);
    return true;
  }

  write(offset: number, source: ArrayBufferView, start: number, length: number): void {
    const before = length === this.size ? null : this.revision;
    this.noteUpload(length === this.size);
    this.copyIn(offset, source, start, length);
    if (before) recordBufferUpload.run(this.context, before, offset, bytesOf(source).slice(start, start + length));
  }

  private copyIn(offset: number, source: ArrayBufferView, start: number, length: number): void {
    if (!this.context.protecting || this.overBudget || !length) return;
    if (!this.store && !this.reserve(this.size)) return;
    this.store ??= new Uint8Array(this.size);
    const unit = elementBytes(source);
    if (length < source.byteLength || offset % unit || !('length' in source)) {
      this.store.set(new Uint8Array(source.buffer, source.byteOffset + start, length), offset);
      return;
    }
    const kind = Object.getPrototypeOf(source).constructor as NumberArrayConstructor;
    if (!BUILT_IN.includes(kind)) this.store.set(bytesOf(source), offset);
    else {
      if (this.view?.constructor !== kind)
        this.view = new kind(this.store.buffer, 0, Math.floor(this.store.length / unit));
      this.viewKind = kind;
      this.viewUnit = unit;
      this.view.set(source as NumberArray, offset / unit);
    }
  }
}

const BUILT_IN: unknown[] = [Float32Array, Uint8Array, Uint16Array, Uint32Array, Int16Array, Int32Array];

export class Buffer extends Resource {
  /** Fixed by its first binding. */
  holdsIndices = false;
  usage = 0;
  /** Active transform feedback objects that write it. GL refuses to read it meanwhile, even if they are paused. */
  captures = 0;
  readonly content = new BufferContent(this.context, this);

  override contents(): Content[] {
    return [this.content];
  }

  override describe(): string {
    return this.holdsIndices ? 'index buffer' : 'buffer';
  }

  override rebuild(gl: Driver): void {
    if (!this.everBound) return;
    const { store, size } = this.content;
    const target = this.holdsIndices ? GL.ELEMENT_ARRAY_BUFFER : GL.ARRAY_BUFFER;
    gl.bindBuffer(target, this.backing);
    if (store) gl.bufferData(target, store.subarray(0, size), this.usage);
    else if (this.usage) gl.bufferData(target, size, this.usage);
    gl.bindBuffer(target, null);
  }

  override unbind(): void {
    const { bound: buffers, uniformRanges: uniformBuffers } = buffersOf(this.context);
    const { vertices } = vertexArraysOf(this.context);
    const { feedback } = feedbacksOf(this.context);
    for (const [place, buffer] of buffers.entries()) if (buffer === this) buffers[place] = null;
    if (vertices.indices === this) vertices.indices = swapHold(this, null);
    for (const binding of [...vertices.attributes, ...uniformBuffers, ...feedback.buffers]) {
      if (binding?.buffer === this) binding.buffer = swapHold(this, null);
    }
  }
}

export const isForReading = ({ usage }: Buffer): boolean => usage % 4 === GL.STREAM_READ % 4;

const placeOfTarget = (target: number): number => (target === GL.ARRAY_BUFFER ? 0 : BUFFER_TARGETS.indexOf(target));

/** `swapHold` for the fast paths. It stays quick by seeing only one kind of object. */
export function swapBuffer(previous: Buffer | null, next: Buffer | null): Buffer | null {
  if (next) next.holders++;
  if (previous && --previous.holders === 0 && previous.deleted) free(previous);
  return next;
}

function askBuffer(context: Context, target: number): Buffer | null {
  const forIndices = target === GL.ELEMENT_ARRAY_BUFFER;
  const place = placeOfTarget(target);
  const pname = forIndices ? GL.ELEMENT_ARRAY_BUFFER_BINDING : (context.webgl2 || !place) && BUFFER_BINDINGS[place];
  const buffer = pname ? askBinding<Buffer>(context, pname) : null;
  if (buffer && forIndices) buffer.holdsIndices = true;
  return buffer;
}

export function boundBuffer(context: Context, target: number): Buffer | null {
  if (context.asksBindings) return askBuffer(context, target);
  return target === GL.ELEMENT_ARRAY_BUFFER
    ? vertexArraysOf(context).vertices.indices
    : (buffersOf(context).bound[placeOfTarget(target)] ?? null);
}

function bindBuffer(context: Context, target: number, buffer: Buffer | null): boolean {
  const forIndices = target === GL.ELEMENT_ARRAY_BUFFER;
  const place = placeOfTarget(target);
  if (!forIndices && (context.webgl2 ? place < 0 : place !== 0)) return false;
  if (buffer && !buffer.everBound) {
    buffer.everBound = true;
    buffer.holdsIndices = forIndices;
  }
  if (buffer && buffer.holdsIndices !== forIndices && !COPY_TARGETS.includes(target)) return false;
  if (forIndices) {
    const { vertices } = vertexArraysOf(context);
    vertices.indices = swapBuffer(vertices.indices, buffer);
  } else buffersOf(context).bound[place] = buffer;
  return true;
}

function bindIndexed(
  context: Context,
  target: number,
  index: number,
  buffer: Buffer | null,
  offset = 0,
  size = 0,
): void {
  const { limits } = context;
  const uniform = target === GL.UNIFORM_BUFFER;
  const { feedback } = feedbacksOf(context);
  const accepted = uniform
    ? index < limits.MAX_UNIFORM_BUFFER_BINDINGS && !(offset % limits.UNIFORM_BUFFER_OFFSET_ALIGNMENT)
    : target === GL.TRANSFORM_FEEDBACK_BUFFER &&
      index < limits.MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS &&
      !((offset | size) & 3) &&
      !feedback.program;
  if (!accepted || !bindBuffer(context, target, buffer)) return;
  if (buffer && isForReading(buffer)) buffersOf(context).avoidsFences = true;
  const ranges = uniform ? buffersOf(context).uniformRanges : feedback.buffers;
  ranges[index] ??= { buffer: null, offset, size };
  const range = ranges[index];
  range.buffer = swapBuffer(range.buffer, buffer);
  range.offset = offset;
  range.size = size;
}

export function restoreRanges(gl: Driver, target: number, ranges: BufferRange[]): void {
  ranges.forEach(({ buffer, offset, size }, index) => {
    if (buffer && size) gl.bindBufferRange(target, index, backingOf(buffer), offset, size);
    else if (buffer) gl.bindBufferBase(target, index, backingOf(buffer));
  });
}

/** The buffer at a target, unless a transform feedback binding makes it unusable there. */
export function usableBuffer(context: Context, target: number): Buffer | null {
  const buffer = boundBuffer(context, target);
  const { buffers, program } = feedbacksOf(context).feedback;
  for (let index = 0; index < buffers.length; index++) {
    if (buffers[index]?.buffer !== buffer || !buffer) continue;
    if (program || target !== GL.TRANSFORM_FEEDBACK_BUFFER || isBoundElsewhere(buffer)) return null;
  }
  return buffer;
}

function isBoundElsewhere(buffer: Buffer): boolean {
  const { bound: buffers, uniformRanges: uniformBuffers } = buffersOf(buffer.context);
  const { vertices } = vertexArraysOf(buffer.context);
  return (
    buffers.some((bound, place) => bound === buffer && BUFFER_TARGETS[place] !== GL.TRANSFORM_FEEDBACK_BUFFER) ||
    [...vertices.attributes, ...uniformBuffers].some((binding) => binding?.buffer === buffer)
  );
}

/** WebGL forbids using a buffer that is bound both for feedback and for something else. */
export const isInConflict = (buffer: Buffer): boolean =>
  feedbacksOf(buffer.context).feedback.buffers.some((range) => range.buffer === buffer) && isBoundElsewhere(buffer);

const viewOf = (source: object): ArrayBufferView =>
  ArrayBuffer.isView(source) ? source : new Uint8Array(source as ArrayBuffer);

/** The bytes that an offset and a length, both in elements, select; -1 if they overrun. */
function selectedBytes(view: ArrayBufferView, start: number, length: number): number {
  const available = view.byteLength - start * elementBytes(view);
  const wanted = length ? length * elementBytes(view) : available;
  return start >= 0 && within(wanted, 0, available) ? wanted : -1;
}

const isUsage = (context: Context, usage: number): boolean =>
  within(usage, GL.STREAM_DRAW, GL.DYNAMIC_COPY) && (context.webgl2 ? usage % 4 < 3 : usage % 4 === 0);

function bufferData(
  context: Context,
  target: number,
  source: unknown,
  usage: number,
  start: number,
  length: number,
): void {
  const buffer = usableBuffer(context, target);
  if (!buffer || source === null || source === undefined || !isUsage(context, usage)) return;
  const view = isObject(source) && 'byteLength' in source ? viewOf(source) : null;
  const from = context.webgl2 ? start : 0;
  const size = view ? selectedBytes(view, from, context.webgl2 ? length : 0) : Math.trunc(Number(source)) || 0;
  if (!within(size, 0, MAX_BUFFER_BYTES) || !allocate(buffer, size)) return;
  const wasForReading = isForReading(buffer);
  buffer.usage = usage;
  if (isForReading(buffer) ? target !== GL.PIXEL_PACK_BUFFER : wasForReading) buffersOf(context).avoidsFences = true;
  buffer.content.resize(size, !view);
  if (view) buffer.content.write(0, view, from * elementBytes(view), size);
  setBytes(buffer, size);
}

function bufferSubData(
  context: Context,
  target: number,
  offset: number,
  source: object,
  start: number,
  length: number,
): void {
  const content = usableBuffer(context, target)?.content;
  if (!start && !length && content?.rewrite(offset, source as NumberArray)) return;
  const view = viewOf(source);
  const from = context.webgl2 ? start : 0;
  const size = selectedBytes(view, from, context.webgl2 ? length : 0);
  if (content && size >= 0 && within(offset, 0, content.size - size)) {
    content.write(offset, view, from * elementBytes(view), size);
  }
}

export const bufferCalls: CallTable = {
  bindBuffer: plain('uO', bindBuffer, UNOBSERVED),
  bindBufferBase: plain('uuO', bindIndexed),
  bindBufferRange: plain('uuOll', (context, target, index, buffer, offset: number, size: number) => {
    if (!buffer) bindIndexed(context, target, index, null);
    else if (offset >= 0 && size > 0 && offset + size < 2 ** 31)
      bindIndexed(context, target, index, buffer, offset, size);
  }),
  bufferData: allocating('u.ulu', bufferData),
  bufferSubData: command('ul.lu', bufferSubData, { tier: 'bufferUpload', unobserved: true }),

  getBufferParameter: enumQuery(''),
};

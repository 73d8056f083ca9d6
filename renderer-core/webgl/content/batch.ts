import { shadowState } from '../../lifecycle/gpu.ts';
import { isTestPattern, PATTERN_SIDE, testPattern } from '../../platform/scratch-canvas.ts';
import { timing } from '../../platform/timing.ts';
import * as GL from '../gl/constants.ts';
import { type Driver, isAlive } from '../gl/driver.ts';
import { deleteBoundFeedback, deleteQuietly } from '../gl/link.ts';
import { arrayFor, type NumberArray, type NumberArrayConstructor, pixelBytes } from '../gl/pixel-types.ts';
import { type Buffer, buffersOf } from '../shadow/buffers.ts';
import { type Content, copiesOf } from '../shadow/content.ts';
import type { Revision } from '../shadow/redo-log.ts';
import type { Context } from '../track/context.ts';
import { progressOf } from './progress.ts';
import { fillScratch, withScratchTexture } from './scratch-texture.ts';

/** Put at the end of each destination. If it is still there afterwards, GL refused the read. */
const UNREAD = new Uint8Array([0xa7, 0x1d, 0xc3, 0x5e]);

/** Takes what was read, and says whether it was kept. */
type Receiver = (data: NumberArray) => boolean;

/** Pixels straight into an array, pixels by way of a buffer, and a buffer's own bytes. */
type Path = 'direct' | 'staged' | 'buffer';

/**
 * To defeat fingerprinting, a browser or an extension may falsify any of the paths. The first batch to use one also
 * reads a known pattern through it, which settles whether it is honest.
 */
const honesty = new WeakMap<Driver, Partial<Record<Path, boolean>>>();

interface Read {
  path: Path;
  size: number;
  array: NumberArrayConstructor;
  data?: Uint8Array;
  /** How much of `data` has come from `staging`. */
  fetched: number;
  staging?: WebGLBuffer;
  content: Content | null;
  version: number;
  /** What it is a copy of, if only the GPU had that. */
  revision: Revision | null;
  receive: Receiver;
}

/**
 * Reads that are taken together, under `borrow`. In WebGL 2 they go to staging buffers and are fetched after a
 * fence, so nothing waits for the GPU. WebGL 1 can only block.
 */
export class Batch {
  private readonly reads: Read[] = [];
  readonly takenAt = timing.now();
  private readonly gl: Driver;
  private readonly honest: Partial<Record<Path, boolean>>;
  private readonly pixelPath: Path;
  private fence: WebGLSync | null = null;
  /** How many of the last reads are of the pattern. */
  private tests = 0;
  bytes = 0;

  constructor(
    private readonly context: Context,
    private readonly blocking = !context.webgl2 || buffersOf(context).avoidsFences,
  ) {
    this.gl = context.gl;
    this.honest = honesty.get(this.gl) ?? {};
    honesty.set(this.gl, this.honest);
    const paths: Path[] = !context.webgl2 ? ['direct'] : blocking ? ['direct', 'staged'] : ['staged', 'direct'];
    this.pixelPath = paths.find((path) => this.honest[path] !== false) ?? paths[0];
  }

  private add(
    path: Path,
    size: number,
    array: NumberArrayConstructor,
    content: Content | null,
    receive: Receiver,
  ): Read {
    const { gl } = this;
    const revision = content?.dirty ? copiesOf(this.context).redo.present(content) : null;
    const read: Read = { path, size, array, content, version: content?.version ?? 0, revision, receive, fetched: 0 };
    const mark = size < UNREAD.length ? UNREAD.subarray(0, 0) : UNREAD;
    if (path === 'direct' || (path === 'buffer' && this.blocking)) {
      read.data = new Uint8Array(size);
      read.data.set(mark, size - mark.length);
    } else {
      const target = path === 'buffer' ? GL.COPY_WRITE_BUFFER : GL.PIXEL_PACK_BUFFER;
      read.staging = gl.createBuffer();
      gl.bindBuffer(target, read.staging);
      // Chromium warns of a buffer that is meant for reading and is read without a fence.
      gl.bufferData(target, size, this.blocking ? GL.STREAM_COPY : GL.STREAM_READ);
      gl.bufferSubData(target, size - mark.length, mark);
    }
    this.reads.push(read);
    this.bytes += size;
    return read;
  }

  /** Content that cannot be read truly keeps no copy, so a loss reports it. */
  private refuses(path: Path, content: Content | null): boolean {
    const refused = this.honest[path] === false;
    if (refused && content) copiesOf(this.context).unsaved.delete(content);
    return refused;
  }

  /** Reads the bound framebuffer. */
  readPixels(
    size: { width: number; height: number },
    layout: number,
    type: number,
    content: Content | null,
    receive: Receiver,
  ): void {
    const { gl } = this;
    const { width, height } = size;
    if (this.refuses(this.pixelPath, content)) return;
    const { data, array } = this.add(
      this.pixelPath,
      width * height * pixelBytes(layout, type),
      arrayFor(type),
      content,
      receive,
    );
    if (data) gl.readPixels(0, 0, width, height, layout, type, new array(data.buffer));
    else {
      gl.readPixels(0, 0, width, height, layout, type, 0);
      gl.bindBuffer(GL.PIXEL_PACK_BUFFER, null);
    }
  }

  readBuffer({ backing, content }: Buffer, receive: Receiver): void {
    const { gl } = this;
    if (this.refuses('buffer', content)) return;
    // A buffer cannot be read while the bound feedback object has it.
    const neutral = gl.createTransformFeedback();
    gl.bindTransformFeedback(GL.TRANSFORM_FEEDBACK, neutral);
    gl.bindBuffer(GL.COPY_READ_BUFFER, backing);
    this.readBoundBuffer(content.size, content, receive);
    deleteBoundFeedback(gl, neutral);
  }

  private readBoundBuffer(size: number, content: Content | null, receive: Receiver): void {
    const { gl } = this;
    const { data } = this.add('buffer', size, Uint8Array, content, receive);
    if (data) gl.getBufferSubData(GL.COPY_READ_BUFFER, 0, data);
    else gl.copyBufferSubData(GL.COPY_READ_BUFFER, GL.COPY_WRITE_BUFFER, 0, 0, size);
  }

  /** Reads the pattern through a path. It is judged before the other reads are delivered. */
  private addTest(path: Path): void {
    const { gl, context } = this;
    const pattern = testPattern();
    if (path === 'buffer') {
      const source = gl.createBuffer();
      gl.bindBuffer(GL.COPY_READ_BUFFER, source);
      gl.bufferData(GL.COPY_READ_BUFFER, pattern, GL.STATIC_DRAW);
      this.readBoundBuffer(pattern.length, null, isTestPattern);
      deleteQuietly(gl, 'deleteBuffer', source);
    } else {
      const size = { width: PATTERN_SIDE, height: PATTERN_SIDE };
      withScratchTexture(
        context,
        () => fillScratch(context, PATTERN_SIDE, PATTERN_SIDE, pattern),
        () => this.readPixels(size, GL.RGBA, GL.UNSIGNED_BYTE, null, isTestPattern),
      );
    }
  }

  close(): void {
    const { gl, context, reads } = this;
    if (!reads.length) return;
    const untested = [...new Set(reads.map(({ path }) => path))].filter((path) => this.honest[path] === undefined);
    for (const path of untested) this.addTest(path);
    this.tests = untested.length;
    if (this.blocking) this.finish();
    else {
      this.fence = gl.fenceSync(GL.SYNC_GPU_COMMANDS_COMPLETE, 0);
      gl.flush();
      batchesOf(context).push(this);
    }
  }

  get ready(): boolean {
    const passed = !!this.fence && this.gl.getSyncParameter(this.fence, GL.SYNC_STATUS) === GL.SIGNALED;
    if (!passed) progressOf(this.context).noteWait(this.takenAt, false);
    return passed;
  }

  /** Takes at most so many bytes from the staging buffers. Returns whether it has them all. */
  fetch(most: number): boolean {
    const { gl } = this;
    let room = most;
    for (const read of this.reads) {
      const { staging, size, fetched } = read;
      if (!staging) continue;
      if (room <= 0) return false;
      read.data ??= new Uint8Array(size);
      read.fetched = Math.min(size, fetched + room);
      room -= read.fetched - fetched;
      gl.bindBuffer(GL.COPY_READ_BUFFER, staging);
      gl.getBufferSubData(GL.COPY_READ_BUFFER, fetched, read.data.subarray(fetched, read.fetched));
      if (read.fetched < size) return false;
      deleteQuietly(gl, 'deleteBuffer', staging);
      read.staging = undefined;
    }
    return true;
  }

  finish(): void {
    const { gl } = this;
    this.fetch(Number.POSITIVE_INFINITY);
    if (this.fence) deleteQuietly(gl, 'deleteSync', this.fence);
    const alive = isAlive(gl);
    if (alive || this.blocking) progressOf(this.context).noteWait(this.takenAt, alive);
    // What a dying GPU process returns must never replace a good copy.
    if (!alive) return;
    for (const { path, data } of this.reads.splice(this.reads.length - this.tests))
      this.honest[path] = isTestPattern(data as Uint8Array);
    // What came by a dishonest path stays unsaved, and the next batch takes another.
    for (const read of this.reads) if (this.honest[read.path]) this.deliver(read);
  }

  private deliver({ data, size, array, content, version, revision, receive }: Read): void {
    const current = content?.version === version;
    // Overtaken by an upload, it is of no use; overtaken by the GPU, it is a checkpoint.
    if (!data || (content && !current && !content.dirty)) return;
    const kept =
      !UNREAD.every((byte, index) => data[size - UNREAD.length + index] === byte) && receive(new array(data.buffer));
    if (!content) return;
    if (kept) content.overBudget = false;
    if (kept && revision) copiesOf(this.context).redo.noteCopied(revision);
    else if (kept && content.dirty) content.copiedRevision = null;
    if (!kept) copiesOf(this.context).unsaved.delete(content);
    else if (current) content.markSaved();
    else content.dirtySince = this.takenAt;
  }
}

/** Under `borrow`: the bound 8-bit framebuffer's pixels, at once. Undefined if no honest path gives them. */
export function readNow(context: Context, width: number, height: number): Uint8Array | undefined {
  let pixels: Uint8Array | undefined;
  // The first try may only find out that its path is dishonest.
  for (let tries = 0; tries < 2 && !pixels; tries++) {
    const batch = new Batch(context, true);
    batch.readPixels({ width, height }, GL.RGBA, GL.UNSIGNED_BYTE, null, (data) => {
      pixels = data as Uint8Array;
      return true;
    });
    batch.close();
  }
  return pixels;
}

export const hasTriedBlockingReads = ({ gl }: Context): boolean => honesty.get(gl)?.direct !== undefined;

/** Those whose fences have yet to pass, oldest first. */
export const batchesOf = shadowState((_: Context): Batch[] => []);

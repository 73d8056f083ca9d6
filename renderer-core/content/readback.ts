import type { Context } from '../context.ts';
import * as GL from '../gl/constants.ts';
import { type Driver, isAlive } from '../gl/driver.ts';
import { arrayFor, type NumberArray, type NumberArrayConstructor, pixelBytes } from '../gl/pixel-types.ts';
import { timing } from '../platform.ts';
import type { Buffer } from '../resources/buffers.ts';
import { deleteQuietly } from '../resources/link.ts';
import type { Content } from './content.ts';
import type { Revision } from './redo/log.ts';

/** Put at the end of each destination. If it is still there afterwards, GL refused the read. */
const UNREAD = new Uint8Array([0xa7, 0x1d, 0xc3, 0x5e]);

/** Takes what was read, and says whether it was kept. */
type Receiver = (data: NumberArray) => boolean;

interface Read {
  size: number;
  array: NumberArrayConstructor;
  data?: Uint8Array;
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
  private fence: WebGLSync | null = null;
  bytes = 0;

  constructor(
    private readonly context: Context,
    private readonly blocking = !context.webgl2 || context.shadow.avoidsFences,
  ) {
    this.gl = context.gl;
  }

  private add(
    target: number,
    size: number,
    array: NumberArrayConstructor,
    content: Content | null,
    receive: Receiver,
  ): Read {
    const { gl } = this;
    const revision = content?.dirty ? this.context.shadow.redo.present(content) : null;
    const read: Read = { size, array, content, version: content?.version ?? 0, revision, receive };
    const mark = size < UNREAD.length ? UNREAD.subarray(0, 0) : UNREAD;
    if (this.blocking) {
      read.data = new Uint8Array(size);
      read.data.set(mark, size - mark.length);
    } else {
      read.staging = gl.createBuffer();
      gl.bindBuffer(target, read.staging);
      gl.bufferData(target, size, GL.STREAM_READ);
      gl.bufferSubData(target, size - mark.length, mark);
    }
    this.reads.push(read);
    this.bytes += size;
    return read;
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
    const { data, array } = this.add(
      GL.PIXEL_PACK_BUFFER,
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
    // A buffer cannot be read while the bound feedback object has it.
    const neutral = gl.createTransformFeedback();
    gl.bindTransformFeedback(GL.TRANSFORM_FEEDBACK, neutral);
    gl.bindBuffer(GL.COPY_READ_BUFFER, backing);
    const { data } = this.add(GL.COPY_WRITE_BUFFER, content.size, Uint8Array, content, receive);
    if (data) gl.getBufferSubData(GL.COPY_READ_BUFFER, 0, data);
    else gl.copyBufferSubData(GL.COPY_READ_BUFFER, GL.COPY_WRITE_BUFFER, 0, 0, content.size);
    deleteQuietly(gl, 'deleteTransformFeedback', neutral);
  }

  close(): void {
    const { gl, context } = this;
    if (!this.reads.length) return;
    if (this.blocking) this.finish();
    else {
      this.fence = gl.fenceSync(GL.SYNC_GPU_COMMANDS_COMPLETE, 0);
      gl.flush();
      context.shadow.batches.push(this);
    }
  }

  get ready(): boolean {
    const passed = !!this.fence && this.gl.getSyncParameter(this.fence, GL.SYNC_STATUS) === GL.SIGNALED;
    if (!passed) this.context.progress.noteWait(this.takenAt, false);
    return passed;
  }

  finish(): void {
    const { gl } = this;
    for (const read of this.reads) {
      if (!read.staging) continue;
      read.data = new Uint8Array(read.size);
      gl.bindBuffer(GL.COPY_READ_BUFFER, read.staging);
      gl.getBufferSubData(GL.COPY_READ_BUFFER, 0, read.data);
      deleteQuietly(gl, 'deleteBuffer', read.staging);
    }
    if (this.fence) deleteQuietly(gl, 'deleteSync', this.fence);
    const alive = isAlive(gl);
    if (alive || this.blocking) this.context.progress.noteWait(this.takenAt, alive);
    // What a dying GPU process returns must never replace a good copy.
    if (alive) for (const read of this.reads) this.deliver(read);
  }

  private deliver({ data, size, array, content, version, revision, receive }: Read): void {
    const current = content?.version === version;
    // Overtaken by an upload, it is of no use; overtaken by the GPU, it is a checkpoint.
    if (!data || (content && !current && !content.dirty)) return;
    const kept =
      !UNREAD.every((byte, index) => data[size - UNREAD.length + index] === byte) && receive(new array(data.buffer));
    if (!content) return;
    if (kept) content.overBudget = false;
    if (kept && revision) this.context.shadow.redo.noteCopied(revision);
    else if (kept && content.dirty) content.copiedRevision = null;
    if (!kept) this.context.shadow.unsaved.delete(content);
    else if (current) content.markSaved();
    else content.dirtySince = this.takenAt;
  }
}

import { shadowState } from '../../lifecycle/gpu.ts';
import { isTestPattern, PATTERN_SIDE, testPattern } from '../../platform/scratch-canvas.ts';
import { timing } from '../../platform/timing.ts';
import { type Box, byteRange } from '../gl/box.ts';
import * as GL from '../gl/constants.ts';
import { type Driver, isAlive } from '../gl/driver.ts';
import type { Format } from '../gl/formats.ts';
import { deleteBoundFeedback, deleteQuietly } from '../gl/link.ts';
import { type NumberArray, pixelBytes, viewAs } from '../gl/pixel-types.ts';
import { type Buffer, buffersOf } from '../shadow/buffers.ts';
import { type Content, copiesOf } from '../shadow/content.ts';
import type { Context } from '../track/context.ts';
import { Delivery } from './delivery.ts';
import { progressOf } from './progress.ts';
import { fillScratch, withScratchTexture } from './scratch-texture.ts';
import { type SetAside, setAside } from './set-aside.ts';
import { type Conversion, markFor, type Pull, Transfer } from './transfer.ts';

/** What one slice of background work takes from the GPU, which the page waits for. */
export const SLICE_BYTES = 4 * 2 ** 20;

/** Takes the bytes of each box, and says whether they were kept. */
type Receiver = (...data: Uint8Array[]) => boolean;

/** Pixels straight into an array, pixels by way of a buffer, and a buffer's own bytes. */
type Path = 'direct' | 'staged' | 'buffer';

/**
 * To defeat fingerprinting, a browser or an extension may falsify any of the paths. The first batch to use one also
 * reads a known pattern through it, which settles whether it is honest.
 */
const honesty = new WeakMap<Driver, Partial<Record<Path, boolean>>>();

interface Read {
  path: Path;
  transfers: Transfer[];
  delivery: Delivery | null;
  receive: Receiver;
}

type Size = Pick<Box, 'width' | 'height'>;

interface PixelOptions {
  /** Only these are read. */
  parts?: Box[];
  convert?: Conversion;
  /** The image's own. With it, a read that would block for long can be put off. */
  format?: Format;
}

/**
 * Reads that are taken together, under `borrow`. In WebGL 2 they go to staging buffers and are fetched after a
 * fence, so nothing waits for the GPU. WebGL 1 can only block, so it sets a large image aside to read in slices.
 */
export class Batch {
  private readonly reads: Read[] = [];
  /** For what holds the bytes on the GPU meanwhile. */
  private readonly releases: (() => void)[] = [];
  private readonly blocking: boolean;
  readonly takenAt = timing.now();
  private readonly gl: Driver;
  private readonly honest: Partial<Record<Path, boolean>>;
  private readonly pixelPath: Path;
  private fence: WebGLSync | null = null;
  private isPutOff = false;
  /** How many of the last reads are of the pattern. */
  private tests = 0;
  bytes = 0;

  constructor(
    private readonly context: Context,
    /** `close` delivers everything, however long that takes. */
    private readonly atOnce = false,
  ) {
    const blocking = atOnce || !context.webgl2 || buffersOf(context).avoidsFences;
    this.blocking = blocking;
    this.gl = context.gl;
    this.honest = honesty.get(this.gl) ?? {};
    honesty.set(this.gl, this.honest);
    const paths: Path[] = !context.webgl2 ? ['direct'] : blocking ? ['direct', 'staged'] : ['staged', 'direct'];
    this.pixelPath = paths.find((path) => this.honest[path] !== false) ?? paths[0];
  }

  private add(
    path: Path,
    content: Content | null,
    parts: Box[] | undefined,
    receive: Receiver,
  ): Transfer[] | undefined {
    if (this.honest[path] === false) {
      // Content that cannot be read truly keeps no copy, so a loss reports it.
      if (content) copiesOf(this.context).unsaved.delete(content);
      return;
    }
    const transfers: Transfer[] = [];
    this.reads.push({ path, transfers, receive, delivery: content && new Delivery(content, !!parts, this.takenAt) });
    return transfers;
  }

  /** Has `fill` write a staging buffer at the target, and returns how to get at its bytes. */
  private stage(target: number, size: number, fill: () => void): Pull {
    const { gl } = this;
    const staging = gl.createBuffer();
    const mark = markFor(size);
    this.releases.push(() => deleteQuietly(gl, 'deleteBuffer', staging));
    gl.bindBuffer(target, staging);
    // Chromium warns of a buffer that is meant for reading and is read without a fence.
    gl.bufferData(target, size, this.blocking ? GL.STREAM_COPY : GL.STREAM_READ);
    gl.bufferSubData(target, size - mark.length, mark);
    fill();
    gl.bindBuffer(target, null);
    return (offset, into) => {
      gl.bindBuffer(GL.COPY_READ_BUFFER, staging);
      gl.getBufferSubData(GL.COPY_READ_BUFFER, offset, into);
    };
  }

  /** Reads the bound framebuffer. */
  readPixels(
    { width, height }: Size,
    layout: number,
    type: number,
    content: Content | null,
    receive: Receiver,
    { parts, convert, format }: PixelOptions = {},
  ): void {
    const { gl, pixelPath } = this;
    const transfers = this.add(pixelPath, content, parts, receive);
    if (!transfers) return;
    for (const box of parts ?? [{ x: 0, y: 0, width, height }]) {
      const rowBytes = box.width * pixelBytes(layout, type);
      const size = rowBytes * box.height;
      const readRows = ({ x, y }: Pick<Box, 'x' | 'y'>, offset: number, length: number, into: NumberArray | 0): void =>
        gl.readPixels(x, y + offset / rowBytes, box.width, length / rowBytes, layout, type, into as Uint8Array);
      let aside: SetAside | undefined;
      const direct: Pull = (offset, into) => {
        if (aside) gl.bindFramebuffer(GL.FRAMEBUFFER, aside.framebuffer);
        readRows(aside ? { x: 0, y: 0 } : box, offset, into.length, viewAs(type, into));
      };
      const isStaged = pixelPath === 'staged';
      const pull = isStaged ? this.stage(GL.PIXEL_PACK_BUFFER, size, () => readRows(box, 0, size, 0)) : direct;
      const transfer = new Transfer(size, rowBytes, pull, convert);
      transfers.push(transfer);
      this.bytes += transfer.cost;
      if (isStaged) continue;
      if (format && !this.atOnce && this.bytes > SLICE_BYTES) aside = setAside(this.context, format, box);
      if (!aside) transfer.fetch(Number.POSITIVE_INFINITY);
      else {
        this.releases.push(aside.release);
        this.isPutOff = true;
      }
    }
  }

  readBuffer({ backing, content }: Buffer, parts: Box[] | undefined, receive: Receiver): void {
    const { gl } = this;
    const transfers = this.add('buffer', content, parts, receive);
    if (!transfers) return;
    // A buffer cannot be read while the bound feedback object has it.
    const neutral = gl.createTransformFeedback();
    gl.bindTransformFeedback(GL.TRANSFORM_FEEDBACK, neutral);
    gl.bindBuffer(GL.COPY_READ_BUFFER, backing);
    for (const range of parts ?? [content.extent]) transfers.push(this.readBoundBuffer(range));
    deleteBoundFeedback(gl, neutral);
  }

  private readBoundBuffer({ x: start, width: size }: Box): Transfer {
    const { gl, blocking } = this;
    const direct: Pull = (_, into) => gl.getBufferSubData(GL.COPY_READ_BUFFER, start, into);
    const copy = (): void => gl.copyBufferSubData(GL.COPY_READ_BUFFER, GL.COPY_WRITE_BUFFER, start, 0, size);
    const transfer = new Transfer(size, 1, blocking ? direct : this.stage(GL.COPY_WRITE_BUFFER, size, copy));
    this.bytes += size;
    if (blocking) transfer.fetch(size);
    return transfer;
  }

  /** Reads the pattern through a path. It is judged before the other reads are delivered. */
  private addTest(path: Path): void {
    const { gl, context } = this;
    const pattern = testPattern();
    if (path === 'buffer') {
      const source = gl.createBuffer();
      gl.bindBuffer(GL.COPY_READ_BUFFER, source);
      gl.bufferData(GL.COPY_READ_BUFFER, pattern, GL.STATIC_DRAW);
      this.add(path, null, undefined, isTestPattern)?.push(this.readBoundBuffer(byteRange(0, pattern.length)));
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
    if (!this.blocking) {
      this.fence = gl.fenceSync(GL.SYNC_GPU_COMMANDS_COMPLETE, 0);
      gl.flush();
    }
    if (this.blocking && !this.isPutOff) this.finish();
    else {
      batchesOf(context).push(this);
      if (this.blocking) context.clock.hurry();
    }
  }

  get ready(): boolean {
    const passed =
      this.blocking || (!!this.fence && this.gl.getSyncParameter(this.fence, GL.SYNC_STATUS) === GL.SIGNALED);
    if (!passed) progressOf(this.context).noteWait(this.takenAt, false);
    return passed;
  }

  /** Fetches at most so many bytes. Returns whether it has them all. */
  fetch(most: number): boolean {
    const pending = this.reads.flatMap(({ transfers }) => transfers).filter(({ state }) => state === 'pending');
    let room = most;
    for (const transfer of pending) {
      if (room <= 0) return false;
      const { cost } = transfer;
      transfer.fetch(room);
      room -= cost;
    }
    return pending.every(({ state }) => state !== 'pending');
  }

  finish(): void {
    const { gl } = this;
    this.fetch(Number.POSITIVE_INFINITY);
    for (const release of this.releases) release();
    if (this.fence) deleteQuietly(gl, 'deleteSync', this.fence);
    const alive = isAlive(gl);
    if (alive || (this.blocking && !this.isPutOff)) progressOf(this.context).noteWait(this.takenAt, alive);
    // What a dying GPU process returns must never replace a good copy.
    if (!alive) return;
    for (const read of this.reads.splice(this.reads.length - this.tests)) this.honest[read.path] = handOn(read);
    // What came by a dishonest path stays unsaved, and the next batch takes another.
    for (const read of this.reads) {
      if (!this.honest[read.path]) continue;
      if (read.delivery) read.delivery.complete(() => handOn(read));
      else handOn(read);
    }
  }
}

const handOn = ({ transfers, receive }: Read): boolean =>
  transfers.every(({ state }) => state === 'done') && receive(...transfers.map(({ data }) => data as Uint8Array));

/** Under `borrow`: the bound 8-bit framebuffer's pixels, at once. Undefined if no honest path gives them. */
export function readNow(context: Context, width: number, height: number): Uint8Array | undefined {
  let pixels: Uint8Array | undefined;
  // The first try may only find out that its path is dishonest.
  for (let tries = 0; tries < 2 && !pixels; tries++) {
    const batch = new Batch(context, true);
    batch.readPixels({ width, height }, GL.RGBA, GL.UNSIGNED_BYTE, null, (data) => {
      pixels = data;
      return true;
    });
    batch.close();
  }
  return pixels;
}

export const hasTriedBlockingReads = ({ gl }: Context): boolean => honesty.get(gl)?.direct !== undefined;

/** Those that have yet to be fetched, oldest first. */
export const batchesOf = shadowState((_: Context): Batch[] => []);

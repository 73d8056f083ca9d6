import { shadowState } from '../../lifecycle/gpu.ts';
import { isTestPattern, PATTERN_SIDE, testPattern } from '../../platform/scratch-canvas.ts';
import { timing } from '../../platform/timing.ts';
import { areaOf, type Box, byteRange, type Size } from '../gl/box.ts';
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
import { type Honesty, honestyOf, type Path, pixelPathFor } from './read-paths.ts';
import { fillScratch, withScratchTexture } from './scratch-texture.ts';
import { type SetAside, setAside } from './set-aside.ts';
import { type Conversion, costOf, markFor, type Pull, Transfer } from './transfer.ts';

/** What one slice of background work takes from the GPU, which the page waits for. */
export const SLICE_BYTES = 4 * 2 ** 20;

/** Takes the bytes of each box, and says whether they were kept. */
type Receiver = (...data: Uint8Array[]) => boolean;

interface Read {
  path: Path;
  transfers: Transfer[];
  isPartial: boolean;
  delivery: Delivery | null;
  receive: Receiver;
}

/** What `readPixels` is asked for, and what becomes of it. */
export interface PixelForm {
  layout: number;
  type: number;
  convert?: Conversion;
}

export const BYTES: PixelForm = { layout: GL.RGBA, type: GL.UNSIGNED_BYTE };

/** A small read, whose bytes say which parts of an image a second one is to take. */
export interface TwoRounds {
  first: { size: Size; form: PixelForm };
  /** Gets no bytes if GL refused the first read. Undefined is for all of the image. */
  choose(bytes: Uint8Array | undefined): Box[] | undefined;
  form: PixelForm;
  receive: Receiver;
}

const wholeOf = ({ width, height }: Size): Box => ({ x: 0, y: 0, width, height });

interface PixelOptions {
  /** Only these are read. */
  parts?: Box[];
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
  /** Each runs once all that was asked for has come, and asks for more. */
  private readonly nextRounds: (() => void)[] = [];
  private readonly transfers: Transfer[] = [];
  private blocking: boolean;
  private readonly takenAt = timing.now();
  /** When its present round began. */
  askedAt = this.takenAt;
  private readonly gl: Driver;
  private readonly honest: Honesty;
  private readonly pixelPath: Path;
  private fence: WebGLSync | null = null;
  private isPutOff = false;
  /** How many of the last reads are of the pattern. */
  private tests = 0;
  bytes = 0;

  constructor(
    private readonly context: Context,
    /** `close` delivers everything, however long that takes. */
    readonly atOnce = false,
  ) {
    this.blocking = atOnce || !context.webgl2 || buffersOf(context).avoidsFences;
    this.gl = context.gl;
    this.honest = honestyOf(context);
    this.pixelPath = pixelPathFor(context, this.blocking);
  }

  private add(path: Path, content: Content | null, parts: Box[] | undefined, receive: Receiver): Read | undefined {
    if (this.honest[path] === false) {
      // Content that cannot be read truly keeps no copy, so a loss reports it.
      if (content) copiesOf(this.context).unsaved.delete(content);
      return;
    }
    const delivery = content && new Delivery(content, this.takenAt);
    const read = { path, transfers: [], isPartial: !!parts, receive, delivery };
    this.reads.push(read);
    return read;
  }

  private begin(transfer: Transfer): Transfer {
    this.transfers.push(transfer);
    this.bytes += transfer.cost;
    return transfer;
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

  /** Begins on a box of the bound framebuffer. One that is `steady` holds still, so a blocking read of it can wait. */
  private readBox(
    { x, y, width, height }: Box,
    { layout, type, convert }: PixelForm,
    steady?: WebGLFramebuffer,
  ): Transfer {
    const { gl } = this;
    const rowBytes = width * pixelBytes(layout, type);
    const size = rowBytes * height;
    const readRows = (offset: number, length: number, into: NumberArray | 0): void => {
      if (steady) gl.bindFramebuffer(GL.FRAMEBUFFER, steady);
      gl.readPixels(x, y + offset / rowBytes, width, length / rowBytes, layout, type, into as Uint8Array);
    };
    const isStaged = this.pixelPath === 'staged';
    const pull: Pull = isStaged
      ? this.stage(GL.PIXEL_PACK_BUFFER, size, () => readRows(0, size, 0))
      : (offset, into) => readRows(offset, into.length, viewAs(type, into));
    const transfer = this.begin(new Transfer(size, rowBytes, pull, convert));
    if (!isStaged && !steady) transfer.fetch(Number.POSITIVE_INFINITY);
    return transfer;
  }

  private holdUntilLater({ release }: SetAside): void {
    this.releases.push(release);
    this.isPutOff = true;
  }

  /** Sets the box aside if a read of it would block for more than a slice. */
  private putOff(box: Box, { layout, type, convert }: PixelForm, format: Format): SetAside | undefined {
    const cost = costOf(areaOf(box) * pixelBytes(layout, type), convert);
    if (this.pixelPath === 'staged' || this.atOnce || this.bytes + cost <= SLICE_BYTES) return;
    const aside = setAside(this.context, format, box);
    if (aside) this.holdUntilLater(aside);
    return aside;
  }

  /** Reads the bound framebuffer. */
  readPixels(
    size: Size,
    form: PixelForm,
    content: Content | null,
    receive: Receiver,
    { parts, format }: PixelOptions = {},
  ): void {
    const read = this.add(this.pixelPath, content, parts, receive);
    if (!read) return;
    for (const box of parts ?? [wholeOf(size)]) {
      const aside = format && this.putOff(box, form, format);
      read.transfers.push(this.readBox(aside ? wholeOf(box) : box, form, aside?.framebuffer));
    }
  }

  /** The first round reads the bound framebuffer, and the second the image as it was set aside. */
  readInTwoRounds(image: Content, aside: SetAside, { first, choose, form, receive }: TwoRounds): void {
    const read = this.add(this.pixelPath, image, undefined, receive);
    if (!read) {
      aside.release();
      return;
    }
    const guide = this.readBox(wholeOf(first.size), first.form);
    this.holdUntilLater(aside);
    // The GPU goes over all of it.
    this.bytes += image.bytes;
    this.nextRounds.push(() => {
      const parts = choose(guide.state === 'done' ? guide.data : undefined);
      read.isPartial = !!parts;
      read.transfers = (parts ?? [image.extent]).map((box) => this.readBox(box, form, aside.framebuffer));
    });
  }

  readBuffer({ backing, content }: Buffer, parts: Box[] | undefined, receive: Receiver): void {
    const { gl } = this;
    const read = this.add('buffer', content, parts, receive);
    if (!read) return;
    // A buffer cannot be read while the bound feedback object has it.
    const neutral = gl.createTransformFeedback();
    gl.bindTransformFeedback(GL.TRANSFORM_FEEDBACK, neutral);
    gl.bindBuffer(GL.COPY_READ_BUFFER, backing);
    for (const range of parts ?? [content.extent]) read.transfers.push(this.readBoundBuffer(range));
    deleteBoundFeedback(gl, neutral);
  }

  private readBoundBuffer({ x: start, width: size }: Box): Transfer {
    const { gl, blocking } = this;
    const direct: Pull = (_, into) => gl.getBufferSubData(GL.COPY_READ_BUFFER, start, into);
    const copy = (): void => gl.copyBufferSubData(GL.COPY_READ_BUFFER, GL.COPY_WRITE_BUFFER, start, 0, size);
    const transfer = this.begin(
      new Transfer(size, 1, blocking ? direct : this.stage(GL.COPY_WRITE_BUFFER, size, copy)),
    );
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
      this.add(path, null, undefined, isTestPattern)?.transfers.push(
        this.readBoundBuffer(byteRange(0, pattern.length)),
      );
      deleteQuietly(gl, 'deleteBuffer', source);
    } else {
      const size = { width: PATTERN_SIDE, height: PATTERN_SIDE };
      withScratchTexture(
        context,
        () => fillScratch(context, PATTERN_SIDE, PATTERN_SIDE, pattern),
        () => this.readPixels(size, BYTES, null, isTestPattern),
      );
    }
  }

  private setFence(): void {
    const { gl } = this;
    if (this.blocking) return;
    if (this.fence) deleteQuietly(gl, 'deleteSync', this.fence);
    this.fence = gl.fenceSync(GL.SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl.flush();
  }

  close(): void {
    const { context, reads } = this;
    if (!reads.length) return;
    const untested = [...new Set(reads.map(({ path }) => path))].filter((path) => this.honest[path] === undefined);
    for (const path of untested) this.addTest(path);
    this.tests = untested.length;
    this.setFence();
    if (this.blocking && !this.isPutOff) {
      this.fetch(Number.POSITIVE_INFINITY);
      this.finish();
    } else {
      batchesOf(context).push(this);
      if (this.blocking) context.clock.hurry();
    }
  }

  get ready(): boolean {
    const passed =
      this.blocking || (!!this.fence && this.gl.getSyncParameter(this.fence, GL.SYNC_STATUS) === GL.SIGNALED);
    if (!passed) progressOf(this.context).noteWait(this.askedAt, false);
    return passed;
  }

  /** Fetches at most so many bytes. Returns whether it has them all. */
  fetch(most: number): boolean {
    const pending = this.transfers.filter(({ state }) => state === 'pending');
    let room = most;
    for (const transfer of pending) {
      if (room <= 0) return false;
      const { cost } = transfer;
      transfer.fetch(room);
      room -= cost;
    }
    if (pending.some(({ state }) => state === 'pending')) return false;
    if (!this.nextRounds.length) return true;
    this.askedAt = timing.now();
    this.blocking ||= buffersOf(this.context).avoidsFences;
    for (const round of this.nextRounds.splice(0)) round();
    this.setFence();
    return false;
  }

  finish(): void {
    const { gl } = this;
    for (const release of this.releases) release();
    if (this.fence) deleteQuietly(gl, 'deleteSync', this.fence);
    const alive = isAlive(gl);
    if (alive || (this.blocking && !this.isPutOff)) progressOf(this.context).noteWait(this.askedAt, alive);
    // What a dying GPU process returns must never replace a good copy.
    if (!alive) return;
    for (const read of this.reads.splice(this.reads.length - this.tests)) this.honest[read.path] = handOn(read);
    // What came by a dishonest path stays unsaved, and the next batch takes another.
    for (const read of this.reads) {
      if (!this.honest[read.path]) continue;
      if (read.delivery) read.delivery.complete(read.isPartial, () => handOn(read));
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
    batch.readPixels({ width, height }, BYTES, null, (data) => {
      pixels = data;
      return true;
    });
    batch.close();
  }
  return pixels;
}

/** Those that have yet to be fetched, oldest first. */
export const batchesOf = shadowState((_: Context): Batch[] => []);

import type { PendingThumbnail } from '../../diagnosis/camera.ts';
import { LONGEST_SIDE } from '../../diagnosis/thumbnail.ts';
import { timing } from '../../platform/timing.ts';
import { progressOf } from '../content/progress.ts';
import * as GL from '../gl/constants.ts';
import { type Driver, isAlive } from '../gl/driver.ts';
import { deleteQuietly } from '../gl/link.ts';
import { buffersOf } from '../shadow/buffers.ts';
import { framebuffersOf } from '../shadow/framebuffers.ts';
import { canvasSettingsOf, pixelStore } from '../shadow/state.ts';
import type { Context } from '../track/context.ts';

const PACKING = [GL.PACK_ALIGNMENT, GL.PACK_ROW_LENGTH, GL.PACK_SKIP_PIXELS, GL.PACK_SKIP_ROWS];

/** The first and third bytes of a word, and what rounds a quarter of each. */
const EVEN = 0x00ff00ff;
const HALVES = 0x00020002;

/** Turns GL's rows into a thumbnail, averaging four samples for each pixel. */
function shrink({ attributes }: Context, pixels: Uint8Array, width: number, height: number): ImageData {
  const step = Math.max(1, width / LONGEST_SIDE, height / LONGEST_SIDE);
  const image = new ImageData(Math.round(width / step) || 1, Math.round(height / step) || 1);
  const at = (position: number, side: number): number => Math.min(side - 1, Math.floor(position * step));
  const words = new Int32Array(pixels.buffer);
  const shrunk = new Int32Array(image.data.buffer);
  const lefts = Int32Array.from({ length: image.width }, (_, x) => at(x + 0.25, width));
  const rights = Int32Array.from({ length: image.width }, (_, x) => at(x + 0.75, width));
  for (let y = image.height - 1, out = 0; y >= 0; y--) {
    const [lower, upper] = [at(y + 0.25, height) * width, at(y + 0.75, height) * width];
    for (let x = 0; x < lefts.length; x++, out++) {
      const a = words[lower + lefts[x]];
      const b = words[lower + rights[x]];
      const c = words[upper + lefts[x]];
      const d = words[upper + rights[x]];
      // Two channels are summed at once, each in its half of a word.
      const redBlue = (a & EVEN) + (b & EVEN) + (c & EVEN) + (d & EVEN);
      const greenAlpha = ((a >> 8) & EVEN) + ((b >> 8) & EVEN) + ((c >> 8) & EVEN) + ((d >> 8) & EVEN);
      shrunk[out] = (((redBlue + HALVES) >> 2) & EVEN) | ((((greenAlpha + HALVES) >> 2) & EVEN) << 8);
      const alpha = greenAlpha >> 16;
      if (!alpha || alpha === 1020 || !attributes.premultipliedAlpha) continue;
      image.data[out * 4] = ((redBlue & 0xffff) * 255) / alpha;
      image.data[out * 4 + 1] = ((greenAlpha & 0xffff) * 255) / alpha;
      image.data[out * 4 + 2] = ((redBlue >> 16) * 255) / alpha;
    }
  }
  return image;
}

/** Runs `work` with a binding changed. The driver is asked for the old one, since it knows of objects that we do not. */
function withBound(
  gl: Driver,
  method: string,
  target: number,
  pname: number,
  object: object | null,
  work: () => void,
): void {
  const old = gl.getParameter(pname);
  gl[method](target, object);
  work();
  gl[method](target, old);
}

const withPackBuffer = (gl: Driver, buffer: WebGLBuffer | null, work: () => void): void =>
  withBound(gl, 'bindBuffer', GL.PIXEL_PACK_BUFFER, GL.PIXEL_PACK_BUFFER_BINDING, buffer, work);

/**
 * Reads the drawing buffer. WebGL 2 shrinks it on the GPU and need not wait; WebGL 1 can do neither. `drawImage` would
 * be simpler, but once Chromium has copied a WebGL canvas, every copy that the page makes after a GPU crash is blank.
 */
export function takeThumbnail(context: Context, wait: boolean): PendingThumbnail | undefined {
  const { gl, webgl2, driverId, attributes } = context;
  const progress = progressOf(context);
  const askedAt = timing.now();
  const fullWidth: number = gl['get drawingBufferWidth']();
  const fullHeight: number = gl['get drawingBufferHeight']();
  const format = canvasSettingsOf(context).get('drawingBufferStorage')?.[0] ?? GL.RGBA8;
  if (
    !fullWidth ||
    !context.seenFromStart ||
    format !== GL.RGBA8 ||
    framebuffersOf(context).defaultFramebuffer.readBuffer === GL.NONE
  )
    return;
  const level = webgl2 ? Math.max(0, Math.floor(Math.log2(Math.max(fullWidth, fullHeight) / LONGEST_SIDE))) : 0;
  const width = fullWidth >> level || 1;
  const height = fullHeight >> level || 1;
  const size = width * height * 4;
  const staging = webgl2 && !wait && !buffersOf(context).avoidsFences ? gl.createBuffer() : null;
  const direct = staging ? null : new Uint8Array(size);

  const read = (): void => {
    const changed = PACKING.filter((pname) => pixelStore(context, pname) !== (pname === GL.PACK_ALIGNMENT ? 4 : 0));
    for (const pname of changed) gl.pixelStorei(pname, +(pname === GL.PACK_ALIGNMENT));
    if (staging) gl.bufferData(GL.PIXEL_PACK_BUFFER, size, GL.STREAM_READ);
    gl.readPixels(0, 0, width, height, GL.RGBA, GL.UNSIGNED_BYTE, (direct ?? 0) as Uint8Array);
    for (const pname of changed) gl.pixelStorei(pname, pixelStore(context, pname));
  };
  const readShrunk = (): void => {
    const texture = gl.createTexture();
    const framebuffer = gl.createFramebuffer();
    withBound(gl, 'bindTexture', GL.TEXTURE_2D, GL.TEXTURE_BINDING_2D, texture, () => {
      gl.copyTexImage2D(GL.TEXTURE_2D, 0, attributes.alpha ? GL.RGBA8 : GL.RGB8, 0, 0, fullWidth, fullHeight, 0);
      gl.generateMipmap(GL.TEXTURE_2D);
    });
    gl.bindFramebuffer(GL.READ_FRAMEBUFFER, framebuffer);
    gl.framebufferTexture2D(GL.READ_FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, texture, level);
    read();
    deleteQuietly(gl, 'deleteFramebuffer', framebuffer);
    deleteQuietly(gl, 'deleteTexture', texture);
  };
  if (webgl2) {
    withBound(gl, 'bindFramebuffer', GL.READ_FRAMEBUFFER, GL.READ_FRAMEBUFFER_BINDING, null, () =>
      withPackBuffer(gl, staging, level ? readShrunk : read),
    );
  } else withBound(gl, 'bindFramebuffer', GL.FRAMEBUFFER, GL.FRAMEBUFFER_BINDING, null, read);

  const fence = staging && gl.fenceSync(GL.SYNC_GPU_COMMANDS_COMPLETE, 0);
  if (fence) gl.flush();
  const discard = (): void => {
    if (!staging || context.driverId !== driverId) return;
    deleteQuietly(gl, 'deleteBuffer', staging);
    deleteQuietly(gl, 'deleteSync', fence);
  };
  return {
    discard,
    isReady() {
      const ready = !fence || gl.getSyncParameter(fence, GL.SYNC_STATUS) !== GL.UNSIGNALED;
      if (!ready) progress.noteWait(askedAt, false);
      return ready;
    },
    read() {
      const pixels = direct ?? new Uint8Array(size);
      if (staging) withPackBuffer(gl, staging, () => gl.getBufferSubData(GL.PIXEL_PACK_BUFFER, 0, pixels));
      discard();
      // A dead GPU process answers with zeros.
      const alive = pixels.some(Boolean) || isAlive(gl);
      if (alive || direct) progress.noteWait(askedAt, alive);
      return alive ? shrink(context, pixels, width, height) : undefined;
    },
  };
}

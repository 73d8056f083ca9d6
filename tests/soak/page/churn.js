import { contextOn, draw, link, noise, targetWithDepth, triangle } from './objects.js';

const SIDE = 8;
const LIFETIME = 10;
const PIXELS = noise(SIDE);
const gl = contextOn(SIDE);
const atlas = kit.image(gl, null, 64);
const alive = [];
let program;

function frame(number) {
  if (number % 500 === 0) {
    gl.deleteProgram(program);
    program = link(gl, 'texture2D(a, v) * tint');
  }
  const made = { ...triangle(gl), ...targetWithDepth(gl, SIDE), upload: kit.image(gl, PIXELS, SIDE) };
  gl.bufferSubData(gl.ARRAY_BUFFER, 0, kit.TRIANGLE);
  gl.bindTexture(gl.TEXTURE_2D, atlas);
  gl.texSubImage2D(gl.TEXTURE_2D, 0, number % 53, number % 47, SIDE, SIDE, gl.RGBA, gl.UNSIGNED_BYTE, PIXELS);
  gl.uniform4f(gl.getUniformLocation(program, 'tint'), 1, 1, 1, 1);
  draw(gl, made.framebuffer, made.upload);
  draw(gl, null, made.texture);
  made.fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
  if (alive.push(made) <= LIFETIME) return;
  const old = alive.shift();
  // Some pages leave their objects to the collector.
  if (number % 20 === 0) return;
  for (const handle of Object.values(old))
    gl[`delete${handle[Symbol.toStringTag].replace(/^WebGL|Object$/g, '')}`](handle);
}

let frames = 0;

/** A frame is a task here, not an animation frame: at 60 a second the full run would take half an hour. */
globalThis.churn = async (count) => {
  for (let left = count; left > 0; left--) await scheduler.postTask(() => frame(frames++), { priority: 'background' });
  return gl.getError();
};

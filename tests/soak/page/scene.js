import { CORNERS, contextOn, draw, link, noise, target, texture, triangle } from './gl.js';

/** A scene with no loss handling that draws the same picture on every frame: an upload, a bake and a second pass. */
const SIDE = 64;
const gl = contextOn(SIDE);
document.body.append(gl.canvas);
gl.enable(gl.DEPTH_TEST);
triangle(gl);
const [baked, pass] = [target(gl, SIDE), target(gl, SIDE)];
const uploaded = texture(gl, SIDE, noise(SIDE));
gl.deleteProgram(link(gl, 'vec4(sin(v * 9.), 0, 1)'));
draw(gl, baked.framebuffer);

const program = link(gl, '(texture2D(a, v) + texture2D(b, v * .5)) * tint');
const tint = gl.getUniformLocation(program, 'tint');
gl.uniform1i(gl.getUniformLocation(program, 'b'), 1);

requestAnimationFrame(function frame() {
  requestAnimationFrame(frame);
  if (globalThis.resting) return;
  gl.bufferSubData(gl.ARRAY_BUFFER, 0, CORNERS);
  gl.uniform4f(tint, 0.5, 0.6, 0.7, 1);
  draw(gl, pass.framebuffer, uploaded, baked.image);
  draw(gl, null, pass.image, baked.image);
});

globalThis.gl = gl;

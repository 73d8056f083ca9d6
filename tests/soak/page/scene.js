import { contextOn, draw, link, noise, targetWithDepth, triangle } from './objects.js';

/** A scene with no loss handling that draws the same picture on every frame: an upload, a bake and a second pass. */
const SIDE = 64;
const gl = contextOn(SIDE);
document.body.append(gl.canvas);
gl.enable(gl.DEPTH_TEST);
triangle(gl);
const [baked, pass] = [targetWithDepth(gl, SIDE), targetWithDepth(gl, SIDE)];
const uploaded = kit.image(gl, noise(SIDE), SIDE);
gl.deleteProgram(link(gl, 'vec4(sin(v * 9.), 0, 1)'));
draw(gl, baked.framebuffer);

const program = link(gl, '(texture2D(a, v) + texture2D(b, v * .5)) * tint');
const tint = gl.getUniformLocation(program, 'tint');
gl.uniform1i(gl.getUniformLocation(program, 'b'), 1);

requestAnimationFrame(function frame() {
  requestAnimationFrame(frame);
  if (globalThis.resting) return;
  gl.bufferSubData(gl.ARRAY_BUFFER, 0, kit.TRIANGLE);
  gl.uniform4f(tint, 0.5, 0.6, 0.7, 1);
  draw(gl, pass.framebuffer, uploaded, baked.texture);
  draw(gl, null, pass.texture, baked.texture);
});

globalThis.gl = gl;

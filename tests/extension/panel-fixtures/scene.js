// Fills the canvas with green on every frame, and has no loss handling.
const gl = document.querySelector('canvas').getContext('webgl2');

const VERTEX = `#version 300 es
void main() { gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0, 0.0, 1.0); }`;

const FRAGMENT = `#version 300 es
#define SHADER_NAME tinted
precision highp float;
uniform vec3 tint;
uniform float frame;
out vec4 colour;
void main() { colour = vec4(tint.rgb, max(frame, 1.0)); }`;

const program = kit.link(gl, VERTEX, FRAGMENT);
const frameLocation = gl.getUniformLocation(program, 'frame');
gl.uniform3f(gl.getUniformLocation(program, 'tint'), 0, 1, 0);

let frame = 0;
(function draw() {
  gl.useProgram(program);
  gl.uniform1f(frameLocation, ++frame);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
  requestAnimationFrame(draw);
})();

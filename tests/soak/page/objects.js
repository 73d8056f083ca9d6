export const link = (gl, colour) =>
  kit.program(
    gl,
    `uniform sampler2D a, b; uniform vec4 tint; void main() { gl_FragColor = vec4((${colour}).rgb, 1); }`,
  );

export function triangle(gl) {
  const vertexArray = gl.createVertexArray();
  gl.bindVertexArray(vertexArray);
  return { vertexArray, buffer: kit.vertices(gl, kit.TRIANGLE, gl.DYNAMIC_DRAW) };
}

export const noise = (side) => kit.noise(side * side * 4);

export function targetWithDepth(gl, side) {
  const target = kit.target(gl, { side });
  const depth = gl.createRenderbuffer();
  gl.bindRenderbuffer(gl.RENDERBUFFER, depth);
  gl.renderbufferStorage(gl.RENDERBUFFER, gl.DEPTH_COMPONENT16, side, side);
  gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.RENDERBUFFER, depth);
  return { ...target, depth };
}

export function draw(gl, framebuffer, ...textures) {
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  textures.forEach((image, unit) => {
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, image);
  });
  gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
}

/** Outside the document. */
export function contextOn(side) {
  return Object.assign(document.createElement('canvas'), { width: side, height: side }).getContext('webgl2');
}

export function link(gl, colour) {
  const program = gl.createProgram();
  const sources = [
    [gl.VERTEX_SHADER, 'attribute vec2 p; varying vec2 v; void main() { v = p; gl_Position = vec4(p, 0, 1); }'],
    [
      gl.FRAGMENT_SHADER,
      `precision highp float; uniform sampler2D a, b; uniform vec4 tint; varying vec2 v;
       void main() { gl_FragColor = vec4((${colour}).rgb, 1); }`,
    ],
  ];
  for (const [stage, source] of sources) {
    const shader = gl.createShader(stage);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    gl.deleteShader(shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  return program;
}

export const CORNERS = new Float32Array([-1, -1, 3, -1, -1, 3]);

export function triangle(gl) {
  const [vertexArray, buffer] = [gl.createVertexArray(), gl.createBuffer()];
  gl.bindVertexArray(vertexArray);
  gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
  gl.bufferData(gl.ARRAY_BUFFER, CORNERS, gl.DYNAMIC_DRAW);
  gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
  gl.enableVertexAttribArray(0);
  return { vertexArray, buffer };
}

export const noise = (side) => Uint8Array.from({ length: side * side * 4 }, (_, index) => (index * index) % 251);

export function texture(gl, side, pixels = null) {
  const made = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, made);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, side, side, 0, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  return made;
}

export function target(gl, side) {
  const [image, framebuffer, depth] = [texture(gl, side), gl.createFramebuffer(), gl.createRenderbuffer()];
  gl.bindTexture(gl.TEXTURE_2D, null);
  gl.bindRenderbuffer(gl.RENDERBUFFER, depth);
  gl.renderbufferStorage(gl.RENDERBUFFER, gl.DEPTH_COMPONENT16, side, side);
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, image, 0);
  gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.RENDERBUFFER, depth);
  return { image, framebuffer, depth };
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

export function contextOn(side) {
  return Object.assign(document.createElement('canvas'), { width: side, height: side }).getContext('webgl2');
}

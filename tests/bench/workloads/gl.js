export function createContext(width, height) {
  const canvas = document.body.appendChild(Object.assign(document.createElement('canvas'), { width, height }));
  return canvas.getContext('webgl2', { antialias: false });
}

export function useProgram(gl, vertex, fragment) {
  const program = gl.createProgram();
  for (const [stage, source] of [
    [gl.VERTEX_SHADER, vertex],
    [gl.FRAGMENT_SHADER, `precision mediump float;${fragment}`],
  ]) {
    const shader = gl.createShader(stage);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  return program;
}

/** A vertex array, left bound, with two-component positions in attribute 0. */
export function createMesh(gl, positions) {
  const mesh = gl.createVertexArray();
  gl.bindVertexArray(mesh);
  const buffer = gl.createBuffer();
  gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
  gl.bufferData(gl.ARRAY_BUFFER, positions, gl.STATIC_DRAW);
  gl.enableVertexAttribArray(0);
  gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
  return mesh;
}

export function createTexture(gl, size, source = new Uint8Array(size * size * 4).fill(180)) {
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, size, size, 0, gl.RGBA, gl.UNSIGNED_BYTE, source);
  return texture;
}

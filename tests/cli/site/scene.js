const VERTEX = `attribute vec2 corner; uniform float turn; varying vec2 uv;
  void main() { uv = corner + 0.5; gl_Position = vec4(mat2(cos(turn), sin(turn), -sin(turn), cos(turn)) * corner, 0, 1); }`;
const FRAGMENT = `precision mediump float; uniform sampler2D tiles; varying vec2 uv;
  void main() { gl_FragColor = vec4(texture2D(tiles, uv).rgb, 1); }`;
const TILES = new Uint8Array([255, 90, 60, 255, 60, 220, 120, 255, 250, 210, 60, 255, 240, 240, 255, 255]);

function build(gl, tiles) {
  const program = gl.createProgram();
  for (const [stage, source] of [
    [gl.VERTEX_SHADER, VERTEX],
    [gl.FRAGMENT_SHADER, FRAGMENT],
  ]) {
    const shader = gl.createShader(stage);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([-0.5, -0.5, 0.5, -0.5, -0.5, 0.5, 0.5, 0.5]), gl.STATIC_DRAW);
  gl.enableVertexAttribArray(0);
  gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 2, 2, 0, gl.RGBA, gl.UNSIGNED_BYTE, tiles);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
  gl.clearColor(0.15, 0.3, 0.55, 1);
  return gl.getUniformLocation(program, 'turn');
}

/** A textured square. `recovery` names what it does about a loss; by default, nothing. */
export function start(canvas, { recovery, animated }) {
  const gl = canvas.getContext('webgl');
  let turn = build(gl, TILES);
  let running = true;
  let restores = 0;

  function draw(time = 0) {
    gl.uniform1f(turn, animated ? time / 900 : 0.3);
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
  }
  requestAnimationFrame(function frame(time) {
    if (!running) return;
    draw(time);
    requestAnimationFrame(frame);
  });

  const onRestore = {
    full: () => build(gl, TILES),
    holes: () => build(gl, null),
    wrongTexture: () => build(gl, TILES.toReversed()),
    once: () => (restores++ === 0 ? build(gl, TILES) : turn),
    frozen() {
      running = false;
      setTimeout(draw);
      return build(gl, TILES);
    },
  }[recovery];
  canvas.addEventListener('webglcontextrestored', () => {
    turn = onRestore();
  });
  canvas.addEventListener('webglcontextlost', (event) => {
    if (onRestore) event.preventDefault();
    if (recovery === 'reload') location.reload();
    if (recovery === 'remount') {
      running = false;
      const fresh = canvas.cloneNode();
      canvas.replaceWith(fresh);
      start(fresh, { recovery, animated });
    }
  });
}

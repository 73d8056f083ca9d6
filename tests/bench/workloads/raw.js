import '../../kit/gl.js';
import { run } from '../../engines/scenes/page.js';

const { TRIANGLE } = kit;
const createContext = (width, height) => kit.canvas(width, height).getContext('webgl2', { antialias: false });
const useProgram = (gl, vertex, fragment) => kit.link(gl, vertex, `precision mediump float;${fragment}`);

function createMesh(gl, positions) {
  const mesh = gl.createVertexArray();
  gl.bindVertexArray(mesh);
  kit.vertices(gl, positions);
  return mesh;
}

/** Some rows time this, so it makes fewer calls than `kit.image`. */
function createTexture(gl, size, source = new Uint8Array(size * size * 4).fill(180)) {
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, size, size, 0, gl.RGBA, gl.UNSIGNED_BYTE, source);
  return texture;
}

function buildReference(gl) {
  const program = useProgram(
    gl,
    'attribute vec2 at; uniform mat4 view; void main() { gl_Position = view * vec4(at, 0, 1); }',
    `uniform sampler2D image; uniform vec4 tint; uniform float fade;
    void main() { gl_FragColor = texture2D(image, vec2(0.5)) * tint * fade; }`,
  );
  const [view, tint, fade] = ['view', 'tint', 'fade'].map((name) => gl.getUniformLocation(program, name));
  const meshes = Array.from({ length: 50 }, () => createMesh(gl, TRIANGLE));
  const textures = Array.from({ length: 50 }, () => createTexture(gl, 4));
  const matrix = new Float32Array([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);
  return () => {
    for (let index = 0; index < 500; index++) {
      matrix[12] = index / 5000;
      gl.bindVertexArray(meshes[index % 50]);
      gl.bindTexture(gl.TEXTURE_2D, textures[index % 50]);
      gl.uniformMatrix4fv(view, false, matrix);
      gl.uniform4f(tint, index / 500, 0.5, 0.25, 1);
      gl.uniform1f(fade, 1 - index / 1000);
      gl.drawArrays(gl.TRIANGLES, 0, 3);
    }
  };
}

/** Two seconds of moving picture, encoded here so that the benchmark needs no media file. */
async function playingVideo(width, height) {
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  const paint = canvas.getContext('2d', { willReadFrequently: true });
  const recorder = new MediaRecorder(canvas.captureStream(), { mimeType: 'video/webm;codecs=vp8' });
  recorder.start();
  for (let frame = 0; frame < 60; frame++) {
    paint.fillStyle = `hsl(${frame * 6} 70% 50%)`;
    paint.fillRect((frame * width) / 60, 0, width / 4, height);
    // The recorder takes its frame rate from real time.
    await new Promise((resolve) => setTimeout(resolve, 33));
  }
  recorder.stop();
  const { data } = await new Promise((resolve) => recorder.addEventListener('dataavailable', resolve));
  const video = Object.assign(document.createElement('video'), {
    src: URL.createObjectURL(data),
    muted: true,
    loop: true,
  });
  await video.play();
  return video;
}

const uploads = (makeSource) => async () => {
  const gl = createContext(4, 4);
  const source = await makeSource(new Uint8ClampedArray(4 * 2 ** 20).map((_, index) => (index % 251) | 3));
  const textures = [];
  return {
    draw() {
      for (let index = 0; index < 64; index++) textures.push(createTexture(gl, 1024, source));
    },
  };
};

run({
  reference() {
    const gl = createContext(4, 4);
    const scene = { draw: buildReference(gl) };
    if (window.vitals?.mode === 'protect') return scene;
    gl.canvas.addEventListener('webglcontextlost', (event) => event.preventDefault());
    gl.canvas.addEventListener('webglcontextrestored', () => {
      scene.draw = buildReference(gl);
    });
    return scene;
  },

  /** What a 2D batcher does for each of 250 batches. */
  batcher() {
    const gl = createContext(4, 4);
    const programs = [1, 0.5].map((shade) =>
      kit.program(
        gl,
        `uniform sampler2D image; void main() { gl_FragColor = texture2D(image, v) * ${shade.toFixed(1)}; }`,
      ),
    );
    const images = programs.map((program) => gl.getUniformLocation(program, 'image'));
    const textures = Array.from({ length: 8 }, () => createTexture(gl, 4));
    const buffers = Array.from({ length: 250 }, () => kit.vertices(gl, new Float32Array(12), gl.DYNAMIC_DRAW));
    const draw = () => {
      for (let index = 0; index < 250; index++) {
        gl.useProgram(programs[index % 2]);
        gl.activeTexture(gl.TEXTURE0 + (index % 4));
        gl.bindTexture(gl.TEXTURE_2D, textures[index % 8]);
        gl.uniform1i(images[index % 2], index % 4);
        gl.enable(gl.BLEND);
        gl.blendFunc(gl.ONE, index % 2 ? gl.ONE : gl.ONE_MINUS_SRC_ALPHA);
        gl.scissor(0, 0, 1 + (index % 4), 4);
        gl.depthMask(index % 2 === 0);
        gl.bindBuffer(gl.ARRAY_BUFFER, buffers[index]);
        gl.bufferSubData(gl.ARRAY_BUFFER, 0, kit.TRIANGLE);
        gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
        gl.drawArrays(gl.TRIANGLES, 0, 3);
      }
    };
    return { draw };
  },

  /** What a compiled engine does for each of 500 draws: values from its heap, a range of one buffer, a depth switch. */
  heap() {
    const gl = createContext(4, 4);
    const program = useProgram(
      gl,
      'attribute vec2 at; uniform mat4 view; void main() { gl_Position = view * vec4(at, 0, 1); }',
      'uniform vec4 lights[4]; void main() { gl_FragColor = lights[0] + lights[3]; }',
    );
    const [view, lights] = ['view', 'lights'].map((name) => gl.getUniformLocation(program, name));
    const heap = new Float32Array(2 ** 16);
    const blocks = kit.vertices(gl, heap);
    const draw = () => {
      for (let index = 0; index < 500; index++) {
        gl.uniformMatrix4fv(view, false, heap, index * 32, 16);
        gl.uniform4fv(lights, heap, index * 32 + 16, 16);
        gl.uniform1f(null, 1);
        gl.bindBufferRange(gl.UNIFORM_BUFFER, 0, blocks, index * 256, 256);
        if (index % 2) gl.enable(gl.DEPTH_TEST);
        else gl.disable(gl.DEPTH_TEST);
        gl.drawArrays(gl.TRIANGLES, 0, 3);
      }
    };
    return { draw };
  },

  /** Fifty strokes a frame on a target that is never cleared. */
  strokes() {
    const gl = createContext(4, 4);
    const program = useProgram(
      gl,
      'attribute vec2 at; void main() { gl_Position = vec4(at * 0.1, 0, 1); }',
      'uniform vec4 tint; void main() { gl_FragColor = tint; }',
    );
    const tint = gl.getUniformLocation(program, 'tint');
    const painting = gl.createFramebuffer();
    createMesh(gl, TRIANGLE);
    gl.bindFramebuffer(gl.FRAMEBUFFER, painting);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, createTexture(gl, 64), 0);
    const draw = () => {
      gl.bindFramebuffer(gl.FRAMEBUFFER, painting);
      for (let index = 0; index < 50; index++) {
        gl.uniform4f(tint, index / 50, 0, 0, 1);
        gl.drawArrays(gl.TRIANGLES, 0, 3);
      }
      // The timer's own read must not be of the painting.
      gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    };
    return { draw };
  },

  /** A 2D chart beside a WebGL canvas, repainted in every frame. */
  flat() {
    createContext(4, 4);
    const pen = document.body.appendChild(document.createElement('canvas')).getContext('2d');
    const draw = () => {
      pen.clearRect(0, 0, 300, 150);
      for (let index = 0; index < 600; index++) {
        pen.fillStyle = index % 2 ? 'red' : 'blue';
        pen.beginPath();
        pen.rect(index / 2, index % 140, 2, 2);
        pen.closePath();
        pen.fill();
      }
    };
    return { draw };
  },

  /** 256 KB of new vertices on each frame. */
  streamedBuffer({ width, height }) {
    const gl = createContext(width, height);
    useProgram(
      gl,
      'attribute vec2 at; void main() { gl_Position = vec4(at, 0, 1); gl_PointSize = 1.0; }',
      'void main() { gl_FragColor = vec4(1); }',
    );
    const positions = Float32Array.from({ length: 65_536 }, (_, index) => Math.sin(index * index));
    createMesh(gl, positions);
    const draw = () => {
      for (let index = 0; index < positions.length; index++) positions[index] *= -1;
      gl.bufferSubData(gl.ARRAY_BUFFER, 0, positions);
      gl.clear(gl.COLOR_BUFFER_BIT);
      gl.drawArrays(gl.POINTS, 0, positions.length / 2);
    };
    return { draw };
  },

  async videoTexture({ width, height }) {
    const video = await playingVideo(width, height);
    const gl = createContext(width, height);
    useProgram(
      gl,
      'attribute vec2 at; varying vec2 uv; void main() { uv = at * 0.5 + 0.5; gl_Position = vec4(at, 0, 1); }',
      'uniform sampler2D image; varying vec2 uv; void main() { gl_FragColor = texture2D(image, uv); }',
    );
    createMesh(gl, TRIANGLE);
    createTexture(gl, 1);
    const draw = () => {
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, video);
      gl.drawArrays(gl.TRIANGLES, 0, 3);
    };
    return { draw, play: () => video.play(), pause: () => video.pause() };
  },

  /** Each `draw()` uploads 256 MB. */
  arrays: uploads((bytes) => new Uint8Array(bytes.buffer)),
  bitmaps: uploads((bytes) => createImageBitmap(new ImageData(bytes, 1024))),

  /** Each `draw(count)` makes that many resources: textures, buffers, vertex arrays and samplers in equal parts. */
  resources() {
    const gl = createContext(4, 4);
    const kept = [];
    const draw = (count) => {
      for (let made = 0; made < count; made += 4)
        kept.push(createTexture(gl, 16), createMesh(gl, TRIANGLE), gl.createSampler());
    };
    return { draw };
  },
});

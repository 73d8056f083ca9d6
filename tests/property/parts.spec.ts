import { expect, test } from '../support/test.ts';
import { Writer } from './programs/writer.ts';
import { shrink } from './shrink.ts';
import { quietLaunch, sharedTrials } from './trials.ts';

// The twin's images are too small to be read back in parts. These programs write parts of larger ones.

const seed = Number(process.env.SEED ?? 1);
const runs = Math.ceil(Math.sqrt(Number(process.env.RUNS ?? 60)) / 2);
const SIDE = 160;
const BYTES = 60_000;

test.use({ launchOptions: quietLaunch });
test.describe.configure({ timeout: 90_000 + runs * 2000 });

const shader = (name, stage, source) => `${name} = createShader(${stage})
  shaderSource(${name}, '${source}')
  compileShader(${name})
  attachShader(program, ${name})`;

const target = (name, layout, data) => `${name}Texture = createTexture()
  bindTexture(TEXTURE_2D, ${name}Texture)
  texImage2D(TEXTURE_2D, 0, ${layout}, ${SIDE}, ${SIDE}, 0, ${layout}, UNSIGNED_BYTE, ${data})
  ${name} = createFramebuffer()
  bindFramebuffer(FRAMEBUFFER, ${name})
  framebufferTexture2D(FRAMEBUFFER, COLOR_ATTACHMENT0, TEXTURE_2D, ${name}Texture, 0)`;

const SET_UP = `program = createProgram()
  ${shader('vertex', 'VERTEX_SHADER', 'attribute vec4 a;void main(){gl_Position=a;gl_PointSize=24.;}')}
  ${shader('fragment', 'FRAGMENT_SHADER', 'uniform lowp vec4 c;void main(){gl_FragColor=c;}')}
  linkProgram(program)
  useProgram(program)
  colour = getUniformLocation(program, 'c')
  bindBuffer(ARRAY_BUFFER, createBuffer())
  bufferData(ARRAY_BUFFER, new Float32Array([-1, -1, 3, -1, -1, 3]), STATIC_DRAW)
  vertexAttribPointer(0, 2, FLOAT, false, 0, 0)
  enableVertexAttribArray(0)
  pixelStorei(UNPACK_ALIGNMENT, 1)
  ${target('blank', 'RGBA', 'null')}
  ${target('filled', 'RGB', `u8(${SIDE * SIDE * 3}, 1)`)}`;

const BUFFERS = ['first', 'second'].map(
  (name, index) => `${name} = createBuffer()
  bindBuffer(COPY_WRITE_BUFFER, ${name})
  bufferData(COPY_WRITE_BUFFER, ${index ? `u8(${BYTES}, 2)` : BYTES}, DYNAMIC_COPY)`,
);

const size = (w) => [w.int(1, 20), w.int(1, 20)];
const inside = (w) => [w.int(0, SIDE - 20), w.int(0, SIDE - 20)];
const box = (w) => [w.int(-10, SIDE), w.int(-10, SIDE), ...size(w)];
const someTarget = (w) => w.pick(['blank', 'filled']);

function aim(w) {
  w.call('bindFramebuffer', 'FRAMEBUFFER', someTarget(w));
  w.call(w.chance(0.8) ? 'enable' : 'disable', 'SCISSOR_TEST');
  w.call('scissor', ...box(w));
}

function draws(w) {
  aim(w);
  if (w.bool()) w.call('disable', 'SCISSOR_TEST');
  for (let count = w.int(1, 3); count--; ) {
    w.call('viewport', ...box(w));
    w.call('uniform4f', 'colour', ...w.several(4, w.float));
    w.call('drawArrays', w.chance(0.9) ? 'TRIANGLES' : 'POINTS', 0, 3);
  }
}

const ACTIONS = [
  draws,
  draws,
  (w) => aim(w) ?? w.call('clearColor', ...w.several(4, w.float)) ?? w.call('clear', 'COLOR_BUFFER_BIT'),
  (w) => {
    const name = someTarget(w);
    const [width, height] = size(w);
    const pixels = [name === 'blank' ? 'RGBA' : 'RGB', 'UNSIGNED_BYTE', w.data('u8', width * height * 4)];
    w.call('bindTexture', 'TEXTURE_2D', `${name}Texture`);
    w.call('texSubImage2D', 'TEXTURE_2D', 0, ...inside(w), width, height, ...pixels);
  },
  (w) => {
    w.call('bindFramebuffer', 'FRAMEBUFFER', 'blank');
    w.call('bindTexture', 'TEXTURE_2D', 'filledTexture');
    w.call('copyTexSubImage2D', 'TEXTURE_2D', 0, ...inside(w), ...inside(w), ...size(w));
  },
];

const WEBGL2_ACTIONS = [
  (w) => {
    const corners = ([x, y], [width, height]) => [x, y, x + width, y + height];
    w.call('disable', 'SCISSOR_TEST');
    w.call('bindFramebuffer', 'READ_FRAMEBUFFER', 'filled');
    w.call('bindFramebuffer', 'DRAW_FRAMEBUFFER', 'blank');
    w.call('blitFramebuffer', ...w.several(2, () => corners(inside(w), size(w))).flat(), 'COLOR_BUFFER_BIT', 'NEAREST');
  },
  (w) => {
    w.call('bindFramebuffer', 'FRAMEBUFFER', someTarget(w));
    w.call('bindBuffer', 'PIXEL_PACK_BUFFER', w.pick(['first', 'second']));
    w.call('readPixels', ...inside(w), ...size(w), 'RGBA', 'UNSIGNED_BYTE', w.int(0, BYTES - 1600));
    w.call('bindBuffer', 'PIXEL_PACK_BUFFER', null);
  },
  (w) => {
    const offsets = w.several(2, () => w.int(0, BYTES - 900));
    w.call('bindBuffer', 'COPY_READ_BUFFER', 'first');
    if (w.bool()) w.call('copyBufferSubData', 'COPY_READ_BUFFER', 'COPY_WRITE_BUFFER', ...offsets, w.int(1, 900));
    else w.call('bufferSubData', w.pick(['COPY_READ_BUFFER', 'COPY_WRITE_BUFFER']), offsets[0], w.data('u8', 900));
  },
];

const hashOf = (bytes, call) =>
  `read(new Uint8Array(${bytes}), (into) => ${call}).reduce((hash, byte) => (hash * 31 + byte) | 0)`;

function programAt(number) {
  const webgl2 = number % 2 === 1;
  const w = new Writer(webgl2, 0);
  w.state = Math.imul(seed, 0x2545f491) ^ number;
  w.lines.push(...[SET_UP, ...(webgl2 ? BUFFERS : [])].join('\n').split(/\n */));
  const actions = webgl2 ? [...ACTIONS, ...WEBGL2_ACTIONS] : ACTIONS;
  for (let losses = 0; losses < 2; losses++) {
    for (let count = w.int(5, 40); count--; ) {
      w.pick(actions)(w);
      w.lines.push(...w.pick([[], ['FRAME'], ['FRAME'], ['SLOW_FRAME'], ['SLOW_FRAME'], ['SETTLE']]));
    }
    // After a rest there is nothing to redo, so only the copies can bring it back.
    w.lines.push(...(w.bool() ? ['SETTLE'] : []), 'LOSE', 'RESTORE');
  }
  for (const name of ['blank', 'filled']) {
    w.call('bindFramebuffer', 'FRAMEBUFFER', name);
    w.lines.push(hashOf(SIDE * SIDE * 4, `readPixels(0, 0, ${SIDE}, ${SIDE}, RGBA, UNSIGNED_BYTE, into)`));
  }
  for (const name of webgl2 ? ['first', 'second'] : []) {
    w.call('bindBuffer', 'COPY_READ_BUFFER', name);
    w.lines.push(hashOf(BYTES, 'getBufferSubData(COPY_READ_BUFFER, 0, into)'));
  }
  return { api: webgl2 ? 'webgl2' : 'webgl', exact: true, stages: 1, lines: w.lines };
}

const run = sharedTrials();

test('images and buffers that are written in parts come back exact', async () => {
  for (let number = 0; number < runs; number++) {
    const program = programAt(number);
    const first = await run(program);
    const { problem, trace } = first.problem ? await shrink(run, program, first, Date.now() + 30_000) : first;
    expect(problem, [`Program ${number} of seed ${seed}`, ...trace].join('\n')).toBeNull();
  }
});

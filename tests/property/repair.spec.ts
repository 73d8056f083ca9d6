import { expect, test } from '../support/test.ts';
import { sharedTrials } from './trials.ts';

const SIDE = 256;

/** More writes than the redo log takes in one frame. */
const OUTRUN_THE_LOG = 'Array.from({ length: 1100 }, () => clear(COLOR_BUFFER_BIT))';

const attached = (name, point, samples) => `${name} = createRenderbuffer(); bindRenderbuffer(RENDERBUFFER, ${name})
  renderbufferStorageMultisample(RENDERBUFFER, ${samples}, RGBA8, ${SIDE}, ${SIDE})
  framebufferRenderbuffer(DRAW_FRAMEBUFFER, ${point}, RENDERBUFFER, ${name})`;
const shader = (name, stage, source) => `${name} = createShader(${stage})
  shaderSource(${name}, '#version 300 es\\n${source}'); compileShader(${name}); attachShader(program, ${name})`;

/** Loses two attachments that have no copy, draws over them, and resolves the first where it can be compared. */
function programOf({ outputs = 2, samples = 0, left = -1, color = '1,0,0,.5', calls = '' }) {
  const fragment = `out lowp vec4 c[${outputs}];void main(){c[0]=c[${outputs - 1}]=vec4(${color});}`;
  const text = `program = createProgram(); ${shader('vertex', 'VERTEX_SHADER', 'in vec4 a;void main(){gl_Position=a;}')}
    ${shader('fragment', 'FRAGMENT_SHADER', fragment)}; linkProgram(program); useProgram(program)
    corners = createBuffer(); bindBuffer(ARRAY_BUFFER, corners); vertexAttribPointer(0, 2, FLOAT, false, 0, 0)
    bufferData(ARRAY_BUFFER, new Float32Array([${left}, -1, 4, -1, ${left}, 4]), STATIC_DRAW); enableVertexAttribArray(0)
    framebuffer = createFramebuffer(); bindFramebuffer(FRAMEBUFFER, framebuffer); viewport(0, 0, ${SIDE}, ${SIDE})
    ${attached('first', 'COLOR_ATTACHMENT0', samples)}; ${attached('second', 'COLOR_ATTACHMENT1', samples)}
    drawBuffers([COLOR_ATTACHMENT0, COLOR_ATTACHMENT1]); clearColor(0.25, 0.5, 0.75, 1); ${OUTRUN_THE_LOG}
    LOSE; RESTORE; FRAME; ${calls}; drawArrays(TRIANGLES, 0, 3)
    resolved = createFramebuffer(); bindFramebuffer(DRAW_FRAMEBUFFER, resolved); ${attached('third', 'COLOR_ATTACHMENT0', 0)}
    blitFramebuffer(0, 0, ${SIDE}, ${SIDE}, 0, 0, ${SIDE}, ${SIDE}, COLOR_BUFFER_BIT, NEAREST)`;
  return { api: 'webgl2', lines: text.split(/; |\n */).filter(Boolean) };
}

const REPAIRS = {
  'in any colour': { color: '1' },
  'whatever blending is set but off': { calls: 'blendEquation(MAX); blendFunc(ONE, ONE)' },
  'on every sample': { samples: 4 },
};

const LEAVES = {
  'GL refuses it, here for want of an output': { outputs: 1 },
  'it misses one column of pixels': { left: -1 + 2 / SIDE },
  'one attachment has a mask': {
    calls: "getExtension('OES_draw_buffers_indexed'); colorMaski(1, true, false, true, true)",
  },
  'it covers half the samples': { samples: 4, calls: 'enable(SAMPLE_COVERAGE); sampleCoverage(0.5, false)' },
  'its alpha covers half the samples': { samples: 4, calls: 'enable(SAMPLE_ALPHA_TO_COVERAGE)' },
};

const run = sharedTrials();

for (const [how, options] of Object.entries(REPAIRS)) {
  test(`a full-screen draw repairs lost content ${how}`, async () => {
    expect(await run(programOf(options))).toMatchObject({ problem: null, outcome: 'exact' });
  });
}

for (const [why, options] of Object.entries(LEAVES)) {
  test(`lost content is still reported after a full-screen draw if ${why}`, async () => {
    expect(await run(programOf(options))).toMatchObject({ problem: null, outcome: 'handedOver' });
  });
}

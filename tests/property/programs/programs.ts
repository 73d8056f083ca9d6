import { bindBuffer, bindRange, point } from './buffers.ts';
import { chooseTarget } from './framebuffers.ts';
import { BROKEN, SHADERS } from './shaders.ts';
import { samplingParameter, someTexture } from './textures.ts';

function compile(w, stage, webgl2) {
  const shader = w.create('Shader', 'createShader', stage);
  shader.text = w.pick(SHADERS.filter((text) => text.stage === stage && text.webgl2 === webgl2));
  w.call('shaderSource', shader, shader.text.source);
  w.call('compileShader', shader);
  return shader;
}

function link(w) {
  const webgl2 = w.webgl2 && w.bool();
  const program = w.create('Program');
  program.shaders = ['VERTEX_SHADER', 'FRAGMENT_SHADER'].map((stage) =>
    w.some(
      'Shader',
      ({ text }) => text.stage === stage && text.webgl2 === webgl2,
      () => compile(w, stage, webgl2),
    ),
  );
  for (const shader of program.shaders) w.call('attachShader', program, shader);
  if (w.bool()) w.call('bindAttribLocation', program, w.int(0, 1), "'a'");
  program.captures = w.webgl2 && w.bool();
  if (program.captures) {
    const names = webgl2 && w.bool() ? "['v', 'u']" : "['v']";
    w.call('transformFeedbackVaryings', program, names, w.enum('INTERLEAVED_ATTRIBS SEPARATE_ATTRIBS'));
  }
  w.call('linkProgram', program);
  if (w.chance(0.3)) w.call('getProgramParameter', program, 'LINK_STATUS');
  for (const shader of w.chance(0.3) ? program.shaders : []) {
    if (w.bool()) w.call('detachShader', program, shader);
    w.call('deleteShader', shader);
    shader.deleted = true;
  }
  return program;
}

const someProgram = (w, fits) => w.some('Program', fits, () => link(w));

function use(w, program = someProgram(w)) {
  w.call('useProgram', program);
  return program;
}

function setUniform(w) {
  const program = use(w);
  const uniform = w.pick(program.shaders.flatMap(({ text }) => text.uniforms));
  if (!uniform) return;
  const { type, name, setter, components } = uniform;
  const asked = name.replace(/\[\d\]/, w.pick(['', '[0]', '[1]']));
  const location = w.some(
    'Location',
    (known) => known.program === program && known.uniform === uniform,
    () => Object.assign(w.create('Location', 'getUniformLocation', program, `'${asked}'`), { program, uniform }),
  );
  const value = () => (type.startsWith('sampler') ? w.int(0, 2) : setter.endsWith('f') ? w.float() : w.int(0, 3));
  const matrix = setter.startsWith('Matrix');
  if (!matrix && w.bool()) w.call(`uniform${setter}`, location, ...w.several(components, value));
  else {
    const count = components * (name.includes('[') ? w.int(1, 3) : 1);
    const selection = w.webgl2 && w.chance(0.3) ? [1, w.pick([0, count])] : [];
    const list = `[${w.several(count + (selection[0] ?? 0), value)}]`;
    const typed = `new ${{ f: 'Float', i: setter.endsWith('ui') ? 'Uint' : 'Int' }[setter.at(-1)]}32Array(${list})`;
    w.call(`uniform${setter}v`, location, ...(matrix ? [w.chance(0.2)] : []), w.pick([list, typed]), ...selection);
  }
  if (w.chance(0.1)) w.call('getUniform', program, location);
}

function prepare(w, program) {
  use(w, program);
  if (!w.pointed || w.chance(0.3)) for (const index of [0, 1]) point(w, index);
  w.pointed = true;
  const { source } = program.shaders[1].text;
  if (source.includes('uniform A')) bindRange(w, 'UNIFORM_BUFFER', 0);
  if (source.includes('sampler')) {
    const texture = someTexture(w);
    w.call('bindTexture', texture.target, texture);
  }
}

function draw(w) {
  const mode = w.enum('TRIANGLES TRIANGLES TRIANGLE_STRIP POINTS LINES');
  const indexed = w.chance(0.4);
  const range = indexed ? [6, 'UNSIGNED_SHORT', w.pick([0, 4])] : [w.int(0, 2), 6];
  const method = indexed ? 'Elements' : 'Arrays';
  if (indexed) bindBuffer(w, 'ELEMENT_ARRAY_BUFFER');
  const instanced = w.chance(0.25);
  if (instanced && !w.webgl2) w.enable('ANGLE_instanced_arrays');
  if (w.chance(0.15)) {
    const lists = indexed ? ['[3, 3]', 0, 'UNSIGNED_SHORT', '[0, 6]', 0] : ['[0, 3]', 0, '[3, 3]', 0];
    w.enable('WEBGL_multi_draw');
    w.call(`multiDraw${method}${instanced ? 'Instanced' : ''}`, mode, ...lists, ...(instanced ? ['[1, 2]', 0] : []), 2);
  } else if (instanced) w.call(`draw${method}Instanced`, mode, ...range, 2);
  else if (indexed && w.webgl2 && w.bool()) w.call('drawRangeElements', mode, 0, 5, ...range);
  else w.call(`draw${method}`, mode, ...range);
}

const REFLECTIONS = [
  ['getAttribLocation', "'b'"],
  ['getActiveAttrib', 0],
  ['getActiveUniform', 0],
  ['getAttachedShaders'],
  ['getProgramParameter', 'LINK_STATUS'],
  ['getProgramParameter', 'DELETE_STATUS'],
  ['getProgramInfoLog'],
  ['validateProgram'],
  ['getUniformBlockIndex', "'B'"],
  ['getFragDataLocation', "'c'"],
  ['getUniformIndices', "['x', 'f4']"],
  ['getActiveUniforms', '[0]', 'UNIFORM_TYPE'],
];

export const programActions = [
  setUniform,
  setUniform,
  setUniform,
  (w) => (w.chance(0.8) ? use(w) : w.call('useProgram', null)),
  (w) => w.delete(w.pick(['Program', 'Shader'])),
  (w) => w.call('linkProgram', someProgram(w)),
  (w) => w.call('bindAttribLocation', someProgram(w), w.int(0, 3), w.pick(["'a'", "'b'", "'gl_a'"])),
  (w) => {
    const program = someProgram(w);
    const shader = w.pick(program.shaders);
    const other = w.pick(SHADERS.filter(({ stage }) => stage === shader.text.stage));
    w.call('shaderSource', shader, w.chance(0.3) ? BROKEN : other.source);
    if (w.chance(0.7)) w.call('compileShader', shader);
    if (w.bool()) w.call('linkProgram', program);
    if (w.chance(0.3)) w.call('getShaderParameter', shader, 'COMPILE_STATUS');
    if (w.chance(0.2)) w.call(w.pick(['getShaderInfoLog', 'getShaderSource']), shader);
  },
  (w) => w.call(w.pick(['attachShader', 'detachShader']), someProgram(w), w.pick(w.objects.Shader)),
  (w) => {
    const [method, ...args] = w.pick(REFLECTIONS);
    w.call(method, someProgram(w), ...args);
  },
  (w) => w.webgl2 && w.call('uniformBlockBinding', someProgram(w), w.int(0, 1), w.int(0, 2)),
];

/** The driver compiles a pipeline for nearly every draw, which takes as long as 400 other calls. */
const rationed = (action) => (w) => w.drawsLeft-- > 0 && action(w);

export const drawActions = [
  rationed((w) => chooseTarget(w) ?? prepare(w, someProgram(w)) ?? draw(w)),
  rationed((w) => prepare(w, someProgram(w)) ?? draw(w)),
  rationed(draw),
  setUniform,
];

export const feedbackActions = [
  (w) => {
    prepare(
      w,
      someProgram(w, ({ captures }) => captures),
    );
    if (w.bool()) w.call('bindTransformFeedback', 'TRANSFORM_FEEDBACK', w.some('TransformFeedback'));
    for (const index of w.pick([[0], [0, 1]])) bindRange(w, 'TRANSFORM_FEEDBACK_BUFFER', index, 'captured');
    w.call('beginTransformFeedback', w.enum('POINTS POINTS POINTS TRIANGLES'));
    if (w.chance(0.8) && w.drawsLeft-- > 0) w.call('drawArrays', 'POINTS', 0, w.int(1, 4));
    if (w.chance(0.7)) w.call('endTransformFeedback');
  },
  (w) => w.call(`${w.pick(['pause', 'resume', 'end'])}TransformFeedback`),
  (w) => w.call('drawArrays', 'POINTS', 1, 2),
  (w) => w.call('bindTransformFeedback', 'TRANSFORM_FEEDBACK', w.bool() ? w.some('TransformFeedback') : null),
  (w) => w.call('bindBufferBase', 'TRANSFORM_FEEDBACK_BUFFER', w.int(0, 1), w.bool() ? w.some('Buffer') : null),
  (w) => w.call('bufferSubData', 'TRANSFORM_FEEDBACK_BUFFER', 0, w.data('u8', 8)),
  (w) => w.call('getIndexedParameter', 'TRANSFORM_FEEDBACK_BUFFER_BINDING', w.int(0, 1)),
  (w) => w.delete(w.pick(['TransformFeedback', 'Buffer', 'Program'])),
];

export const samplerActions = [
  (w) => w.call('bindSampler', w.pick([0, 0, 1, 9]), w.chance(0.8) ? w.some('Sampler') : null),
  (w) => {
    const [kind, ...setting] = samplingParameter(w);
    w.call(`samplerParameter${kind}`, w.some('Sampler'), ...setting);
  },
  (w) => w.bool() && w.delete('Sampler'),
];

import { ENUMS } from './actor.js';

const words = (text) => text.split(/\s+/);

const SAMPLING = words(`TEXTURE_MIN_FILTER TEXTURE_MAG_FILTER TEXTURE_WRAP_S TEXTURE_WRAP_T TEXTURE_WRAP_R
  TEXTURE_COMPARE_FUNC TEXTURE_COMPARE_MODE TEXTURE_MIN_LOD TEXTURE_MAX_LOD TEXTURE_MAX_ANISOTROPY_EXT`);
const TEXTURE = words(`TEXTURE_BASE_LEVEL TEXTURE_MAX_LEVEL TEXTURE_IMMUTABLE_FORMAT TEXTURE_IMMUTABLE_LEVELS
  DEPTH_STENCIL_TEXTURE_MODE_WEBGL`);
const prefixed = (prefix, text) => words(text).map((word) => prefix + word);
const ATTRIBUTE = prefixed(
  'VERTEX_ATTRIB_ARRAY_',
  'BUFFER_BINDING ENABLED SIZE STRIDE TYPE NORMALIZED INTEGER DIVISOR',
);
const ATTACHMENT = prefixed(
  'FRAMEBUFFER_ATTACHMENT_',
  'OBJECT_NAME TEXTURE_LEVEL TEXTURE_CUBE_MAP_FACE TEXTURE_LAYER TEXTURE_NUM_VIEWS_OVR RED_SIZE COMPONENT_TYPE',
);
const POINTS = words(`COLOR_ATTACHMENT0 COLOR_ATTACHMENT1 COLOR_ATTACHMENT2 DEPTH_ATTACHMENT STENCIL_ATTACHMENT
  DEPTH_STENCIL_ATTACHMENT`);
const UNIT = prefixed('TEXTURE_BINDING_', '2D CUBE_MAP 3D 2D_ARRAY');
const BLENDING = words('BLEND_EQUATION_RGB BLEND_EQUATION_ALPHA BLEND_SRC_RGB BLEND_DST_ALPHA COLOR_WRITEMASK');
const QUERIES = words(`ANY_SAMPLES_PASSED ANY_SAMPLES_PASSED_CONSERVATIVE TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN
  TIME_ELAPSED_EXT`);
const KINDS = words(
  'Buffer Texture Framebuffer Renderbuffer Shader Program VertexArray Sampler TransformFeedback Query Sync',
);
export const TARGETS = words('TEXTURE_2D TEXTURE_CUBE_MAP TEXTURE_3D TEXTURE_2D_ARRAY');

/** Limits never change, and the rest are not the program's to decide. */
const NOT_STATE = /^(MAX_|MIN_|ALIASED|IMPLEMENTATION|TIMESTAMP|GPU_DISJOINT)/;
const parameters = {};

/** Finds every name that `getParameter` answers, by asking for them all. */
export function learnParameters(realm) {
  for (const api of ['webgl', 'webgl2']) {
    const gl = new realm.OffscreenCanvas(1, 1).getContext(api);
    for (const name of gl.getSupportedExtensions()) gl.getExtension(name);
    const byValue = new Map(Object.entries(ENUMS).map(([name, value]) => [value, name]));
    parameters[api] = [...byValue.values()].filter(
      (name) =>
        !NOT_STATE.test(name) && (gl.getParameter(ENUMS[name]) !== null || /BINDING|CURRENT_PROGRAM/.test(name)),
    );
    gl.getExtension('WEBGL_lose_context').loseContext();
  }
}

/** The target that a texture was first bound to. It is left bound. */
export function bindOwnTarget({ gl }, texture) {
  return TARGETS.find((target, index) => {
    gl.bindTexture(ENUMS[target], texture);
    return gl.getParameter(ENUMS[UNIT[index]]) === texture;
  });
}

function* each(label, names, get) {
  for (const name of names) yield [`${label} ${name}`, get(ENUMS[name])];
}

function* ranges(gl, label, prefix) {
  for (let index = 0; index < 3; index++) {
    const names = prefixed(prefix, 'BINDING START SIZE');
    yield* each(`${label} ${index}`, names, (pname) => gl.getIndexedParameter(pname, index));
  }
}

/** Chromium can go on naming a deleted 3D or array texture as bound. */
function parameterOf(gl, pname) {
  const value = gl.getParameter(pname);
  return value?.[Symbol.toStringTag] === 'WebGLTexture' && !gl.isTexture(value) ? null : value;
}

function* contextState({ gl, scope }, api) {
  // An incomplete framebuffer has no defined bit depths.
  const complete = gl.checkFramebufferStatus(gl.FRAMEBUFFER) === gl.FRAMEBUFFER_COMPLETE;
  yield ['the bound framebuffer is complete', complete];
  const names = parameters[api].filter((name) => complete || !name.endsWith('_BITS'));
  yield* each('context', names, (pname) => parameterOf(gl, pname));
  for (const name of words('Width Height Format ColorSpace')) yield [name, gl[`drawingBuffer${name}`]];
  yield ['unpackColorSpace', gl.unpackColorSpace];
  yield ['attributes', gl.getContextAttributes()];
  yield* each('active query', QUERIES, (target) => scope.getQuery?.(target, ENUMS.CURRENT_QUERY));
  for (let index = 0; index < 4; index++) {
    yield [`attribute ${index}`, gl.getVertexAttrib(index, gl.CURRENT_VERTEX_ATTRIB)];
    if (api === 'webgl2')
      yield* each(`draw buffer ${index}`, BLENDING, (pname) => gl.getIndexedParameter(pname, index));
  }
  for (const unit of [0, 1, 2, 9]) {
    gl.activeTexture(gl.TEXTURE0 + unit);
    yield* each(`unit ${unit}`, [...UNIT, 'SAMPLER_BINDING'], (pname) => parameterOf(gl, pname));
  }
  if (api === 'webgl2') yield* ranges(gl, 'uniform binding', 'UNIFORM_BUFFER_');
}

function* programState({ gl }, name, program) {
  const get = (pname) => gl.getProgramParameter(program, pname);
  yield* each(name, words('DELETE_STATUS LINK_STATUS TRANSFORM_FEEDBACK_BUFFER_MODE'), get);
  yield [`${name} shaders`, gl.getAttachedShaders(program)];
  if (!get(gl.LINK_STATUS)) return;
  for (let index = 0; index < get(gl.ACTIVE_ATTRIBUTES); index++) {
    const info = gl.getActiveAttrib(program, index);
    yield [`${name} attribute ${info.name}`, gl.getAttribLocation(program, info.name)];
  }
  for (let index = 0; index < get(gl.ACTIVE_UNIFORMS); index++) {
    const info = gl.getActiveUniform(program, index);
    for (let element = 0; element < info.size; element++) {
      const uniform = info.name.replace(/\[0\]$/, `[${element}]`);
      const location = gl.getUniformLocation(program, uniform);
      yield [`${name} uniform ${uniform}`, location && gl.getUniform(program, location)];
    }
  }
  for (let index = 0; index < get(ENUMS.ACTIVE_UNIFORM_BLOCKS); index++) {
    const binding = gl.getActiveUniformBlockParameter(program, index, gl.UNIFORM_BLOCK_BINDING);
    yield [`${name} block ${gl.getActiveUniformBlockName(program, index)}`, binding];
  }
  for (let index = 0; index < get(ENUMS.TRANSFORM_FEEDBACK_VARYINGS); index++) {
    yield [`${name} varying ${index}`, gl.getTransformFeedbackVarying(program, index)];
  }
}

const OBJECT_STATE = {
  *Shader({ gl }, name, shader) {
    yield* each(name, words('SHADER_TYPE DELETE_STATUS COMPILE_STATUS'), (pname) =>
      gl.getShaderParameter(shader, pname),
    );
    yield [`${name} source`, gl.getShaderSource(shader)];
  },
  Program: programState,
  *Sampler({ gl }, name, sampler) {
    yield* each(name, SAMPLING, (pname) => gl.getSamplerParameter(sampler, pname));
  },
  *TransformFeedback({ gl }, name, feedback) {
    gl.pauseTransformFeedback();
    gl.bindTransformFeedback(gl.TRANSFORM_FEEDBACK, feedback);
    yield [`${name} active`, gl.getParameter(gl.TRANSFORM_FEEDBACK_ACTIVE)];
    yield* ranges(gl, name, 'TRANSFORM_FEEDBACK_BUFFER_');
  },
  *VertexArray({ gl, scope }, name, vertexArray) {
    scope.bindVertexArray?.(vertexArray);
    yield [`${name} indices`, gl.getParameter(gl.ELEMENT_ARRAY_BUFFER_BINDING)];
    for (let index = 0; index < 4; index++) {
      yield* each(`${name} ${index}`, ATTRIBUTE, (pname) => gl.getVertexAttrib(index, pname));
      yield [`${name} ${index} offset`, gl.getVertexAttribOffset(index, gl.VERTEX_ATTRIB_ARRAY_POINTER)];
    }
  },
  *Framebuffer({ gl }, name, framebuffer) {
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
    yield [`${name} status`, gl.checkFramebufferStatus(gl.FRAMEBUFFER)];
    yield* each(name, words('DRAW_BUFFER0 DRAW_BUFFER1 DRAW_BUFFER2 READ_BUFFER'), (pname) => gl.getParameter(pname));
    for (const point of framebuffer ? POINTS : []) {
      const get = (pname) => gl.getFramebufferAttachmentParameter(gl.FRAMEBUFFER, ENUMS[point], pname);
      const attached = get(gl.FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE);
      yield* each(`${name} ${point}`, ATTACHMENT, (pname) => attached && get(pname));
    }
  },
  *Renderbuffer({ gl }, name, renderbuffer) {
    gl.bindRenderbuffer(gl.RENDERBUFFER, renderbuffer);
    const names = prefixed('RENDERBUFFER_', 'WIDTH HEIGHT INTERNAL_FORMAT SAMPLES');
    yield* each(name, names, (pname) => gl.getRenderbufferParameter(gl.RENDERBUFFER, pname));
  },
  *Texture(actor, name, texture) {
    const target = bindOwnTarget(actor, texture);
    yield [`${name} target`, target];
    yield* each(name, [...SAMPLING, ...TEXTURE], (pname) => actor.gl.getTexParameter(ENUMS[target], pname));
  },
  *Buffer({ gl }, name, buffer) {
    gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
    const target = gl.getParameter(gl.ARRAY_BUFFER_BINDING) === buffer ? gl.ARRAY_BUFFER : gl.ELEMENT_ARRAY_BUFFER;
    gl.bindBuffer(target, buffer);
    yield [`${name} target`, target];
    yield* each(name, words('BUFFER_SIZE BUFFER_USAGE'), (pname) => gl.getBufferParameter(target, pname));
  },
};

export const living = (actor, kind) => actor.objects(kind).filter(([, handle]) => actor.scope[`is${kind}`](handle));

/** Yields [label, value] for all that can be asked of a context but its contents. It changes bindings as it goes. */
export function* stateOf(actor, api) {
  yield* contextState(actor, api);
  for (const kind of KINDS) yield [`living ${kind}s`, living(actor, kind).map(([name]) => name)];
  const withDefault = ['VertexArray', 'Framebuffer', api === 'webgl2' && 'TransformFeedback'];
  for (const [kind, inspect] of Object.entries(OBJECT_STATE)) {
    const objects = [...living(actor, kind), ...(withDefault.includes(kind) ? [[`default ${kind}`, null]] : [])];
    for (const [name, handle] of objects) yield* inspect(actor, name, handle);
  }
}

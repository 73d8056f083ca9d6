import { ENUMS } from './actor.js';
import { bindOwnTarget, living, TARGETS } from './state.js';

const SIDE = 8;
const LEVELS = [0, 1, 2, 3];
const FACES = [0, 1, 2, 3, 4, 5];
const LAYERS = [0, 1, 2, 3];

const SPECIFIES = /^((compressedT|copyT|t)ex(Image|Storage)|generateMipmap)/;
/** Such an image can be attached, so sampling it would show nothing more. */
const PLAIN_IMAGE = /^texImage2D\(TEXTURE_2D, 0, RGBA, .*RGBA, UNSIGNED_BYTE,/;

/** A sampler's shape, and where it looks for the point `v` of face or layer `n`. */
const LOOKUPS = {
  TEXTURE_2D: ['2D', 'v'],
  TEXTURE_CUBE_MAP: ['Cube', '(n<2.?d.xyz:n<4.?d.yxz:d.yzx)*(mod(n,2.)*2.-1.)'],
  TEXTURE_3D: ['3D', 'vec3(v,(n+.5)/6.)'],
  TEXTURE_2D_ARRAY: ['2DArray', 'vec3(v,n)'],
};

function neutralise({ gl, scope }, webgl2) {
  for (const name in ENUMS) {
    if (/^(BLEND|CULL_FACE|(DEPTH|SCISSOR|STENCIL)_TEST|RASTERIZER_DISCARD)$/.test(name)) gl.disable(ENUMS[name]);
    if (/^PACK_(ROW|SKIP)/.test(name)) gl.pixelStorei(ENUMS[name], 0);
  }
  gl.colorMask(true, true, true, true);
  scope.polygonMode?.(gl.FRONT_AND_BACK, ENUMS.FILL_WEBGL);
  gl.activeTexture(gl.TEXTURE0);
  scope.bindVertexArray?.(scope.createVertexArray());
  if (!webgl2) return;
  gl.bindTransformFeedback(gl.TRANSFORM_FEEDBACK, gl.createTransformFeedback());
  for (const target of [gl.PIXEL_PACK_BUFFER, gl.PIXEL_UNPACK_BUFFER]) gl.bindBuffer(target, null);
}

function arrayFor(type) {
  const name = Object.keys(ENUMS).find((key) => ENUMS[key] === type);
  if (name === 'FLOAT') return Float32Array;
  if (/^(UNSIGNED_)?INT/.test(name)) return name === 'INT' ? Int32Array : Uint32Array;
  if (/SHORT|HALF/.test(name)) return name === 'SHORT' ? Int16Array : Uint16Array;
  return name === 'BYTE' ? Int8Array : Uint8Array;
}

/** The bound framebuffer in its own format, which loses no bits. */
function pixels(gl) {
  const status = gl.checkFramebufferStatus(gl.FRAMEBUFFER);
  if (status !== gl.FRAMEBUFFER_COMPLETE) return status;
  const type = gl.getParameter(gl.IMPLEMENTATION_COLOR_READ_TYPE);
  const values = new (arrayFor(type))(SIDE * SIDE * 4);
  gl.readPixels(0, 0, SIDE, SIDE, gl.getParameter(gl.IMPLEMENTATION_COLOR_READ_FORMAT), type, values);
  return values;
}

/** One program serves every target, each on a unit of its own, since each program takes the driver 40 ms to compile. */
function samplingProgram(gl, webgl2) {
  const lookups = Object.values(LOOKUPS).slice(0, webgl2 ? 4 : 2);
  const each = (write) => lookups.map(([shape, where], unit) => write(unit, shape, where)).join('');
  const head = (text) => `${webgl2 ? `#version 300 es\n${text}\n` : ''}precision highp float;`;
  const sources = {
    VERTEX_SHADER: `${head('#define attribute in\n#define varying out')}
      attribute vec2 p; varying vec2 v; void main() { v = p * .5 + .5; gl_Position = vec4(p, 0, 1); }`,
    FRAGMENT_SHADER: `${head('#define varying in\nout highp vec4 colour;')}
      ${each((unit, shape) => `uniform highp sampler${shape} t${unit};`)}
      uniform int unit; uniform float n; varying vec2 v;
      void main() {
        vec3 d = vec3(1, v * 2. - 1.);
        vec4 texel;
        ${each((unit, shape, where) => `if (unit == ${unit}) texel = texture${webgl2 ? '' : shape}(t${unit}, ${where});`)}
        ${webgl2 ? 'colour' : 'gl_FragColor'} = fract(texel * 2.9);
      }`,
  };
  const program = gl.createProgram();
  for (const [stage, source] of Object.entries(sources)) {
    const shader = gl.createShader(gl[stage]);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.bindAttribLocation(program, 0, 'p');
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS) && !gl.isContextLost()) throw new Error('No sampling program.');
  gl.useProgram(program);
  for (const unit of lookups.keys()) gl.uniform1i(gl.getUniformLocation(program, `t${unit}`), unit);
  return program;
}

/** Draws every level, face and layer side by side. This reaches the formats that cannot be attached. */
function sampler({ gl, scope }, webgl2) {
  const program = samplingProgram(gl, webgl2);
  const [unitAt, partAt] = ['unit', 'n'].map((name) => gl.getUniformLocation(program, name));
  const atlas = gl.createFramebuffer();
  const [width, height] = [SIDE * FACES.length, SIDE * LEVELS.length];
  gl.bindFramebuffer(gl.FRAMEBUFFER, atlas);
  const image = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, image);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, width, height, 0, gl.RGBA, gl.UNSIGNED_BYTE, null);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, image, 0);
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([-1, -1, 3, -1, -1, 3]), gl.STATIC_DRAW);
  for (let index = 1; index < 16; index++) gl.disableVertexAttribArray(index);
  gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
  gl.enableVertexAttribArray(0);
  scope.vertexAttribDivisor?.(0, 0);

  return (texture, target) => {
    const unit = TARGETS.indexOf(target);
    const set = (pname, value) => gl.texParameteri(gl[target], ENUMS[pname], value);
    for (const [index, other] of TARGETS.slice(0, webgl2 ? 4 : 2).entries()) {
      gl.activeTexture(gl.TEXTURE0 + index);
      gl.bindTexture(gl[other], other === target ? texture : null);
      gl.bindSampler?.(index, null);
    }
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.uniform1i(unitAt, unit);
    gl.bindFramebuffer(gl.FRAMEBUFFER, atlas);
    gl.clear(gl.COLOR_BUFFER_BIT);
    set('TEXTURE_MAG_FILTER', gl.NEAREST);
    for (const axis of 'ST') set(`TEXTURE_WRAP_${axis}`, gl.CLAMP_TO_EDGE);
    if (webgl2) set('TEXTURE_COMPARE_MODE', gl.NONE);
    for (const level of LEVELS) {
      // WebGL 1 reaches a level only by drawing smaller.
      const side = webgl2 ? SIDE : SIDE >> level;
      set('TEXTURE_MIN_FILTER', webgl2 || !level ? gl.NEAREST : gl.NEAREST_MIPMAP_NEAREST);
      if (webgl2) for (const end of ['BASE', 'MAX']) set(`TEXTURE_${end}_LEVEL`, level);
      for (const face of target === 'TEXTURE_2D' ? [0] : FACES) {
        gl.viewport(face * SIDE, level * SIDE, side, side);
        gl.uniform1f(partAt, face);
        gl.drawArrays(gl.TRIANGLES, 0, 3);
      }
    }
    const values = new Uint8Array(width * height * 4);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, values);
    return values;
  };
}

function* attachedImages(gl, name, texture, target) {
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  const point = [gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0];
  for (const level of LEVELS) {
    for (const part of { TEXTURE_2D: [0], TEXTURE_CUBE_MAP: FACES }[target] ?? LAYERS) {
      if (target === 'TEXTURE_2D') gl.framebufferTexture2D(...point, gl.TEXTURE_2D, texture, level);
      else if (target !== 'TEXTURE_CUBE_MAP') gl.framebufferTextureLayer(...point, texture, level, part);
      else gl.framebufferTexture2D(...point, gl.TEXTURE_CUBE_MAP_POSITIVE_X + part, texture, level);
      const read = pixels(gl);
      yield [`${name} level ${level} part ${part}`, read];
      if (typeof read === 'number') break;
    }
  }
}

/** Yields [label, values] for every buffer and image. Follows `stateOf`, and leaves the context's state spoilt. */
export function* contentsOf(actor, api, lines) {
  const { gl } = actor;
  const webgl2 = api === 'webgl2';
  neutralise(actor, webgl2);
  for (const [name, buffer] of webgl2 ? living(actor, 'Buffer') : []) {
    gl.bindBuffer(gl.COPY_READ_BUFFER, buffer);
    const bytes = new Uint8Array(gl.getBufferParameter(gl.COPY_READ_BUFFER, gl.BUFFER_SIZE));
    gl.getBufferSubData(gl.COPY_READ_BUFFER, 0, bytes);
    yield [name, bytes];
  }
  for (const [name, framebuffer] of [['canvas', null], ...living(actor, 'Framebuffer')]) {
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
    if (webgl2) gl.readBuffer(framebuffer ? gl.COLOR_ATTACHMENT0 : gl.BACK);
    yield [name, pixels(gl)];
  }
  for (const [name, renderbuffer] of living(actor, 'Renderbuffer')) {
    gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
    gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, renderbuffer);
    yield [name, pixels(gl)];
  }
  const onlyPlainImages = lines.every((line) => !SPECIFIES.test(line) || PLAIN_IMAGE.test(line));
  let sample;
  for (const [name, texture] of living(actor, 'Texture')) {
    const target = bindOwnTarget(actor, texture);
    yield* attachedImages(gl, name, texture, target);
    if (onlyPlainImages) continue;
    sample ??= sampler(actor, webgl2);
    yield [`${name} sampled`, sample(texture, target)];
  }
}

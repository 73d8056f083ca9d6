import { anySource } from './sources.ts';

// What builds on itself from frame to frame. A program has one scene, and each action is one more step of it.

const SIDE = 8;
const VERTEX = `'attribute vec4 a;uniform vec4 move;varying vec4 v;void main(){gl_PointSize=2.;gl_Position=vec4(a.xyz+move.xyz-.5,1);v=a*.75+move;}'`;
const FRAGMENT = `'precision highp float;uniform sampler2D t;uniform vec4 tint;varying vec4 v;void main(){gl_FragColor=fract(texture2D(t,v.xy)+tint);}'`;
const FULL_SCREEN = 'new Float32Array([-2, -2, 0, 1, 6, -2, 0, 1, -2, 6, 0, 1])';

/** A scene's objects are of no kind, so that other actions meet them only through the bindings. */
const create = (w, kind, ...args) => w.create(`Scene${kind}`, `create${kind}`, ...args);

function link(w, scene) {
  w.call('linkProgram', scene.program);
  for (const name of ['move', 'tint'])
    scene[name] = w.create('SceneLocation', 'getUniformLocation', scene.program, `'${name}'`);
}

function makeProgram(w, scene) {
  scene.program = create(w, 'Program');
  for (const [stage, source] of Object.entries({ VERTEX_SHADER: VERTEX, FRAGMENT_SHADER: FRAGMENT })) {
    const shader = create(w, 'Shader', stage);
    w.call('shaderSource', shader, source);
    w.call('compileShader', shader);
    w.call('attachShader', scene.program, shader);
  }
  if (scene.captures) w.call('transformFeedbackVaryings', scene.program, "['v']", 'INTERLEAVED_ATTRIBS');
  link(w, scene);
}

function makeBuffer(w, data, target = 'ARRAY_BUFFER', usage = 'DYNAMIC_DRAW') {
  const buffer = create(w, 'Buffer');
  w.call('bindBuffer', target, buffer);
  w.call('bufferData', target, data, usage);
  return buffer;
}

function makeTexture(w, side, data, [internal, layout, type] = ['RGBA', 'RGBA', 'UNSIGNED_BYTE']) {
  const texture = create(w, 'Texture');
  w.call('bindTexture', 'TEXTURE_2D', texture);
  w.call('texImage2D', 'TEXTURE_2D', 0, internal, side, side, 0, layout, type, data);
  for (const filter of ['MIN', 'MAG']) w.call('texParameteri', 'TEXTURE_2D', `TEXTURE_${filter}_FILTER`, 'NEAREST');
  return texture;
}

function makeTarget(w, floats) {
  if (floats) w.enable('EXT_color_buffer_float');
  const texture = floats
    ? makeTexture(w, SIDE, w.data('f16', SIDE * SIDE * 4), ['RGBA16F', 'RGBA', 'HALF_FLOAT'])
    : makeTexture(w, SIDE, w.bool() ? null : w.data('u8', SIDE * SIDE * 4));
  const framebuffer = create(w, 'Framebuffer');
  w.call('bindFramebuffer', 'FRAMEBUFFER', framebuffer);
  w.call('framebufferTexture2D', 'FRAMEBUFFER', 'COLOR_ATTACHMENT0', 'TEXTURE_2D', texture, 0);
  return { texture, framebuffer };
}

function attachRenderbuffer(w, format, point) {
  const renderbuffer = create(w, 'Renderbuffer');
  w.call('bindRenderbuffer', 'RENDERBUFFER', renderbuffer);
  w.call('renderbufferStorage', 'RENDERBUFFER', format, SIDE, SIDE);
  w.call('framebufferRenderbuffer', 'FRAMEBUFFER', point, 'RENDERBUFFER', renderbuffer);
}

function attachDepth(w) {
  if (w.webgl2 && w.bool()) {
    const texture = makeTexture(w, SIDE, null, ['DEPTH_COMPONENT16', 'DEPTH_COMPONENT', 'UNSIGNED_SHORT']);
    return w.call('framebufferTexture2D', 'FRAMEBUFFER', 'DEPTH_ATTACHMENT', 'TEXTURE_2D', texture, 0);
  }
  attachRenderbuffer(w, 'DEPTH_COMPONENT16', 'DEPTH_ATTACHMENT');
}

function prepareDraw(w, scene, vertices) {
  w.call('useProgram', scene.program);
  for (const location of [scene.move, scene.tint]) {
    if (w.chance(0.4)) w.call('uniform4f', location, ...w.several(4, w.float));
    else if (w.chance(0.7)) w.call('uniform4fv', location, `new Float32Array([${w.several(4, w.float)}])`);
  }
  w.call('bindBuffer', 'ARRAY_BUFFER', vertices);
  w.call('vertexAttribPointer', 0, 4, 'FLOAT', false, 0, 0);
  w.call('enableVertexAttribArray', 0);
}

/** The ways in which a page changes or drops what its last stroke read. */
const BRUSH_CHANGES = [
  (w) => w.call('bufferSubData', 'ARRAY_BUFFER', w.pick([0, 16]), w.data('f32', 8)),
  (w) => w.call('bufferData', 'ARRAY_BUFFER', w.data('f32', 24), 'STREAM_DRAW'),
  (w) => w.call('texSubImage2D', 'TEXTURE_2D', 0, w.int(0, 2), 1, 2, 2, 'RGBA', 'UNSIGNED_BYTE', w.data('u8', 16)),
  (w) => w.call('texImage2D', 'TEXTURE_2D', 0, 'RGBA', 'RGBA', 'UNSIGNED_BYTE', anySource(w, 4, 4)),
  (w) => w.call('texParameteri', 'TEXTURE_2D', 'TEXTURE_WRAP_S', w.enum('REPEAT CLAMP_TO_EDGE')),
  (w) => w.call('viewport', w.int(0, 2), w.int(0, 2), SIDE, SIDE),
  // No checkpoint can hold a stencil that has been written.
  (w) => w.call('stencilOpSeparate', w.enum('FRONT BACK'), 'KEEP', 'KEEP', w.exact ? 'KEEP' : w.enum('KEEP INCR')),
  (w, scene) => link(w, scene),
  (w, scene) => w.call('deleteProgram', scene.program) ?? makeProgram(w, scene),
  (w, scene) => {
    w.call('deleteBuffer', scene.vertices);
    scene.vertices = makeBuffer(w, w.data('f32', 24));
  },
  (w, scene) => {
    w.call('deleteTexture', scene.brush);
    scene.brush = makeTexture(w, 4, w.data('u8', 64));
  },
];

/** Each sets a scene up, and returns its step. */
const SCENES = {
  brush(w, scene) {
    const { framebuffer = null } = w.chance(0.7) ? makeTarget(w) : {};
    // No checkpoint can hold the depth of a canvas, nor any depth in WebGL 1.
    if (w.chance(0.3) && (!w.exact || (w.webgl2 && framebuffer))) {
      if (framebuffer) attachDepth(w);
      w.call('enable', 'DEPTH_TEST');
    } else if (w.chance(0.3)) {
      if (framebuffer)
        attachRenderbuffer(w, w.webgl2 ? 'DEPTH24_STENCIL8' : 'DEPTH_STENCIL', 'DEPTH_STENCIL_ATTACHMENT');
      w.call('enable', 'STENCIL_TEST');
      w.call('stencilFunc', 'EQUAL', 0, 255);
    }
    if (w.bool()) w.call('enable', 'BLEND') ?? w.call('blendFunc', 'SRC_ALPHA', 'ONE_MINUS_SRC_ALPHA');
    const indices = w.chance(0.3) && makeBuffer(w, w.data('indices', 6), 'ELEMENT_ARRAY_BUFFER');
    scene.brush = makeTexture(w, 4, w.data('u8', 64));
    scene.vertices = makeBuffer(w, w.data('f32', 24));
    return () => {
      w.call('bindFramebuffer', 'FRAMEBUFFER', framebuffer);
      w.call('bindTexture', 'TEXTURE_2D', scene.brush);
      prepareDraw(w, scene, scene.vertices);
      if (indices) w.call('drawElements', 'TRIANGLES', 6, 'UNSIGNED_SHORT', 0);
      else w.call('drawArrays', 'TRIANGLES', w.int(0, 3), 3);
      if (w.chance(0.6)) w.pick(BRUSH_CHANGES)(w, scene);
    };
  },

  pingPong(w, scene) {
    const floats = w.webgl2 && w.bool();
    const targets = w.several(2, () => makeTarget(w, floats));
    const corners = makeBuffer(w, FULL_SCREEN);
    const swapsAttachments = w.chance(0.3);
    const { framebuffer } = targets[0];
    scene.type = floats ? 'FLOAT' : undefined;
    return () => {
      const [from, to] = targets.reverse();
      w.call('bindFramebuffer', 'FRAMEBUFFER', swapsAttachments ? framebuffer : to.framebuffer);
      if (swapsAttachments)
        w.call('framebufferTexture2D', 'FRAMEBUFFER', 'COLOR_ATTACHMENT0', 'TEXTURE_2D', to.texture, 0);
      w.call('bindTexture', 'TEXTURE_2D', from.texture);
      if (!floats && w.chance(0.15))
        w.call('texSubImage2D', 'TEXTURE_2D', 0, w.int(0, 6), 3, 2, 2, 'RGBA', 'UNSIGNED_BYTE', w.data('u8', 16));
      prepareDraw(w, scene, corners);
      w.call('drawArrays', 'TRIANGLES', 0, 3);
    };
  },

  particles(w, scene) {
    const buffers = w.several(2, () => makeBuffer(w, w.data('f32', 24), 'ARRAY_BUFFER', 'DYNAMIC_COPY'));
    if (w.bool()) w.call('bindTransformFeedback', 'TRANSFORM_FEEDBACK', create(w, 'TransformFeedback'));
    if (w.bool()) w.call('enable', 'RASTERIZER_DISCARD');
    return () => {
      const [from, to] = buffers.reverse();
      prepareDraw(w, scene, from);
      if (w.chance(0.15)) w.call('bufferSubData', 'ARRAY_BUFFER', 16, w.data('f32', 4));
      w.call('bindBufferBase', 'TRANSFORM_FEEDBACK_BUFFER', 0, to);
      w.call('beginTransformFeedback', 'TRIANGLES');
      // Only a capture's first draw can be redone.
      for (const first of w.exact || w.bool() ? [0] : [0, 3]) w.call('drawArrays', 'TRIANGLES', first, 3);
      w.call('endTransformFeedback');
      w.call('bindBufferBase', 'TRANSFORM_FEEDBACK_BUFFER', 0, null);
    };
  },
};

/** Reads the target into a pixel buffer, or collects the read that an earlier step began. */
function readLater(w, scene) {
  const { reading, type = 'UNSIGNED_BYTE' } = scene;
  if (reading) {
    w.call('bindBuffer', 'PIXEL_PACK_BUFFER', reading);
    w.read('u8(256, 0)', 'getBufferSubData', 'PIXEL_PACK_BUFFER', 0, 'into');
    scene.reading = null;
  } else {
    scene.reading = makeBuffer(w, 256, 'PIXEL_PACK_BUFFER', 'STREAM_READ');
    w.call('readPixels', w.int(0, 4), w.int(0, 4), 4, 4, 'RGBA', type, 0);
  }
  w.call('bindBuffer', 'PIXEL_PACK_BUFFER', null);
}

function step(w) {
  if (!w.scene) {
    const name = w.pick(['brush', 'brush', 'pingPong', ...(w.webgl2 ? ['particles'] : [])]);
    w.scene = { captures: name === 'particles', reads: w.webgl2 && w.chance(0.4) };
    makeProgram(w, w.scene);
    w.scene.step = SCENES[name](w, w.scene);
  }
  w.scene.step();
  if (w.scene.reads && w.chance(0.4)) readLater(w, w.scene);
  if (w.chance(0.7)) w.lines.push(w.pick(['FRAME', 'SLOW_FRAME']));
}

export const sceneActions = [step];

import { expect, test } from '../support/test.ts';
import { sharedTrials } from './trials.ts';

const TEXTURE = 'texture = createTexture(); bindTexture(TEXTURE_2D, texture)';
const IMAGE = `${TEXTURE}; texImage2D(TEXTURE_2D, 0, RGBA, 4, 4, 0, RGBA, UNSIGNED_BYTE, u8(64, 1))`;
const RENDERBUFFER = 'renderbuffer = createRenderbuffer(); bindRenderbuffer(RENDERBUFFER, renderbuffer)';
const FRAMEBUFFER = 'framebuffer = createFramebuffer(); bindFramebuffer(FRAMEBUFFER, framebuffer)';
const CLEAR = 'clearColor(0.25, 0.5, 0.75, 1); clear(COLOR_BUFFER_BIT)';
const buffer = (name, target) =>
  `${name} = createBuffer(); bindBuffer(${target}, ${name}); bufferData(${target}, f32(64, 1), STATIC_DRAW)`;
const shader = (name, stage, source) => `${name} = createShader(${stage}); shaderSource(${name}, '${source}')
  compileShader(${name}); attachShader(program, ${name})`;
const PROGRAM = `program = createProgram()
  ${shader('vertex', 'VERTEX_SHADER', 'attribute vec4 a;varying vec4 v;void main(){gl_Position=v=a;gl_PointSize=2.;}')}
  ${shader('fragment', 'FRAGMENT_SHADER', 'varying lowp vec4 v;void main(){gl_FragColor=v;}')}`;
const CAPTURING = `${PROGRAM}; transformFeedbackVaryings(program, ['v'], INTERLEAVED_ATTRIBS); linkProgram(program)
  useProgram(program); ${buffer('output', 'ARRAY_BUFFER')}; bindBuffer(ARRAY_BUFFER, null)
  bindBufferBase(TRANSFORM_FEEDBACK_BUFFER, 0, output)`;

/** Each program must end exactly as its twin does. One without a loss of its own is lost at its end, after a rest. */
const CASES = {
  webgl: {
    'a program stays in use though a clash of its attributes has failed its next link': `program = createProgram()
      ${shader('vertex', 'VERTEX_SHADER', 'attribute vec4 a,b;void main(){gl_Position=a+b;}')}
      ${shader('fragment', 'FRAGMENT_SHADER', 'void main(){gl_FragColor=vec4(1);}')}
      bindAttribLocation(program, 0, 'a'); linkProgram(program); useProgram(program)
      bindAttribLocation(program, 0, 'b'); linkProgram(program)`,
    'the program that puts the picture back does not stay in use': `getExtension('WEBGL_multi_draw'); ${CLEAR}; SETTLE
      LOSE; RESTORE; multiDrawArrays(POINTS, [0], 0, [3], 0, 1)`,
    'a texture stays attached if GL refuses the level that it is detached with': `${FRAMEBUFFER}; ${IMAGE}
      framebufferTexture2D(FRAMEBUFFER, COLOR_ATTACHMENT0, TEXTURE_2D, texture, 0)
      framebufferTexture2D(FRAMEBUFFER, COLOR_ATTACHMENT0, TEXTURE_2D, null, -1); SETTLE; LOSE; RESTORE; ${CLEAR}`,
    'an anisotropy above the limit is not kept if GL refuses it': `getExtension('EXT_texture_filter_anisotropic'); ${TEXTURE}
      texParameterf(TEXTURE_2D, TEXTURE_MAX_ANISOTROPY_EXT, 4); texParameterf(TEXTURE_2D, TEXTURE_MAX_ANISOTROPY_EXT, 33)`,
    'a texture keeps what an update from a WebGL canvas in another format wrote to it': `${IMAGE}
      texSubImage2D(TEXTURE_2D, 0, 0, 2, LUMINANCE, UNSIGNED_BYTE, webglCanvas(2, 1, 89))`,
    'the driver decides whether a mip level may be empty': `${IMAGE}
      texImage2D(TEXTURE_2D, 1, RGBA, 1, 0, 0, RGBA, UNSIGNED_BYTE, null)`,
    'mip levels come back as the hint of their time made them': `hint(GENERATE_MIPMAP_HINT, FASTEST); ${TEXTURE}
      texImage2D(TEXTURE_2D, 0, RGBA, 4, 4, 0, RGBA, UNSIGNED_BYTE, u8(64, 1)); generateMipmap(TEXTURE_2D)
      cube = createTexture(); bindTexture(TEXTURE_CUBE_MAP, cube)
      ${[0, 1, 2, 3, 4, 5].map((face) => `texImage2D(TEXTURE_CUBE_MAP_POSITIVE_X + ${face}, 0, RGBA, 4, 4, 0, RGBA, UNSIGNED_BYTE, u8(64, ${face}))`).join('; ')}
      generateMipmap(TEXTURE_CUBE_MAP); hint(GENERATE_MIPMAP_HINT, NICEST)`,
    'a translucent canvas in a float texture comes back to the last bit': `getExtension('OES_texture_half_float')
      ${TEXTURE}; texImage2D(TEXTURE_2D, 0, RGBA, RGBA, HALF_FLOAT_OES, canvas(4, 4, 15))`,
    'a bad enum beside a long-deleted object gives its own error': `${IMAGE}; deleteTexture(texture); LOSE; RESTORE
      ${FRAMEBUFFER}; framebufferTexture2D(RGB, COLOR_ATTACHMENT0, TEXTURE_2D, texture, 0)`,
    'a long-deleted shader beside a deleted program in use gives its own error': `${PROGRAM}; linkProgram(program)
      useProgram(program); deleteProgram(program); gone = createShader(VERTEX_SHADER); deleteShader(gone); LOSE; RESTORE
      attachShader(program, gone); detachShader(program, gone); getShaderParameter(gone, 0)`,
    'a depth range with NaN is kept, since GL takes it': 'depthRange(NaN, 0.125)',
    'a renderbuffer format that the driver refuses is not rebuilt': `getExtension('EXT_color_buffer_half_float')
      ${RENDERBUFFER}; renderbufferStorage(RENDERBUFFER, RGBA16F, 4, 4)`,
    'the driver decides whether a float texture gets mipmaps': `getExtension('OES_texture_float'); ${TEXTURE}
      texImage2D(TEXTURE_2D, 0, LUMINANCE, 8, 8, 0, LUMINANCE, FLOAT, f32(64, 1)); generateMipmap(TEXTURE_2D)
      ${TEXTURE.replaceAll('texture', 'other')}; texImage2D(TEXTURE_2D, 0, RGBA, 8, 8, 0, RGBA, FLOAT, f32(256, 1))
      generateMipmap(TEXTURE_2D)`,
    'a resize during the outage blanks what was drawn before it': `LOSE; ${CLEAR}; gl.canvas.height = 4; RESTORE`,
    'a new colour space during the outage blanks what was drawn before it': `${CLEAR}; SETTLE; LOSE
      gl.drawingBufferColorSpace = 'display-p3'; RESTORE`,
    'using a deleted program raises only its own error': `${PROGRAM}; linkProgram(program); deleteProgram(program)
      useProgram(program)`,
    'a blend colour stays clamped after a float extension is enabled': `blendColor(4, -1, 0.5, 1)
      getExtension('EXT_color_buffer_half_float'); getExtension('WEBGL_color_buffer_float')`,
    'a video frame comes back in the colours that the GPU gave it': `${TEXTURE}
      texImage2D(TEXTURE_2D, 0, RGBA, RGBA, UNSIGNED_BYTE, videoFrame(4, 4, 28)); LOSE; RESTORE`,
    'a WebGL canvas in a packed format comes back as the GPU rounded it': `${TEXTURE}
      texImage2D(TEXTURE_2D, 0, RGB, RGB, UNSIGNED_SHORT_5_6_5, webglCanvas(5, 5, 87)); LOSE; RESTORE`,
    'an empty renderbuffer is not read back': `${RENDERBUFFER}; renderbufferStorage(RENDERBUFFER, RGBA4, 0, 0)
      ${FRAMEBUFFER}; framebufferRenderbuffer(FRAMEBUFFER, COLOR_ATTACHMENT0, RENDERBUFFER, renderbuffer); ${CLEAR}`,
  },
  webgl2: {
    'part of a bitmap keeps its precision in a float texture of a wider colour space': `${TEXTURE}
      getExtension('EXT_color_buffer_float'); gl.unpackColorSpace = 'display-p3'
      texImage2D(TEXTURE_2D, 0, RGBA32F, 2, 2, 0, RGBA, FLOAT, bitmap(4, 4, 1))`,
    'a deleted shader stays with a program in use through two failed links': `${PROGRAM}; linkProgram(program)
      useProgram(program); detachShader(program, vertex); deleteShader(fragment); linkProgram(program); LOSE; RESTORE
      linkProgram(program)`,
    'an array that the browser takes for a 2D texture stays attached': `${FRAMEBUFFER}; texture = createTexture()
      bindTexture(TEXTURE_2D_ARRAY, texture); texStorage3D(TEXTURE_2D_ARRAY, 1, RGBA8, 4, 4, 2)
      framebufferTexture2D(FRAMEBUFFER, COLOR_ATTACHMENT0, TEXTURE_2D_ARRAY, texture, 0); ${CLEAR}`,
    'an empty upload in the outage keeps its error': `pixelStorei(UNPACK_ROW_LENGTH, 10); pixelStorei(UNPACK_SKIP_PIXELS, 1)
      bindBuffer(PIXEL_UNPACK_BUFFER, createBuffer()); bindTexture(TEXTURE_2D_ARRAY, createTexture()); LOSE
      texImage3D(TEXTURE_2D_ARRAY, 2, R8, 1, 0, 3, 0, RED, UNSIGNED_BYTE, u8(12, 1)); RESTORE`,
    'a program in use whose next link failed keeps the varyings that it had': `${CAPTURING}
      detachShader(program, fragment); linkProgram(program); LOSE; RESTORE; beginTransformFeedback(POINTS)`,
    'an upload in the outage whose width wraps around keeps its bytes': `${TEXTURE}; LOSE
      texImage2D(TEXTURE_2D, 0, RGBA, 2 ** 32 + 1, 4, 0, RGBA, UNSIGNED_BYTE, u8(16, 1)); RESTORE`,
    'a canvas given as bytes to a packed format comes back as the GPU rounded it': `${TEXTURE}
      texImage2D(TEXTURE_2D, 0, RGBA4, RGBA, UNSIGNED_BYTE, canvasElement(1, 1, 32))`,
    'the browser decides whether an image may give no layers': `texture = createTexture(); bindTexture(TEXTURE_3D, texture)
      texImage3D(TEXTURE_3D, 0, RGBA8, 4, 4, 0, 0, RGBA, UNSIGNED_BYTE, bitmap(4, 4, 1)); LOSE; RESTORE
      texSubImage3D(TEXTURE_3D, 0, 0, 0, 0, 1, 1, 1, RGBA, UNSIGNED_BYTE, bitmap(4, 4, 2))`,
    "a look at a stencil image raises no error if the faces' masks differ": `stencilMaskSeparate(BACK, 1); ${FRAMEBUFFER}
      ${RENDERBUFFER}; renderbufferStorage(RENDERBUFFER, STENCIL_INDEX8, 8, 4); stencilMaskSeparate(FRONT, 0)
      framebufferRenderbuffer(FRAMEBUFFER, STENCIL_ATTACHMENT, RENDERBUFFER, renderbuffer); clear(STENCIL_BUFFER_BIT)`,
    'a last level of NaN is 0': `${TEXTURE}; texParameterf(TEXTURE_2D, TEXTURE_MAX_LEVEL, NaN)`,
    'any object serves as an offset into the unpack buffer': `${IMAGE}; ${buffer('data', 'PIXEL_UNPACK_BUFFER')}
      texSubImage2D(TEXTURE_2D, 0, 0, 0, 2, 2, RGBA, UNSIGNED_BYTE, data)`,
    'an update from a canvas is kept in a format that only arrays may specify': `${TEXTURE}
      texStorage2D(TEXTURE_2D, 1, RGB10_A2UI, 2, 2)
      texSubImage2D(TEXTURE_2D, 0, 0, 0, RGBA_INTEGER, UNSIGNED_INT_2_10_10_10_REV, canvas(1, 1, 1))`,
    'a redone draw has the sampler of a unit with no texture': `sampler = createSampler(); bindSampler(0, sampler)
      samplerParameteri(sampler, TEXTURE_COMPARE_MODE, COMPARE_REF_TO_TEXTURE); ${PROGRAM}
      shaderSource(fragment, 'uniform samplerCube t;void main(){gl_FragColor=textureCube(t,vec3(1));}')
      compileShader(fragment); linkProgram(program); useProgram(program); drawArrays(POINTS, 0, 1); LOSE; RESTORE`,
    'a redone draw finds no texture at a unit that had none': `${IMAGE}; texParameteri(TEXTURE_2D, TEXTURE_MIN_FILTER, NEAREST)
      bindTexture(TEXTURE_2D, null); ${PROGRAM}
      shaderSource(fragment, 'uniform sampler2D t;void main(){gl_FragColor=texture2D(t,gl_PointCoord);}')
      compileShader(fragment); linkProgram(program); useProgram(program); drawArrays(POINTS, 0, 1); LOSE; RESTORE`,
    'the browser decides how a range of compressed blocks is counted': `getExtension('WEBGL_compressed_texture_etc')
      ${['f32(5, 1), 3', 'f32(5, 2), 12', 'u16(9, 3), 2, 8', 'u16(9, 4), 2, 4'].map((range, index) => `${index === 2 ? 'LOSE; ' : ''}${TEXTURE.replaceAll('texture', `texture${index}`)}; compressedTexImage2D(TEXTURE_2D, 0, COMPRESSED_RGB8_ETC2, 4, 4, 0, ${range})`).join('; ')}
      RESTORE`,
    'a level of detail of 2^32 and more does not wrap round': `${TEXTURE}
      texParameterf(TEXTURE_2D, TEXTURE_MAX_LOD, 2 ** 32 + 1)`,
    'an extension brings no formats of another whose name begins alike': `getExtension('WEBGL_compressed_texture_etc1')
      getExtension('WEBGL_compressed_texture_s3tc_srgb'); ${TEXTURE}
      compressedTexImage2D(TEXTURE_2D, 0, COMPRESSED_RG11_EAC, 8, 8, 0, u8(64, 38))
      compressedTexImage2D(TEXTURE_2D, 0, COMPRESSED_RGB_S3TC_DXT1_EXT, 8, 8, 0, u8(32, 38))`,
    'a colour image at the stencil point is not read as a stencil': `${FRAMEBUFFER}; ${RENDERBUFFER}
      framebufferRenderbuffer(FRAMEBUFFER, STENCIL_ATTACHMENT, RENDERBUFFER, renderbuffer)
      renderbufferStorage(RENDERBUFFER, RGBA8I, 1, 4); clearBufferfi(DEPTH_STENCIL, 0, 0.375, 3)`,
    'a compressed upload may have undefined for its size': `getExtension('WEBGL_compressed_texture_etc'); ${TEXTURE}
      compressedTexImage2D(TEXTURE_2D, 0, COMPRESSED_RG11_EAC, 8, 8, 0, undefined, 3)`,
    'depth that cannot be read while a deleted program is in use is redone': `${PROGRAM}; linkProgram(program)
      useProgram(program); ${TEXTURE}; texStorage2D(TEXTURE_2D, 1, DEPTH_COMPONENT16, 8, 8); ${FRAMEBUFFER}
      framebufferTexture2D(FRAMEBUFFER, DEPTH_ATTACHMENT, TEXTURE_2D, texture, 0); enable(DEPTH_TEST)
      ${buffer('corners', 'ARRAY_BUFFER')}; vertexAttribPointer(0, 3, FLOAT, false, 0, 0); enableVertexAttribArray(0)
      drawArrays(TRIANGLES, 0, 9); deleteProgram(program)`,
    'a read in flight from an earlier frame of a canvas that is not shown is redone': `${CLEAR}; FRAME
      ${buffer('pixels', 'PIXEL_PACK_BUFFER')}; readPixels(0, 0, 4, 4, RGBA, UNSIGNED_BYTE, 0); LOSE; RESTORE`,
    'a capture goes on without the buffer that the page deleted': `${CAPTURING}; beginTransformFeedback(POINTS)
      deleteBuffer(output)`,
    'so does one that is paused, which GL then refuses to resume': `${CAPTURING}; beginTransformFeedback(POINTS)
      pauseTransformFeedback(); deleteBuffer(output); LOSE; RESTORE; resumeTransformFeedback(); LOSE; RESTORE`,
    'a capture that a loss cuts off after its last draw is whole': `${CAPTURING}; beginTransformFeedback(POINTS)
      drawArrays(POINTS, 0, 2); LOSE; endTransformFeedback(); RESTORE`,
    'what an upload leaves of a depth texture stays at the far plane': `${TEXTURE}
      texStorage2D(TEXTURE_2D, 1, DEPTH_COMPONENT16, 4, 4)
      texSubImage2D(TEXTURE_2D, 0, 1, 0, 1, 2, DEPTH_COMPONENT, UNSIGNED_SHORT, u16(16, 1))`,
    'a new texture is not bound by the target -1': `texture = createTexture(); bindTexture(-1, texture)
      texStorage2D(TEXTURE_2D, 1, RGBA8, 4, 4); bindTexture(TEXTURE_2D, texture)`,
    'a copy that GL refuses leaves the texture as it was': `${IMAGE}; copyTexImage2D(TEXTURE_2D, 0, RGBA4, 0, 0, 3, 3, 0)
      ${FRAMEBUFFER}; copyTexImage2D(TEXTURE_2D, 0, RGBA, 0, 0, 2, 2, 0)`,
    'a canvas is not uploaded to a format that takes only arrays': `${IMAGE}
      texImage2D(TEXTURE_2D, 0, RGBA16I, RGBA_INTEGER, SHORT, canvas(2, 2, 1))`,
    'an upload with a border counts only if the browser takes it': `${IMAGE}
      texImage2D(TEXTURE_2D, 0, RGBA, 4, 4, 1, RGBA, UNSIGNED_BYTE, imageData(4, 4, 2))
      texImage2D(TEXTURE_2D, 0, RGBA, 4, 4, 1, RGBA, UNSIGNED_BYTE, u8(64, 3))`,
    'the driver decides whether a compressed format has layers': `getExtension('WEBGL_compressed_texture_etc1')
      texture = createTexture(); bindTexture(TEXTURE_2D_ARRAY, texture)
      compressedTexImage3D(TEXTURE_2D_ARRAY, 0, COMPRESSED_RGB_ETC1_WEBGL, 4, 4, 2, 0, u8(16, 1))
      texStorage3D(TEXTURE_2D_ARRAY, 1, COMPRESSED_RGB_ETC1_WEBGL, 4, 4, 2)`,
    'the driver decides what null means while an unpack buffer is bound': `${buffer('data', 'PIXEL_UNPACK_BUFFER')}
      texture = createTexture(); bindTexture(TEXTURE_2D_ARRAY, texture)
      texImage3D(TEXTURE_2D_ARRAY, 0, RGBA, 2, 2, 2, 0, RGBA, UNSIGNED_BYTE, null)`,
    'and whether it may be flipped': `${buffer('data', 'PIXEL_UNPACK_BUFFER')}; pixelStorei(UNPACK_FLIP_Y_WEBGL, 1)
      texture = createTexture(); bindTexture(TEXTURE_2D_ARRAY, texture)
      texImage3D(TEXTURE_2D_ARRAY, 0, RGBA, 2, 2, 2, 0, RGBA, UNSIGNED_BYTE, null)`,
    'and what undefined means': `${buffer('data', 'PIXEL_UNPACK_BUFFER')}; texture = createTexture()
      bindTexture(TEXTURE_3D, texture); texImage3D(TEXTURE_3D, 0, RGBA, 2, 2, 2, 0, RGBA, UNSIGNED_BYTE, undefined)`,
    'the browser decides whether none of an image may replace a level': `texture = createTexture()
      bindTexture(TEXTURE_3D, texture); texImage3D(TEXTURE_3D, 0, RGBA, 2, 2, 2, 0, RGBA, UNSIGNED_BYTE, u8(32, 1))
      texImage3D(TEXTURE_3D, 0, RGBA, 0, 4, 1, 0, RGBA, UNSIGNED_BYTE, imageData(7, 7, 1))`,
    'the browser decides whether there is a copy from a read buffer with no image': `${IMAGE}; ${FRAMEBUFFER}
      ${RENDERBUFFER}; renderbufferStorage(RENDERBUFFER, DEPTH_COMPONENT16, 8, 8)
      framebufferRenderbuffer(FRAMEBUFFER, DEPTH_ATTACHMENT, RENDERBUFFER, renderbuffer)
      copyTexImage2D(TEXTURE_2D, 0, RGBA, 0, 0, 8, 8, 0)`,
    'a level keeps what a refused upload of a WebGL canvas wrote to it': `${IMAGE}
      texImage2D(TEXTURE_2D, 0, NONE, RGBA, UNSIGNED_BYTE, webglCanvas(4, 4, 55))`,
    'a redo can make an integer renderbuffer blank again': `${FRAMEBUFFER}; ${RENDERBUFFER}
      renderbufferStorage(RENDERBUFFER, R32I, 4, 4); framebufferRenderbuffer(FRAMEBUFFER, COLOR_ATTACHMENT0, RENDERBUFFER, renderbuffer)
      clearBufferiv(COLOR, 0, [1, 2, 3, 4]); SETTLE; renderbufferStorage(RENDERBUFFER, R32I, 8, 8); enable(SCISSOR_TEST)
      scissor(0, 0, 2, 2); clearBufferiv(COLOR, 0, [5, 6, 7, 8]); ${IMAGE}; texImage2D(TEXTURE_2D, 0, R32I, 8, 8, 0, RED_INTEGER, INT, null)
      copyTexSubImage2D(TEXTURE_2D, 0, 0, 0, 0, 0, 8, 8); renderbufferStorage(RENDERBUFFER, R32I, 2, 2); LOSE; RESTORE`,
    'a fence of ours does not crash on a buffer that was once for reading': `pixels = createBuffer()
      bindBuffer(PIXEL_PACK_BUFFER, pixels); bufferData(PIXEL_PACK_BUFFER, u8(320, 1), STATIC_READ)
      bufferData(PIXEL_PACK_BUFFER, u8(48, 2), DYNAMIC_COPY); readPixels(0, 0, 2, 2, RGBA, UNSIGNED_BYTE, 8); SETTLE`,
    'a 3D texture is unbound by its deletion, after work of ours too': `texture = createTexture(); bindTexture(TEXTURE_3D, texture)
      texImage3D(TEXTURE_3D, 0, RGBA, 4, 4, 1, 0, RGBA, UNSIGNED_BYTE, bitmap(7, 7, 1)); deleteTexture(texture)
      texParameteri(TEXTURE_3D, TEXTURE_MIN_FILTER, NEAREST)`,
    'clearing one layer of a rebuilt 3D texture leaves the others': `texture = createTexture()
      bindTexture(TEXTURE_3D, texture); texImage3D(TEXTURE_3D, 0, RGBA, 8, 8, 3, 0, RGBA, UNSIGNED_BYTE, u8(768, 1))
      LOSE; RESTORE; ${FRAMEBUFFER}; framebufferTextureLayer(FRAMEBUFFER, COLOR_ATTACHMENT0, texture, 0, 0); ${CLEAR}`,
    'a layer stays attached once it is compressed, and cannot be attached anew': `${FRAMEBUFFER}; texture = createTexture()
      bindTexture(TEXTURE_2D_ARRAY, texture); framebufferTextureLayer(FRAMEBUFFER, COLOR_ATTACHMENT0, texture, 0, 1)
      getExtension('WEBGL_compressed_texture_astc'); texStorage3D(TEXTURE_2D_ARRAY, 1, COMPRESSED_RGBA_ASTC_4x4_KHR, 8, 8, 3)
      other = createFramebuffer(); bindFramebuffer(FRAMEBUFFER, other)
      framebufferTextureLayer(FRAMEBUFFER, COLOR_ATTACHMENT0, texture, 0, 1)`,
    'a canvas in an integer format comes back as the GPU rounded it': `${TEXTURE}
      texImage2D(TEXTURE_2D, 0, RGBA8UI, RGBA_INTEGER, UNSIGNED_BYTE, canvasElement(4, 4, 32)); LOSE; RESTORE`,
    'a partial upload of undefined erases nothing': `texture = createTexture(); bindTexture(TEXTURE_3D, texture)
      texImage3D(TEXTURE_3D, 0, RGBA, 2, 2, 1, 0, RGBA, UNSIGNED_BYTE, u8(16, 1))
      texSubImage3D(TEXTURE_3D, 0, 0, 0, 0, 2, 2, 1, RGBA, UNSIGNED_BYTE, undefined)`,
    'immutable storage keeps what a refused upload of a canvas wrote to it': `${TEXTURE}
      texStorage2D(TEXTURE_2D, 1, R8, 5, 1); texImage2D(TEXTURE_2D, 0, R8, 5, 1, 0, RED, UNSIGNED_BYTE, webglCanvas(8, 4, 15))`,
    'a bad range for no location raises no error from the journal': `LOSE; uniform4fv(null, f32(8, 1), 1, 99)
      RESTORE`,
    'a compressed 3D texture is rebuilt without an error': `getExtension('EXT_texture_compression_bptc')
      texture = createTexture(); bindTexture(TEXTURE_3D, texture)
      compressedTexImage3D(TEXTURE_3D, 0, COMPRESSED_RGBA_BPTC_UNORM_EXT, 4, 4, 2, 0, u8(32, 1))`,
    'layers come back from a canvas taller than the largest texture': `texture = createTexture()
      bindTexture(TEXTURE_2D_ARRAY, texture); side = getParameter(MAX_TEXTURE_SIZE); pixelStorei(UNPACK_FLIP_Y_WEBGL, 1)
      texImage3D(TEXTURE_2D_ARRAY, 0, RGBA, 2, side / 2, 3, 0, RGBA, UNSIGNED_BYTE, canvas(2, side * 1.5, 1))
      pixelStorei(UNPACK_FLIP_Y_WEBGL, 0)`,
    'offsets of 2^32 and more do not wrap round': `${IMAGE}; ${buffer('data', 'ARRAY_BUFFER')}
      texImage2D(TEXTURE_2D, 0, RGBA, 4, 4, 0, RGBA, UNSIGNED_BYTE, u8(70, 2), 2 ** 32 + 1)
      bufferSubData(ARRAY_BUFFER, 2 ** 32, u8(4, 1))`,
    'a negative flag for the pixel store is refused': 'pixelStorei(UNPACK_FLIP_Y_WEBGL, -1)',
    'an unsized depth and stencil renderbuffer cannot be multisampled': `${RENDERBUFFER}
      renderbufferStorageMultisample(RENDERBUFFER, 4, DEPTH_STENCIL, 4, 4)`,
    'feedback does not begin with one buffer at two outputs': `${CAPTURING}
      bindBufferBase(TRANSFORM_FEEDBACK_BUFFER, 1, output); beginTransformFeedback(POINTS)`,
    'a canvas uploaded as Display P3 comes back to the last bit': `gl.unpackColorSpace = 'display-p3'; ${TEXTURE}
      texImage2D(TEXTURE_2D, 0, RGBA, RGBA, UNSIGNED_BYTE, canvas(8, 8, 18))`,
    "a drawing buffer keeps a size that is not its canvas's": `drawingBufferStorage(RGBA8, 4, 6); ${CLEAR}`,
    'a drawing buffer that was given no width keeps the least': `drawingBufferStorage(RGBA16F, 0, 8)
      drawingBufferStorage(RGBA8, 0, 8); ${CLEAR}`,
    'a drawing buffer of its own size keeps it when the canvas is set to the size that it has': `drawingBufferStorage(RGBA8, 4, 6)
      gl.canvas.width = 8; ${CLEAR}; SETTLE; LOSE; gl.canvas.height = 8; gl.drawingBufferWidth; RESTORE`,
    'a drawing buffer of its own size follows a resize during the outage': `drawingBufferStorage(RGBA8, 4, 6); LOSE
      gl.canvas.width = 5; ${CLEAR}; RESTORE`,
    'a readback does not lose a context that has a feedback buffer for reading': `${CAPTURING}
      bufferData(TRANSFORM_FEEDBACK_BUFFER, 64, DYNAMIC_READ); beginTransformFeedback(POINTS); drawArrays(POINTS, 0, 1)
      endTransformFeedback()`,
    'a readback raises no error for an index buffer for reading': `${buffer('list', 'ELEMENT_ARRAY_BUFFER')}
      bufferData(ELEMENT_ARRAY_BUFFER, indices(6, 1), STATIC_READ); ${CLEAR}; SETTLE; ${CLEAR}; SETTLE; ${CLEAR}`,
    'an sRGB drawing buffer keeps its picture': `drawingBufferStorage(SRGB8_ALPHA8, 8, 8); ${CLEAR}`,
  },
};

/** The layer's own work must leave no trace in these, which have no loss. */
const UNBROKEN = {
  'a readback raises no error after a capture that GL refused to begin': `${CAPTURING}; beginTransformFeedback(POINTS)
    drawArrays(POINTS, 0, 1); endTransformFeedback(); bindBufferBase(TRANSFORM_FEEDBACK_BUFFER, 1, output)
    beginTransformFeedback(POINTS); ${CLEAR}; SETTLE`,
  'a draw that GL refuses raises only its own error when the layer repeats it': `${PROGRAM}; linkProgram(program)
    useProgram(program); ${IMAGE}; ${FRAMEBUFFER}; framebufferTexture2D(FRAMEBUFFER, COLOR_ATTACHMENT0, TEXTURE_2D, texture, 0)
    ${RENDERBUFFER}; framebufferRenderbuffer(FRAMEBUFFER, DEPTH_ATTACHMENT, RENDERBUFFER, renderbuffer)
    enableVertexAttribArray(0); ${buffer('corners', 'ARRAY_BUFFER')}; vertexAttribPointer(0, 4, FLOAT, false, 0, 0)
    ${buffer('list', 'ELEMENT_ARRAY_BUFFER')}${'; drawElements(TRIANGLES, 3000, UNSIGNED_SHORT, 0); FRAME'.repeat(4)}`,
};

const DRAWING = `${PROGRAM}; linkProgram(program); useProgram(program); ${buffer('corners', 'ARRAY_BUFFER')}
  vertexAttribPointer(0, 4, FLOAT, false, 0, 0); enableVertexAttribArray(0)`;

/** A redo must not make these calls, which did nothing. They may be reported, but never come back wrong. */
const NOT_REDONE = {
  'a clear of an empty renderbuffer': `${RENDERBUFFER}; renderbufferStorageMultisample(RENDERBUFFER, 4, RGBA8, 0, 8)
    ${FRAMEBUFFER}; framebufferRenderbuffer(FRAMEBUFFER, COLOR_ATTACHMENT0, RENDERBUFFER, renderbuffer); ${CLEAR}`,
  'a clear of a depth buffer other than the first': `${DRAWING}; enable(DEPTH_TEST); clearBufferfv(DEPTH, 0, [0])
    clearBufferfv(DEPTH, 1, [1]); clearBufferfi(DEPTH_STENCIL, 1, 1, 0); drawArrays(TRIANGLES, 0, 12)`,
  'a draw that throws': `${DRAWING}; ${CLEAR}; drawArrays(TRIANGLES, 0)`,
  'a draw from a buffer that is bound for feedback': `${DRAWING}; bindBufferBase(TRANSFORM_FEEDBACK_BUFFER, 0, corners)
    drawArrays(TRIANGLES, 0, 12)`,
  'a clear of a float texture before its extension': `${TEXTURE}; texStorage2D(TEXTURE_2D, 1, RGBA16F, 4, 4); ${FRAMEBUFFER}
    framebufferTexture2D(FRAMEBUFFER, COLOR_ATTACHMENT0, TEXTURE_2D, texture, 0); ${CLEAR}
    getExtension('EXT_color_buffer_float')`,
};

const run = sharedTrials();

for (const [name, text] of Object.entries(NOT_REDONE)) {
  test(`${name} is not redone`, async () => {
    const { problem, trace } = await run({ api: 'webgl2', lines: [...text.split(/; |\n */), 'LOSE', 'RESTORE'] });
    expect(problem, trace.join('\n')).toBeNull();
    expect(trace.join()).toContain(' // ');
  });
}

for (const [name, text] of Object.entries(UNBROKEN)) {
  test(name, async () => {
    const { problem, trace } = await run({ api: 'webgl2', exact: true, lines: text.split(/; |\n */) });
    expect(problem, trace.join('\n')).toBeNull();
  });
}

test('a read of a generated level is refused if its base had changed just before the loss', async () => {
  const text = `${IMAGE}; generateMipmap(TEXTURE_2D); texImage2D(TEXTURE_2D, 0, RGBA, 4, 4, 0, RGBA, UNSIGNED_BYTE, u8(64, 2))
    LOSE; RESTORE`;
  expect(await run({ api: 'webgl2', lines: text.split(/; |\n */) })).toMatchObject({
    problem: null,
    outcome: 'handedOver',
  });
});

test('levels generated from a base that the loss took are reported, even once that base is replaced', async () => {
  const text = `${TEXTURE}; texImage2D(TEXTURE_2D, 0, LUMINANCE, LUMINANCE, UNSIGNED_BYTE, videoFrame(4, 4, 58))
    generateMipmap(TEXTURE_2D); LOSE; RESTORE; texImage2D(TEXTURE_2D, 0, LUMINANCE, 4, 4, 0, LUMINANCE, UNSIGNED_BYTE, null)`;
  expect(await run({ api: 'webgl', lines: text.split(/; |\n */) })).toMatchObject({
    problem: null,
    outcome: 'handedOver',
  });
});

test('float depth and stencil from an unpack buffer are reported, since no array can bring them back', async () => {
  const text = `${buffer('data', 'PIXEL_UNPACK_BUFFER')}; ${TEXTURE}
    texImage2D(TEXTURE_2D, 0, DEPTH32F_STENCIL8, 4, 4, 0, DEPTH_STENCIL, FLOAT_32_UNSIGNED_INT_24_8_REV, 0)
    SETTLE; LOSE; RESTORE`;
  expect(await run({ api: 'webgl2', lines: text.split(/; |\n */) })).toMatchObject({
    problem: null,
    outcome: 'handedOver',
  });
});

test('an anisotropy is lowered to the limit of a weaker GPU', async ({ page, open }) => {
  await page.addInitScript(() => {
    const { getParameter } = WebGL2RenderingContext.prototype;
    WebGL2RenderingContext.prototype.getParameter = function (pname) {
      return (pname === 0x84ff && globalThis.weakerLimit) || getParameter.call(this, pname);
    };
  });
  await open({ mode: 'protect' });
  const kept = await page.evaluate(async () => {
    const gl = document.createElement('canvas').getContext('webgl2');
    const { TEXTURE_MAX_ANISOTROPY_EXT: pname } = gl.getExtension('EXT_texture_filter_anisotropic');
    const sampler = gl.createSampler();
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.texParameterf(gl.TEXTURE_2D, pname, 16);
    gl.samplerParameterf(sampler, pname, 16);
    globalThis.weakerLimit = 2;
    const restored = new Promise((resolve) => vitals.on('contextRestored', resolve));
    vitals.simulateGpuSwitch();
    await restored;
    return [gl.getTexParameter(gl.TEXTURE_2D, pname), gl.getSamplerParameter(sampler, pname)];
  });
  expect(kept).toEqual([2, 2]);
});

test('a capture that goes on after a loss is reported, since it starts again at the front', async () => {
  const text = `${CAPTURING}; beginTransformFeedback(POINTS); drawArrays(POINTS, 0, 2); LOSE; RESTORE
    drawArrays(POINTS, 0, 2); endTransformFeedback()`;
  expect(await run({ api: 'webgl2', lines: text.split(/; |\n */) })).toMatchObject({
    problem: null,
    outcome: 'handedOver',
  });
});

for (const [api, cases] of Object.entries(CASES)) {
  for (const [name, text] of Object.entries(cases)) {
    test(name, async () => {
      const lines = text.split(/; |\n */);
      if (!lines.includes('LOSE')) lines.push('SETTLE', 'LOSE', 'RESTORE');
      const { problem, outcome, trace } = await run({ api, lines });
      expect({ problem, outcome }, trace.join('\n')).toEqual({ problem: null, outcome: 'exact' });
      expect(trace.filter((line) => line.includes('// throws'))).toEqual([]);
    });
  }
}

test('the browser decides what can be bound after a capture that it refused to begin', async () => {
  const text = `${CAPTURING}; bindBufferBase(TRANSFORM_FEEDBACK_BUFFER, 1, output); beginTransformFeedback(POINTS)
    drawArrays(POINTS, 0, 3); feedback = createTransformFeedback(); bindTransformFeedback(TRANSFORM_FEEDBACK, feedback)
    useProgram(null); SETTLE`;
  expect(await run({ api: 'webgl2', lines: text.split(/; |\n */) })).toMatchObject({ problem: null, outcome: 'exact' });
});

test('a stencil image at a colour point is not resolved, which would raise an error', async () => {
  const text = `${FRAMEBUFFER}; ${RENDERBUFFER}; renderbufferStorageMultisample(RENDERBUFFER, 2, STENCIL_INDEX8, 8, 4)
    framebufferRenderbuffer(FRAMEBUFFER, COLOR_ATTACHMENT0, RENDERBUFFER, renderbuffer); ${CLEAR}
    read(u8(4, 0), (into) => readPixels(0, 0, 1, 1, RGBA, UNSIGNED_BYTE, into)); LOSE; RESTORE
    blitFramebuffer(0, 0, 8, 2, 1, 0, 8, 8, COLOR_BUFFER_BIT, LINEAR); SETTLE`;
  expect((await run({ api: 'webgl2', lines: text.split(/; |\n */) })).problem).toBeNull();
});

test('a blit that is refused within one framebuffer is not carried out by a redo', async () => {
  const text = `${FRAMEBUFFER}; ${IMAGE}; framebufferTexture2D(FRAMEBUFFER, COLOR_ATTACHMENT0, TEXTURE_2D, texture, 0)
    ${RENDERBUFFER}; renderbufferStorage(RENDERBUFFER, RGBA8, 4, 4); readBuffer(COLOR_ATTACHMENT1)
    framebufferRenderbuffer(FRAMEBUFFER, COLOR_ATTACHMENT1, RENDERBUFFER, renderbuffer)
    blitFramebuffer(0, 0, 4, 4, 1, 0, 4, 4, COLOR_BUFFER_BIT, NEAREST); LOSE; RESTORE`;
  expect((await run({ api: 'webgl2', lines: text.split(/; |\n */) })).problem).toBeNull();
});

test('a WebGL 1 drawing buffer that cannot be copied is reported as unprotected', async () => {
  const lines = ["getExtension('EXT_sRGB')", 'drawingBufferStorage(SRGB8_ALPHA8, 8, 8)'];
  expect((await run({ api: 'webgl', lines })).problem).toMatch(/^stopped protecting: WebGL 1 cannot copy/);
});

for (const [name, text] of Object.entries({
  'on an object deleted before the loss':
    'program = createProgram(); deleteProgram(program); LOSE; RESTORE; attachShader(program, null)',
  'that the layer answers during the outage': 'LOSE; getQueryParameter(null, QUERY_RESULT_AVAILABLE); RESTORE',
})) {
  test(`a call ${name} still throws for a bad argument`, async () => {
    const { problem, trace } = await run({ api: 'webgl2', lines: text.split('; ') });
    expect(problem).toBeNull();
    expect(trace.join()).toContain('// throws TypeError');
  });
}

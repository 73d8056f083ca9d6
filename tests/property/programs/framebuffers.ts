import { bindBuffer } from './buffers.ts';
import { RGBA, SIZED } from './formats.ts';
import { facesOf, isLayered, someTexture } from './textures.ts';
import { words } from './writer.ts';

const anyTarget = (w) => (w.chance(0.7) ? 'FRAMEBUFFER' : w.enum('FRAMEBUFFER', 'READ_FRAMEBUFFER DRAW_FRAMEBUFFER'));

function pointFor(w, internal) {
  if (/DEPTH.*STENCIL/.test(internal)) return w.enum('DEPTH_STENCIL_ATTACHMENT', 'DEPTH_ATTACHMENT');
  if (/DEPTH|STENCIL/.test(internal)) return internal.includes('DEPTH') ? 'DEPTH_ATTACHMENT' : 'STENCIL_ATTACHMENT';
  return w.chance(0.8) ? 'COLOR_ATTACHMENT0' : w.enum('COLOR_ATTACHMENT1 COLOR_ATTACHMENT2');
}

function bind(w, target = anyTarget(w)) {
  const framebuffer = w.some('Framebuffer');
  w.call('bindFramebuffer', target, framebuffer);
  return [target, framebuffer];
}

function attachTexture(w, [target, framebuffer] = bind(w), format) {
  const texture = someTexture(w, ({ format }) => !format.blockBytes, format);
  const level = w.chance(0.7) ? 0 : w.int(0, texture.levels - 1);
  const point = pointFor(w, texture.format.internal);
  if (level && !w.webgl2) w.enable('OES_fbo_render_mipmap');
  framebuffer.size = [texture.width, texture.height];
  if (!isLayered(texture)) w.call('framebufferTexture2D', target, point, w.pick(facesOf(texture)), texture, level);
  else if (w.chance(0.9)) w.call('framebufferTextureLayer', target, point, texture, level, w.int(0, texture.depth - 1));
  else
    w.enable('OVR_multiview2') ?? w.call('framebufferTextureMultiview', target, point, texture, level, 0, w.int(1, 2));
}

function storage(w, size = [w.pick([4, 8]), w.pick([4, 8])]) {
  const renderbuffer = w.some('Renderbuffer');
  const plain = w.enum('RGBA4 RGB565 RGB5_A1 DEPTH_COMPONENT16 STENCIL_INDEX8 DEPTH_STENCIL', 'RGBA8 RGBA8');
  const extra = w.webgl2
    ? w.pick(SIZED)
    : w.pick([
        { internal: 'SRGB8_ALPHA8', extensions: 'EXT_sRGB' },
        { internal: 'RGBA32F', extensions: 'WEBGL_color_buffer_float' },
        { internal: 'RGBA16F', extensions: 'EXT_color_buffer_half_float' },
      ]);
  const { internal, extensions } = w.chance(0.7) ? { internal: plain, extensions: '' } : extra;
  w.enable(...words(extensions));
  w.call('bindRenderbuffer', 'RENDERBUFFER', renderbuffer);
  if (w.webgl2 && w.chance(0.2))
    w.call('renderbufferStorageMultisample', 'RENDERBUFFER', w.pick([0, 2, 4]), internal, ...size);
  else w.call('renderbufferStorage', 'RENDERBUFFER', internal, ...size);
  return Object.assign(renderbuffer, { internal });
}

function clear(w) {
  w.call('clearColor', ...w.several(4, w.float));
  w.call(
    'clear',
    w.pick(['COLOR_BUFFER_BIT', 'COLOR_BUFFER_BIT', 'COLOR_BUFFER_BIT | DEPTH_BUFFER_BIT | STENCIL_BUFFER_BIT']),
  );
}

/** Points the next draw or clear at the canvas or at a texture. */
export function chooseTarget(w) {
  if (w.chance(0.3)) w.call('bindFramebuffer', 'FRAMEBUFFER', null);
  else if (w.bool()) {
    const bound = bind(w, 'FRAMEBUFFER');
    if (!bound[1].size) attachTexture(w, bound, RGBA);
  }
}

export const framebufferActions = [
  (w) => attachTexture(w) ?? clear(w),
  (w) => attachTexture(w),
  (w) => {
    const [target, framebuffer] = bind(w);
    const renderbuffer = storage(w, framebuffer.size);
    w.call('framebufferRenderbuffer', target, pointFor(w, renderbuffer.internal), 'RENDERBUFFER', renderbuffer);
    if (w.bool()) clear(w);
  },
  (w) => storage(w) && w.chance(0.3) && w.call('getRenderbufferParameter', 'RENDERBUFFER', 'RENDERBUFFER_WIDTH'),
  (w) => chooseTarget(w) ?? clear(w),
  (w) => w.call('bindFramebuffer', anyTarget(w), w.bool() ? w.some('Framebuffer') : null),
  (w) => {
    const point = w.enum('COLOR_ATTACHMENT0 COLOR_ATTACHMENT1 DEPTH_ATTACHMENT DEPTH_STENCIL_ATTACHMENT');
    if (w.bool()) w.call('framebufferTexture2D', anyTarget(w), point, 'TEXTURE_2D', null, 0);
    else w.call('getFramebufferAttachmentParameter', anyTarget(w), point, 'FRAMEBUFFER_ATTACHMENT_OBJECT_NAME');
  },
  (w) => w.delete(w.pick(['Framebuffer', 'Renderbuffer', 'Texture'])),
  (w) => {
    if (!w.webgl2) w.enable('WEBGL_draw_buffers');
    const buffers = w.several(w.int(0, 3), (_, index) => (w.chance(0.7) ? `COLOR_ATTACHMENT${index}` : 'NONE'));
    w.call('drawBuffers', `[${w.chance(0.2) ? 'BACK' : buffers}]`);
  },
  (w) => w.call('checkFramebufferStatus', anyTarget(w)),
  (w) => {
    if (w.chance(0.3))
      w.call('pixelStorei', w.enum('PACK_ALIGNMENT', 'PACK_SKIP_ROWS PACK_ROW_LENGTH'), w.pick([2, 8]));
    const box = [0, 0, w.int(1, 4), w.int(1, 4), 'RGBA', 'UNSIGNED_BYTE'];
    if (!w.webgl2 || w.bool()) return w.read('u8(256, 0)', 'readPixels', ...box, 'into');
    bindBuffer(w, 'PIXEL_PACK_BUFFER', 'u8');
    if (w.bool()) w.call('bufferData', 'PIXEL_PACK_BUFFER', w.data('u8', box[2] * box[3] * 4), 'STREAM_READ');
    w.call('readPixels', ...box, w.pick([0, 0, 8]));
    w.call('bindBuffer', 'PIXEL_PACK_BUFFER', null);
  },
  (w) => w.webgl2 && w.call('readBuffer', w.enum('COLOR_ATTACHMENT0 COLOR_ATTACHMENT1 BACK NONE')),
  (w) => {
    if (!w.webgl2) return;
    const [kind, buffer, array] = w.pick(
      ['fv COLOR f32', 'fv DEPTH f32', 'iv COLOR i8', 'uiv COLOR u8', 'iv STENCIL u8'].map(words),
    );
    if (w.chance(0.2)) w.call('clearBufferfi', 'DEPTH_STENCIL', 0, w.float(), w.int(0, 3));
    else w.call(`clearBuffer${kind}`, buffer, w.pick([0, 0, 1]), `[...${w.data(array, 4)}]`);
  },
  (w) => {
    if (!w.webgl2) return;
    for (const target of ['READ_FRAMEBUFFER', 'DRAW_FRAMEBUFFER']) {
      w.call('bindFramebuffer', target, (w.chance(0.8) && w.existing('Framebuffer')) || null);
    }
    const box = () => [
      w.pick([0, 0, 1]),
      0,
      ...w.pick([
        [4, 4],
        [8, 8],
      ]),
    ];
    const mask = w.chance(0.8) ? 'COLOR_BUFFER_BIT' : w.enum('DEPTH_BUFFER_BIT STENCIL_BUFFER_BIT');
    w.call('blitFramebuffer', ...box(), ...box(), mask, w.enum('NEAREST NEAREST LINEAR'));
  },
  (w) => {
    // What is invalidated has no right value to compare, so this names a point that no program attaches to.
    const args = [anyTarget(w), '[COLOR_ATTACHMENT3]'];
    if (w.webgl2 && w.bool()) w.call('invalidateFramebuffer', ...args);
    else if (w.webgl2) w.call('invalidateSubFramebuffer', ...args, 0, 0, 2, 2);
  },
];

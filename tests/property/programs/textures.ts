import { bindBuffer } from './buffers.ts';
import { arrayOf, COMPRESSED, RGBA, SIZED, WEBGL1, WEBGL2 } from './formats.ts';
import { anySource } from './sources.ts';
import { words } from './writer.ts';

const FACES = [...'XYZ'].flatMap((axis) => ['POSITIVE', 'NEGATIVE'].map((sign) => `TEXTURE_CUBE_MAP_${sign}_${axis}`));

export const isLayered = ({ target }) => target === 'TEXTURE_3D' || target === 'TEXTURE_2D_ARRAY';
export const facesOf = ({ target }) => (target === 'TEXTURE_CUBE_MAP' ? FACES : [target]);
const ifLayered = (texture, ...values) => (isLayered(texture) ? values : []);
const suffix = (texture) => (isLayered(texture) ? '3D' : '2D');

function sizeAt({ width, height, depth, target }, level) {
  const shrunk = (side) => Math.max(1, side >> level);
  return [shrunk(width), shrunk(height), ...ifLayered({ target }, target === 'TEXTURE_3D' ? shrunk(depth) : depth)];
}

function bind(w, texture = w.some('Texture')) {
  texture.target ??= w.enum('TEXTURE_2D TEXTURE_2D TEXTURE_2D TEXTURE_CUBE_MAP', 'TEXTURE_3D TEXTURE_2D_ARRAY');
  w.call('bindTexture', texture.target, texture);
  return texture;
}

function shape(w, texture, format) {
  const side = () => w.pick(format.blockBytes ? [4, 8, 8, 6] : [1, 2, 3, 4, 4, 4, 5, 8, 8]);
  const width = side();
  const height = texture.target === 'TEXTURE_CUBE_MAP' || w.bool() ? width : side();
  w.enable(...words(format.extensions));
  w.enum(`${format.internal} ${format.layout ?? ''} ${format.types ?? ''}`);
  Object.assign(texture, { format, width, height, depth: w.int(1, 3), levels: 1 });
}

/** Writes a call that takes pixels from an array, from part of one, or from the unpack buffer. */
function withPixels(w, array, length, fromBuffer, write) {
  if (w.webgl2 && w.chance(0.15)) {
    bindBuffer(w, 'PIXEL_UNPACK_BUFFER', array);
    write(...fromBuffer);
    w.call('bindBuffer', 'PIXEL_UNPACK_BUFFER', null);
  } else if (w.webgl2 && w.chance(0.2)) write(w.data(array, length + 3), 3);
  else write(w.data(array, length));
}

function upload(w, texture, level, offsets, size, face = w.pick(facesOf(texture)), fromSource = w.chance(0.2)) {
  const { internal, layout, types, blockBytes } = texture.format;
  const method = `${blockBytes ? 'compressedTex' : 'tex'}${offsets ? 'Sub' : ''}Image${suffix(texture)}`;
  const place = [face, level, ...(offsets ?? [internal])];
  const head = [...place, ...size, ...(offsets ? [] : [0])];
  const [width, height, depth = 1] = size;
  if (blockBytes) {
    const bytes = Math.ceil(width / 4) * Math.ceil(height / 4) * depth * blockBytes;
    withPixels(w, 'u8', bytes, [bytes, 4], (...data) =>
      w.call(method, ...head, ...(offsets ? [internal] : []), ...data),
    );
    return;
  }
  const type = w.enum(types);
  // Chromium's renderer crashes on flipping or premultiplying some of the other formats.
  const converts = /^(RGBA?|LUMINANCE.*)$/.test(layout) && /^UNSIGNED_(BYTE|SHORT_)|^FLOAT$/.test(type);
  const conversions = ['FLIP_Y', 'PREMULTIPLY_ALPHA'].filter(() => converts && w.chance(0.2));
  for (const name of conversions) w.lines.push(`pixelStorei(UNPACK_${name}_WEBGL, ${w.pick([true, 1, -1])})`);
  if (!offsets && !fromSource && (w.chance(0.2) || (layout.startsWith('DEPTH') && w.chance(0.7)))) {
    w.call(method, ...head, layout, type, null);
  } else if (fromSource) {
    const sized = isLayered(texture) || (w.webgl2 && w.bool());
    const spare = sized ? w.pick([0, 3]) : 0;
    const source = anySource(w, width + spare, height * depth + spare);
    w.call(method, ...(sized ? head : place), layout, type, source);
  } else {
    const length = w.chance(0.8) ? 1200 : width * height * depth * w.int(1, 4);
    withPixels(w, arrayOf(type), length, [w.pick([0, 4])], (...data) => w.call(method, ...head, layout, type, ...data));
  }
  for (const name of conversions) w.lines.push(`pixelStorei(UNPACK_${name}_WEBGL, false)`);
}

const levelCount = ({ width, height }) => Math.floor(Math.log2(Math.max(width, height))) + 1;

function specify(w, format, texture = bind(w)) {
  shape(w, texture, format);
  if (w.webgl2 && (SIZED.includes(format) || format.blockBytes) && w.chance(0.35)) {
    texture.levels = w.int(1, levelCount(texture));
    w.call(`texStorage${suffix(texture)}`, texture.target, texture.levels, format.internal, ...sizeAt(texture, 0));
    return texture;
  }
  if (texture.target !== 'TEXTURE_CUBE_MAP' && w.chance(0.3)) texture.levels = levelCount(texture);
  for (let level = 0; level < texture.levels; level++) {
    for (const face of facesOf(texture)) upload(w, texture, level, null, sizeAt(texture, level), face);
  }
  if (w.bool()) w.call('texParameteri', texture.target, 'TEXTURE_MIN_FILTER', 'NEAREST');
  return texture;
}

const anyFormat = (w) => (w.chance(0.3) ? RGBA : w.pick(w.webgl2 ? WEBGL2 : WEBGL1));

/** A texture that has been given storage. */
export const someTexture = (w, fits = () => true, format = anyFormat(w)) =>
  w.some(
    'Texture',
    (texture) => texture.format && fits(texture),
    () => specify(w, format, bind(w, w.create('Texture'))),
  );

/** A level of a bound texture, and the offsets and size of a part of it. */
function part(w) {
  const texture = bind(w, someTexture(w));
  const level = w.int(0, texture.levels - 1);
  const whole = sizeAt(texture, level);
  const step = texture.format.blockBytes ? 4 : 1;
  const covers = w.chance(0.3);
  const offsets = whole.map((side) => (covers ? 0 : step * w.int(0, Math.ceil(side / step) - 1)));
  const size = whole.map((side, axis) => Math.min(side - offsets[axis], covers ? side : step * w.int(1, 4)));
  return [texture, level, offsets, size];
}

/** A parameter that textures and samplers share, as the setter's suffix, its name and a value. */
export function samplingParameter(w) {
  const choices = [
    () => ['i', 'TEXTURE_MIN_FILTER', w.enum('NEAREST LINEAR NEAREST_MIPMAP_NEAREST LINEAR_MIPMAP_LINEAR')],
    () => [w.pick('if'), 'TEXTURE_MAG_FILTER', w.enum('NEAREST LINEAR')],
    () => [
      'i',
      w.enum('TEXTURE_WRAP_S TEXTURE_WRAP_T', 'TEXTURE_WRAP_R'),
      w.enum('REPEAT CLAMP_TO_EDGE MIRRORED_REPEAT'),
    ],
    () => ['f', w.enum('TEXTURE_MIN_LOD TEXTURE_MAX_LOD'), w.float() * 4 - 1],
    () => ['i', 'TEXTURE_COMPARE_FUNC', w.enum('LESS GEQUAL')],
    () => ['i', 'TEXTURE_COMPARE_MODE', w.enum('NONE COMPARE_REF_TO_TEXTURE')],
    () => w.enable('EXT_texture_filter_anisotropic') ?? ['f', 'TEXTURE_MAX_ANISOTROPY_EXT', w.pick([1, 2.5, 4])],
    () => w.enable('EXT_texture_mirror_clamp_to_edge') ?? ['i', 'TEXTURE_WRAP_S', 'MIRROR_CLAMP_TO_EDGE_EXT'],
  ];
  return w.pick(choices)();
}

export const textureActions = [
  (w) => specify(w, anyFormat(w)),
  (w) => specify(w, w.bool() ? anyFormat(w) : w.pick(COMPRESSED)),
  (w) => {
    // The one size that every kind of source has.
    const texture = bind(w);
    shape(w, texture, anyFormat(w));
    Object.assign(texture, { width: 4, height: 4, depth: 1 });
    upload(w, texture, 0, null, sizeAt(texture, 0), undefined, true);
  },
  (w) => upload(w, ...part(w)),
  (w) => upload(w, ...part(w)),
  (w) => {
    const [texture, level] = part(w);
    upload(w, texture, level, null, sizeAt(texture, level));
  },
  (w) => {
    const texture = bind(w, someTexture(w));
    texture.levels = levelCount(texture);
    w.call('generateMipmap', texture.target);
  },
  (w) => {
    const [texture, level, offsets, [width, height]] = part(w);
    const from = w.several(2, () => w.pick([0, 0, 1, -1]));
    w.call(`copyTexSubImage${suffix(texture)}`, w.pick(facesOf(texture)), level, ...offsets, ...from, width, height);
  },
  (w) => {
    const texture = bind(w);
    shape(w, texture, anyFormat(w));
    const { format, width, height } = texture;
    w.call('copyTexImage2D', w.pick(facesOf(texture)), 0, format.internal, 0, 0, width, height, 0);
  },
  (w) => {
    const { target } = bind(w);
    const [kind, ...setting] = w.chance(0.7)
      ? samplingParameter(w)
      : [w.pick('if'), w.enum('TEXTURE_BASE_LEVEL TEXTURE_MAX_LEVEL'), w.int(0, 2)];
    w.call(`texParameter${kind}`, target, ...setting);
    if (w.chance(0.2)) w.call('getTexParameter', target, setting[0]);
  },
  (w) => {
    w.call('activeTexture', `TEXTURE${w.pick([0, 0, 1, 2, 9])}`);
    if (w.chance(0.8)) bind(w);
    else w.call('bindTexture', 'TEXTURE_2D', null);
  },
  (w) => {
    const name = w.enum('ALIGNMENT', 'ROW_LENGTH IMAGE_HEIGHT SKIP_PIXELS SKIP_ROWS SKIP_IMAGES');
    w.enums.length -= 6;
    const values = name === 'ALIGNMENT' ? [1, 2, 4, 8] : /LENGTH|HEIGHT/.test(name) ? [0, 4, 9] : [0, 1, 1];
    if (name === 'SKIP_PIXELS' && w.bool()) w.call('pixelStorei', 'UNPACK_ROW_LENGTH', 10);
    w.call('pixelStorei', `UNPACK_${name}`, w.pick(values));
  },
  (w) => w.bool() && w.delete('Texture'),
];

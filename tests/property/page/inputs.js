/** The arrays and images that a program's lines make. Each is spoilt after its call, as a page may do. */

const spoilers = [];

export function spoilInputs() {
  for (const spoil of spoilers.splice(0)) spoil();
}

function array(kind, length, seed, scale) {
  const values = new kind(length);
  let state = seed + 1;
  for (let index = 0; index < length; index++) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    values[index] = scale(state);
  }
  spoilers.push(() => values.fill(1));
  return values;
}

const whole = (state) => state ^ (state >>> 16);
const filled = (kind, scale) => (length, seed) => array(kind, length, seed, scale);
const imageData = (width, height, seed) =>
  new ImageData(
    array(Uint8ClampedArray, width * height * 4, seed, (state) => state >>> 24),
    width,
  );

/**
 * Undoing an even alpha can land halfway between two bytes. Chromium rounds that one way for a canvas that is on the
 * GPU and the other way for one that is not, and it moves a canvas between them as it sees fit.
 */
function withOddAlpha(bytes) {
  for (let alpha = 3; alpha < bytes.length; alpha += 4) bytes[alpha] |= 1;
  return bytes;
}

function painted(surface, width, height, seed, options) {
  const context = Object.assign(surface, { width, height }).getContext('2d', options);
  const pixels = imageData(width, height, seed);
  if (!options?.willReadFrequently) withOddAlpha(pixels.data);
  context.putImageData(pixels, 0, 0);
  spoilers.push(() => context.fillRect(0, 0, width, height));
  return surface;
}

const canvas = (...shape) => painted(new OffscreenCanvas(1, 1), ...shape, { willReadFrequently: true });
const canvasElement = (...shape) => painted(document.createElement('canvas'), ...shape);

let other;

function webglCanvas(width, height, seed) {
  other ??= document.createElement('canvas').getContext('webgl', { antialias: false });
  Object.assign(other.canvas, { width, height });
  other.enable(other.SCISSOR_TEST);
  const bytes = withOddAlpha(array(Uint8Array, (width + height) * 4, seed, whole));
  for (let step = 0; step < width + height; step++) {
    const [red, green, blue, alpha] = Array.from(bytes.subarray(step * 4, step * 4 + 4), (byte) => byte / 255);
    other.scissor(...(step < width ? [step, 0, 1, height] : [0, step - width, width >> 1, 1]));
    other.clearColor(red * alpha, green * alpha, blue * alpha, alpha);
    other.clear(other.COLOR_BUFFER_BIT);
  }
  spoilers.push(() => other.clear(other.COLOR_BUFFER_BIT));
  return other.canvas;
}

function closedAfterUse(source) {
  spoilers.push(() => source.close());
  return source;
}

const bitmap = (...shape) => closedAfterUse(canvas(...shape).transferToImageBitmap());

function videoFrame(codedWidth, codedHeight, seed) {
  const format = seed % 2 ? 'RGBA' : 'I420';
  const bytes = array(Uint8Array, codedWidth * codedHeight * 4, seed, whole);
  return closedAfterUse(new VideoFrame(bytes, { format, codedWidth, codedHeight, timestamp: 0 }));
}

async function loadImage(properties) {
  const image = Object.assign(new Image(), properties);
  await image.decode();
  return () => image;
}

/** A video that has stopped at its only frame. */
async function loadVideo() {
  const stream = canvasElement(4, 4, 2).captureStream();
  const video = Object.assign(document.createElement('video'), { muted: true, srcObject: stream });
  await video.play();
  video.pause();
  return () => video;
}

const png = URL.createObjectURL(await canvas(4, 4, 1).convertToBlob());
const SVG = `<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8">
  <rect width="8" height="3" fill="teal"/><circle cx="5" cy="5" r="3" fill="orange" opacity=".6"/></svg>`;
const svg = URL.createObjectURL(new Blob([SVG], { type: 'image/svg+xml' }));

export const inputs = {
  u8: filled(Uint8Array, whole),
  i8: filled(Int8Array, whole),
  u16: filled(Uint16Array, whole),
  i16: filled(Int16Array, whole),
  u32: filled(Uint32Array, whole),
  i32: filled(Int32Array, whole),
  f16: filled(Uint16Array, (state) => (state >>> 16) & 0xbbff),
  f32: filled(Float32Array, (state) => (state / 2 ** 32) * 2.5 - 1.25),
  captured: filled(Float32Array, () => 0.5),
  indices: filled(Uint16Array, (state) => (state >>> 16) % 6),
  imageData,
  canvas,
  canvasElement,
  webglCanvas,
  bitmap,
  videoFrame,
  image: await loadImage({ src: png }),
  denseImage: await loadImage({ srcset: `${png} 2x` }),
  vectorImage: await loadImage({ src: svg, width: 4, height: 4 }),
  video: await loadVideo(),
};

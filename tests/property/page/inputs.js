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

function canvas(width, height, seed) {
  const surface = new OffscreenCanvas(width, height);
  const context = surface.getContext('2d', { willReadFrequently: true });
  context.putImageData(imageData(width, height, seed), 0, 0);
  spoilers.push(() => context.fillRect(0, 0, width, height));
  return surface;
}

function bitmap(width, height, seed) {
  const made = canvas(width, height, seed).transferToImageBitmap();
  spoilers.push(() => made.close());
  return made;
}

const image = new Image();
image.src = URL.createObjectURL(await canvas(4, 4, 1).convertToBlob());
await image.decode();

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
  bitmap,
  image: () => image,
};

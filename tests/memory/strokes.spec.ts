import { expect, test } from '../layer/support.ts';
import { ONLY_IN_FULL } from '../support/full.ts';
import { openCounting } from './counting.ts';

// A stroke with the whole viewport could have changed anything. These count what is read back for one.

/** Paints on each kind of target, and gives the most pixels read for a stroke and whether a recovery was exact. */
async function paint([api, kind, side]) {
  const canvas = kit.canvas(kind === 'canvas' ? side : 8);
  const gl = kit.context(api, { preserveDrawingBuffer: true, antialias: false }, canvas);
  gl.getExtension('EXT_color_buffer_float');
  const { RGBA, RGB, RGBA_INTEGER, UNSIGNED_BYTE, UNSIGNED_INT, FLOAT } = gl;
  const [layout, type, readType = type] = {
    RGB: [RGB, UNSIGNED_BYTE],
    R8: [gl.RED, UNSIGNED_BYTE],
    RGBA16F: [RGBA, gl.HALF_FLOAT, FLOAT],
    RGBA32F: [RGBA, FLOAT],
    RGBA32UI: [RGBA_INTEGER, UNSIGNED_INT],
  }[kind] ?? [RGBA, UNSIGNED_BYTE];
  const isInteger = layout === RGBA_INTEGER;
  const solid = `#version 300 es\nuniform highp vec4 color;out highp uvec4 c;void main(){c=uvec4(color*255.);}`;
  const color = gl.getUniformLocation(kit.program(gl, isInteger ? solid : kit.SOLID), 'color');
  kit.quad(gl);
  if (kind !== 'canvas') {
    const { texture, framebuffer } = kit.target(gl);
    kept.push(texture, framebuffer);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl[kind] ?? RGBA, side, side, 0, layout, type, null);
  }
  if (kind === 'depth') {
    gl.bindRenderbuffer(gl.RENDERBUFFER, kept[kept.push(gl.createRenderbuffer()) - 1]);
    gl.renderbufferStorage(gl.RENDERBUFFER, gl.DEPTH_COMPONENT24, side, side);
    gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.RENDERBUFFER, kept.at(-1));
    gl.enable(gl.DEPTH_TEST);
  }
  gl.viewport(0, 0, side, side);
  function stroke(x, y, size, red) {
    const [left, right, bottom, top] = [x, x + size, y, y + size].map((at) => (at / side) * 2 - 1);
    gl.bufferSubData(gl.ARRAY_BUFFER, 0, new Float32Array([left, bottom, right, bottom, left, top, right, top]));
    gl.uniform4f(color, red / 255, 0.5, 0.25, 1);
    kit.draw(gl);
  }
  const Pixels = { [FLOAT]: Float32Array, [UNSIGNED_INT]: Uint32Array }[readType] ?? Uint8Array;
  function look() {
    const pixels = new Pixels(side * side * 4);
    gl.readPixels(0, 0, side, side, isInteger ? RGBA_INTEGER : RGBA, readType, pixels);
    return new Int32Array(pixels.buffer);
  }
  // Depth is never known to be blank.
  if (kind === 'depth') await costOf(() => stroke(200, 200, 20, 9));
  const strokes = [
    () => stroke(50, 50, 20, 200),
    // One step in one channel of one pixel, and a corner that no whole tile reaches.
    () => stroke(60, 60, 1, 202),
    () => stroke(side - 1, side - 1, 1, 100),
    () => stroke(5, 300, 20, 50) ?? stroke(side - 40, 300, 20, 50),
  ];
  let most = 0;
  for (const each of strokes) most = Math.max(most, (await costOf(each)).read / (4 * Pixels.BYTES_PER_ELEMENT));
  const before = look();
  await kit.cycle(gl);
  // A stroke as deep as those before shows whether their depth is back.
  if (kind === 'depth') stroke(50, 50, 20, 0);
  const after = look();
  const isExact = after.every((word, index) => word === before[index]);
  return { most, isExact, isPainted: before.some((word) => word !== before[0]), errors: kit.errorsOf(gl) };
}

for (const [api, kind, sides, options] of [
  ['webgl2', 'RGBA', [520, 1650], {}],
  ['webgl', 'RGBA', [520], {}],
  ['webgl', 'RGBA', [1650], ONLY_IN_FULL],
  ['webgl', 'RGB', [600], ONLY_IN_FULL],
  ['webgl', 'canvas', [520], ONLY_IN_FULL],
  ['webgl2', 'R8', [1030], ONLY_IN_FULL],
  ...['canvas', 'depth', 'SRGB8_ALPHA8', 'RGBA16F', 'RGBA32F', 'RGBA32UI'].map((kind) => [
    'webgl2',
    kind,
    [520],
    ONLY_IN_FULL,
  ]),
]) {
  test(
    `${api}: a stroke on ${kind} of ${sides} is read back by its tiles, and comes back`,
    options,
    async ({ start }) => {
      const page = await openCounting(start);
      for (const side of sides) {
        const { most, ...rest } = await page.evaluate(paint, [api, kind, side]);
        expect(rest).toEqual({ isExact: true, isPainted: true, errors: [] });
        // A canvas is also read for the thumbnail that verdicts go by, which only WebGL 2 can shrink first.
        const read = most - (kind === 'canvas' ? (api === 'webgl2' ? side / 2 : side) ** 2 : 0);
        expect(read).toBeGreaterThan(32 * 32);
        // Six tiles, and the digests.
        expect(read).toBeLessThan((kind === 'depth' ? 2 : 1) * (6 * 32 * 32 + side ** 2 / 230));
      }
    },
  );
}

test('a stroke that undoes an upload is read back, though its tile is as it once was', async ({ start }) => {
  const page = await openCounting(start);
  const pixel = await page.evaluate(async () => {
    const { gl, location } = kit.solid('webgl2');
    const { texture } = kit.target(gl, { side: 520 });
    gl.viewport(0, 0, 520, 520);
    kit.vertices(gl, new Float32Array([-1, -1, -0.9, -1, -1, -0.9, -0.9, -0.9]));
    gl.uniform4f(location, 1, 0, 0, 1);
    await costOf(() => kit.draw(gl));
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 3, 3, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array([0, 255, 0, 255]));
    await costOf(() => kit.draw(gl));
    await kit.cycle(gl);
    return kit.read(gl, 3);
  });
  expect(pixel).toEqual([255, 0, 0, 255]);
});

test('a painting that gets an upload during every readback is still checkpointed', async ({ start }) => {
  const page = await start({ mode: 'loaded' });
  const green = await page.evaluate(async () => {
    kit.fake('fenceSync', (set) => queueMicrotask(upload) ?? set());
    kit.install();
    const { gl } = kit.solid('webgl2');
    const { texture } = kit.target(gl, { side: 520 });
    gl.viewport(0, 0, 520, 520);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    const elsewhere = new Float32Array([1, 1, 0.9, 1, 1, 0.9, 0.9, 0.9]);
    const upload = () => gl.texSubImage2D(gl.TEXTURE_2D, 0, 300, 300, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, kit.noise(4));
    kit.vertices(gl, elsewhere);
    kit.draw(gl);
    await kit.settle();
    // Only a checkpoint can bring these strokes back.
    kit.vertices(gl, new Float32Array([-1, -1, -0.9, -1, -1, -0.9, -0.9, -0.9]));
    kit.drawPastRedo(gl);
    kit.vertices(gl, elsewhere);
    const stop = kit.animate(() => kit.draw(gl));
    await kit.skip(3000);
    stop();
    await kit.cycle(gl);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    kit.program(gl, kit.SHOW);
    kit.quad(gl);
    kit.draw(gl);
    return kit.look(gl)[31 * 32 * 4 + 1];
  });
  expect(green).toBe(255);
});

test('a second round sets no fence once the page has made that crash Chromium', async ({ start }) => {
  const page = await start({ mode: 'loaded' });
  const fences = await page.evaluate(async () => {
    let fences = 0;
    // The digests are the only integers that are read.
    kit.fake('readPixels', (read, args, gl) => {
      if (args[4] === gl.RGBA_INTEGER) queueMicrotask(() => gl.bufferData(gl.ARRAY_BUFFER, 16, gl.STATIC_READ));
      return read();
    });
    kit.fake('fenceSync', (set) => ++fences && set());
    kit.install();
    const { gl } = kit.solid('webgl2');
    self.kept = kit.target(gl, { side: 520 });
    gl.viewport(0, 0, 520, 520);
    kit.draw(gl);
    await kit.skipUntil(() => vitals.contexts()[0].copies > 10 ** 6);
    return fences;
  });
  expect(fences).toBe(1);
});

test('checkpoints link their shader once', async ({ start }) => {
  const page = await start({ mode: 'loaded' });
  const counts = await page.evaluate(async () => {
    const counts = { links: 0, digests: 0 };
    kit.fake('linkProgram', (link) => ++counts.links && link());
    kit.fake('readPixels', (read, args, gl) => {
      if (args[4] === gl.RGBA_INTEGER) counts.digests++;
      return read();
    });
    kit.install();
    const { gl } = kit.solid('webgl2');
    self.kept = kit.target(gl, { side: 520 });
    gl.viewport(0, 0, 520, 520);
    kit.vertices(gl, new Float32Array([-1, -1, -0.9, -1, -1, -0.9, -0.9, -0.9]));
    counts.links = 0;
    for (let stroke = 0; stroke < 3; stroke++) {
      kit.draw(gl);
      await kit.rest();
    }
    return counts;
  });
  expect(counts).toEqual({ links: 1, digests: 3 });
});

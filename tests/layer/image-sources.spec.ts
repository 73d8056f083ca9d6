import { APIS, colourCount, difference, expect, fixture, test } from './support.ts';

/** Everything that a browser logs for a GL call, but for the software renderer's note on any blocking read. */
function glMessages(page) {
  const messages = [];
  page.on('console', (message) => /WebGL|GL_/.test(message.text()) && messages.push(message.text()));
  return () => messages.filter((text) => !/GPU stall due to ReadPixels|CONTEXT_LOST/.test(text));
}

/** `mock` runs below the layer. `truth` reads the canvas past it. */
async function uploadAll(start, mock, only) {
  const page = await start({ mode: 'loaded' });
  await page.addScriptTag({ path: fixture('images.js') });
  await page.evaluate(() => {
    const { getImageData } = OffscreenCanvasRenderingContext2D.prototype;
    globalThis.truth = ({ canvas }) => {
      const pen = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d', { willReadFrequently: true });
      pen.drawImage(canvas, 0, 0);
      return getImageData.call(pen, 0, 0, canvas.width, canvas.height).data;
    };
  });
  if (mock) await page.evaluate(...mock);
  const before = await page.evaluate(
    async ([apis, only]) => {
      kit.install();
      globalThis.all = [];
      for (const gl of apis.map((api) => kit.context(api))) all.push({ gl, show: await uploadImages(gl, truth, only) });
      await kit.settle();
      return all.map(({ show }) => show());
    },
    [APIS, only],
  );
  for (const pictures of before) expect(Object.values(pictures)).not.toContain('flat');
  return { page, before };
}

const cycleAll = (page) =>
  page.evaluate(async () => {
    for (const { gl } of all) await kit.cycle(gl);
  });
const showAll = (page) => page.evaluate(() => all.map(({ show }) => show()));
const errors = (page) => page.evaluate(() => all.map(({ gl }) => gl.getError()));

/** How many textures of each context the first verdict does not call exact. */
const inexact = (page) =>
  page.evaluate(async () => {
    const verdicts = await kit.verdictsOf(all.map(({ gl }) => gl));
    return verdicts.map(
      ({ resources }) => resources.filter(({ kind, state }) => kind === 'texture' && state !== 'exact').length,
    );
  });

test('an image comes back at the size that GL gave it, whatever its element says', async ({
  start,
  crashGpu,
  page,
}) => {
  const messages = glMessages(page);
  const { before } = await uploadAll(start);
  expect([await errors(page), messages()]).toEqual([[0, 0], []]);
  await crashGpu();
  expect(await showAll(page)).toEqual(before);
  expect([await inexact(page), await errors(page), messages()]).toEqual([[0, 0], [0, 0], []]);
});

/** Every bitmap that exists at a loss is blank afterwards. */
function bitmapsDie(reportsCanvasLoss) {
  if (!reportsCanvasLoss) {
    for (const api of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) delete api.prototype.isContextLost;
    for (const api of [HTMLElement, OffscreenCanvas]) delete api.prototype.oncontextlost;
  }

  addEventListener('webglcontextlost', () => Object.assign(globalThis, { lost: true }), true);
  const blanked = (value) =>
    globalThis.lost && value instanceof ImageBitmap ? new ImageData(value.width, value.height) : value;
  for (const method of ['texImage2D', 'texSubImage2D'])
    kit.fake(method, (native, args) => native(...args.map(blanked)));
}

test('where 2D canvases cannot report a loss, no copy is a bitmap', async ({ start }) => {
  const { page, before } = await uploadAll(start, [bitmapsDie, false]);
  await cycleAll(page);
  expect(await showAll(page)).toEqual(before);
  expect(await inexact(page)).toEqual([0, 0]);
});

test('a bitmap that died with the GPU is not called exact, and later copies are bytes', async ({ start }) => {
  const { page } = await uploadAll(start, [bitmapsDie, true], /plain image|bitmap/);
  await cycleAll(page);
  await showAll(page);
  // Only WebGL 2 can upload part of a source, and a part is kept as bytes.
  expect(await inexact(page)).toEqual([8, 6]);
  const [before, after] = await page.evaluate(async () => {
    const gl = kit.context();
    const show = await uploadImages(gl, truth, /plain image/);
    await kit.settle();
    const before = show();
    await kit.cycle(gl);
    return [before, show()];
  });
  expect(after).toEqual(before);
});

/** Flips one low bit in a thousand bytes of what the named paths read. */
function falsify(paths) {
  const spoil = ({ buffer, byteOffset, byteLength }) => {
    const bytes = new Uint8Array(buffer, byteOffset, byteLength);
    for (let at = 1; at < bytes.length; at += 1000) bytes[at] ^= 1;
  };
  if (paths.includes('canvas')) {
    for (const { prototype } of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
      const { getImageData } = prototype;
      prototype.getImageData = function (...args) {
        const image = getImageData.apply(this, args);
        spoil(image.data);
        return image;
      };
    }
  }
  if (paths.includes('array'))
    kit.fake('readPixels', (native, args) => native() ?? (args[6]?.buffer && spoil(args[6])));
  if (paths.includes('buffer')) kit.fake('getBufferSubData', (native, args) => native() ?? spoil(args[2]));
}

test('where 2D reads are falsified, images are copied through GL', async ({ start }) => {
  const { page, before } = await uploadAll(start, [falsify, ['canvas']]);
  await cycleAll(page);
  expect(await showAll(page)).toEqual(before);
  expect(await inexact(page)).toEqual([0, 0]);
});

test('where every read is falsified, an upload from a canvas is reported as lost', async ({ start }) => {
  const { page } = await uploadAll(start, [falsify, ['canvas', 'array', 'buffer']], /a canvas/);
  await cycleAll(page);
  await showAll(page);
  expect(await inexact(page)).toEqual([4, 4]);
});

for (const [paths, expected] of [
  [['array'], { webgl: 'missing', webgl2: 'same' }],
  [['buffer'], { webgl: 'same', webgl2: 'same' }],
  [['array', 'buffer'], { webgl: 'missing', webgl2: 'missing' }],
]) {
  test(`falsified reads into ${paths.join(' and ')}: a render target is read another way, or reported`, async ({
    start,
  }) => {
    const page = await start({ mode: 'loaded' });
    await page.evaluate(falsify, paths);
    const outcomes = await page.evaluate(async (apis) => {
      kit.install();
      const outcomes = {};
      for (const api of apis) {
        const gl = kit.context(api);
        kit.quad(gl);
        const { texture } = kit.target(gl);
        kit.program(gl, kit.GRADIENT);
        kit.draw(gl);
        gl.bindFramebuffer(gl.FRAMEBUFFER, null);
        gl.bindTexture(gl.TEXTURE_2D, texture);
        kit.program(gl, kit.SHOW);
        const show = () => kit.draw(gl) ?? kit.look(gl).join();
        const before = show();
        // The page's own read makes the layer take a blocking one.
        kit.pixel(gl);
        await kit.settle();
        await kit.cycle(gl);
        const same = show() === before;
        const [{ resources }] = await kit.verdictsOf([gl]);
        outcomes[api] = same ? 'same' : resources.find(({ kind }) => kind === 'texture')?.state;
      }
      return outcomes;
    }, APIS);
    expect(outcomes).toEqual(expected);
  });
}

test('the picture comes back on a GPU with no high precision in fragment shaders', async ({ start }) => {
  const page = await start({ mode: 'loaded' });
  await page.evaluate(async () => {
    kit.fake('getShaderPrecisionFormat', (native, [type, precision], gl) =>
      type === gl.FRAGMENT_SHADER && precision === gl.HIGH_FLOAT
        ? { rangeMin: 0, rangeMax: 0, precision: 0 }
        : native(),
    );
    kit.fake('shaderSource', (native, [shader, source]) =>
      native(shader, /gl_FragColor/.test(source) ? source.replaceAll('highp', 'unsupported') : source),
    );
    kit.install();
    globalThis.gl = kit.context('webgl');
    gl.enable(gl.SCISSOR_TEST);
    gl.scissor(3, 5, 11, 17);
    gl.clearColor(0, 1, 0, 1);
    gl.clear(gl.COLOR_BUFFER_BIT);
    await kit.settle();
  });
  const before = await page.locator('canvas').screenshot();
  await page.evaluate(() => kit.cycle(gl));
  expect(colourCount(before)).toBe(2);
  expect(difference(before, await page.locator('canvas').screenshot())).toBe(0);
});

import { expect, MB, OUT_OF_MEMORY, test } from './support.ts';

const SMALL = 'count=16&side=512';

test('past the threshold the least recently used textures go, and come back unchanged', async ({
  page,
  openGallery,
}) => {
  await openGallery({ query: SMALL });
  const seen = await page.evaluate(async () => {
    await gallery.load();
    for (const first of [8, 0, 12, 4]) await kit.frame(gallery.show(first));
    await kit.rest();
    vitals.criticalThreshold = 9 * MB;
    await kit.skipUntil(() => kit.eventsOf('memoryReleased').length);
    const { bytes, uploads } = driver;
    const wrong = [...gallery.show(4), ...gallery.show(12)];
    const revived = driver.uploads - uploads;
    wrong.push(...(await gallery.tour()));
    const { gl, textures } = gallery;
    const handles = textures.every((texture) => gl.isTexture(texture));
    return {
      bytes,
      revived,
      wrong,
      handles,
      errors: kit.errorsOf(gl),
      released: kit.eventsOf('memoryReleased')[0],
      incidents: kit.eventsOf('outOfMemory'),
    };
  });
  expect(seen).toMatchObject({
    bytes: 8 * MB,
    revived: 0,
    wrong: [],
    handles: true,
    errors: [],
    released: { textures: 8, bytes: 8 * MB },
    incidents: [],
  });
});

test('loading in one task stays under the threshold, and released textures outlive a crash and an uninstall', async ({
  page,
  openGallery,
  crashGpu,
}) => {
  await openGallery({ query: SMALL, criticalThreshold: 6 * MB });
  await page.evaluate(() => gallery.load({ perFrame: 16 }));
  expect(await page.evaluate(() => driver.peak)).toBeLessThanOrEqual(6 * MB);
  await crashGpu();
  expect(await page.evaluate(() => driver.peak)).toBeLessThanOrEqual(6 * MB);
  expect(await page.evaluate(async () => [await gallery.tour(), vitals.uninstall(), await gallery.tour()])).toEqual([
    [],
    undefined,
    [],
  ]);
});

test('a texture that we do not hold exactly is never released', async ({ page, openGallery }) => {
  await openGallery({ query: SMALL, criticalThreshold: 6 * MB, copyBudget: 3 * MB });
  const seen = await page.evaluate(async () => {
    await gallery.load();
    await kit.rest();
    return [driver.bytes, await gallery.tour()];
  });
  // Two images and the vertex buffer fill the budget for copies.
  expect(seen).toEqual([14 * MB, []]);
});

test('images, mips, parameters and rendered content come back exactly, within one task', async ({
  page,
  openGallery,
}) => {
  await openGallery({ query: SMALL });
  const seen = await page.evaluate(async () => {
    const { gl, textures } = gallery;
    const canvas = Object.assign(document.createElement('canvas'), { width: 512, height: 512 });
    const brush = canvas.getContext('2d');
    for (let stripe = 0; stripe < 64; stripe++) {
      brush.fillStyle = `hsl(${stripe * 50} 80% 50% / ${0.2 + stripe / 80})`;
      brush.fillRect(stripe * 8, 0, 8, 512);
    }
    const image = Object.assign(new Image(), { src: canvas.toDataURL() });
    await image.decode();
    const make = (source) => {
      const texture = gl.createTexture();
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, source);
      gl.generateMipmap(gl.TEXTURE_2D);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
      return texture;
    };
    budget(6);
    const made = [make(image), make(new ImageData(512, 512))];
    gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, made[1], 0);
    gl.clearColor(0.2, 0.4, 0.6, 1);
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.generateMipmap(gl.TEXTURE_2D);
    gl.deleteFramebuffer(gl.getParameter(gl.FRAMEBUFFER_BINDING));
    const look = () =>
      made.map((texture) => {
        const pixels = new Uint8Array(100 * 4);
        gl.viewport(0, 0, 100, 100);
        gl.bindTexture(gl.TEXTURE_2D, texture);
        gl.drawArrays(gl.TRIANGLES, 0, 3);
        gl.readPixels(0, 50, 100, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
        return `${pixels}`;
      });
    const before = look();
    image.src = '';
    for (let index = 0; index < 16; index++) gallery.upload(index);
    const wrong = textures.flatMap((_, index) => gallery.show(index, 1));
    const { uploads } = driver;
    return { before, after: look(), wrong, revived: driver.uploads - uploads >= 2, errors: kit.errorsOf(gl) };
  });
  expect(seen.before[1]).toContain('51,102,153,255');
  expect(seen).toEqual({ before: seen.before, after: seen.before, wrong: [], revived: true, errors: [] });
});

/** Draws twelve of the images in every frame, and counts the uploads of the last frames. */
const drawTooMuch = (page) =>
  page.evaluate(async () => {
    let uploads;
    let wrong;
    for (let frame = 0; frame < 30; frame++) {
      await kit.frame();
      if (frame === 10) ({ uploads } = driver);
      wrong = gallery.show(0, 12);
    }
    return {
      uploads: driver.uploads - uploads,
      wrong,
      errors: kit.errorsOf(gallery.gl),
      rows: kit.findings('workingSetTooLarge'),
    };
  });

for (const mode of ['observe', 'protect']) {
  test(`${mode} reports a working set above the threshold once, and leaves it resident`, async ({
    page,
    openGallery,
  }) => {
    await openGallery({ mode, query: SMALL, criticalThreshold: 6 * MB });
    await page.evaluate(() => gallery.load());
    expect(await drawTooMuch(page)).toMatchObject({ uploads: 0, wrong: [], errors: [], rows: [{ count: 1 }] });
  });
}

test('a working set that the GPU cannot hold gives the page its error, does not thrash, and heals', async ({
  page,
  openGallery,
}) => {
  await openGallery({ query: SMALL });
  await page.evaluate(() => [budget(6.5), gallery.load()][1]);
  const { wrong, ...rest } = await drawTooMuch(page);
  expect(wrong).toHaveLength(6);
  expect(rest).toMatchObject({ uploads: 0, errors: [OUT_OF_MEMORY], rows: [{ count: 1 }] });
  expect(await page.evaluate(() => kit.rest().then(() => gallery.tour()))).toEqual([]);
});

test('a working set that keeps losing the context is handed over', async ({ page, openGallery }) => {
  await openGallery({ query: SMALL });
  const seen = await page.evaluate(async () => {
    budget(6.5, 'loss');
    await gallery.load();
    const stop = kit.animate(() => gallery.draw(0, 12));
    await kit.skipUntil(() => kit.eventsOf('handOver').length || kit.eventsOf('contextLost').length >= 8);
    stop();
    return [kit.eventsOf('handOver'), kit.findings('workingSetTooLarge')];
  });
  expect(seen).toMatchObject([[{ reason: 'repeatedLoss' }], [{ count: 1 }]]);
});

test('an upload that failed is made once the page frees room', async ({ page, openGallery }) => {
  await openGallery({ query: SMALL });
  const seen = await page.evaluate(async () => {
    const { gl } = gallery;
    budget(4.5);
    const blocker = gl.createBuffer();
    gl.bindBuffer(gl.COPY_READ_BUFFER, blocker);
    gl.bufferData(gl.COPY_READ_BUFFER, 4 * MB, gl.STATIC_DRAW);
    gallery.upload(0);
    const failed = [kit.errorsOf(gl), gallery.show(0, 1), vitals.contexts()[0].resident];
    gl.deleteBuffer(blocker);
    await kit.rest();
    return [failed, [kit.errorsOf(gl), gallery.show(0, 1), vitals.contexts()[0].resident]];
  });
  expect(seen).toEqual([
    [[OUT_OF_MEMORY], [0], 4 * MB + 24],
    [[], [], MB + 24],
  ]);
});

test('after refused immutable storage, the page can ask for a smaller size and that is what survives', async ({
  page,
  start,
}) => {
  await start();
  const seen = await page.evaluate(async () => {
    const gl = makeContext();
    budget(4.5);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, 4 * MB, gl.STATIC_DRAW);
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA8, 512, 512);
    const refused = kit.errorsOf(gl);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA8, 16, 16);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 8, 8, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, Uint8Array.of(1, 2, 3, 4));
    gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
    await kit.switchGpu();
    return [refused, kit.read(gl, 8), kit.errorsOf(gl), vitals.contexts()[0].memUsed];
  });
  expect(seen).toEqual([[OUT_OF_MEMORY], [1, 2, 3, 4], [], 4 * MB + 1024]);
});

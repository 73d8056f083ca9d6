import { expect, MB, OUT_OF_MEMORY, test } from './support.ts';

/** Sixteen images of 1 MB. */
const SMALL = 'count=16&side=512';

for (const mode of ['observe', 'protect']) {
  test(`${mode} names the allocation that the driver refused, and folds what follows under it`, async ({
    page,
    openGallery,
  }) => {
    await openGallery({ mode, query: SMALL, criticalThreshold: 100 * MB });
    const seen = await page.evaluate(async () => {
      const { gl } = gallery;
      driver.capacity = 4 * MB;
      for (let index = 0; index < 4; index++) gallery.upload(index);
      await kit.rest();
      const target = makeTarget(gl);
      gl.bindTexture(gl.TEXTURE_2D, target);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 600, 600, 0, gl.RGBA, gl.UNSIGNED_BYTE, null);
      gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, target, 0);
      gl.bindTexture(gl.TEXTURE_2D, gallery.textures[0]);
      gl.bindBuffer(gl.COPY_READ_BUFFER, gl.createBuffer());
      gl.bufferData(gl.COPY_READ_BUFFER, 8, gl.STATIC_DRAW);
      const errors = [];
      for (let frame = 0; frame < 5; frame++) {
        await kit.frame();
        gl.drawArrays(gl.TRIANGLES, 0, 3);
        errors.push(...kit.errorsOf(gl));
      }
      await kit.rest();
      const complete = gl.checkFramebufferStatus(gl.FRAMEBUFFER) === gl.FRAMEBUFFER_COMPLETE;
      return {
        errors,
        complete,
        incidents: kit.eventsOf('outOfMemory'),
        folded: kit.eventsOf('errorsFolded').at(-1),
        failures: kit.findings('allocationFailed'),
        released: kit.eventsOf('memoryReleased').length,
      };
    });
    const bytes = 600 * 600 * 4;
    const repaired = mode === 'protect';
    expect(seen.errors).toEqual([OUT_OF_MEMORY, ...Array(repaired ? 1 : 5).fill(0x506)]);
    expect(seen).toMatchObject({
      complete: repaired,
      released: +repaired,
      incidents: [{ source: 'reported', memUsed: 4 * MB + 32 + bytes, criticalThreshold: 100 * MB }],
      failures: [{ count: 1, detail: expect.stringContaining('1.4 MB for a 600x600') }],
    });
    expect(seen.folded.errors).toEqual({ INVALID_FRAMEBUFFER_OPERATION: repaired ? 1 : 5 });
    expect(seen.failures[0].stack[0].name).toBe('makeTarget');
    expect(seen.incidents[0].allocations.slice(-2)).toMatchObject([
      { bytes: 8 },
      { bytes, detail: expect.stringContaining('failed') },
    ]);
  });
}

test('uploads whose failure only the idle probe sees are repaired, and the page still gets its error', async ({
  page,
  openGallery,
}) => {
  await openGallery({ query: SMALL });
  const seen = await page.evaluate(async () => {
    driver.capacity = 6 * MB;
    driver.getErrors = 0;
    await gallery.load();
    const { getErrors } = driver;
    await kit.rest();
    const errors = kit.errorsOf(gallery.gl);
    const wrong = [...(await gallery.tour()), ...(await gallery.tour())];
    return { getErrors, errors, wrong, later: kit.errorsOf(gallery.gl), incidents: kit.eventsOf('outOfMemory').length };
  });
  expect(seen).toEqual({ getErrors: 0, errors: [OUT_OF_MEMORY], wrong: [], later: [], incidents: 1 });
});

test('each incident has a fresh memUsed and the same threshold, and an endless queue is drained 32 times', async ({
  page,
  openGallery,
}) => {
  await openGallery({ query: SMALL, criticalThreshold: 50 * MB });
  const seen = await page.evaluate(async () => {
    for (const index of [0, 1]) {
      gallery.upload(index);
      driver.queue.push(gallery.gl.OUT_OF_MEMORY);
      await kit.rest();
    }
    gallery.upload(2);
    driver.getErrors = 0;
    driver.queue = Array(1000).fill(gallery.gl.OUT_OF_MEMORY);
    await kit.rest();
    return { incidents: kit.eventsOf('outOfMemory'), getErrors: driver.getErrors, threshold: vitals.criticalThreshold };
  });
  expect(seen).toMatchObject({
    incidents: [1, 2, 3].map((incident) => ({ incident, memUsed: incident * MB + 24, criticalThreshold: 50 * MB })),
    getErrors: 32,
    threshold: 50 * MB,
  });
});

test('a real crash straight after growth is suspected, and only what is in use is rebuilt', async ({
  page,
  openGallery,
  crashGpu,
}) => {
  await openGallery({ query: 'count=8' });
  await page.evaluate(() => gallery.load());
  await crashGpu();
  expect(
    await page.evaluate(() => [
      kit.eventsOf('outOfMemory'),
      kit.eventsOf('contextLost'),
      vitals.contexts()[0].resident,
    ]),
  ).toMatchObject([
    [
      {
        source: 'suspected',
        memUsed: 32 * MB + 24,
        evidence: expect.arrayContaining([expect.stringContaining('grew by 32 MB')]),
      },
    ],
    [
      {
        cause: 'outOfMemory',
        certain: false,
        preceding: expect.arrayContaining([expect.objectContaining({ kind: 'allocation', bytes: 4 * MB })]),
      },
    ],
    4 * MB + 24,
  ]);
  expect(await page.evaluate(async () => [await gallery.tour(), kit.errorsOf(gallery.gl)])).toEqual([[], []]);
});

test('a crash after little growth is not blamed on memory', async ({ page, openGallery, crashGpu }) => {
  await openGallery({ query: 'count=4&side=512' });
  await page.evaluate(() => gallery.load());
  await crashGpu();
  expect(await page.evaluate(() => [kit.eventsOf('outOfMemory'), vitals.contexts()[0].resident])).toEqual([
    [],
    4 * MB + 24,
  ]);
});

for (const onExceeded of ['error', 'loss']) {
  test(`a rebuild that runs out of memory (${onExceeded}) is done again with what is in use`, async ({
    page,
    openGallery,
  }) => {
    await openGallery({ query: SMALL });
    const seen = await page.evaluate(async (onExceeded) => {
      await gallery.load();
      if (onExceeded === 'loss') budget(6, 'loss');
      else driver.capacity = 6 * MB;
      const [{ verdict }] = await kit.switchGpu();
      const wrong = gallery.show(0);
      return { verdict, wrong, errors: kit.errorsOf(gallery.gl), handOvers: kit.eventsOf('handOver') };
    }, onExceeded);
    expect(seen).toEqual({ verdict: 'recovered', wrong: [], errors: [], handOvers: [] });
  });
}

test('a rebuild in which even what is in use does not fit is handed over', async ({ page, openGallery }) => {
  await openGallery({ query: SMALL });
  const handOver = await page.evaluate(async () => {
    await gallery.load();
    driver.capacity = 0;
    vitals.simulateGpuSwitch({ outageMs: 0 });
    return kit.skipUntil(() => kit.eventsOf('handOver')[0]);
  });
  expect(handOver).toMatchObject({ reason: 'rebuildFailed', detail: expect.stringContaining('out of GPU memory') });
});

test('a refused allocation of any kind is really not made, and disarming ends that', async ({ page, start }) => {
  await start({ mode: 'observe' });
  const seen = await page.evaluate(() => {
    const gl = makeContext();
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bindRenderbuffer(gl.RENDERBUFFER, gl.createRenderbuffer());
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    const allocate = () =>
      [
        [
          gl.bufferData(gl.ARRAY_BUFFER, 2 * MB, gl.STATIC_DRAW),
          gl.getBufferParameter(gl.ARRAY_BUFFER, gl.BUFFER_SIZE),
          gl.getError(),
        ],
        [
          gl.renderbufferStorage(gl.RENDERBUFFER, gl.RGBA8, 1024, 512),
          gl.getRenderbufferParameter(gl.RENDERBUFFER, gl.RENDERBUFFER_WIDTH),
          gl.getError(),
        ],
        // Its first level alone would fit.
        [
          gl.texStorage2D(gl.TEXTURE_2D, 2, gl.RGBA8, 512, 512),
          gl.getTexParameter(gl.TEXTURE_2D, gl.TEXTURE_IMMUTABLE_LEVELS),
          gl.getError(),
        ],
      ].map((row) => row.slice(1));
    budget(1);
    const refused = [allocate(), vitals.contexts()[0].memUsed];
    vitals.setFaults({});
    return [refused, [allocate(), vitals.contexts()[0].memUsed]];
  });
  expect(seen).toEqual([
    [Array(3).fill([0, OUT_OF_MEMORY]), 0],
    [
      [
        [2 * MB, 0],
        [1024, 0],
        [2, 0],
      ],
      5.25 * MB,
    ],
  ]);
});

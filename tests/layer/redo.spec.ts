import { APIS, expect, fixture, GREEN, test } from './support.ts';

for (const api of APIS) {
  test(`${api}: what builds on itself comes back exact from a real crash, and from a loss in mid-frame`, async ({
    start,
    crashGpu,
  }) => {
    const page = await start();
    await page.addScriptTag({ path: fixture('builders.js') });
    await page.evaluate((api) => startBuilding(api), api);
    await crashGpu();
    expect(await page.evaluate(() => building.notRecovered(1))).toEqual([]);

    await page.evaluate(() => building.advance(5).then(building.loseInMidFrame));
    expect(await page.evaluate(() => building.notRecovered(2))).toEqual([]);
    expect(await page.evaluate(() => building.wrong())).toEqual({ differing: [], heard: [] });
  });

  test(`${api}: past the budget the checkpoint stands with its age, and a page that listens is not handed over`, async ({
    start,
  }) => {
    const page = await start();
    await page.addScriptTag({ path: fixture('builders.js') });
    const { report, seen, kept } = await page.evaluate(async (api) => {
      const gl = kit.context(api);
      const seen = kit.listen(gl, { recover: true });
      const { step, read } = builders[api]['a brush'](gl);
      for (let n = 0; n < 10; n++) await kit.frame().then(() => step(n));
      await kit.skipUntil(() => vitals.contexts()[0].copies > 2 * 32 * 32 * 4);
      await kit.settle();
      const saved = kit.look(step(9) ?? gl).filter(Boolean).length;
      for (let n = 0; n < 1100; n++) step(n);
      await kit.cycle(gl);
      kit.animate(() => step(9));
      const report = await kit.verdict();
      return { report, seen, kept: read().filter(Boolean).length / saved };
    }, api);
    expect(seen).toEqual([]);
    expect(kept).toBeCloseTo(1, 1);
    expect(report).toMatchObject({ verdict: 'partly', recoveredBy: 'layer' });
    expect(report.resources.find(({ kind }) => kind === 'texture')).toMatchObject({
      state: 'stale',
      ageMs: expect.any(Number),
    });
  });
}

/** Adds 1 to the red of a WebGL 1 target in each frame, under the stencil test, and gives what a recovery makes of it. */
async function paintUnderStencil(operation) {
  const { gl, location } = kit.solid('webgl', [0, 0, 0, 0]);
  self.kept = [kit.target(gl), gl.createRenderbuffer()];
  gl.bindRenderbuffer(gl.RENDERBUFFER, kept[1]);
  gl.renderbufferStorage(gl.RENDERBUFFER, gl.DEPTH_STENCIL, 32, 32);
  gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.DEPTH_STENCIL_ATTACHMENT, gl.RENDERBUFFER, kept[1]);
  gl.enable(gl.STENCIL_TEST);
  gl.stencilOp(gl.KEEP, gl.KEEP, gl[operation]);
  gl.enable(gl.BLEND);
  gl.blendFunc(gl.ONE, gl.ONE);
  // The log then lacks the first strokes, and holds the later ones for as long as the stencil has no copy.
  kit.drawPastRedo(gl);
  gl.uniform4f(location, 1 / 255, 0, 0, 0);
  for (let strokes = 0; strokes < 50; strokes++) {
    kit.draw(gl);
    await kit.skip(50);
  }
  kit.draw(gl);
  await kit.cycle(gl);
  const { resources } = await kit.verdict();
  gl.bindFramebuffer(gl.FRAMEBUFFER, null);
  gl.bindTexture(gl.TEXTURE_2D, kept[0].texture);
  kit.program(gl, 'uniform sampler2D t;void main(){gl_FragColor=vec4(texture2D(t,v).rgb,1);}');
  kit.draw(gl);
  return { red: kit.look(gl)[0], state: resources.find(({ kind }) => kind === 'texture').state };
}

test('strokes that are redone for their stencil do not take the place of a checkpoint', async ({ start }) => {
  const page = await start();
  expect((await page.evaluate(paintUnderStencil, 'INVERT')).red).toBe(51);
});

test('a stencil that is only tested leaves a painting exact, though WebGL 1 cannot copy it', async ({ start }) => {
  const page = await start();
  expect(await page.evaluate(paintUnderStencil, 'KEEP')).toEqual({ red: 51, state: 'exact' });
});

test('a read in flight is made again, from an unchanging texture or from one drawn just before', async ({
  start,
  crashGpu,
}) => {
  const page = await start();
  await page.evaluate(() => {
    globalThis.readers = [false, true].map((drawn) => {
      const { gl, location } = kit.solid('webgl2');
      const reader = { seen: kit.listen(gl), right: 0, wrong: 0 };
      const { texture } = kit.target(gl);
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array([11, 122, 33, 255]));
      gl.bindBuffer(gl.PIXEL_PACK_BUFFER, gl.createBuffer());
      (async () => {
        for (let n = 0; !gl.isContextLost(); n++) {
          const red = drawn ? n % 256 : 11;
          gl.uniform4f(location, red / 255, 122 / 255, 33 / 255, 1);
          if (drawn) gl.clear(gl.COLOR_BUFFER_BIT) ?? kit.draw(gl);
          gl.bufferData(gl.PIXEL_PACK_BUFFER, 4, gl.STREAM_READ);
          gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, 0);
          const sync = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
          gl.flush();
          // The page polls slowly, so that a read is in flight nearly all the time.
          do await new Promise((resolve) => setTimeout(resolve, 30));
          while (gl.clientWaitSync(sync, 0, 0) === gl.TIMEOUT_EXPIRED);
          const pixel = new Uint8Array(4);
          gl.getBufferSubData(gl.PIXEL_PACK_BUFFER, 0, pixel);
          reader[`${pixel}` === `${red},122,33,255` ? 'right' : 'wrong']++;
          gl.deleteSync(sync);
        }
      })();
      return reader;
    });
    globalThis.readMore = (count) => {
      const goals = readers.map(({ right, wrong }) => right + wrong + count);
      return kit.until(() =>
        readers.every(({ right, wrong, seen }, index) => seen.length || right + wrong >= goals[index]),
      );
    };
    return readMore(15);
  });
  await crashGpu();
  await page.evaluate(() => readMore(3));
  expect(await page.evaluate(() => readers.map(({ wrong, seen }) => [wrong, seen]))).toEqual([
    [0, []],
    [0, []],
  ]);
});

test('a checkpoint that meets a dying GPU process leaves the strokes to be redone', async ({ start }) => {
  const page = await start({ mode: 'loaded' });
  const pixel = await page.evaluate(async () => {
    let dying = true;
    let refused = false;
    kit.fake('checkFramebufferStatus', (native) => {
      refused ||= dying;
      return dying ? 0 : native();
    });
    kit.fake('getParameter', (native) => (dying && refused && typeof native() === 'number' ? 0 : native()));
    kit.install();
    const { gl } = kit.solid();
    kit.target(gl);
    kit.draw(gl);
    await kit.until(() => refused);
    await kit.skip(200);
    await kit.cycle(gl, () => {
      dying = false;
    });
    return kit.read(gl);
  });
  expect(pixel).toEqual(GREEN);
});

test('a page that redraws its targets in every frame has none of its draws recorded or read back', async ({
  start,
}) => {
  const page = await start({ mode: 'loaded' });
  const counts = await page.evaluate(async () => {
    let draws = 0;
    kit.fake('drawArrays', (native) => ++draws && native());
    kit.install();
    const { gl } = kit.solid();
    const { framebuffer } = kit.target(gl);
    let frames = 0;
    const stop = kit.animate(() => {
      frames++;
      gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
      gl.clear(gl.COLOR_BUFFER_BIT);
      for (let count = 0; count < 10; count++) kit.draw(gl);
    });
    await kit.until(() => frames > 20);
    stop();
    draws = 0;
    await kit.cycle(gl);
    return draws;
  });
  expect(counts, 'draws that were made again').toBe(0);
});

import { colourCount, difference, expect, test } from './support.ts';

// Every loss here is simulated: this port runs WebGL in a process of its own only on a machine with a GPU.

const GROUPS = 4;

test('in WebKit, a still page comes back on screen under protect, and stays blank under observe', async ({ start }) => {
  for (const [mode, verdict] of [
    ['protect', 'recovered'],
    ['observe', 'failed'],
  ]) {
    const page = await start(['still-page.js'], mode);
    await page.evaluate(async () => {
      globalThis.still = await stillPage();
      // Until a lost context is restored, WebKit goes on showing its last picture.
      still.gl.canvas.addEventListener('webglcontextlost', (event) => event.preventDefault());
      await kit.settle();
    });
    const before = await page.screenshot();
    expect(colourCount(before)).toBeGreaterThan(64);
    expect(await page.evaluate(() => kit.switchGpu({ outageMs: 50 }))).toMatchObject([{ verdict }]);
    expect(difference(before, await page.screenshot()) === 0, mode).toBe(mode === 'protect');
  }
});

test('in WebKit, what is made during the outage works afterwards', async ({ start }) => {
  const page = await start([]);
  const outcomes = await page.evaluate(async () => {
    const outcomes = [];
    for (const api of ['webgl', 'webgl2']) {
      const gl = kit.context(api);
      const heard = kit.listen(gl);
      await kit.cycle(gl, () => {
        kit.quad(gl);
        kit.image(gl, new Uint8Array([9, 8, 7, 255]), 1);
        kit.program(gl, kit.SHOW);
      });
      outcomes.push([kit.pixel(gl), gl.getError(), heard]);
    }
    return outcomes;
  });
  expect(outcomes).toEqual(Array(2).fill([[9, 8, 7, 255], 0, []]));
});

for (let group = 0; group < GROUPS; group++) {
  test(`in WebKit, scenes, part ${group + 1}: the same pixels after a loss`, async ({ start }) => {
    const page = await start(['scenes.js']);
    const flat = await page.evaluate((share) => scenes.start(share), [group, GROUPS]);
    expect(flat, 'scenes that show nothing to compare').toEqual([]);
    await page.evaluate(() => kit.switchGpu({ outageMs: 50 }));
    expect(await page.evaluate(() => scenes.wrongAfter(1))).toEqual([]);
  });
}

test('in WebKit, every kind of image comes back as it was uploaded', async ({ start }) => {
  const page = await start(['images.js']);
  const { before, after, verdicts } = await page.evaluate(async () => {
    const shows = [];
    for (const api of ['webgl', 'webgl2']) shows.push(await uploadImages(kit.context(api), kit.look));
    await kit.settle();
    const before = shows.map((show) => show());
    const verdicts = await kit.switchGpu({ outageMs: 50 });
    return { before, after: shows.map((show) => show()), verdicts: verdicts.map(({ verdict }) => verdict) };
  });
  expect(after).toEqual(before);
  expect(verdicts).toEqual(['recovered', 'recovered']);
  expect(before.flatMap(Object.entries).filter(([, picture]) => picture === 'flat')).toEqual([]);
});

for (const api of ['webgl', 'webgl2']) {
  test(`in WebKit, ${api}: brushes and simulations lose no step to a loss in mid-frame`, async ({ start }) => {
    const page = await start(['builders.js']);
    await page.evaluate((api) => startBuilding(api).then(() => building.loseInMidFrame()), api);
    expect(await page.evaluate(() => building.notRecovered(1))).toEqual([]);
    expect(await page.evaluate(() => building.wrong())).toEqual({ differing: [], heard: [] });
  });
}

test("in WebKit, reading back a captured buffer leaves the page's feedback bindings in force", async ({ start }) => {
  const page = await start([]);
  const errors = await page.evaluate(async () => {
    const gl = kit.context();
    kit.quad(gl);
    kit.program(gl, kit.modern('void main(){c=vec4(1);}'), {
      beforeLink: (program) => gl.transformFeedbackVaryings(program, ['v'], gl.SEPARATE_ATTRIBS),
    });
    gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, gl.createBuffer());
    gl.bufferData(gl.TRANSFORM_FEEDBACK_BUFFER, 32, gl.DYNAMIC_COPY);
    const capture = () => {
      gl.beginTransformFeedback(gl.POINTS);
      gl.drawArrays(gl.POINTS, 0, 4);
      gl.endTransformFeedback();
      return gl.getError();
    };
    const first = capture();
    await kit.settle();
    return [first, capture()];
  });
  expect(errors).toEqual([0, 0]);
});

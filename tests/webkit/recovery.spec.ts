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
    expect(await page.evaluate(() => vitals.simulateGpuSwitch({ outageMs: 50 }))).toMatchObject([{ verdict }]);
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
        kit.texture(gl);
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 1, 1, 0, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array([9, 8, 7, 255]));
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
    const wrong = await page.evaluate(
      async ([group, groups]) => {
        const running = [];
        for (const { api, name, setUp } of scenes.filter((_, index) => index % groups === group)) {
          const gl = kit.context(api);
          kit.quad(gl);
          const draw = await setUp(gl);
          await kit.frame();
          await kit.frame();
          draw();
          running.push({ name: `${api}: ${name}`, gl, draw, before: kit.look(gl), errorBefore: gl.getError() });
        }
        await kit.settle();
        await vitals.simulateGpuSwitch({ outageMs: 50 });
        const outcomes = running.map(({ name, gl, draw, before, errorBefore }) => {
          const { verdict, reason } = kit.verdictOf(gl, 1);
          draw();
          // A canvas holds premultiplied colour, and undoing that may round either way.
          const differs = (value, index) => Math.abs(value - before[index]) > (/canvas/.test(name) ? 2 : 0);
          const flat = new Set(new Uint32Array(new Uint8Array(before).buffer)).size < 2;
          const differing = kit.look(gl).filter(differs).length;
          return { name, verdict, reason, flat, differing, error: errorBefore || gl.getError() };
        });
        return outcomes.filter(
          ({ verdict, flat, differing, error }) => verdict !== 'recovered' || flat || differing || error,
        );
      },
      [group, GROUPS],
    );
    expect(wrong).toEqual([]);
  });
}

test('in WebKit, every kind of image comes back as it was uploaded', async ({ start }) => {
  const page = await start(['images.js']);
  const { before, after, verdicts } = await page.evaluate(async () => {
    const shows = [];
    for (const api of ['webgl', 'webgl2']) shows.push(await uploadImages(kit.context(api), kit.look));
    await kit.settle();
    const before = shows.map((show) => show());
    const verdicts = await vitals.simulateGpuSwitch({ outageMs: 50 });
    return { before, after: shows.map((show) => show()), verdicts: verdicts.map(({ verdict }) => verdict) };
  });
  expect(after).toEqual(before);
  expect(verdicts).toEqual(['recovered', 'recovered']);
  expect(before.flatMap(Object.entries).filter(([, picture]) => picture === 'flat')).toEqual([]);
});

for (const api of ['webgl', 'webgl2']) {
  test(`in WebKit, ${api}: brushes and simulations lose no step to a loss in mid-frame`, async ({ start }) => {
    const page = await start(['builders.js']);
    const wrong = await page.evaluate(async (api) => {
      const open = (build) => {
        const gl = kit.context(api, build.attributes);
        return { gl, ...build(gl) };
      };
      const running = Object.entries(builders[api]).map(([name, build]) => ({ name, build, ...open(build) }));
      let steps = 0;
      const step = () => {
        for (const scene of running) scene.step(steps);
        steps++;
      };
      const stop = kit.animate(step);
      // Long enough for a checkpoint, so that the strokes are redone on top of one.
      await kit.settle();
      await kit.until(() => steps > 12);
      step();
      for (const { gl } of running) kit.lose(gl);
      step();
      await Promise.all(running.map(({ gl }) => kit.restore(gl)));
      await kit.until(() => running.every(({ gl }) => kit.verdictOf(gl, 1)));
      stop();
      // All are read first, since the twins take WebKit past its limit on contexts.
      const results = running.map(({ gl, read }) => ({
        got: `${read()}`,
        error: gl.getError(),
        ...kit.verdictOf(gl, 1),
      }));
      const outcomes = running.map(({ name, build }, index) => {
        const { got, verdict, reason, error } = results[index];
        const twin = open(build);
        for (let n = 0; n < steps; n++) twin.step(n);
        const expected = twin.read();
        return { name, same: new Set(expected).size > 4 && got === `${expected}`, verdict, reason, error };
      });
      return outcomes.filter(({ same, verdict, error }) => !same || verdict !== 'recovered' || error);
    }, api);
    expect(wrong).toEqual([]);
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

import { expect, fixture, test } from './support.ts';

/** Chromium allows 16 contexts, and the harness keeps one. */
const GROUPS = 4;

for (let group = 0; group < GROUPS; group++) {
  test(`scenes, part ${group + 1}: the same pixels after a real GPU crash and after a simulated switch`, async ({
    start,
    crashGpu,
  }) => {
    const page = await start();
    await page.addScriptTag({ path: fixture('scenes.js') });
    const flat = await page.evaluate((share) => scenes.start(share), [group, GROUPS]);
    expect(flat, 'scenes that show nothing to compare').toEqual([]);

    await crashGpu();
    expect.soft(await page.evaluate(() => scenes.wrongAfter(1)), 'a real GPU crash').toEqual([]);
    await page.evaluate(() => kit.settle().then(kit.switchGpu));
    expect.soft(await page.evaluate(() => scenes.wrongAfter(2)), 'a simulated switch').toEqual([]);
  });
}

test('every renderable format that was drawn once comes back bit for bit, in copies of its own size', async ({
  start,
  crashGpu,
}) => {
  const page = await start();
  const { count, memUsed, copies } = await page.evaluate(async () => {
    globalThis.gl = kit.context();
    gl.getExtension('EXT_color_buffer_float');
    kit.quad(gl);
    const families = ['8', '16F', '32F', '8UI', '8I', '16UI', '16I', '32UI', '32I'];
    const names = families.flatMap((family) => ['R', 'RG', 'RGBA'].map((channels) => channels + family));
    names.push('RGB8', 'SRGB8_ALPHA8', 'RGB565', 'RGBA4', 'RGB5_A1', 'RGB10_A2', 'RGB10_A2UI', 'R11F_G11F_B10F');
    const kinds = {
      UI: ['uvec4', 'RGBA_INTEGER', 'UNSIGNED_INT', Uint32Array, 'v.xyxy*vec4(100,90,80,3)'],
      I: ['ivec4', 'RGBA_INTEGER', 'INT', Int32Array, '(v.xyxy-.5)*200.'],
      F: ['vec4', 'RGBA', 'FLOAT', Float32Array, 'v.xyxy*vec4(1e-5,-3,6e4,1)'],
      '': ['vec4', 'RGBA', 'UNSIGNED_BYTE', Uint8Array, 'vec4(v,1.-v)'],
    };
    const programs = {};
    globalThis.targets = names.flatMap((name) =>
      ['texture', 'renderbuffer'].map((holder) => {
        const kind = /(UI|I|F|)$/.exec(name)[0];
        const [output, layout, type, array, value] = kinds[kind];
        const framebuffer = gl.createFramebuffer();
        gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
        if (holder === 'texture') {
          const texture = kit.texture(gl);
          gl.texStorage2D(gl.TEXTURE_2D, 1, gl[name], 31, 32);
          gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
        } else {
          const renderbuffer = gl.createRenderbuffer();
          gl.bindRenderbuffer(gl.RENDERBUFFER, renderbuffer);
          gl.renderbufferStorage(gl.RENDERBUFFER, gl[name], 31, 32);
          gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, renderbuffer);
        }
        programs[kind] ??= kit.program(
          gl,
          `#version 300 es\nprecision highp float;in vec2 v;out highp ${output} c;void main(){c=${output}(${value});}`,
        );
        gl.useProgram(programs[kind]);
        kit.draw(gl);
        const read = () => {
          const pixels = new array(31 * 32 * 4);
          gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
          gl.readPixels(0, 0, 31, 32, gl[layout], gl[type], pixels);
          return `${pixels}`;
        };
        return { name: `${name} ${holder}`, read };
      }),
    );
    await kit.until(() => vitals.contexts()[0].copies >= vitals.contexts()[0].memUsed);
    for (const target of targets) target.before = target.read();
    return {
      count: targets.filter(({ before }) => new Set(before.split(',')).size > 4).length,
      ...vitals.contexts()[0],
    };
  });
  expect(count).toBe(70);
  expect(copies / memUsed).toBeLessThan(1.1);
  await crashGpu();
  const wrong = await page.evaluate(() =>
    targets.filter(({ read, before }) => read() !== before).map(({ name }) => name),
  );
  expect(wrong).toEqual([]);
  expect(await page.evaluate(() => gl.getError())).toBe(0);
});

test('WebGL 2 saves a target without ever waiting for the GPU', async ({ start }) => {
  const page = await start({ mode: 'loaded' });
  const calls = await page.evaluate(async () => {
    const calls = [];
    kit.fake(
      'readPixels',
      (native, args) => calls.push(typeof args[6] === 'number' ? 'to a buffer' : 'blocking') && native(),
    );
    kit.fake('getBufferSubData', (native) => calls.push('fetch') && native());
    kit.fake('getSyncParameter', (native, _, gl) => {
      const status = native();
      if (status === gl.SIGNALED) calls.push('signalled');
      return status;
    });
    kit.install();
    const { gl } = kit.solid();
    kit.target(gl);
    kit.draw(gl);
    await kit.until(() => vitals.contexts()[0].copies > 4096);
    return calls;
  });
  // A context's first read goes with one of a known pattern.
  expect(calls).toEqual(['to a buffer', 'to a buffer', 'signalled', 'fetch', 'fetch']);
});

test('a small target drawn once is safe as soon as the GPU has finished it', async ({ start }) => {
  const page = await start({ mode: 'loaded' });
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await page.evaluate(() => {
    kit.install();
    const { gl } = kit.solid('webgl');
    globalThis.kept = kit.target(gl);
    kit.draw(gl);
  });
  await page.clock.runFor(1);
  expect(await page.evaluate(() => vitals.contexts()[0].copies)).toBe(32 + 32 * 32 * 4);
});

test('a readback from a dying GPU process does not replace the copy', async ({ start }) => {
  const page = await start({ mode: 'loaded' });
  const row = await page.evaluate(async () => {
    // For a while a dead process answers zeros to everything, although the context does not yet count as lost.
    let dead = false;
    let fetched = false;
    kit.fake('getBufferSubData', (_, args) => {
      fetched = dead = !!args[2].fill(0);
    });
    kit.fake('getParameter', (native) => (dead && typeof native() === 'number' ? 0 : native()));
    kit.install();
    const { gl } = kit.solid();
    kit.target(gl);
    kit.drawPastRedo(gl);
    await kit.until(() => fetched);
    await kit.cycle(gl, () => {
      dead = false;
    });
    return (await kit.verdict()).resources[0];
  });
  expect(row).toMatchObject({ kind: 'texture', state: 'missing' });
});

test('past the budget the page keeps running, and the reports say what is not protected', async ({ start }) => {
  const page = await start({ copyBudget: 40_000 });
  const result = await page.evaluate(async () => {
    const { gl } = kit.solid();
    globalThis.kept = [];
    for (const side of [64, 128, 32]) {
      kit.texture(gl).label = `side ${side}`;
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, side, side, 0, gl.RGBA, gl.UNSIGNED_BYTE, kit.noise(side * side * 4));
      kept.push(gl.getParameter(gl.TEXTURE_BINDING_2D));
    }
    const { copies } = vitals.contexts()[0];
    await kit.cycle(gl);
    const { verdict, resources } = await kit.verdict();
    const lost = resources.filter(({ state }) => state !== 'exact').map(({ label, state }) => `${label} ${state}`);
    return {
      copies,
      verdict,
      lost,
      warned: kit.eventsOf('unprotected').flatMap(({ resources }) => resources.map(({ label }) => label)),
    };
  });
  expect(result).toEqual({
    copies: 32 + 64 * 64 * 4 + 32 * 32 * 4,
    verdict: 'partly',
    lost: ['side 128 missing'],
    warned: ['side 128'],
  });
});

test('the layer keeps no context and no object alive that the page has dropped', async ({ start }) => {
  const page = await start();
  await page.evaluate(async () => {
    globalThis.kept = kit.solid().gl;
    const texture = kit.image(kept, kit.noise(64 * 64 * 4), 64);
    kept.bindTexture(kept.TEXTURE_2D, null);
    const { gl } = kit.solid();
    kit.target(gl);
    kit.draw(gl);
    await kit.settle();
    await kit.switchGpu();
    gl.canvas.remove();
    globalThis.dropped = [new WeakRef(gl), new WeakRef(texture)];
  });
  const left = async () => {
    await page.requestGC();
    return page.evaluate(() => [
      dropped.filter((each) => each.deref()).length,
      vitals.contexts().map(({ copies }) => copies),
    ]);
  };
  await expect.poll(left).toEqual([0, [32]]);
});

test('a buffer in a paused capture is left alone, and is saved once the capture ends', async ({ start }) => {
  const page = await start();
  const result = await page.evaluate(async () => {
    const gl = kit.context('webgl2');
    kit.quad(gl);
    kit.program(gl, kit.modern('void main(){c=vec4(1);}'), {
      beforeLink: (program) => gl.transformFeedbackVaryings(program, ['v'], gl.SEPARATE_ATTRIBS),
    });
    const buffer = gl.createBuffer();
    gl.bindTransformFeedback(gl.TRANSFORM_FEEDBACK, gl.createTransformFeedback());
    gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
    gl.bufferData(gl.TRANSFORM_FEEDBACK_BUFFER, 24, gl.DYNAMIC_COPY);
    const errors = [];
    // The layer reads during the page's own read, or else between frames.
    for (const pause of [() => kit.read(gl), kit.settle]) {
      gl.beginTransformFeedback(gl.TRIANGLES);
      gl.drawArrays(gl.TRIANGLES, 0, 3);
      gl.pauseTransformFeedback();
      await pause();
      errors.push(gl.getError());
      gl.endTransformFeedback();
    }
    await kit.settle();
    await kit.cycle(gl);
    const captured = new Float32Array(6);
    gl.getBufferSubData(gl.TRANSFORM_FEEDBACK_BUFFER, 0, captured);
    return { errors, captured: [...captured] };
  });
  expect(result).toEqual({ errors: [0, 0], captured: [0, 0, 1, 0, 0, 1] });
});

import { killGpuProcess } from '../support/gpu.ts';
import { APIS, expect, GREEN, RED, test } from './support.ts';

for (const api of APIS) {
  test(`${api}: writes, creation and deletion during the outage take effect, with no second context`, async ({
    start,
  }) => {
    const page = await start({ mode: 'loaded' });
    const result = await page.evaluate(async (api) => {
      const used = new Set();
      kit.fake('createProgram', (native, _, gl) => used.add(gl) && native());
      kit.install();
      const { gl, program, location } = kit.solid(api);
      const doomed = kit.texture(gl);
      let shown;
      let made;
      await kit.cycle(gl, () => {
        const red = new Float32Array([1, 0, 0, 1]);
        gl.uniform4fv(location, red);
        red.fill(0);
        gl.deleteTexture(doomed);
        made = Object.assign(kit.texture(gl), { mine: 1 });
        const green = new Uint8Array([0, 255, 0, 255]);
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 1, 1, 0, gl.RGBA, gl.UNSIGNED_BYTE, green);
        green.fill(0);
        shown = kit.program(gl, kit.SHOW);
      });
      const pixels = [shown, program].map((each) => gl.useProgram(each) ?? kit.pixel(gl));
      return [
        pixels,
        gl.isTexture(doomed),
        gl.getParameter(gl.TEXTURE_BINDING_2D) === made && made.mine,
        gl.getError(),
        used.size,
      ];
    }, api);
    expect(result).toEqual([[GREEN, RED], false, 1, 0, 1]);
  });

  test(`${api}: in a real outage, a program is linked, reflected, baked with and read from`, async ({
    start,
    crashGpu,
  }) => {
    const page = await start();
    await page.evaluate((api) => {
      globalThis.gl = kit.solid(api).gl;
      globalThis.seen = kit.listen(gl);
    }, api);
    let during;
    await crashGpu(async () => {
      during = await page.evaluate(() => {
        globalThis.baked = kit.target(gl);
        globalThis.program = kit.program(gl, kit.SOLID);
        globalThis.color = gl.getUniformLocation(program, 'color');
        gl.uniform4f(color, 1, 0, 0, 1);
        const { name } = gl.getActiveUniform(program, 0);
        const complete = gl.checkFramebufferStatus(gl.FRAMEBUFFER) === gl.FRAMEBUFFER_COMPLETE;
        const pixel = kit.pixel(gl);
        gl.uniform4f(color, 0, 1, 0, 1);
        kit.draw(gl);
        return [vitals.contexts()[0].state, gl.isContextLost(), name, complete, pixel];
      });
    });
    expect(during).toEqual(['lost', false, 'color', true, RED]);
    const after = await page.evaluate(async () => {
      const { verdict } = await kit.verdict();
      gl.bindFramebuffer(gl.FRAMEBUFFER, null);
      gl.uniform4f(color, 0, 0, 1, 1);
      const direct = kit.pixel(gl);
      gl.bindTexture(gl.TEXTURE_2D, baked.texture);
      kit.program(gl, kit.SHOW);
      return [verdict, direct, kit.pixel(gl), gl.getError(), seen];
    });
    expect(after).toEqual(['recovered', [0, 0, 255, 255], GREEN, 0, []]);
  });

  test(`${api}: a context lost straight after getContext gives true answers`, async ({ start }) => {
    const page = await start();
    const [lost, twin] = await page.evaluate((api) => {
      const contexts = [kit.context(api), kit.context(api)];
      kit.lose(contexts[0]);
      return contexts.map((gl) => [
        gl.isContextLost(),
        gl.getError(),
        gl.drawingBufferWidth,
        gl.getContextAttributes(),
        gl.getSupportedExtensions(),
        gl.getParameter(gl.MAX_TEXTURE_SIZE),
        gl.getShaderPrecisionFormat(gl.FRAGMENT_SHADER, gl.HIGH_FLOAT).precision,
        [...gl.getParameter(gl.VIEWPORT)],
        gl.getParameter(gl.VERSION),
        !!gl.getExtension('EXT_float_blend'),
      ]);
    }, api);
    expect(lost).toEqual(twin);
  });
}

test('a loss between compiling and asking gives the true status, good or bad', async ({ start }) => {
  const page = await start();
  const result = await page.evaluate(() => {
    const gl = kit.context();
    const shaders = ['void main(){}', 'void main(){oops;}'].map((source) => kit.shader(gl, gl.VERTEX_SHADER, source));
    kit.lose(gl);
    return shaders.map((shader) => [
      gl.getShaderParameter(shader, gl.COMPILE_STATUS),
      /oops/.test(gl.getShaderInfoLog(shader)),
    ]);
  });
  expect(result).toEqual([
    [true, false],
    [false, true],
  ]);
});

test('a readback that meets a dying GPU process logs no error in the page', async ({ page, start, browser }) => {
  // Holds up the link of our own program, which reads depth, until the GPU process is dead.
  await page.addInitScript(() => {
    const { linkProgram, getParameter } = WebGL2RenderingContext.prototype;
    WebGL2RenderingContext.prototype.linkProgram = function (program) {
      console.log('linking');
      for (
        const end = performance.now() + 10_000;
        getParameter.call(this, this.LINE_WIDTH) && performance.now() < end;
      );
      linkProgram.call(this, program);
    };
  });
  await start();
  const errors = [];
  page.on('console', (message) => /INVALID_/.test(message.text()) && errors.push(message.text()));
  const linking = page.waitForEvent('console', (message) => message.text() === 'linking');
  const lost = page.evaluate(() => {
    const gl = kit.context('webgl2');
    const texture = gl.createTexture();
    gl.activeTexture(gl.TEXTURE1);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT16, 4, 4);
    gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, texture, 0);
    gl.clearDepth(0.5);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    globalThis.kept = [gl, texture];
    return kit.until(() => kit.eventsOf('contextRestored').length);
  });
  await linking;
  await killGpuProcess(browser);
  await lost;
  expect(errors).toEqual([]);
});

test('a GPU process that dies within a task never makes a good shader look bad', async ({ start, browser }) => {
  const page = await start();
  await page.evaluate(() => {
    const { gl, program } = kit.solid();
    Object.assign(globalThis, { gl, program });
  });
  const compiling = page.evaluate(() => {
    console.log('compiling');
    let failures = 0;
    // The browser cannot report the loss until this task ends, so only the layer's own checks can end the loop.
    for (const start = performance.now(); !kit.eventsOf('contextLost').length && performance.now() - start < 10_000; ) {
      const program = kit.program(gl, kit.SOLID);
      if (!gl.getProgramParameter(program, gl.LINK_STATUS) || !gl.getUniformLocation(program, 'color')) failures++;
      gl.deleteProgram(program);
    }
    gl.useProgram(program);
    return [failures, kit.eventsOf('contextLost').length, kit.pixel(gl)];
  });
  await page.waitForEvent('console');
  await killGpuProcess(browser);
  expect(await compiling).toEqual([0, 1, GREEN]);
  expect(await page.evaluate(async () => [(await kit.verdict()).reason, kit.pixel(gl)])).toEqual([
    'The layer rebuilt everything.',
    GREEN,
  ]);
});

test('a browser that creates nothing while lost still gives the page a usable handle', async ({ start }) => {
  const page = await start({ mode: 'loaded' });
  const result = await page.evaluate(async () => {
    const { isContextLost } = WebGL2RenderingContext.prototype;
    kit.fake('createTexture', (native, _, gl) => (isContextLost.call(gl) ? null : native()));
    kit.install();
    const { gl } = kit.solid();
    let texture;
    await kit.cycle(gl, () => {
      texture = Object.assign(kit.texture(gl), { mine: 1 });
    });
    return [texture instanceof WebGLTexture, gl.isTexture(texture), gl.getParameter(gl.TEXTURE_BINDING_2D).mine];
  });
  expect(result).toEqual([true, true, 1]);
});

test('an image uploaded, and the canvas copied, during the outage are both true', async ({ start }) => {
  const page = await start();
  const result = await page.evaluate(async () => {
    const { gl } = kit.solid();
    let copied;
    await kit.cycle(gl, async () => {
      kit.texture(gl);
      const pixels = new ImageData(new Uint8ClampedArray([255, 0, 0, 255]), 1);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
      pixels.data.fill(0);
      kit.draw(gl);
      const bitmap = await createImageBitmap(await (await fetch(gl.canvas.toDataURL())).blob());
      copied = [kit.look(gl), kit.look({ canvas: bitmap })].map((pixels) => pixels.slice(0, 4));
    });
    kit.program(gl, kit.SHOW);
    return [copied, kit.pixel(gl)];
  });
  expect(result).toEqual([[GREEN, GREEN], RED]);
});

test('a call that throws natively also throws during the outage', async ({ start }) => {
  const page = await start();
  const calling = page.evaluate(() => {
    const { gl } = kit.solid();
    kit.lose(gl);
    gl.bindTexture(gl.TEXTURE_2D, {});
  });
  await expect(calling).rejects.toThrow('TypeError');
});

test('a journal that overflows moves to the stand-in and loses nothing', async ({ start }) => {
  const page = await start();
  const pixel = await page.evaluate(async () => {
    const { gl, location } = kit.solid();
    await kit.cycle(gl, () => {
      gl.colorMask(true, false, true, true);
      for (let call = 0; call <= 120_000; call++) gl.uniform4f(location, call / 120_000, 1, 0, 1);
    });
    return kit.pixel(gl);
  });
  expect(pixel).toEqual(RED);
});

test('animation frames wait for the restore, can be cancelled meanwhile, and then go on', async ({ start }) => {
  const page = await start();
  const calls = await page.evaluate(async () => {
    const { gl } = kit.solid();
    const calls = [];
    await kit.cycle(gl, async () => {
      gl.flush();
      requestAnimationFrame(() => calls.push('kept'));
      cancelAnimationFrame(requestAnimationFrame(() => calls.push('cancelled')));
      await kit.skip(100);
      calls.push('restoring');
    });
    await kit.frame();
    return calls;
  });
  expect(calls).toEqual(['restoring', 'kept']);
});

test('an animated page survives a loss at each call of its frame', async ({ start }) => {
  const page = await start();
  const outcomes = await page.evaluate(async () => {
    const { gl, program, location } = kit.solid();
    const seen = kit.listen(gl, { recover: true });
    const { texture, framebuffer } = kit.target(gl);
    const show = kit.program(gl, kit.SHOW);
    const calls = [
      () => gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer),
      () => gl.clear(gl.COLOR_BUFFER_BIT),
      () => gl.useProgram(program),
      () => gl.uniform4f(location, 0, 1, 0, 1),
      () => kit.draw(gl),
      () => gl.bindFramebuffer(gl.FRAMEBUFFER, null),
      () => gl.useProgram(show) ?? gl.bindTexture(gl.TEXTURE_2D, texture),
      () => kit.draw(gl),
    ];
    let loseAt = -1;
    let frames = 0;
    let corner;
    kit.animate(() => {
      for (const [index, call] of calls.entries()) {
        if (index === loseAt) kit.lose(gl);
        call();
      }
      if (loseAt >= 0) kit.restore(gl);
      else if (vitals.contexts()[0].state === 'alive') corner = kit.look(gl).slice(0, 4);
      loseAt = -1;
      frames++;
    });
    await kit.until(() => frames > 5);
    const outcomes = [];
    for (const index of calls.keys()) {
      loseAt = index;
      const { verdict } = await kit.verdict(index + 1);
      await kit.frame();
      outcomes.push([verdict, corner, seen.length]);
    }
    return outcomes;
  });
  expect(outcomes).toEqual(Array(8).fill(['recovered', GREEN, 0]));
});

test('a loss during the rebuild is survived', async ({ start }) => {
  const page = await start({ mode: 'loaded' });
  const result = await page.evaluate(async () => {
    let interruptions = 0;
    kit.fake('bufferData', (native, _, gl) => {
      if (interruptions-- > 0) {
        kit.lose(gl);
        kit.restore(gl);
      }
      return native();
    });
    kit.install();
    const { gl, location } = kit.solid();
    const seen = kit.listen(gl);
    interruptions = 2;
    await kit.cycle(gl, () => gl.uniform4f(location, 1, 0, 0, 1));
    return [interruptions < 0, kit.pixel(gl), gl.getError(), seen];
  });
  expect(result).toEqual([true, RED, 0, []]);
});

test('pending fences and queries settle, and what the page had seen stays so', async ({ start }) => {
  const page = await start();
  const result = await page.evaluate(async () => {
    const { gl } = kit.solid();
    const timers = gl.getExtension('EXT_disjoint_timer_query_webgl2');
    const fence = () => gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    const signalled = (sync) => gl.getSyncParameter(sync, gl.SYNC_STATUS) === gl.SIGNALED;
    const available = (query) => gl.getQueryParameter(query, gl.QUERY_RESULT_AVAILABLE);
    const run = (target, end = true) => {
      const query = gl.createQuery();
      gl.beginQuery(target, query);
      if (end) gl.endQuery(target);
      return query;
    };
    const [known, done] = [run(gl.ANY_SAMPLES_PASSED), fence()];
    gl.flush();
    await kit.until(() => available(known) && signalled(done));
    const queries = [
      known,
      run(gl.ANY_SAMPLES_PASSED),
      run(timers.TIME_ELAPSED_EXT),
      run(gl.ANY_SAMPLES_PASSED, false),
    ];
    const fences = [fence()];
    let during;
    await kit.cycle(gl, () => {
      fences.push(fence());
      during = [
        signalled(done),
        ...fences.map((sync) => gl.clientWaitSync(sync, 0, 0) === gl.TIMEOUT_EXPIRED),
        available(queries[1]),
      ];
    });
    gl.endQuery(gl.ANY_SAMPLES_PASSED);
    gl.flush();
    await kit.until(() => queries.every(available) && fences.every(signalled));
    const visible = [0, 1, 3].map((index) => gl.getQueryParameter(queries[index], gl.QUERY_RESULT));
    return { during, visible, disjoint: gl.getParameter(timers.GPU_DISJOINT_EXT), error: gl.getError() };
  });
  expect(result).toEqual({ during: [true, true, true, false], visible: [0, 1, 1], disjoint: true, error: 0 });
});

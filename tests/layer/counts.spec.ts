import { APIS, expect, GREEN, test } from './support.ts';

// What the layer adds to a page's work, counted below it. Software rendering hides the price of most of these calls.

/** Logs the name of every native GL call and microtask in `log`. Then installs. */
async function openLogging(start, options) {
  const page = await start({ mode: 'loaded' });
  await page.evaluate((options) => {
    self.log = [];
    const logged =
      (name, native) =>
      (...args) => {
        log.push(name);
        return native(...args);
      };
    for (const [name, { value }] of Object.entries(
      Object.getOwnPropertyDescriptors(WebGL2RenderingContext.prototype),
    )) {
      if (typeof value === 'function' && name !== 'constructor')
        kit.fake(
          name,
          logged(name, (call) => call()),
        );
    }
    const { queueMicrotask } = self;
    self.queueMicrotask = logged('queueMicrotask', queueMicrotask);
    kit.install(options);
    self.queueMicrotask = queueMicrotask;

    /** The log of a usual frame. The first sixty, and a few each second, are photographed or looked at closely. */
    self.steadyFrame = async (draw) => {
      const frames = [];
      for (let frame = 0; frame < 100; frame++) {
        await kit.nextTask();
        log = [];
        draw();
        await null;
        frames.push([...log]);
      }
      return frames.sort((a, b) => a.length - b.length)[10];
    };
  }, options);
  return page;
}

const COPY = ['bindTexture', 'copyTexSubImage2D', 'bindTexture'];

for (const [mode, added] of [
  ['observe', []],
  ['protect', COPY],
]) {
  test(`${mode} adds ${added.length ? 'one copy' : 'no copy'} to a frame, and no call that waits`, async ({
    start,
  }) => {
    const page = await openLogging(start, { mode });
    const logs = await page.evaluate(async () => {
      const { gl, location } = kit.solid();
      const buffer = gl.getParameter(gl.ARRAY_BUFFER_BINDING);
      const texture = kit.image(gl, null, 4);
      return steadyFrame(() => {
        gl.clear(gl.COLOR_BUFFER_BIT);
        for (let count = 0; count < 3; count++) {
          gl.bindTexture(gl.TEXTURE_2D, texture);
          gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
          gl.bufferSubData(gl.ARRAY_BUFFER, 0, kit.TRIANGLE);
          gl.uniform4f(location, 0, 1, 0, 1);
          kit.draw(gl);
        }
      });
    });
    const setUp = ['bindTexture', 'bindBuffer', 'bufferSubData', 'uniform4f'];
    // The general way begins with `isContextLost`, which the browser answers by itself.
    expect(logs).toEqual([
      ...['isContextLost', 'queueMicrotask', 'clear'],
      ...[...setUp, 'isContextLost', 'drawArrays'],
      ...[...setUp, 'drawArrays'],
      ...[...setUp, 'drawArrays'],
      ...added,
    ]);
  });
}

test('a preserved canvas is not copied in its frames', async ({ start }) => {
  const page = await openLogging(start);
  const logs = await page.evaluate(() => {
    const gl = kit.context('webgl2', { preserveDrawingBuffer: true });
    return steadyFrame(() => gl.clear(gl.COLOR_BUFFER_BIT));
  });
  expect(logs).toEqual(['isContextLost', 'queueMicrotask', 'clear']);
});

test('a page at rest gets no GL call from the layer', async ({ start }) => {
  const page = await openLogging(start);
  const calls = await page.evaluate(async () => {
    kit.draw(kit.solid().gl);
    await kit.settle();
    log = [];
    await kit.skip(1000);
    return log;
  });
  expect(calls).toEqual([]);
});

test('losses do not make `persistLog` write more often afterwards', async ({ start }) => {
  const page = await start({ persistLog: true });
  const writes = await page.evaluate(async () => {
    const chatter = () => vitals.emit('finding', { key: 'k', code: 'blockingCalls', detail: '', count: 1 });
    // A loss is saved at once, while the timer that the event before it set is still running.
    for (let count = 1; count <= 10; count++) {
      chatter();
      vitals.emit('contextLost', { contextId: 'c', cycle: count, cause: 'unknown', evidence: [], preceding: [] });
      await null;
      kit.jump(150);
    }
    let writes = 0;
    const start = performance.now();
    for (let stored = `${Object.values(localStorage)}`; performance.now() - start < 3000; ) {
      chatter();
      kit.jump(100);
      await kit.nextTask();
      const before = stored;
      stored = `${Object.values(localStorage)}`;
      if (stored !== before) writes++;
    }
    return writes / Math.ceil((performance.now() - start) / 2000);
  });
  expect(writes).toBeGreaterThan(0);
  expect(writes).toBeLessThanOrEqual(1);
});

for (const api of APIS) {
  test(`${api}: observe learns from GL what it did not see being bound`, async ({ start }) => {
    const page = await start({ mode: 'observe' });
    const result = await page.evaluate(async (api) => {
      const { gl } = kit.solid(api);
      // It is attached before it has storage, and so before the layer has had a reason to ask about it.
      const texture = kit.texture(gl);
      gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 8, 8, 0, gl.RGBA, gl.UNSIGNED_BYTE, null);
      kit.draw(gl);
      await kit.rest();

      gl.bindFramebuffer(gl.FRAMEBUFFER, null);
      gl.bindTexture(gl.TEXTURE_2D, null);
      gl.activeTexture(gl.TEXTURE3);
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.activeTexture(gl.TEXTURE1);
      gl.uniform1i(gl.getUniformLocation(kit.program(gl, kit.SHOW), 't'), 3);
      const pixel = kit.pixel(gl);
      const [{ detail }] = await kit.skipUntil(
        () => kit.findings('gpuOnlyContent')[0] && kit.findings('gpuOnlyContent'),
      );
      return [pixel, detail, gl.getParameter(gl.ACTIVE_TEXTURE) - gl.TEXTURE0, gl.getError()];
    }, api);
    expect(result).toEqual([GREEN, expect.stringContaining('8x8 2D texture'), 1, 0]);
  });
}

test('observe finds a stale bind long after the verdict, through a method that the page has kept', async ({
  start,
}) => {
  const page = await start({ mode: 'observe' });
  const detail = await page.evaluate(async () => {
    const gl = kit.context();
    const bindTexture = gl.bindTexture.bind(gl);
    const old = kit.image(gl, null, 4);
    const draw = () => {
      kit.quad(gl);
      kit.program(gl, kit.GRADIENT);
      kit.draw(gl);
    };
    draw();
    await kit.rest();
    gl.canvas.addEventListener('webglcontextlost', (event) => event.preventDefault());
    gl.canvas.addEventListener('webglcontextrestored', draw);
    await kit.cycle(gl);
    const { verdict } = await kit.verdict();
    await kit.rest();
    bindTexture(gl.TEXTURE_2D, old);
    return [verdict, kit.findings('staleObject')[0]?.detail];
  });
  expect(detail).toEqual(['recovered', expect.stringContaining('was passed to bindTexture')]);
});

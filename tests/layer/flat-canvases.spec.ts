import { colourCount, difference, expect, test } from './support.ts';

/** Runs in the page. */
function addHelpers() {
  const canvasOf = (side, shown) => {
    const canvas = Object.assign(document.createElement('canvas'), { width: side, height: side });
    return shown ? document.body.appendChild(canvas) : canvas;
  };
  globalThis.flat = {
    canvasOf,
    /** A context outside the document, and how to draw its picture. */
    hidden() {
      const gl = kit.context('webgl2', {}, new OffscreenCanvas(32, 32));
      kit.quad(gl);
      kit.program(gl, kit.GRADIENT);
      return gl;
    },
    art(pen) {
      pen.fillStyle = 'rgb(200 40 0 / 70%)';
      pen.fillRect(10, 10, 100, 60);
      pen.fillStyle = 'navy';
      pen.fillRect(60, 40, 50, 80);
    },
    /** A visible context that shows whatever it is given. */
    viewer() {
      const gl = kit.context();
      kit.quad(gl);
      kit.texture(gl);
      kit.program(gl, kit.SHOW);
      const show = (source) => {
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, source);
        kit.draw(gl);
        return kit.look(gl).join();
      };
      return { gl, show };
    },
  };
}

const outcomes = (page) =>
  page.evaluate(async () => {
    const outcomeOf = ({ id }) =>
      kit.eventsOf('handOver').find(({ contextId }) => contextId === id)?.reason ??
      kit.eventsOf('verdict').findLast(({ contextId }) => contextId === id)?.verdict;
    return kit.judged(() => vitals.contexts().every(outcomeOf) && vitals.contexts().map(outcomeOf));
  });

test('canvases that show WebGL output come back from a real crash, with no help from the page', async ({
  start,
  crashGpu,
}) => {
  const page = await start();
  await page.evaluate(addHelpers);
  await page.evaluate(async () => {
    const shown = (type, settings) => flat.canvasOf(64, true).getContext(type, settings);
    const presenters = [
      (gl) => shown('bitmaprenderer').transferFromImageBitmap(gl.canvas.transferToImageBitmap()),
      async (gl) => shown('bitmaprenderer').transferFromImageBitmap(await createImageBitmap(gl.canvas)),
      (gl) => [0, 1].map((index) => shown('2d').drawImage(gl.canvas, index * 20, 0)),
      (gl) => shown('2d', { willReadFrequently: true }).drawImage(gl.canvas, 0, 0),
      (gl) => {
        const between = new OffscreenCanvas(64, 64).getContext('2d');
        between.drawImage(gl.canvas.transferToImageBitmap(), 0, 0);
        const pen = shown('2d', { alpha: false });
        pen.drawImage(between.canvas, 0, 0);
        pen.fillStyle = 'white';
        pen.fillRect(40, 40, 10, 10);
      },
      // One that has nothing to do with WebGL.
      () => {
        const tile = new OffscreenCanvas(128, 128).getContext('2d');
        flat.art(tile);
        shown('2d').drawImage(tile.canvas, 0, 0);
      },
      (gl) => {
        // Its scale is set once, and the crash resets that.
        const pen = shown('2d');
        pen.scale(2, 2);
        kit.animate(() => {
          kit.draw(gl);
          pen.clearRect(0, 0, 32, 32);
          pen.drawImage(gl.canvas, 0, 0);
        });
      },
    ];
    globalThis.kept = [];
    for (const present of presenters) {
      kept.push(flat.hidden());
      kit.draw(kept.at(-1));
      await present(kept.at(-1));
    }
    await kit.settle();
  });
  const before = await page.screenshot();
  expect(colourCount(before)).toBeGreaterThan(1000);
  await crashGpu();
  expect(await outcomes(page)).toEqual(Array(7).fill('recovered'));
  expect(difference(before, await page.screenshot(), 0)).toBe(0);
});

test('2D canvases that feed WebGL come back with their pixels and their state, and with no mark', async ({
  start,
  crashGpu,
}) => {
  const page = await start();
  await page.evaluate(addHelpers);
  await page.evaluate(async () => {
    const tile = flat.canvasOf(128).getContext('2d');
    flat.art(tile);
    const dot = (pen, n) => pen.fillRect((n * 9) % 120, Math.floor(n / 13) * 5, 4, 4);
    const feeders = {
      'first uploaded after the crash': { before: flat.art },
      'painted from another canvas': { before: (pen) => pen.drawImage(tile.canvas, 5, 5) },
      'added to after the crash': {
        before: (pen) => flat.art(pen) ?? pen.translate(30, 0),
        after: (pen) => pen.fillRect(0, 0, 9, 9),
      },
      'added to in the outage': { before: flat.art, during: (pen) => pen.drawImage(tile.canvas, 40, 0) ?? dot(pen, 3) },
      'added to in every frame': { before: flat.art, each: dot },
      'off screen and opaque': { before: flat.art, offscreen: true, settings: { alpha: false } },
      'repainted by the page': { before: flat.art, listens: true },
    };
    globalThis.viewer = flat.viewer();
    globalThis.seen = kit.listen(viewer.gl, { recover: true });
    globalThis.steps = 0;
    globalThis.running = Object.entries(feeders).map(([name, feeder]) => {
      const pen = (feeder.offscreen ? new OffscreenCanvas(128, 128) : flat.canvasOf(128)).getContext(
        '2d',
        feeder.settings,
      );
      feeder.before(pen);
      if (feeder.listens) pen.canvas.addEventListener('contextrestored', () => feeder.before(pen));
      if (/added/.test(name)) viewer.show(pen.canvas);
      return { name, pen, ...feeder };
    });
    globalThis.stop = kit.animate(() => {
      for (const { pen, each } of running) each?.(pen, steps);
      steps++;
    });
    await kit.settle();
  });
  await crashGpu(() =>
    page.evaluate(async () => {
      await kit.until(() => running.every(({ pen }) => pen.isContextLost()));
      for (const { pen, during } of running) during?.(pen);
    }),
  );
  const wrong = await page.evaluate(async () => {
    await kit.until(() => running.every(({ pen }) => !pen.isContextLost()));
    stop();
    const differs = ({ pen, before, during, after, each, settings }) => {
      const twin = flat.canvasOf(128).getContext('2d', settings);
      for (const paint of [before, during, after]) paint?.(twin);
      for (let n = 0; n < steps; n++) each?.(twin, n);
      after?.(pen);
      const [actual, expected] = [pen, twin].map(kit.look);
      const blank = expected.every((value, at) => at % 4 === 3 || !value);
      // Software and the GPU may round a blend differently.
      return (
        blank ||
        actual.some((value, at) => Math.abs(value - expected[at]) > (during ? 1 : 0)) ||
        !viewer.show(pen.canvas)
      );
    };
    const wrong = running.filter(differs).map(({ name }) => name);
    await kit.settle();
    return wrong;
  });
  expect(wrong).toEqual([]);
  expect(await outcomes(page)).toEqual(['recovered']);
  expect(await page.evaluate(() => seen)).toEqual([]);
});

test('where a canvas cannot come back, a page that listens is told, and one that does not is reported', async ({
  start,
  crashGpu,
}) => {
  // Room for the contexts' own copies, and none for a large canvas.
  const page = await start({ copyBudget: 200_000 });
  await page.evaluate(addHelpers);
  await page.evaluate(async () => {
    const large = (shown) => flat.canvasOf(400, shown).getContext('2d');
    const tile = flat.canvasOf(128).getContext('2d');
    flat.art(tile);
    globalThis.later = [];
    for (const recover of [true, false]) {
      const gl = flat.hidden();
      if (recover) kit.listen(gl, { recover });
      kit.draw(gl);
      large(true).drawImage(gl.canvas, 0, 0);
      const feeder = large(false);
      feeder.drawImage(tile.canvas, 0, 0);
      const bitmap = await createImageBitmap(tile.canvas);
      for (const source of [feeder.canvas, bitmap]) {
        const viewer = flat.viewer();
        if (recover) kit.listen(viewer.gl, { recover });
        later.push(
          () => viewer.show(source),
          () => gl,
        );
      }
    }
    await kit.settle();
  });
  await crashGpu();
  await outcomes(page);
  await page.evaluate(() => later.map((show) => show()));
  await expect
    .poll(() => outcomes(page))
    .toEqual(['contentLost', 'contentLost', 'contentLost', 'failed', 'partly', 'partly']);
});

test("a worker's bitmaps come back on the page, and its verdict does not claim to have seen that", async ({
  start,
  crashGpu,
  server,
}) => {
  const page = await start();
  const worker = server.add(
    '/bitmap-worker.js',
    `importScripts('/dist/gpu-vitals.worker.iife.js');
    const gl = new OffscreenCanvas(64, 64).getContext('webgl2');
    gl.clearColor(1, 0.5, 0, 1);
    gl.clear(gl.COLOR_BUFFER_BIT);
    const bitmap = gl.canvas.transferToImageBitmap();
    gl.clear(gl.COLOR_BUFFER_BIT);
    const bitmaps = [bitmap, gl.canvas.transferToImageBitmap()];
    postMessage(bitmaps, bitmaps);`,
  );
  await page.evaluate(async (url) => {
    globalThis.worker = new Worker(url);
    const { data } = await new Promise((resolve) => worker.addEventListener('message', resolve));
    document.body
      .appendChild(document.createElement('canvas'))
      .getContext('bitmaprenderer')
      .transferFromImageBitmap(data[0]);
    document.body.appendChild(document.createElement('canvas')).getContext('2d').drawImage(data[1], 0, 0);
    await kit.until(() => vitals.contexts().length);
    await kit.settle();
  }, worker);
  const before = await page.screenshot();
  expect(colourCount(before)).toBe(2);
  await crashGpu();
  expect(await page.evaluate(async () => (await kit.verdict()).verdict)).toBe('unknown');
  // The worker's verdict does not wait for the page's canvases, which the browser restores in its own time.
  await expect.poll(async () => difference(before, await page.screenshot(), 0)).toBe(0);
});

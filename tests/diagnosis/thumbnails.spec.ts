import { expect, pixelAt } from '../support/test.ts';
import { test } from './support.ts';

const KINDS = ['webgl', 'webgl2'].flatMap((api) => [
  [api, { antialias: true, alpha: false }],
  [api, { antialias: false, preserveDrawingBuffer: true }],
]);

test('pictures outlive a real crash, and taking them changes nothing that the page can see', async ({
  page,
  start,
  crashGpu,
}) => {
  await start({ mode: 'observe' });
  const changes = await page.evaluate(async (kinds) => {
    window.paint = (gl, green) => {
      gl.bindFramebuffer(gl.FRAMEBUFFER, null);
      gl.disable(gl.SCISSOR_TEST);
      gl.clearColor(0, green, 1, 1);
      gl.clear(gl.COLOR_BUFFER_BIT);
      gl.enable(gl.SCISSOR_TEST);
      gl.scissor(0, 0, 500, 200);
      gl.clearColor(1, 0, 0, 1);
      gl.clear(gl.COLOR_BUFFER_BIT);
    };
    const STATE =
      /^(PACK_|(READ_|DRAW_)?FRAMEBUFFER_BINDING|TEXTURE_BINDING_2D$|PIXEL_.*PACK_BUFFER_BINDING|ACTIVE_TEXTURE)/;
    const stateOf = (gl) =>
      Object.keys(Object.getPrototypeOf(gl))
        .filter((name) => STATE.test(name))
        .map((name) => [name, gl.getParameter(gl[name])]);
    window.contexts = kinds.map(([api, attributes]) => newContext(api, attributes, 1001, 400));
    const changed = [];
    for (const gl of contexts) {
      gl.canvas.addEventListener('webglcontextlost', (event) => event.preventDefault());
      gl.canvas.addEventListener('webglcontextrestored', () => paint(gl, 1));
      const { framebuffer } = kit.target(gl);
      gl.pixelStorei(gl.PACK_ALIGNMENT, 8);
      if (gl.PACK_SKIP_ROWS) {
        gl.pixelStorei(gl.PACK_SKIP_ROWS, 3);
        for (const target of [gl.PIXEL_PACK_BUFFER, gl.PIXEL_UNPACK_BUFFER]) gl.bindBuffer(target, gl.createBuffer());
      }
      // The first picture is read at once, and the second without waiting.
      for (const green of [0, 1]) {
        paint(gl, green);
        gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
        const before = stateOf(gl);
        await (green ? kit.skip(300) : kit.nextTask());
        changed.push(...stateOf(gl).filter(([, value], index) => value !== before[index][1]), gl.getError() || []);
      }
    }
    return changed.flat();
  }, KINDS);
  expect(changes).toEqual([]);

  await crashGpu();
  const { reports, copies } = await page.evaluate(async () => {
    await judged(contexts.length);
    const copies = contexts.map((gl) => {
      paint(gl, 1);
      const copy = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
      copy.drawImage(gl.canvas, 0, 0);
      return [...copy.getImageData(0, 0, 1, 1).data];
    });
    return { reports: kit.eventsOf('verdict'), copies };
  });
  expect(copies, "the page's own copies of its canvas").toEqual(KINDS.map(() => [0, 255, 255, 255]));
  expect(reports).toMatchObject(KINDS.map(() => ({ verdict: 'recovered', difference: 0 })));
  for (const { before } of reports) {
    const image = Buffer.from(before.split(',')[1], 'base64');
    expect([pixelAt(image, 10, 10), pixelAt(image, 10, 55), pixelAt(image, 150, 55)]).toEqual([
      [0, 255, 255, 255],
      [255, 0, 0, 255],
      [0, 255, 255, 255],
    ]);
  }
});

test('a running animation is read back only now and then', async ({ page, start }) => {
  await page.addInitScript(() => {
    const { readPixels } = WebGL2RenderingContext.prototype;
    window.reads = 0;
    WebGL2RenderingContext.prototype.readPixels = function (...args) {
      reads++;
      return readPixels.apply(this, args);
    };
  });
  await start({ mode: 'observe' });
  const { count, seconds } = await page.evaluate(async () => {
    const app = await startApp({ api: 'webgl2' });
    await kit.until(() => app.frame > 65);
    const [readsBefore, start] = [reads, performance.now()];
    await kit.until(() => app.frame > 125);
    return { count: reads - readsBefore, seconds: (performance.now() - start) / 1000 };
  });
  expect(count).toBeGreaterThan(0);
  expect(count).toBeLessThanOrEqual(1 + seconds / 0.4);
});

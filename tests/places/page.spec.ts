import { layerScript, watchGpu } from '../support/gpu.ts';
import { expect, pixelAt, test } from '../support/test.ts';
import { contextsOf, DRAW_GREEN } from './worker-scene.ts';

const GREEN = [0, 255, 0, 255];
const NEW_CANVAS = `const canvas = Object.assign(document.createElement('canvas'), { width: 32, height: 32 });`;
const draw = (page, place = 'document.body.append(canvas)') =>
  page.evaluate(`{ ${NEW_CANVAS} ${place}; ${DRAW_GREEN}; globalThis.gl = gl; undefined }`);
const colourAt = async (page, x = 8) => pixelAt(await page.screenshot(), x, 8);

test('canvases in a closed shadow root, detached or made late all survive a crash', async ({
  page,
  open,
  crashGpu,
}) => {
  await open();
  await draw(
    page,
    `document.body.appendChild(document.createElement('span')).attachShadow({ mode: 'closed' }).append(canvas)`,
  );
  await draw(page, 'globalThis.detached = canvas');
  await crashGpu();
  await page.evaluate(() => document.body.append(detached));
  await draw(page);
  expect((await contextsOf(page)).map(({ generation }) => generation)).toEqual([1, 1, 0]);
  for (const x of [8, 40, 72]) await expect.poll(() => colourAt(page, x)).toEqual(GREEN);
});

test('installed late, the layer says that it can only observe the older context', async ({ page, open }) => {
  await open({ mode: 'loaded' });
  await draw(page);
  await page.evaluate(() => {
    globalThis.vitals = GpuVitals.install();
  });
  await expect.poll(() => contextsOf(page)).toMatchObject([{ mode: 'observe' }]);
  await draw(page);
  expect(await contextsOf(page)).toMatchObject([{ mode: 'observe' }, { mode: 'protect' }]);
  const { events } = await page.evaluate(() => vitals.exportLog());
  expect(events.filter(({ type }) => type === 'unprotected')).toMatchObject([{ reason: 'installedLate' }]);
  expect(await colourAt(page)).toEqual(GREEN);
});

const TOOLS = {
  'Spector.js': {
    async load(page) {
      await page.addScriptTag({ url: '/tests/engines/node_modules/spectorjs/dist/spector.bundle.js' });
      await page.evaluate('globalThis.spector = new SPECTOR.Spector(); spector.spyCanvases()');
    },
    works: () =>
      new Promise((resolve) => {
        spector.onCapture.add(({ commands }) => resolve(commands.some(({ name }) => name === 'drawArrays')));
        spector.captureCanvas(gl.canvas);
      }),
  },
  'webgl-memory': {
    load: (page) => page.addScriptTag({ url: '/tests/engines/node_modules/webgl-memory/webgl-memory.js' }),
    works() {
      const bytes = () => gl.getExtension('GMAN_webgl_memory').getMemoryInfo().memory.buffer;
      const before = bytes();
      gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(gl.ARRAY_BUFFER, 1000, gl.STATIC_DRAW);
      return bytes() - before === 1000;
    },
  },
};

for (const [name, tool] of Object.entries(TOOLS)) {
  for (const order of ['before', 'after']) {
    test(`installed ${order} ${name}, both work and a crash is survived`, async ({
      page,
      server,
      crashGpu,
      pageErrors,
    }) => {
      await watchGpu(page);
      await page.goto(server.url());
      const steps = [() => page.addScriptTag({ content: layerScript({}) }), () => tool.load(page)];
      for (const step of order === 'before' ? steps : steps.reverse()) await step();
      await draw(page);
      expect(await page.evaluate(tool.works)).toBe(true);
      await crashGpu();
      await expect.poll(() => colourAt(page)).toEqual(GREEN);
      expect((await contextsOf(page))[0]).toMatchObject({ mode: 'protect', generation: 1 });
      expect(await page.evaluate(tool.works)).toBe(true);
      expect(pageErrors).toEqual([]);
    });
  }
}

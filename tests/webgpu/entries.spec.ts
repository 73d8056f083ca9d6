import { killGpuProcess } from '../support/gpu.ts';
import { colourCount } from '../support/test.ts';
import { addKitAndLayer, expect, test } from './support.ts';

const ORDERS = [[['webgpu']], [['monitor'], ['webgpu'], ['index']], [['index', { mode: 'observe' }], ['webgpu']]];

async function startWith(order) {
  const { createBuffer } = GPUDevice.prototype;
  self.isUndone = () => GPUDevice.prototype.createBuffer === createBuffer;
  self.heard = [];
  for (const [name, options] of order) self.vitals = (await import(`/dist/esm/${name}.js`)).install(options);
  vitals.on('*', (event) => heard.push(event));
  self.gl = new OffscreenCanvas(1, 1).getContext('webgl');
  self.app = await (await import('/tests/webgpu/fixtures/app.js')).startApp({ recovery: 'logs' });
  await app.queue.onSubmittedWorkDone();
  await kit.frames(2);
}

test('in any order of entries, a still picture is the same after a real crash', async ({ browser, server }) => {
  const pages = [];
  for (const order of ORDERS) {
    const page = await browser.newPage();
    await addKitAndLayer(page);
    await page.goto(server.url('/'));
    await page.evaluate(startWith, order);
    pages.push(page);
  }
  const before = await pages[0].locator('canvas').screenshot();
  expect(colourCount(before)).toBeGreaterThan(20);
  await killGpuProcess(browser);

  for (const page of pages) {
    const result = await page.evaluate(async () => {
      const row = () => vitals.contexts().find(({ api }) => api === 'webgpu');
      const verdict = await kit.until(() =>
        heard.find(({ type, contextId }) => type === 'verdict' && contextId === row().id),
      );
      self.kept = app.device.createBuffer({ size: 100, usage: GPUBufferUsage.UNIFORM });
      await kit.frames(2);
      const apis = vitals.contexts().map(({ api }) => api);
      return [verdict.verdict, verdict.recoveredBy, app.heard.length, row().memUsed, apis.sort()];
    });
    expect(result).toEqual(['recovered', 'layer', 0, 616, ['webgl', 'webgpu']]);
    expect((await page.locator('canvas').screenshot()).equals(before)).toBe(true);
    await page.close();
  }
});

test('uninstall takes off every patch while no device depends on one', async ({ page, server }) => {
  await addKitAndLayer(page);
  await page.goto(server.url('/'));
  await page.evaluate(startWith, ORDERS[2]);
  const result = await page.evaluate(async () => {
    const { lost } = app.device;
    const wasUndone = isUndone();
    vitals.uninstall();
    app.draw();
    app.device.destroy();
    return [wasUndone, isUndone(), (await lost).reason];
  });
  expect(result).toEqual([false, true, 'destroyed']);
});

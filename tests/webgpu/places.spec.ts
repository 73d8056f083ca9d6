import { checked } from '../production/support.ts';
import { killGpuProcess } from '../support/gpu.ts';
import { colourCount, pixelAt } from '../support/test.ts';
import { APP, addKitAndLayer, expect, test } from './support.ts';

const BACKGROUND = [0, 0, 255, 255];
const shoot = (page) => page.locator('canvas').screenshot();
const verdictOf = (page) => page.evaluate(() => kit.until(() => kit.eventsOf('verdict')[0]));

test("a worker's device is a row of the page, and no more is claimed of its canvas than can be seen", async ({
  page,
  browser,
  server,
}) => {
  await addKitAndLayer(page, { mode: 'observe' });
  server.add('/worker.js', "import '/dist/esm/worker.js'; import '/tests/webgpu/fixtures/worker.js';");
  await page.goto(server.url(`${APP}?recovery=full&worker=/worker.js`));
  await page.evaluate(() => kit.until(() => kit.eventsOf('program').length));
  await expect.poll(async () => colourCount(await shoot(page))).toBeGreaterThan(20);
  const before = await shoot(page);
  expect(await page.evaluate(() => vitals.simulateGpuSwitch({ outageMs: 0 }))).toMatchObject([
    { verdict: 'recovered', difference: 0 },
  ]);
  expect((await shoot(page)).equals(before)).toBe(true);

  await killGpuProcess(browser);
  expect(await page.evaluate(() => kit.until(() => kit.eventsOf('verdict')[1]))).toMatchObject({
    verdict: 'unknown',
    difference: 0,
  });
  expect(await page.evaluate(() => vitals.contexts())).toMatchObject([
    { api: 'webgpu', label: 'OffscreenCanvas', generation: 2 },
  ]);
});

test("after a crash the page's own copies of its canvas are not blank", async ({ page, browser, server }) => {
  await addKitAndLayer(page, { mode: 'observe' });
  await page.goto(server.url(`${APP}?recovery=full`));
  await page.evaluate(() => ready.then(() => kit.gpuSkip(100)));
  await killGpuProcess(browser);
  expect(await verdictOf(page)).toMatchObject({ verdict: 'recovered', difference: 0 });
  const pixel = await page.evaluate(async () => {
    const app = await ready;
    const pen = new OffscreenCanvas(64, 48).getContext('2d', { willReadFrequently: true });
    app.draw();
    pen.drawImage(app.canvases[0], 0, 0);
    return [...pen.getImageData(20, 20, 1, 1).data];
  });
  expect(pixel).toEqual(pixelAt(await shoot(page), 20, 20));
});

test('a simulated loss blanks the canvas, as a crash does', async ({ page, server }) => {
  await addKitAndLayer(page, { mode: 'observe' });
  await page.goto(server.url(APP));
  await expect.poll(async () => colourCount(await shoot(page))).toBeGreaterThan(20);
  await page.evaluate(() => vitals.simulateGpuSwitch());
  expect(pixelAt(await shoot(page), 20, 20)).toEqual(BACKGROUND);
});

test("a device's reports follow the page's verdict and fit the published schema", async ({ page, server }) => {
  await addKitAndLayer(page, { mode: 'observe' });
  await page.goto(server.url('/'));
  const reports = await page.evaluate(async () => {
    const reports = [];
    vitals.on('report', (report) => reports.push(report));
    const { startApp } = await import('/tests/webgpu/fixtures/app.js');
    self.kept = [await kit.device(), await startApp({ recovery: 'full' })];
    for (const [index, restore] of [true, false].entries()) {
      await kit.gpuThrough(vitals.simulateGpuSwitch({ outageMs: 0, restore }));
      kit.jump(3000);
      await kit.skipUntil(() => reports.length > index + 1);
    }
    return reports;
  });
  const incident = { kind: 'incident', api: 'webgpu', cause: 'simulated', label: 'canvas', contextsLost: 1 };
  expect(reports.map(checked)).toMatchObject([
    { kind: 'visit', api: 'webgpu', mode: 'observe' },
    { ...incident, nth: 1, outcome: 'recovered', recoveredBy: 'page', recoveryMs: expect.any(Number) },
    { ...incident, nth: 2, outcome: 'failed', recoveredBy: null, recoveryMs: null },
  ]);
});

test('the monitor reports a crash and the replacement, and wraps no call of a frame', async ({
  page,
  browser,
  server,
}) => {
  await addKitAndLayer(page);
  await page.goto(server.url('/'));
  const wrapped = await page.evaluate(async () => {
    self.methods = () =>
      Object.getOwnPropertyNames(self)
        .filter((name) => name.startsWith('GPU'))
        .flatMap((name) => Object.entries(Object.getOwnPropertyDescriptors(self[name].prototype ?? {})))
        .map(([name, { value, get }]) => [name, value ?? get]);
    self.natives = methods();
    self.changed = () => methods().flatMap(([name, method], index) => (method === natives[index][1] ? [] : name));
    self.monitor = (await import('/dist/esm/monitor.js')).install();
    self.heard = [];
    for (const type of ['*', 'report']) monitor.on(type, (event) => heard.push(event));
    self.app = await import('/tests/webgpu/fixtures/app.js');
    self.probe = await kit.device();
    self.kept = [await app.startApp({ recovery: 'full' })];
    return changed().sort();
  });
  expect(wrapped).toEqual(['configure', 'destroy', 'requestDevice']);
  await killGpuProcess(browser);
  await page.evaluate(() => kit.until(() => heard.some(({ type }) => type === 'contextRestored')));
  const incident = await page.evaluate(() => kit.skipUntil(() => heard.find(({ kind }) => kind === 'incident')));
  expect(incident).toMatchObject({
    api: 'webgpu',
    cause: 'gpuReset',
    outcome: 'restored',
    label: 'canvas',
    contextsLost: 1,
  });

  // A deeper entry takes the devices that are made from then on, and all is undone together.
  const result = await page.evaluate(async () => {
    kit.install({ mode: 'observe' });
    kept.push(await app.startApp({ recovery: 'full' }));
    const verdicts = (await kit.gpuThrough(vitals.simulateGpuSwitch({ outageMs: 0 }))).map(({ verdict }) => verdict);
    const generations = vitals.contexts().map(({ generation }) => generation);
    vitals.uninstall();
    return { verdicts, generations, changed: changed() };
  });
  expect(result).toEqual({ verdicts: ['recovered'], generations: [0, 1, 1], changed: [] });
});

test('what the page drops is collected, but not what a bind group still has', async ({ page, server }) => {
  await addKitAndLayer(page, { mode: 'observe' });
  await page.goto(server.url(APP));
  await page.evaluate(async () => {
    (await ready).device.createBuffer({ size: 2 ** 20, usage: GPUBufferUsage.VERTEX });
    (await kit.device()).createBuffer({ size: 4, usage: GPUBufferUsage.VERTEX });
  });
  const rows = async () => {
    await page.requestGC();
    return page.evaluate(() => vitals.contexts().map(({ memUsed }) => memUsed));
  };
  await expect.poll(rows).toEqual([516]);
  const details = await page.evaluate(() => kit.findings('collectedWithoutDelete').map(({ detail }) => detail));
  expect(details).toEqual([expect.stringContaining('A buffer of 1 MB')]);
});

import { layerScript } from '../support/gpu.ts';
import { expect, pixelAt, test } from '../support/test.ts';
import { addWorkerScene, contextsOf, DRAW_GREEN, heard } from './worker-scene.ts';

const GREEN = [0, 255, 0, 255];
const colour = async (page) => pixelAt(await page.locator('canvas').screenshot(), 8, 8);

for (const type of ['module', 'classic']) {
  test(`a ${type} worker survives a GPU crash and reports to the page`, async ({ page, open, server, crashGpu }) => {
    await open({ path: addWorkerScene(server, { type }) });
    await expect.poll(() => contextsOf(page)).toMatchObject([{ api: 'webgl2', state: 'alive', mode: 'protect' }]);
    await page.evaluate(() => {
      globalThis.restored = new Promise((resolve) => vitals.on('contextRestored', resolve));
    });
    await crashGpu();
    expect(await page.evaluate('restored')).toMatchObject({ recoveredBy: 'layer' });
    await expect.poll(() => colour(page)).toEqual(GREEN);
    expect(await contextsOf(page)).toMatchObject([{ generation: 1 }]);
    expect(await heard(page)).toEqual({ byPage: ['started'], byWorker: ['canvas', 'report'] });
  });
}

test("a worker takes the page's mode, and its switch and faults", async ({ page, open, server }) => {
  await open({ mode: 'observe', path: addWorkerScene(server) });
  await expect.poll(() => contextsOf(page)).toMatchObject([{ mode: 'observe' }]);
  await page.evaluate(() => vitals.setFaults({ deletesThrow: true }));
  const verdicts = await page.evaluate(() => vitals.simulateGpuSwitch({ outageMs: 20 }));
  expect(verdicts).toMatchObject([{ verdict: 'failed', recoveredBy: null }]);
  const { events } = await page.evaluate(() => vitals.exportLog());
  const { realm } = events.find(({ kind }) => kind === 'worker');
  expect(events.findLast((event) => event.realm === realm && event.type === 'faults').armed).toEqual({
    deletesThrow: true,
  });
});

test('a worker is protected under a page without the layer, which hears nothing of it', async ({
  page,
  open,
  server,
  crashGpu,
}) => {
  await open({ mode: 'none', path: addWorkerScene(server) });
  await expect.poll(() => colour(page)).toEqual(GREEN);
  await crashGpu();
  await expect.poll(() => colour(page)).toEqual(GREEN);
  expect(await heard(page)).toEqual({ byPage: ['started'], byWorker: ['canvas', 'report'] });
});

test('a canvas given to a worker without the layer is listed as unmonitored', async ({ page, open, server }) => {
  await open({ path: addWorkerScene(server, { layer: false }) });
  const listed = () => page.evaluate(() => vitals.exportLog().events.filter(({ type }) => type === 'unmonitored'));
  await expect
    .poll(listed)
    .toMatchObject([{ kind: 'workerCanvas', label: 'canvas#scene', url: server.url('/render.js') }]);
  expect(await heard(page)).toEqual({ byPage: ['started'], byWorker: ['canvas', 'report'] });
  expect(await page.evaluate(() => [worker instanceof Worker, worker.constructor === Worker])).toEqual([true, true]);
});

test('a worker started by a worker reports too', async ({ page, open, server }) => {
  await open({ path: addWorkerScene(server, { nested: true }) });
  await expect.poll(() => contextsOf(page)).toHaveLength(1);
  // Chromium gives such a worker no animation frames, so its one picture must have been copied.
  await expect.poll(async () => (await contextsOf(page))[0].copies).toBeGreaterThanOrEqual(32 * 32 * 4);
  expect(await page.evaluate(() => vitals.simulateGpuSwitch({ outageMs: 20 }))).toMatchObject([
    { verdict: 'recovered', recoveredBy: 'layer' },
  ]);
});

test('two tabs of one application each see only their own worker', async ({ page, server }) => {
  await page.context().addInitScript(layerScript({}));
  const tabs = [page, await page.context().newPage()];
  await Promise.all(tabs.map((tab) => tab.goto(server.url(addWorkerScene(server)))));
  for (const tab of tabs) await expect.poll(() => contextsOf(tab)).toHaveLength(1);
  const [one, two] = await Promise.all(tabs.map(contextsOf));
  expect(one[0].id).not.toBe(two[0].id);
  for (const tab of tabs) expect(await heard(tab)).toEqual({ byPage: ['started'], byWorker: ['canvas', 'report'] });
});

for (const [how, end] of [
  ['is terminated', 'worker.terminate()'],
  ['closes itself', "worker.postMessage({ name: 'close' })"],
]) {
  test(`the contexts of a worker that ${how} are gone`, async ({ page, open, server }) => {
    await open({ path: addWorkerScene(server) });
    await expect.poll(() => contextsOf(page)).toHaveLength(1);
    await page.evaluate(`globalThis.verdicts = vitals.simulateGpuSwitch({ outageMs: 60000 }); ${end}`);
    await expect.poll(() => contextsOf(page)).toEqual([]);
    expect(await page.evaluate('verdicts')).toEqual([]);
    expect((await page.evaluate(() => vitals.exportLog())).events.at(-1).type).toBe('contextCollected');
  });
}

test('faults armed before a worker starts reach it', async ({ page, open, server }) => {
  addWorkerScene(server);
  await open();
  const armed = await page.evaluate(() => {
    vitals.setFaults({ deletesThrow: true });
    globalThis.worker = new Worker('/render.js', { type: 'module' });
    return new Promise((resolve) =>
      vitals.on('faults', ({ realm, armed }) => realm !== vitals.realm && resolve(armed)),
    );
  });
  expect(armed).toEqual({ deletesThrow: true });
});

test("faults are in force in a worker's first task, and it keeps the name that it was given", async ({
  page,
  open,
  server,
}) => {
  const report = `self.gl = new OffscreenCanvas(8, 8).getContext('webgl'); postMessage([self.name, gl.isContextLost()]);`;
  server.add('/ships.js', `import '/dist/esm/worker.js'; ${report}`);
  server.add('/bare.js', report);
  await open({ mode: 'observe' });
  const started = await page.evaluate(async () => {
    globalThis.kept = [];
    const start = (url, name) =>
      new Promise((resolve) =>
        kept.push(Object.assign(new Worker(url, { type: 'module', name }), { onmessage: ({ data }) => resolve(data) })),
      );
    const linked = new Promise((resolve) => vitals.on('contextCreated', resolve));
    await Promise.all([start('/ships.js', 'known'), linked]);
    vitals.setFaults({ loseAtStartUp: true });
    return Promise.all([
      start('/ships.js'),
      start('/ships.js', 'known'),
      start('/bare.js', 'em-pthread'),
      start('/ships.js', 'another'),
    ]);
  });
  expect(started).toEqual([
    ['', true],
    ['known', true],
    ['em-pthread', false],
    ['another', true],
  ]);
});

test('stopping a switch ends its outage and its repeats, in the page and in a worker', async ({
  page,
  open,
  server,
}) => {
  await open({ restoreDeadlineMs: 600_000, path: addWorkerScene(server) });
  await page.evaluate(`{ const canvas = document.body.appendChild(document.createElement('canvas')); ${DRAW_GREEN} }`);
  await expect.poll(() => contextsOf(page)).toHaveLength(2);
  for (const [index, options] of [{ outageMs: 500_000, repeat: 5 }, { restore: false }].entries()) {
    await page.evaluate(`globalThis.verdicts = vitals.simulateGpuSwitch(${JSON.stringify(options)}); null`);
    await expect.poll(() => contextsOf(page)).toMatchObject([{ state: 'lost' }, { state: 'lost' }]);
    await page.evaluate(() => vitals.stopGpuSwitch());
    const back = { state: 'alive', generation: index + 1 };
    expect(await page.evaluate('verdicts')).toHaveLength(2);
    await expect.poll(() => contextsOf(page)).toMatchObject([back, back]);
  }
});

import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'vite';
import { addWorkerScene } from '../places/worker-scene.ts';
import { execute } from '../support/command.ts';
import { layerScript } from '../support/gpu.ts';
import { addKit } from '../support/kit.ts';
import { ROOT } from '../support/server.ts';
import { checked, expect, recipe, test } from './support.ts';

const collect = (page) =>
  page.evaluate(() => {
    self.reports = [];
    vitals.on('report', (report) => reports.push(report));
  });

/** Skips time until there are that many reports. */
const reportsOf = async (page, count) =>
  (await page.evaluate((count) => kit.skipUntil(() => reports.length >= count && reports), count)).map(checked);

test('the monitor sends one visit and one incident for each crash, and they add up', async ({
  start,
  crashGpu,
  collector,
}, info) => {
  const page = await start({ mode: 'none' });
  const source = recipe('Reports')
    .replace('gpu-vitals/monitor', '/dist/esm/monitor.js')
    .replace('/gpu', `http://${collector.host}/gpu`);
  await page.evaluate(() => {
    kit.context().canvas.remove();
  });
  await page.addScriptTag({ type: 'module', content: `${source}; self.vitals = vitals;` });
  await page.waitForFunction(() => self.vitals);
  const sent = () => collector.bodies.map((body) => checked(JSON.parse(body)));

  await page.evaluate(async () => {
    self.probe = document.createElement('canvas').getContext('webgl');
    await kit.skip(1100);
  });
  expect(sent()).toEqual([]);

  await page.evaluate(async () => {
    const offscreen = new OffscreenCanvas(8, 8).getContext('webgl');
    kit.program(offscreen, kit.SOLID);
    const [map, unmounted, disposed] = [1, 2, 3].map(() => kit.solid().gl);
    for (const gl of [map, offscreen]) kit.listen(gl, { recover: true });
    await kit.nextTask();
    unmounted.canvas.remove();
    disposed.getExtension('WEBGL_lose_context').loseContext();
    self.kept = [offscreen, unmounted];
  });
  await crashGpu();
  await page.evaluate(() => kit.skip(3000));
  await expect.poll(sent).toMatchObject([
    {
      kind: 'visit',
      release: '2.4.1',
      gpu: expect.stringContaining('SwiftShader'),
      browser: expect.stringMatching(/^Chrome \d+$/),
    },
    { cause: 'gpuReset', outcome: 'restored', recoveredBy: 'page', contextsLost: 2, nth: 1, memUsed: null },
  ]);
  expect(sent()[1].recoveryMs).toBeGreaterThan(0);

  await page.evaluate(async () => {
    const { gl } = kit.solid();
    kit.lose(gl);
    await kit.lossHeard(gl);
  });
  await page.goto('about:blank');
  await expect
    .poll(() => sent().slice(2))
    .toMatchObject([{ outcome: 'interrupted', nth: 2, visitId: sent()[0].visitId }]);

  const file = info.outputPath('reports.jsonl');
  writeFileSync(file, collector.bodies.join('\n'));
  const { stdout } = await execute(process.execPath, [
    path.join(ROOT, 'dist/cli/main.js'),
    'summarize',
    file,
    '--json',
  ]);
  expect(JSON.parse(stdout).byRelease).toMatchObject([{ name: '2.4.1', visits: 1, incidents: 2, incidentShare: 1 }]);
});

test('the Sentry SDK delivers each incident', async ({ start, collector }, info) => {
  const entry = info.outputPath('main.js');
  const options = { dsn: `http://key@${collector.host}/1` };
  writeFileSync(entry, `${recipe('With Sentry')}\nSentry.init(${JSON.stringify(options)});`);
  const [{ output }] = await build({
    configFile: false,
    logLevel: 'silent',
    resolve: { alias: { '@sentry/browser': path.join(ROOT, 'tests/engines/node_modules/@sentry/browser') } },
    build: { write: false, minify: false, lib: { entry, formats: ['iife'], name: 'unused' } },
  });
  const page = await start({ release: 'r7' });
  await page.addScriptTag({ content: output[0].code });
  await page.evaluate(async () => {
    const { gl } = kit.solid();
    kit.draw(gl);
    await kit.settle();
    await kit.switchGpu({ repeat: 2 });
    await kit.skip(4000);
  });

  // An envelope is JSON Lines.
  const events = () =>
    collector.bodies.flatMap((body) => body.split('\n').map(JSON.parse)).filter(({ fingerprint }) => fingerprint);
  await expect.poll(events).toHaveLength(2);
  for (const { level, tags, contexts } of events()) {
    expect({ level, ...tags }).toMatchObject({ level: 'info', 'gpu.cause': 'simulated' });
    expect(checked(contexts.gpuVitals)).toMatchObject({
      outcome: 'recovered',
      recoveredBy: 'layer',
      release: 'r7',
      memUsed: 32,
    });
  }
});

test('gpu-vitals/webgl reports its own recovery to a late listener, and logs no report', async ({ start }) => {
  const page = await start({ mode: 'none' });
  await page.evaluate(async () => {
    self.vitals = (await import('/dist/esm/webgl.js')).install();
    self.heard = [];
    vitals.on('*', ({ type }) => heard.push(type));
    const { gl } = kit.solid();
    self.loseAndRecover = async () => {
      heard.length = 0;
      kit.draw(gl);
      await kit.settle();
      kit.lose(gl);
      await kit.restore(gl);
      await kit.judged(() => heard.includes('verdict'));
    };
    await loseAndRecover();
  });
  await collect(page);
  await page.evaluate('loseAndRecover()');
  expect(await reportsOf(page, 3)).toMatchObject([
    { kind: 'visit', mode: 'protect' },
    { outcome: 'recovered', recoveredBy: 'layer', nth: 1 },
    { outcome: 'recovered', recoveredBy: 'layer', nth: 2, memUsed: 32 },
  ]);
  expect(await page.evaluate('heard')).not.toContain(undefined);
});

test('hiding the page reports what is open, and time spent hidden fails nothing', async ({ start }) => {
  const page = await start({ mode: 'none' });
  await page.evaluate(async () => {
    self.vitals = (await import('/dist/esm/monitor.js')).install();
  });
  await collect(page);
  await page.evaluate(async () => {
    // A headless page is never hidden.
    const setHidden = (value) => {
      Object.defineProperty(document, 'hidden', { value, configurable: true });
      document.dispatchEvent(new Event('visibilitychange', { bubbles: true }));
    };
    const [first, second] = [kit.solid().gl, kit.solid().gl];
    kit.listen(second, { recover: true });
    kit.lose(first);
    await kit.lossHeard(first);
    setHidden(true);
    kit.lose(second);
    await kit.lossHeard(second);
    await kit.skip(17_000);
    setHidden(false);
    await kit.restore(second);
  });
  expect((await reportsOf(page, 3)).map(({ outcome }) => outcome)).toEqual([undefined, 'interrupted', 'restored']);
});

test('an allocation that fails is an incident, and uninstalling reports it at once', async ({ start }) => {
  const page = await start({ mode: 'observe' });
  await collect(page);
  const reports = await page.evaluate(async () => {
    const { gl } = kit.solid();
    vitals.setFaults({ memoryBudget: { bytes: 1000, onExceeded: 'error' } });
    kit.image(gl, null, 256);
    gl.getError();
    await kit.skipUntil(() => kit.eventsOf('outOfMemory').length);
    vitals.uninstall();
    await kit.nextTask();
    return reports;
  });
  expect(reports.map(checked)).toMatchObject([
    { kind: 'visit' },
    { cause: 'outOfMemory', outcome: 'survived', contextsLost: 0 },
  ]);
});

test('a page reports for its worker, which takes no thumbnails if the page takes none', async ({
  page,
  open,
  server,
}) => {
  await open({ mode: 'loaded' });
  await page.addInitScript('self.vitals = GpuVitals.install({ thumbnails: false, shouldProtect: () => true })');
  await page.goto(server.url(addWorkerScene(server)));
  await collect(page);
  await page.waitForFunction(() => reports.length);
  const [verdict] = await page.evaluate(() => vitals.simulateGpuSwitch({ outageMs: 20 }));
  expect([verdict.verdict, verdict.before, verdict.after]).toEqual(['recovered', undefined, undefined]);
  await page.evaluate(() => dispatchEvent(new Event('pagehide')));
  expect(await page.evaluate('reports')).toMatchObject([
    { kind: 'visit' },
    { outcome: 'recovered', label: 'OffscreenCanvas' },
  ]);
});

test('an incident that killed the tab is reported once by another load, and not while the tab lives', async ({
  start,
  context,
  server,
}) => {
  const page = await start({ persistLog: true, release: 'old' });
  await collect(page);
  await page.evaluate(async () => {
    kit.solid();
    vitals.simulateGpuSwitch({ outageMs: 60_000 });
    await kit.nextTask();
  });
  async function load() {
    const next = await context.newPage();
    await next.addInitScript(layerScript({ persistLog: true, release: 'new' }));
    await next.goto(server.url());
    await collect(next);
    return next;
  }
  const beside = await load();
  await expect.poll(() => beside.evaluate(async () => (await navigator.locks.query()).pending.length)).toBe(1);
  expect(await beside.evaluate('reports')).toEqual([]);
  await beside.close();

  const crashed = page.waitForEvent('crash');
  (await context.newCDPSession(page)).send('Page.crash').catch(() => {});
  await crashed;
  const next = await load();
  await expect
    .poll(async () => (await next.evaluate('reports')).map(checked))
    .toMatchObject([{ outcome: 'killed', cause: 'simulated', release: 'old', nth: 1 }]);
  expect(await next.evaluate(() => Object.keys(localStorage).filter((key) => key.includes('unreported')))).toEqual([]);
});

test('without locks, as without HTTPS, an incident is taken for killed only once its tab is silent', async ({
  context,
  server,
}) => {
  await context.addInitScript(() => delete Navigator.prototype.locks);
  async function load() {
    const page = await context.newPage();
    await addKit(page);
    await page.addInitScript(layerScript({ persistLog: true }));
    await page.goto(server.url());
    await collect(page);
    return page;
  }
  const first = await load();
  await first.evaluate(async () => {
    kit.solid();
    vitals.simulateGpuSwitch({ outageMs: 60_000 });
    await kit.nextTask();
  });
  const second = await load();
  expect(
    await second.evaluate(() => Object.keys(localStorage).filter((key) => key.includes('unreported'))),
  ).toHaveLength(1);
  expect(await second.evaluate('reports')).toEqual([]);

  const crashed = first.waitForEvent('crash');
  (await context.newCDPSession(first)).send('Page.crash').catch(() => {});
  await crashed;
  await second.evaluate(() => kit.jump(90_000));
  const [report] = await reportsOf(second, 1);
  expect(report).toMatchObject({ outcome: 'killed', cause: 'simulated' });
  expect(report).not.toHaveProperty('aliveAt');
});

import { placesTaken } from '../../renderer-core/log/outcome.ts';
import { reduce } from '../../renderer-core/log/reducer.ts';
import { killGpuProcess } from '../support/gpu.ts';
import { expect } from '../support/test.ts';
import { callerOf, loadApp, logOf, outcomeOf, test } from './support.ts';

test('a real crash is an inferred GPU reset, listed with what came just before', async ({ page, start, crashGpu }) => {
  await start({ mode: 'observe' });
  await page.evaluate(async () => {
    const app = await startApp({ motion: 'still' });
    app.gl.canvas.width = 80;
    app.draw();
    newContext();
    // A headless page cannot be hidden.
    Object.defineProperty(document, 'hidden', { value: true, configurable: true });
    document.dispatchEvent(new Event('visibilitychange', { bubbles: true }));
    delete document.hidden;
  });
  await crashGpu();
  const { events } = await logOf(page);
  const [{ contextId }] = events('contextCreated');
  const own = (type) => events(type).filter((event) => event.contextId === contextId);
  const [loss] = own('contextLost');
  expect(loss).toMatchObject({ cause: 'gpuReset', certain: false });
  expect(loss.preceding.map(({ kind }) => kind).filter((kind) => kind !== 'allocation')).toEqual([
    'link',
    'resize',
    'contextCreated',
    'hidden',
  ]);
  expect(own('causeRevised').at(-1).evidence.join()).toContain('restored it unasked');
  expect(
    events('contextLost')
      .flatMap(({ evidence }) => evidence)
      .join(),
  ).toContain('2 contexts were lost together');
});

test('coming back under another GPU name is a GPU switch', async ({ page, start, crashGpu }) => {
  // There is only one GPU here, so its name is changed below the layer.
  await page.addInitScript(() => {
    const { getParameter } = WebGLRenderingContext.prototype;
    window.gpuName = 'Integrated';
    WebGLRenderingContext.prototype.getParameter = function (name) {
      return name === 0x9246 ? gpuName : getParameter.call(this, name);
    };
  });
  await start({ mode: 'protect' });
  await page.evaluate(() => startApp({ motion: 'still' }).then(() => (gpuName = 'Discrete')));
  await crashGpu();
  await page.evaluate(() => judged());
  const { events } = await logOf(page);
  expect(events('causeRevised')).toMatchObject([{ cause: 'gpuSwitch', certain: true }]);
  expect(events('causeRevised')[0].evidence.at(-1)).toBe('It was on Integrated and came back on Discrete.');
  expect(events('verdict')).toMatchObject([{ recoveredBy: 'layer', difference: 0, before: expect.any(String) }]);
});

test('each eviction names the count, the limit and the creation that caused it', async ({ page, start }) => {
  await start({ mode: 'observe' });
  await page.evaluate(function keepMany() {
    window.kept = Array.from({ length: 21 }, (_, index) => {
      const canvas = Object.assign(document.createElement('canvas'), { id: `c${index}`, width: 1, height: 1 });
      return canvas.getContext('webgl');
    });
    return judged(5);
  });
  const { events, findings, codes, verdicts } = await logOf(page);
  expect(codes).toEqual(['tooManyContexts']);
  expect(findings('tooManyContexts').map(({ contextId }) => contextId)).toEqual(
    events('contextLost').map(({ contextId }) => contextId),
  );
  expect(findings('tooManyContexts').map(({ detail }) => detail)).toEqual(
    [16, 17, 18, 19, 20].map((index) => `It was lost as canvas#c${index} was created, with 16 alive. The limit is 16.`),
  );
  expect(verdicts).toEqual(Array(5).fill('failed'));
});

test('a second crash that gets the site blocked is reported with the creation error', async ({ startBlocking }) => {
  const { browser, page } = await startBlocking({ mode: 'observe', restoreDeadlineMs: 2500 });
  await loadApp(page);
  await page.evaluate(() => startApp({ motion: 'still' }).then((app) => void Object.assign(window, { app })));
  for (const cycle of [1, 2]) {
    await killGpuProcess(browser);
    await page.evaluate((cycle) => kit.verdict(cycle), cycle);
  }
  expect(await page.evaluate(() => newContext())).toBeNull();
  const { findings, verdicts } = await logOf(page);
  expect(verdicts).toEqual(['recovered', 'failed']);
  expect(findings('webglBlocked')).toMatchObject([
    { cycle: 2, detail: expect.stringMatching(/returned null: .*blocked/) },
  ]);
  expect(callerOf(findings('webglBlocked')[0])).toBe('newContext');
});

test('frames of one origin share the limit, and evict each other', async ({ page, start, server }) => {
  await start({ mode: 'protect' });
  const logs = await page.evaluate(async (otherSite) => {
    const addFrame = (src) =>
      new Promise((onload) => document.body.append(Object.assign(document.createElement('iframe'), { src, onload })));
    const addCharts = (frame, count) =>
      frame.eval(`(function addCharts() {
        window.kept = Array.from({ length: ${count} }, () => kit.canvas(1, 1).getContext('webgl'));
      })()\n//# sourceURL=charts.js`);
    await addFrame(otherSite);
    await addFrame('/');
    await addFrame('/');
    addCharts(window, 1);
    addCharts(frames[1], 8);
    addCharts(frames[2], 8);
    await judged();
    return [window, frames[1], frames[2]].map(({ vitals }) => vitals.exportLog());
  }, server.otherSite);

  const { events, findings } = outcomeOf({ log: logs[0] });
  expect(events('contextLost')).toMatchObject([{ cause: 'evicted', certain: true }]);
  expect(events('handOver')).toMatchObject([{ reason: 'evicted' }]);
  const [finding] = findings('tooManyContexts');
  expect(finding.detail).toContain('with 16 alive. The limit is 16.');
  expect(finding.stack.map(({ name }) => name)).toContain('addCharts');
  const session = reduce(logs.flatMap(({ events }) => events));
  expect([...session.realms.values()].map((realm) => placesTaken(session, realm))).toEqual([16, 16, 16]);
});

test('a loss that makeXRCompatible brings about is a GPU switch, with its line', async ({ page, start }) => {
  // There is no headset here, so the move to its GPU is made below the layer.
  await page.addInitScript(() => {
    WebGL2RenderingContext.prototype.makeXRCompatible = async function () {
      kit.lose(this);
      await kit.restore(this);
    };
  });
  await start({ mode: 'observe' });
  await page.addScriptTag({ content: 'function enterVr(gl) { return gl.makeXRCompatible(); }\n//# sourceURL=vr.js' });
  await page.evaluate(async () => {
    const gl = kit.context();
    kit.listen(gl, { recover: true });
    await enterVr(gl);
    await kit.until(() => !gl.isContextLost());
    await kit.cycle(gl);
  });
  const { events, findings } = await logOf(page);
  expect(events('contextLost').map(({ cause }) => cause)).toEqual(['gpuSwitch', 'gpuReset']);
  expect(events('causeRevised').filter(({ cycle }) => cycle === 1)).toEqual([]);
  expect(findings('lateXrRequest').map(callerOf)).toEqual(['enterVr']);
});

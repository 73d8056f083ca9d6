import { addWorkerScene, GREEN_PAGE, heard } from '../places/worker-scene.ts';
import { ONLY_IN_FULL } from '../support/full.ts';
import { pixelAt } from '../support/pictures.ts';
import { expect, inspect, storedHistory, test } from './support.ts';

const RED = 'uniform lowp float gain; void main() { gl_FragColor = vec4(gain, 0, 0, 1); }';
const colour = async (page) => pixelAt(await page.locator('canvas').screenshot(), 16, 16);

test('a page that ships the library has one layer, with its own options', async ({ extension, page, server }) => {
  await extension.enable(server.origin, { mode: 'observe' });
  const library = `<script src="/dist/gpu-vitals.iife.js"></script>
    <script>
      const patched = WebGL2RenderingContext.prototype.drawArrays;
      var vitals = GpuVitals.install({ criticalThreshold: 12345678 });
      var patchedAgain = WebGL2RenderingContext.prototype.drawArrays !== patched;
    </script>`;
  await page.goto(server.add('/ships.html', library + GREEN_PAGE));
  expect(await page.evaluate(() => vitals.simulateGpuSwitch({ outageMs: 20 }))).toMatchObject([
    { recoveredBy: 'layer' },
  ]);
  expect(await page.evaluate('patchedAgain')).toBe(false);
  const history = await storedHistory(extension);
  await expect.poll(() => history.events('contextRestored')).toHaveLength(1);
  expect(await history.events('contextCreated')).toHaveLength(1);
  expect((await history.events('realm')).at(-1)).toMatchObject({
    installedBy: 'page',
    mode: 'protect',
    criticalThreshold: 12345678,
  });

  // As a component does when it is mounted twice.
  await page.evaluate(() => {
    vitals.uninstall();
    GpuVitals.install();
    globalThis.next = Object.assign(document.createElement('canvas'), { id: 'next' }).getContext('webgl');
  });
  await expect
    .poll(async () => (await history.events('contextCreated')).map(({ label }) => label))
    .toContain('canvas#next');
});

test('commands reach the page, and time out while it is paused', ONLY_IN_FULL, async ({ extension, page, server }) => {
  await extension.enable(server.origin);
  await page.goto(server.add('/green.html', GREEN_PAGE));
  const inspected = await inspect(extension, page);
  await expect.poll(() => inspected.count('program')).toBe(1);
  const [{ contextId, programId }] = await inspected.events('program');

  expect(await inspected.call('uniforms', contextId, programId)).toContainEqual({
    name: 'gain',
    type: 'float',
    value: '1',
  });
  await expect(inspected.call('uniforms', 'nobody', 1)).rejects.toThrow(/No such context/);

  const outline = () => page.evaluate(() => getComputedStyle(canvas).outlineStyle);
  await inspected.call('highlight', contextId);
  await expect.poll(outline).toBe('solid');
  await inspected.call('highlight', null);
  await expect.poll(outline).toBe('none');

  await inspected.call('reloadWithFaults', { deletesThrow: true });
  await expect
    .poll(async () => (await inspected.events()).slice(0, 3))
    .toMatchObject([{ type: 'realm' }, { type: 'faults', armed: { deletesThrow: true } }, { type: 'contextCreated' }]);
  await page.waitForLoadState();
  expect(await page.evaluate(() => sessionStorage.length)).toBe(0);

  const cdp = await extension.context.newCDPSession(page);
  await cdp.send('Debugger.enable');
  await Promise.all([new Promise((resolve) => cdp.once('Debugger.paused', resolve)), cdp.send('Debugger.pause')]);
  await expect(inspected.call('setFaults', {})).rejects.toThrow(/paused in the debugger/);
  await cdp.send('Debugger.resume');
  await expect.poll(async () => (await inspected.events('faults')).at(-1).armed).toEqual({});
});

test("a worker's shader is read and edited from the panel", ONLY_IN_FULL, async ({ extension, page, server }) => {
  await extension.enable(server.origin);
  await page.goto(server.url(addWorkerScene(server)));
  const inspected = await inspect(extension, page);
  await expect.poll(() => inspected.count('program')).toBe(1);
  const [{ contextId, programId }] = await inspected.events('program');
  expect(await inspected.call('uniforms', contextId, programId)).toHaveLength(2);
  expect(await inspected.call('editProgram', contextId, programId, { fragment: RED })).toEqual({ ok: true });
  await expect.poll(() => colour(page)).toEqual([255, 0, 0, 255]);
});

for (const type of ['module', 'classic']) {
  test(`a wrapped ${type} worker is monitored, and keeps its URL and its messages`, async ({
    extension,
    page,
    server,
  }) => {
    await extension.enable(server.origin, { mode: 'observe', wrapWorkers: true });
    server.add('/beside.js', 'self.beside = true');
    const first = `${type === 'module' ? "import './beside.js'" : "importScripts('beside.js')"};
      if (!self.beside || location.search !== '?v=1' || !new Request('a').url.startsWith('http')) throw new Error();
      fetch('beside.js').catch(() => postMessage('fetch failed'));`;
    await page.goto(server.url(addWorkerScene(server, { type, layer: false, first })));
    const history = await storedHistory(extension);
    await expect.poll(() => history.events('contextCreated')).toMatchObject([{ mode: 'observe' }]);
    expect(await heard(page)).toEqual({ byPage: ['started'], byWorker: ['canvas', 'report'] });
  });
}

test('wrapping copes with a blob revoked at once, and stands back under Trusted Types', async ({
  extension,
  page,
  server,
}) => {
  await extension.enable(server.origin, { wrapWorkers: true });
  const hasLayerInWorker = () =>
    page.evaluate(() => {
      const source = `postMessage(Symbol.for('gpu-vitals') in self)`;
      const url = URL.createObjectURL(new Blob([source], { type: 'text/javascript' }));
      const worker = new Worker(trustedTypes.createPolicy('app', { createScriptURL: String }).createScriptURL(url));
      URL.revokeObjectURL(url);
      return new Promise((resolve) => Object.assign(worker, { onmessage: ({ data }) => resolve(data) }));
    });
  await page.goto(server.url());
  expect(await hasLayerInWorker()).toBe(true);
  await page.goto(server.add('/typed.html', '', { 'Content-Security-Policy': "require-trusted-types-for 'script'" }));
  expect(await hasLayerInWorker()).toBe(false);
});

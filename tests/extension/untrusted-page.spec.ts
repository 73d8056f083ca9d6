import { DROP_REASONS, RATE } from '../../extension/limits.ts';
import { ONLY_IN_FULL } from '../support/full.ts';
import { GL_KIT } from '../support/kit.ts';
import { countsOf, emitFindings, expect, inspect, relayWorld, scenePage, storedHistory, test } from './support.ts';

const totals = (dropped) =>
  dropped.reduce((sums, { reason, count }) => Object.assign(sums, { [reason]: (sums[reason] ?? 0) + count }), {});

test.beforeEach(async ({ extension, page, server }) => {
  await extension.enable(server.origin);
  await page.goto(`${server.add('/scene.html', scenePage())}?token=SECRET#SECRET`);
});

test('forged events are refused and counted, and URLs lose their secrets', async ({ extension, page }) => {
  await page.evaluate(() => {
    const layer = globalThis[Symbol.for('gpu-vitals')];
    const finding = { key: 'test', code: 'blockingCalls', detail: '', count: 1 };
    layer.emit('enable', { siteId: 'http://localhost', settings: { mode: 'protect' } });
    layer.emit('finding', { ...finding, count: 'many' });
    layer.emit('finding', { ...finding, detail: 'x'.repeat(100_000) });
    layer.emit('finding', { ...finding, detail: 'x'.repeat(9_000_000) });
    layer.emit('finding', {
      ...finding,
      extra: 'SECRET',
      detail: 'at https://app.test/a.js?key=SECRET',
      stack: [{ name: 'f', url: 'https://me:SECRET@app.test/a.js?key=SECRET#SECRET', line: 1, column: 1 }],
    });
  });
  const history = await storedHistory(extension);
  await expect
    .poll(async () => totals(await history.events('dropped')))
    .toEqual({ [DROP_REASONS.invalid]: 3, [DROP_REASONS.size]: 1 });
  expect(await history.events('finding')).toMatchObject([{ stack: [{ url: 'https://app.test/a.js' }] }]);
  expect(JSON.stringify([await history.sessions(), await history.events()])).not.toContain('SECRET');
});

test("even the relay's own world can neither change settings nor follow a tab", async ({ page }) => {
  const inRelay = await relayWorld(page);
  const answers = await inRelay(`Promise.all([
      chrome.runtime.sendMessage({ type: 'disable', siteId: 'http://127.0.0.1' }),
      new Promise((resolve) => chrome.runtime.connect({ name: 'panel' }).onDisconnect.addListener(() => resolve('closed'))),
    ])`);
  expect(answers).toEqual([{ error: 'Refused.' }, 'closed']);
  expect(await page.evaluate(() => globalThis.chrome?.runtime)).toBeUndefined();
});

test(
  'a flood is cut at the limit and counted, while the panel works and history stays',
  ONLY_IN_FULL,
  async ({ extension, page }) => {
    const history = await storedHistory(extension);
    await emitFindings(page, 0, 3);
    await expect.poll(async () => countsOf(await history.events('finding'))).toEqual([0, 1, 2]);
    const [earlier] = await history.sessions();
    await page.reload();
    const inspected = await inspect(extension, page);

    const sent = RATE.events.burst * 2;
    await emitFindings(page, 0, sent);
    const dropped = async () => totals(await inspected.events('dropped'))[DROP_REASONS.rate] ?? 0;
    await expect
      .poll(async () => (await inspected.count('finding')) + (await dropped()), { timeout: 30_000 })
      .toBe(sent);
    expect(await dropped()).toBeGreaterThan(RATE.events.burst / 2);

    await expect(inspected.panel.getByText(/events dropped/)).toBeVisible();

    await page.evaluate(() =>
      setInterval(() => {
        for (let count = 0; count < 100; count++) globalThis[Symbol.for('gpu-vitals')].emit('junk', { count });
      }),
    );
    await inspected.panel.getByRole('button', { name: 'Simulate GPU switch' }).click();
    await expect(inspected.panel.getByRole('heading', { name: /Recovered by GPU Vitals/ })).toBeVisible({});
    expect(countsOf(await history.events('finding', earlier.id))).toEqual([0, 1, 2]);
  },
);

test('2,000 large programs at start-up all reach history', ONLY_IN_FULL, async ({ extension, page }) => {
  await page.addScriptTag({ content: GL_KIT });
  await page.evaluate(() => {
    globalThis.programs = [];
    const padding = `// ${'a long comment, as engines leave them '.repeat(2)}\n`.repeat(400);
    for (let index = 0; index < 2000; index++) {
      const sources = ['gl_Position = vec4(0.0);', 'gl_FragColor = vec4(1.0);'];
      const program = kit.link(gl, ...sources.map((main) => `${padding}void main() { ${main} }`));
      gl.getProgramParameter(program, gl.LINK_STATUS);
      programs.push(program);
    }
  });
  const history = await storedHistory(extension);
  await expect.poll(async () => (await history.sessions())[0]?.bytes, { timeout: 60_000 }).toBeGreaterThan(128e6);
  const stored = () =>
    history.page.evaluate(async () => {
      const { log } = await store.read((await store.list()).sessions[0].id);
      return new Set(log.events.filter(({ type }) => type === 'program').map(({ programId }) => programId)).size;
    });
  await expect.poll(stored, { timeout: 20_000 }).toBe(2000);
  expect(await history.events('dropped')).toEqual([]);
});

import * as v from 'valibot';
import { logSchema } from '../../renderer-core/log/schema.ts';
import { layerScript } from '../support/gpu.ts';
import { expect, test } from '../support/test.ts';
import { format1 } from '../unit/log/samples.ts';

const loseOne = (page) =>
  page.evaluate(async () => {
    globalThis.gl = document.createElement('canvas').getContext('webgl');
    const lost = new Promise((resolve) => vitals.on('contextLost', resolve));
    vitals.simulateGpuSwitch({ restore: false });
    await lost;
  });

const exported = async (page, type) => {
  const log = v.parse(logSchema, await page.evaluate(() => vitals.exportLog()));
  return log.events.filter((event) => event.type === type);
};

test('by default nothing is stored', async ({ page, open }) => {
  await open();
  await loseOne(page);
  await page.reload();
  expect(await page.evaluate(() => localStorage.length + sessionStorage.length)).toBe(0);
  expect(await exported(page, 'contextLost')).toEqual([]);
});

test('the log outlives a reload and a killed tab, with each event once', async ({ page, context, open, server }) => {
  await open({ persistLog: true });
  await loseOne(page);
  await page.reload();
  await loseOne(page);
  expect(await exported(page, 'contextLost')).toHaveLength(2);

  const crashed = page.waitForEvent('crash');
  (await context.newCDPSession(page)).send('Page.crash').catch(() => {});
  await crashed;
  const next = await context.newPage();
  await next.addInitScript(layerScript({ persistLog: true }));
  await next.goto(server.url());
  expect(await exported(next, 'contextLost')).toHaveLength(2);
  expect(await exported(next, 'contextCreated')).toHaveLength(2);
});

test('what is stored stays bounded, and keeps the newest events and their context', async ({ page, open }) => {
  await open({ persistLog: true });
  await loseOne(page);
  await page.evaluate(() => {
    for (let count = 1; count <= 3000; count++) {
      vitals.emit('finding', { key: `${count}`, code: 'blockingCalls', detail: 'x'.repeat(200), count });
    }
  });
  await page.reload();
  expect(await page.evaluate(() => Object.values(localStorage).join('').length)).toBeLessThanOrEqual(200_000);
  expect((await exported(page, 'finding')).at(-1).count).toBe(3000);
  expect(await exported(page, 'contextCreated')).toHaveLength(1);
  expect(await exported(page, 'contextLost')).toHaveLength(1);
});

test('what format 1 stored is exported whole', async ({ page, open }) => {
  const { events } = format1();
  await page.addInitScript(
    (text) => localStorage.setItem('gpu-vitals:log:1', text),
    events.map((event) => JSON.stringify(event)).join('\n'),
  );
  await open({ persistLog: true });
  const log = v.parse(logSchema, await page.evaluate(() => vitals.exportLog()));
  expect(log.events.slice(0, events.length)).toEqual(events);
});

for (const [problem, cause] of [
  ['corrupt', `localStorage['gpu-vitals:log:1'] = '{"half'`],
  ['foreign', `localStorage['gpu-vitals:log:1'] = '[null, 7]'`],
  ['full', `for (let size = 2 ** 23; size >= 1; size /= 2) try { localStorage[size] = 'x'.repeat(size) } catch {}`],
  ['blocked', `Object.defineProperty(globalThis, 'localStorage', { get() { throw new Error('Blocked') } })`],
]) {
  test(`${problem} storage leaves the page and its own log unharmed`, async ({ page, open, pageErrors }) => {
    await page.addInitScript(cause);
    await open({ persistLog: true });
    await loseOne(page);
    expect(await exported(page, 'contextLost')).toHaveLength(1);
    expect(pageErrors).toEqual([]);
  });
}

import { expect, MB, test } from './support.ts';

const PATH = '/tests/memory/fixtures/gallery.html';
const KEY = `gpu-vitals:threshold:${PATH}`;
const OPTIONS = { query: 'count=10&side=512', criticalThreshold: 100 * MB };

/** Calibrates, then has the driver report a failure with ten images loaded. */
const runOut = (page, options) =>
  page.evaluate(async (options) => {
    const stop = GpuVitals.calibrate(vitals, options);
    const atStart = vitals.criticalThreshold;
    await gallery.load();
    driver.queue.push(gallery.gl.OUT_OF_MEMORY);
    gallery.gl.getError();
    await null;
    stop();
    return [atStart, vitals.criticalThreshold];
  }, options);

const saved = (page, key = KEY) => page.evaluate((key) => JSON.parse(localStorage.getItem(key))?.bytes, key);

test('calibrate saves 90% of the lower figure for the next start, for this application alone', async ({
  page,
  openGallery,
}) => {
  await openGallery(OPTIONS);
  const first = Math.floor((10 * MB + 24) * 0.9);
  expect(await runOut(page, { floor: MB })).toEqual([100 * MB, 100 * MB]);
  expect(await saved(page)).toBe(first);
  await page.reload();
  expect(
    await page.evaluate(() => [GpuVitals.calibrate(vitals, { app: 'other' })(), vitals.criticalThreshold][1]),
  ).toBe(100 * MB);
  expect(await runOut(page, { floor: MB })).toEqual([first, first]);
  expect(await saved(page)).toBe(Math.floor(first * 0.9));
});

test('calibrate reloads if asked, and not again at the floor', async ({ page, openGallery }) => {
  await openGallery(OPTIONS);
  const options = { floor: 20 * MB, reload: true };
  await Promise.all([page.waitForEvent('load'), runOut(page, options).catch(() => {})]);
  expect(await saved(page)).toBe(20 * MB);
  expect(await runOut(page, options)).toEqual([20 * MB, 20 * MB]);
  expect(await page.evaluate(() => kit.rest().then(() => kit.eventsOf('outOfMemory').length))).toBe(1);
});

test('corrupt or blocked storage gives the default and no reload, and a simulated event is saved only if asked', async ({
  page,
  openGallery,
  pageErrors,
}) => {
  await openGallery(OPTIONS);
  const seen = await page.evaluate(async (key) => {
    const { calibrate } = GpuVitals;
    for (const text of [
      '{',
      'null',
      '5',
      '{"version":1,"bytes":-1}',
      '{"version":1,"bytes":"9"}',
      '{"version":2,"bytes":9}',
    ]) {
      localStorage.setItem(key, text);
      calibrate(vitals)();
    }
    const storage = localStorage;
    storage.clear();
    calibrate(vitals, { storage, app: 'ignores' });
    calibrate(vitals, { storage, app: 'learns', simulated: true });
    Object.defineProperty(globalThis, 'localStorage', {
      get() {
        throw new DOMException('Blocked.', 'SecurityError');
      },
    });
    calibrate(vitals, { reload: true, simulated: true });
    budget(4);
    await gallery.load();
    await kit.rest();
    return [vitals.criticalThreshold, Object.keys(storage)];
  }, KEY);
  expect(seen).toEqual([100 * MB, ['gpu-vitals:threshold:learns']]);
  expect(pageErrors).toEqual([]);
});

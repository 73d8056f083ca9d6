import { ONLY_IN_FULL } from '../support/full.ts';
import { killGpuProcess } from '../support/gpu.ts';
import { colourCount } from '../support/test.ts';
import { APP, addKitAndLayer, expect, test } from './support.ts';

/** What becomes of each scene with `gpu-vitals/webgpu` alone. The full entry recovers them all. */
const ALONE = {
  loopFromElement: 'recovered',
  loopFromOffscreen: 'recovered',
  loopOfBitmaps: 'recovered',
  loopThatRepaints: 'recovered',
  loopThatAdds: 'handed over',
  stillCopy: 'handed over',
  stillCopyAndDeaf: 'partly',
  stillBitmap: 'handed over',
};

async function pictureOf(canvas) {
  await expect.poll(async () => colourCount(await canvas.screenshot())).toBeGreaterThan(20);
  return canvas.screenshot();
}

const expectPicture = (canvas, picture, message) =>
  expect.poll(async () => (await canvas.screenshot()).equals(picture), { message }).toBe(true);

const RUNS = [
  ['webgpu', ['loopFromElement', 'loopThatAdds', 'stillCopy']],
  ['webgpu', Object.keys(ALONE), ONLY_IN_FULL],
  ['index', Object.keys(ALONE), ONLY_IN_FULL],
];

for (const [entry, names, details = {}] of RUNS) {
  const title = `${entry}: ${names.length} pictures that pass through other canvases are the same after a crash, or are not called recovered`;
  test(title, details, async ({ page, browser, server }) => {
    const expected = names.map((name) => (entry === 'webgpu' ? ALONE[name] : 'recovered'));
    await addKitAndLayer(page);
    server.add('/frames.html', names.map(() => '<iframe src="/" width="90" height="70"></iframe>').join(''));
    await page.goto(server.url('/frames.html'));
    const frames = page.mainFrame().childFrames();
    const starts = frames.map((frame, index) =>
      frame.evaluate(
        `import('/tests/webgpu/fixtures/showings.js').then(({ start }) => start('${entry}', '${names[index]}'))`,
      ),
    );
    await Promise.all(starts);
    const canvases = frames.map((frame) => frame.locator('canvas'));
    const pictures = await Promise.all(canvases.map(pictureOf));
    await killGpuProcess(browser);
    await expect.poll(() => Promise.all(frames.map((frame) => frame.evaluate('outcome()')))).toEqual(expected);
    for (const [index, canvas] of canvases.entries())
      if (expected[index] === 'recovered') await expectPicture(canvas, pictures[index], names[index]);
  });
}

test("a worker's device is protected, and what cannot be seen is not called recovered", async ({
  page,
  browser,
  server,
}) => {
  await addKitAndLayer(page, { mode: 'protect' });
  for (const name of ['worker', 'bitmap-worker'])
    server.add(`/${name}.js`, `import '/dist/esm/worker.js'; import '/tests/webgpu/fixtures/${name}.js';`);
  await page.goto(server.url(`${APP}?recovery=logs&worker=/worker.js`));
  const [transferred, fed] = [0, 1].map((index) => page.locator('canvas').nth(index));
  const picture = await pictureOf(transferred);
  expect(await page.evaluate(() => vitals.simulateGpuSwitch({ outageMs: 0 }))).toMatchObject([
    { verdict: 'recovered', recoveredBy: 'layer' },
  ]);
  await expectPicture(transferred, picture, 'after a simulated loss');

  await page.evaluate(async () => {
    const { newCanvas } = await import('/tests/webgpu/fixtures/app.js');
    for (const loops of [true, false]) {
      const renderer = newCanvas().getContext('bitmaprenderer');
      const count = vitals.contexts().length;
      const worker = new Worker('/bitmap-worker.js', { type: 'module' });
      worker.onmessage = ({ data }) => renderer.transferFromImageBitmap(data);
      worker.postMessage({ loops, recovery: 'none' });
      await new Promise((resolve) => worker.addEventListener('message', resolve));
      await kit.until(() => vitals.contexts().length > count);
    }
  });
  const sent = await pictureOf(fed);
  await killGpuProcess(browser);
  const outcomes = () =>
    vitals.contexts().map(({ id }) => {
      const last = (type) => kit.eventsOf(type).findLast(({ contextId }) => contextId === id);
      return last('handOver')?.reason ?? last('verdict')?.verdict;
    });
  await expect.poll(() => page.evaluate(outcomes)).toEqual(['contentLost', 'recovered', 'unknown']);
  await expectPicture(fed, sent, 'after a crash');
});

test('a read of a copy that comes before the browser tells of a crash is not passed over', async ({
  page,
  browser,
  server,
}) => {
  await addKitAndLayer(page, { mode: 'protect' });
  await page.goto(server.url('/'));
  const session = await browser.newBrowserCDPSession();
  const gpuProcess = async () =>
    (await session.send('SystemInfo.getProcessInfo')).processInfo.find(({ type }) => type === 'GPU')?.id;
  await page.route('**/crash', async (route) => {
    const before = await gpuProcess();
    await killGpuProcess(browser);
    await expect.poll(gpuProcess).not.toBe(before);
    await route.fulfill({ body: '' });
  });
  const outcome = await page.evaluate(async () => {
    const app = await (await import('/tests/webgpu/fixtures/app.js')).startApp({ recovery: 'logs' });
    const pen = new OffscreenCanvas(64, 48).getContext('2d', { willReadFrequently: true });
    // No task runs during this request, so nobody can hear of the loss.
    const request = new XMLHttpRequest();
    request.open('GET', '/crash', false);
    request.send();
    app.draw();
    pen.drawImage(app.canvases[0], 0, 0);
    pen.getImageData(20, 20, 1, 1);
    await kit.gpuUntil(() => app.heard.length || kit.eventsOf('verdict').length);
    return kit.eventsOf('handOver').map(({ reason }) => reason);
  });
  expect(outcome).toEqual(['readOfLostContent']);
});

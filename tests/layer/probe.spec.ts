import { expect, test } from './support.ts';

const OUT_OF_MEMORY = 0x505;

/** Counts native `getError` calls, and lets a test queue errors that no browser can be made to raise. */
async function probed(start, mode) {
  const page = await start({ mode: 'loaded' });
  await page.clock.install();
  await page.evaluate((mode) => {
    globalThis.driver = { calls: 0, queue: [], endless: 0 };
    kit.fake('getError', (native) => {
      driver.calls++;
      return driver.endless || (driver.queue.shift() ?? native());
    });
    kit.install({ mode, criticalThreshold: 123_456_789 });
    globalThis.gl = kit.solid().gl;
  }, mode);
  return page;
}

for (const mode of ['observe', 'protect']) {
  test(`${mode}: the probe runs once at idle, and not on active frames`, async ({ start }) => {
    const page = await probed(start, mode);
    await page.evaluate(() => kit.until(() => driver.calls));
    await page.clock.pauseAt(Date.now() + 60_000);
    await page.evaluate(() => {
      globalThis.stop = kit.animate(() => kit.draw(gl));
      driver.calls = 0;
    });
    await page.clock.runFor(1500);
    expect(await page.evaluate(() => [driver.calls, stop()][0])).toBe(0);
    await page.clock.runFor(3000);
    expect(await page.evaluate(() => driver.calls)).toBe(1);
  });

  test(`${mode}: the probe stops at 32 calls on an endless queue`, async ({ start }) => {
    const page = await probed(start, mode);
    await page.evaluate(() => {
      driver.endless = gl.INVALID_VALUE;
      return kit.until(() => driver.calls);
    });
    await page.clock.runFor(400);
    expect(await page.evaluate(() => driver.calls)).toBe(32);
  });

  test(`${mode}: drained errors reach the page once each, and running out of memory raises an event`, async ({
    start,
  }) => {
    const page = await probed(start, mode);
    const result = await page.evaluate(async (code) => {
      gl.enable(0x1234);
      driver.queue.push(code);
      const event = await new Promise((resolve) => vitals.on('outOfMemory', resolve));
      gl.enable(0x1234);
      return { event, errors: [gl.getError(), gl.getError(), gl.getError()] };
    }, OUT_OF_MEMORY);
    expect(result.errors).toEqual([OUT_OF_MEMORY, 0x500, 0]);
    expect(result.event).toMatchObject({ memUsed: 32, criticalThreshold: 123_456_789, source: 'reported' });
  });
}

test('a page that never idles is probed at most every 5 s, and only after it allocated', async ({ start }) => {
  const page = await probed(start, 'observe');
  await page.evaluate(() => kit.until(() => driver.calls));
  await page.clock.pauseAt(Date.now() + 60_000);
  await page.evaluate(() => {
    kit.draw(gl);
    setInterval(() => (globalThis.allocating ? gl.bufferData(gl.ARRAY_BUFFER, 64, gl.STATIC_DRAW) : gl.flush()), 100);
    driver.calls = 0;
  });
  await page.clock.runFor(12_000);
  expect(await page.evaluate(() => driver.calls)).toBe(0);
  await page.evaluate(() => Object.assign(globalThis, { allocating: true }) && 0);
  await page.clock.runFor(12_000);
  expect(await page.evaluate(() => driver.calls)).toBe(3);
});

test('a page that calls getError after every draw gets every error, through a loss too', async ({ start }) => {
  const page = await start();
  const errors = await page.evaluate(async () => {
    const { gl } = kit.solid();
    const errors = [];
    const step = (count) => {
      gl.drawArrays(gl.TRIANGLES, 0, count);
      errors.push(gl.getError());
    };
    step(-1);
    step(3);
    await kit.frame();
    await kit.cycle(gl, () => step(-1));
    errors.push(gl.getError());
    step(3);
    return errors;
  });
  expect(errors).toEqual([0x501, 0, 0, 0x501, 0]);
});

import { addKit } from './kit.ts';
import { difference, expect, pixelAt, test } from './test.ts';

test('the harness crashes the GPU for real, repeatedly, and sees the picture go', async ({ page, open, crashGpu }) => {
  await open({ mode: 'none' });
  await page.evaluate(() => {
    const canvas = document.body.appendChild(document.createElement('canvas'));
    window.gl = canvas.getContext('webgl2');
    window.seen = [];
    for (const type of ['webglcontextlost', 'webglcontextrestored']) {
      canvas.addEventListener(type, (event) => {
        event.preventDefault();
        seen.push(type);
      });
    }
    gl.clearColor(1, 0, 0, 1);
    gl.clear(gl.COLOR_BUFFER_BIT);
  });
  const before = await page.locator('canvas').screenshot();
  expect(pixelAt(before, 5, 5)).toEqual([255, 0, 0, 255]);

  await crashGpu();
  await crashGpu();

  const cycle = ['webglcontextlost', 'webglcontextrestored'];
  expect(await page.evaluate(() => seen)).toEqual([...cycle, ...cycle]);
  expect(difference(before, await page.locator('canvas').screenshot())).toBe(1);
});

test("the kit's clock runs the timers that a skip passes, in order, and no others", async ({ page, open }) => {
  await addKit(page);
  await open({ mode: 'none' });
  const { fired, passed } = await page.evaluate(async () => {
    const fired = [];
    const ids = [2020, 2010, 3_600_000, 1500].map((delay) => setTimeout(() => fired.push(delay), delay));
    const clocks = [() => performance.now(), () => Date.now()];
    const before = clocks.map((now) => now());
    await kit.skip(100);
    clearTimeout(ids[3]);
    await kit.skip(2000);
    return { fired, passed: clocks.map((now, index) => now() - before[index]) };
  });
  expect(fired).toEqual([2010, 2020]);
  expect(Math.min(...passed)).toBeGreaterThanOrEqual(2099);
});

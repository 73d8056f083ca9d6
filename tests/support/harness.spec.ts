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

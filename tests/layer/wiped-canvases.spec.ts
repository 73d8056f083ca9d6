import { expect, test } from './support.ts';

test('a wiped 2D canvas that is uploaded again is lost content, unless the page has repainted all of it', async ({
  start,
  crashGpu,
}) => {
  const page = await start();
  await page.evaluate(async () => {
    const repaint = (pen) => pen.clearRect(0, 0, 512, 512);
    const pages = {
      'adds, can recover': { recover: true },
      'adds, cannot recover': {},
      'adds to an offscreen canvas': { recover: true, canvas: new OffscreenCanvas(512, 512) },
      'adds to an opaque canvas': { recover: true, attributes: { alpha: false } },
      'adds to a software canvas': { recover: true, attributes: { willReadFrequently: true } },
      repaints: { recover: true, before: repaint },
      'repaints on every frame': { recover: true, before: repaint, animated: true },
    };
    globalThis.running = Object.entries(pages).map(([name, options]) => {
      const { canvas = document.createElement('canvas'), attributes, before, recover, animated } = options;
      const pen = Object.assign(canvas, { width: 512, height: 512 }).getContext('2d', attributes);
      const gl = kit.context();
      kit.listen(gl, { recover });
      kit.quad(gl);
      kit.texture(gl);
      kit.program(gl, kit.SHOW);
      const update = () => {
        before?.(pen);
        pen.fillStyle = 'lime';
        pen.fillRect(100 + Math.random() * 200, 100, 50, 50);
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, canvas);
        kit.draw(gl);
      };
      update();
      if (animated) kit.animate(update);
      return { name, gl, update };
    });
    await kit.settle();
  });
  await crashGpu();
  const outcomes = await page.evaluate(async () => {
    await kit.until(() => kit.eventsOf('verdict').length >= running.length);
    await kit.settle();
    for (const { update } of running) update();
    await kit.until(() => kit.eventsOf('verdict').some(({ verdict }) => verdict === 'partly'));
    await kit.settle();
    return running.map(({ name, gl }) => {
      const last = (type) => kit.eventsOf(type).findLast(({ contextId }) => contextId === kit.idOf(gl));
      return [name, last('handOver')?.reason ?? last('verdict').verdict];
    });
  });
  expect(Object.fromEntries(outcomes)).toEqual({
    'adds, can recover': 'contentLost',
    'adds, cannot recover': 'partly',
    'adds to an offscreen canvas': 'contentLost',
    'adds to an opaque canvas': 'contentLost',
    'adds to a software canvas': 'recovered',
    repaints: 'recovered',
    'repaints on every frame': 'recovered',
  });
});

import { GREEN, pixelAt } from '../layer/support.ts';
import { expect, recipe, test } from './support.ts';

test('in a crash, a canvas that is left alone recovers by itself, and no overlay stays', async ({
  start,
  crashGpu,
}) => {
  const page = await start({ mode: 'loaded' });
  await page.evaluate(() => {
    self.asked = [];
    kit.install({ shouldProtect: ({ id }) => asked.push(id) && id !== 'advert' });
  });
  await page.evaluate(recipe('A "recovering" overlay'));
  await page.evaluate(async () => {
    self.contexts = {};
    for (const id of ['map', 'advert', 'unmounted', 'disposed', 'released']) {
      const gl = kit.context('webgl2', {}, Object.assign(kit.canvas(), { id }));
      gl.clearColor(0, 1, 0, 1);
      gl.clear(gl.COLOR_BUFFER_BIT);
      contexts[id] = {
        gl,
        loser: gl.getExtension('WEBGL_lose_context'),
        seen: kit.listen(gl, { recover: id === 'advert' }),
      };
    }
    contexts.released.loser.loseContext();
    self.covered = () => [...document.querySelectorAll('.recovering')].map((overlay) => overlay.previousSibling.id);
    await kit.settle();
    // In the page, so that a slow test process cannot miss the outage.
    self.outage = kit
      .until(() => covered().length === 4 && covered())
      .then(async (atFirst) => {
        contexts.unmounted.gl.canvas.remove();
        contexts.disposed.loser.loseContext();
        await kit.nextTask();
        return [atFirst, covered()];
      });
  });
  await crashGpu();
  expect(await page.evaluate('outage')).toEqual([
    ['map', 'advert', 'unmounted', 'disposed'],
    ['map', 'advert'],
  ]);
  await expect(page.locator('.recovering')).toHaveCount(0);
  expect(pixelAt(await page.locator('#map').screenshot(), 8, 8)).toEqual(GREEN);
  expect(
    await page.evaluate(() => ({
      asked,
      seen: [contexts.map.seen, contexts.advert.seen],
      modes: vitals
        .contexts()
        .slice(0, 2)
        .map(({ mode }) => mode),
    })),
  ).toEqual({
    asked: ['map', 'advert', 'unmounted', 'disposed', 'released'],
    seen: [[], ['lost', 'restored']],
    modes: ['protect', 'observe'],
  });
});

test('thumbnails: false leaves every picture out, even from a later install', async ({ start }) => {
  const page = await start();
  const verdicts = await page.evaluate(async () => {
    kit.draw(kit.solid().gl);
    await kit.settle();
    const [withPictures] = await kit.switchGpu();
    GpuVitals.install({ thumbnails: false });
    const [without] = await kit.switchGpu();
    return [withPictures, without, kit.eventsOf('verdict').at(-1)].map((report) => [
      report.verdict,
      JSON.stringify(report).includes('data:'),
    ]);
  });
  expect(verdicts).toEqual([
    ['recovered', true],
    ['recovered', false],
    ['recovered', false],
  ]);
});

test('bad options are refused, and a shouldProtect that throws does not reach the page', async ({ page, open }) => {
  await open({ mode: 'loaded' });
  for (const name of ['release', 'shouldProtect']) {
    await expect(page.evaluate((name) => GpuVitals.install({ [name]: 1 }), name)).rejects.toThrow(`${name} must be`);
  }
  const result = await page.evaluate(() => {
    const vitals = GpuVitals.install({ shouldProtect: (canvas) => canvas.closest('main') });
    const { canvas } = new OffscreenCanvas(1, 1).getContext('webgl');
    const [{ id, mode }] = vitals.contexts();
    return [mode, vitals.canvasOf(id) === canvas, vitals.canvasOf('other')];
  });
  expect(result).toEqual(['protect', true, undefined]);
});

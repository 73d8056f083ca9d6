import { addWorkerScene, contextsOf, GREEN_PAGE, heard } from '../places/worker-scene.ts';
import { ONLY_IN_FULL } from '../support/full.ts';
import { layerScript } from '../support/gpu.ts';
import { KIT_TAGS } from '../support/kit.ts';
import { colourCount, difference, pixelAt } from '../support/pictures.ts';
import { expect, test } from './support.ts';

const GREEN = [0, 255, 0, 255];
const picture = async (page) => Buffer.from(await (await page.$('canvas')).screenshot());
const colour = async (page) => pixelAt(await picture(page), 8, 8);

async function open(page, server, mode, body) {
  server.add('/layer.js', layerScript({ mode }));
  await page.goto(server.add('/page.html', `<!doctype html>${KIT_TAGS}<script src="/layer.js"></script>${body}`));
}

test('in Firefox, observe leaves a page without loss handling dead', async ({ page, server }) => {
  await open(page, server, 'observe', GREEN_PAGE);
  await expect.poll(() => colour(page)).toEqual(GREEN);
  expect(await page.evaluate(() => vitals.simulateGpuSwitch({ outageMs: 50 }))).toMatchObject([{ verdict: 'failed' }]);
  expect(await colour(page)).not.toEqual(GREEN);
});

test("in Firefox, the limit is not Chromium's", ONLY_IN_FULL, async ({ page, server }) => {
  await open(page, server, 'observe', '');
  const result = await page.evaluate(() => {
    const kept = Array.from({ length: 18 }, () => kit.canvas(1, 1).getContext('webgl'));
    return [kit.eventsOf('realm')[0].contextLimit, kept.filter((gl) => gl.isContextLost()).length];
  });
  expect(result).toEqual([300, 0]);
});

test('in Firefox, protect brings back a three.js scene that is drawn once, three times over', async ({
  page,
  server,
}) => {
  await open(
    page,
    server,
    'protect',
    `<canvas id="canvas" width="128" height="128"></canvas><script type="module">
      import * as THREE from '/tests/engines/node_modules/three/build/three.module.js';
      const renderer = new THREE.WebGLRenderer({ canvas });
      const map = new THREE.DataTexture(Uint8Array.from({ length: 256 }, (_, index) => index * 37), 8, 8);
      map.needsUpdate = true;
      const scene = new THREE.Scene().add(
        new THREE.Mesh(new THREE.TorusKnotGeometry(), new THREE.MeshStandardMaterial({ map })),
        new THREE.HemisphereLight(0xffffff, 0x203040, 3),
      );
      const camera = new THREE.PerspectiveCamera().translateZ(4);
      canvas.addEventListener('webglcontextlost', () => { globalThis.heardOfLoss = true; });
      globalThis.draw = () => { renderer.render(scene, camera); return renderer.getContext().getError(); };
      draw();
    </script>`,
  );
  const before = await picture(page);
  expect(colourCount(before)).toBeGreaterThan(100);
  const verdicts = await page.evaluate(() => vitals.simulateGpuSwitch({ outageMs: 50, repeat: 3 }));
  expect(verdicts).toMatchObject(Array(3).fill({ verdict: 'recovered', recoveredBy: 'layer' }));
  expect(difference(before, await picture(page))).toBe(0);
  expect(await page.evaluate('[draw(), globalThis.heardOfLoss ?? false]')).toEqual([0, false]);
  expect(difference(before, await picture(page))).toBe(0);
});

test('in Firefox, a worker recovers and reports to the page', async ({ page, server }) => {
  // The worker reads its own pixel: Firefox can stall for 10 s over a screenshot of a worker's canvas.
  const first = `addEventListener('message', ({ data: { name } }) => {
      if (name !== 'report') return;
      const pixel = new Uint8Array(4);
      gl.drawArrays(gl.POINTS, 0, 1);
      gl.readPixels(8, 8, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
      postMessage(pixel.join());
    });`;
  const body = await (await fetch(server.url(addWorkerScene(server, { first })))).text();
  await open(page, server, 'protect', body);
  await expect.poll(() => contextsOf(page)).toHaveLength(1);
  expect(await page.evaluate(() => vitals.simulateGpuSwitch({ outageMs: 50 }))).toMatchObject([
    { recoveredBy: 'layer' },
  ]);
  expect(await heard(page)).toEqual({ byPage: ['started', GREEN.join()], byWorker: ['canvas', 'report'] });
});

test('in Firefox, the last picture comes back whatever the drawing buffer is like', async ({ page, server }) => {
  await open(page, server, 'protect', '<body>');
  await page.evaluate(() => {
    globalThis.all = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => {
      const gl = kit
        .canvas(16)
        .getContext(bits & 4 ? 'webgl2' : 'webgl', { alpha: !!(bits & 1), antialias: !!(bits & 2) });
      gl.enable(gl.SCISSOR_TEST);
      gl.scissor(0, 0, 8, 4);
      gl.clearColor(bits / 8, 1, 0, 1);
      gl.clear(gl.COLOR_BUFFER_BIT);
      return gl;
    });
    return kit.settle();
  });
  const before = Buffer.from(await page.screenshot());
  expect(colourCount(before)).toBeGreaterThan(8);
  const verdicts = await page.evaluate(() => vitals.simulateGpuSwitch({ outageMs: 50 }));
  expect(verdicts).toMatchObject(Array(8).fill({ verdict: 'recovered', recoveredBy: 'layer' }));
  expect(difference(before, Buffer.from(await page.screenshot()))).toBe(0);
  expect(await page.evaluate(() => all.map((gl) => gl.getError()))).toEqual(Array(8).fill(0));
});

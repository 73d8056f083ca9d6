import { expect, test } from './support.ts';

test('a site that keeps growing is named, and one that replaces its textures is not', async ({ page, start }) => {
  await start({ mode: 'observe' });
  const rows = await page.evaluate(async () => {
    const gl = makeContext();
    const kept = [];
    const fill = (texture) => {
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA8, 256, 256);
      return texture;
    };
    let current = null;
    while (!kit.findings('growingSite').length) {
      await kit.skip(100);
      kept.push(fill(makeTile(gl)));
      gl.deleteTexture(current);
      current = fill(makeFrame(gl));
    }
    return kit.findings('growingSite');
  });
  expect(rows.map(({ createdAt }) => createdAt[0].name)).toEqual(['makeTile']);
});

test('objects that are collected without a delete leave the figures and make one row', async ({ page, start }) => {
  await start();
  await page.evaluate(() => {
    globalThis.gl = makeContext();
    (function forget() {
      for (let count = 0; count < 5; count++) {
        gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
        gl.bufferData(gl.ARRAY_BUFFER, new Uint8Array(MB), gl.STATIC_DRAW);
      }
    })();
    gl.deleteBuffer(gl.getParameter(gl.ARRAY_BUFFER_BINDING));
  });
  await expect
    .poll(async () => {
      await page.requestGC();
      return page.evaluate(() => [kit.eventsOf('memory').at(-1), kit.findings('collectedWithoutDelete')]);
    })
    .toMatchObject([
      { memUsed: 0, resident: 0, copies: 0 },
      [{ count: 4, detail: expect.stringContaining('buffer of 1 MB') }],
    ]);
});

test('detached canvases are reported with their bytes and creator, and the layer holds none alive', async ({
  page,
  start,
}) => {
  await start();
  const rows = await page.evaluate(async () => {
    globalThis.closures = Array.from({ length: 20 }, () => {
      const gl = makeContext('webgl', { depth: false });
      gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(gl.ARRAY_BUFFER, 2 * MB, gl.STATIC_DRAW);
      gl.canvas.remove();
      return () => gl;
    });
    return kit.skipUntil(() => kit.findings('detachedContext').length && kit.findings('detachedContext'));
  });
  // The browser has evicted the rest.
  expect(rows).toMatchObject([{ count: 16, detail: expect.stringContaining('32 MB') }]);
  expect(rows[0].createdAt[0].name).toBe('makeContext');
  await page.evaluate(() => closures.splice(0).length);
  await expect
    .poll(async () => {
      await page.requestGC();
      return page.evaluate(() => vitals.contexts().length);
    })
    .toBe(0);
});

test('with stacks off, resources have none and there are no sites', async ({ page, openGallery }) => {
  await openGallery({ stacks: false });
  const { largest, sites } = await page.evaluate(() => kit.rest().then(kit.memory));
  expect(largest).toEqual([{ id: 4, kind: 'buffer', label: 'buffer', bytes: 24 }]);
  expect(sites).toEqual([]);
});

test("a real crash lists what held memory, down to the page's own call, and the saved log keeps that call", async ({
  page,
  start,
  server,
  crashGpu,
}) => {
  await start({ mode: 'observe', persistLog: true });
  const upload = 'var upload = (gl, depth) => (depth ? upload(gl, depth - 1) : gl.createTexture());';
  await page.addScriptTag({ url: server.add('/node_modules/deep/index.js', upload) });
  await page.addScriptTag({ url: server.add('/own.js', 'function show(gl) { return upload(gl, 20); }') });
  await page.evaluate(() => {
    globalThis.gl = makeContext();
    gl.bindTexture(gl.TEXTURE_2D, show(gl));
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA8, 512, 512);
  });
  await crashGpu();
  const [live, saved] = await page.evaluate(async () => {
    await kit.until(() => localStorage['gpu-vitals:log:1']?.includes('contextLost'));
    const lines = localStorage['gpu-vitals:log:1'].split('\n').map((line) => JSON.parse(line));
    return [kit.eventsOf('memory'), lines].map((events) => events.find(({ heldAt }) => heldAt === 'loss').sites);
  });
  const holdings = [{ label: '512x512 2D texture', count: 1, bytes: 2 ** 20 }];
  expect([live, saved]).toMatchObject([[{ holdings }], [{ holdings, stack: { length: 10 } }]]);
  expect(live[0].stack[21].name).toBe('show');
  expect(saved[0].stack.map(({ name }) => name)).toContain('show');
});

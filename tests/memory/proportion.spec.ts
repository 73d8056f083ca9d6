import { APIS, expect, test } from '../layer/support.ts';
import { openCounting } from './counting.ts';

// What protection costs, counted below the layer, for each kind of upload and target at a usual size and ten times it.

const MB = 2 ** 20;
/** The second has ten times the pixels. */
const SIDES = [256, 812];

/** Gives, by kind and side, the cost of an upload to a new object. */
async function uploadEveryKind(sides) {
  const gl = kit.context();
  gl.getExtension('WEBGL_compressed_texture_etc');
  const { TEXTURE_2D, RGBA, UNSIGNED_BYTE } = gl;
  const costs = {};
  for (const side of sides) {
    const bytes = new Uint8Array(side * side * 4).fill(255);
    const pixels = new ImageData(new Uint8ClampedArray(bytes.buffer), side);
    const canvas = Object.assign(document.createElement('canvas'), { width: side, height: side });
    canvas.getContext('2d', { willReadFrequently: true }).putImageData(pixels, 0, 0);
    const image = Object.assign(new Image(), { src: canvas.toDataURL() });
    await image.decode();
    const videoFrame = new VideoFrame(canvas, { timestamp: 0 });
    const sources = { pixels, canvas, image, videoFrame, bitmap: await createImageBitmap(pixels) };
    const heap = new Uint8Array(bytes.length * 8);
    const storage = () => kit.texture(gl) && gl.texStorage2D(TEXTURE_2D, 1, gl.RGBA8, side, side);
    const uploads = {
      array: () => kit.image(gl, bytes, side),
      heap: () => kit.texture(gl) && gl.texImage2D(TEXTURE_2D, 0, RGBA, side, side, 0, RGBA, UNSIGNED_BYTE, heap, 64),
      rows() {
        storage();
        for (let y = 0; y < side; y += 4) gl.texSubImage2D(TEXTURE_2D, 0, 0, y, side, 4, RGBA, UNSIGNED_BYTE, bytes);
      },
      mipmapped: () => kit.image(gl, bytes, side) && gl.generateMipmap(TEXTURE_2D),
      layers() {
        kit.texture(gl, gl.TEXTURE_2D_ARRAY);
        gl.texImage3D(gl.TEXTURE_2D_ARRAY, 0, RGBA, side, side / 4, 4, 0, RGBA, UNSIGNED_BYTE, bytes);
      },
      compressed() {
        kit.texture(gl);
        gl.compressedTexImage2D(TEXTURE_2D, 0, 0x9278, side, side, 0, bytes.subarray(0, side * side));
      },
      buffer() {
        gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
        gl.bufferData(gl.ARRAY_BUFFER, heap, gl.STATIC_DRAW, 64, bytes.length);
      },
      ...Object.fromEntries(Object.entries(sources).map(([kind, source]) => [kind, () => kit.image(gl, source)])),
    };
    for (const [kind, upload] of Object.entries(uploads)) {
      costs[`${kind} of ${side}`] = await costOf(() => {
        upload();
        // What the page drops would be collected, and leave the figures.
        kept.push(
          ...['TEXTURE_BINDING_2D', 'TEXTURE_BINDING_2D_ARRAY', 'ARRAY_BUFFER_BINDING'].map((name) =>
            gl.getParameter(gl[name]),
          ),
        );
      });
    }
    videoFrame.close();
  }
  return costs;
}

test('each kind of upload is copied once, and read no more than that takes', async ({ start }) => {
  const page = await openCounting(start);
  const costs = Object.entries(await page.evaluate(uploadEveryKind, SIDES));
  expect(costs).toHaveLength(24);
  for (const [kind, { copied, allocated, read }] of costs) {
    // A video's frame is first copied through a canvas, in case the GPU dies before it has given its own.
    const reads = { canvas: 1, videoFrame: 2 }[kind.split(' ')[0]] ?? 0;
    expect.soft(copied / allocated, kind).toBeGreaterThan(0.74);
    expect.soft(copied / allocated, kind).toBeLessThanOrEqual(1.1);
    expect.soft(read / allocated, kind).toBeCloseTo(reads, 1);
  }
});

test('no kind of upload is copied or read past the budget', async ({ start }) => {
  const page = await openCounting(start, { copyBudget: 50_000 });
  const costs = Object.entries(await page.evaluate(uploadEveryKind, SIDES.slice(0, 1)));
  expect(costs.filter(([, { copied, read }]) => copied || read)).toEqual([]);
});

for (const api of APIS) {
  test(`${api}: what is read back from a target is what was written to it, whatever its size`, async ({ start }) => {
    const page = await openCounting(start);
    const costs = await page.evaluate(
      async ([api, sides]) => {
        const { gl } = kit.solid(api);
        const PART = 32;
        const costs = {};
        const source = kit.target(gl, { side: PART });
        kit.draw(gl);
        await kit.rest();
        for (const side of sides) {
          const within = (x, write) => {
            gl.viewport(0, 0, side, side);
            gl.enable(gl.SCISSOR_TEST);
            gl.scissor(x, x, PART, PART);
            write();
            gl.disable(gl.SCISSOR_TEST);
          };
          const fromSource = (write) => () => {
            gl.bindFramebuffer(gl.READ_FRAMEBUFFER ?? gl.FRAMEBUFFER, source.framebuffer);
            write();
          };
          const writes = {
            clear: () => within(40, () => gl.clear(gl.COLOR_BUFFER_BIT)),
            'scissored draw': () => within(80, () => kit.draw(gl)),
            'draw in a viewport': () => gl.viewport(120, 120, PART, PART) ?? kit.draw(gl),
            copy: fromSource(() => gl.copyTexSubImage2D(gl.TEXTURE_2D, 0, 160, 160, 0, 0, PART, PART)),
            ...(api === 'webgl2' && {
              blit: fromSource(() =>
                gl.blitFramebuffer(0, 0, PART, PART, 0, 0, PART, PART, gl.COLOR_BUFFER_BIT, gl.NEAREST),
              ),
              'read into a buffer': fromSource(() => {
                gl.bindBuffer(gl.PIXEL_PACK_BUFFER, kept[kept.push(gl.createBuffer()) - 1]);
                gl.bufferData(gl.PIXEL_PACK_BUFFER, side * side * 4, gl.DYNAMIC_COPY);
                gl.readPixels(0, 0, PART, PART, gl.RGBA, gl.UNSIGNED_BYTE, 64);
                gl.bindBuffer(gl.PIXEL_PACK_BUFFER, null);
              }),
            }),
          };
          const { texture, framebuffer } = kit.target(gl, { side });
          kept.push(texture, framebuffer);
          gl.bindTexture(gl.TEXTURE_2D, texture);
          for (const [kind, write] of Object.entries(writes)) {
            gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
            costs[`${kind} of ${side}`] = (await costOf(write)).read / (PART * PART * 4);
          }
        }
        return costs;
      },
      [api, SIDES],
    );
    expect(Object.keys(costs)).toHaveLength(api === 'webgl2' ? 12 : 8);
    for (const [kind, ratio] of Object.entries(costs)) {
      expect.soft(ratio, kind).toBeGreaterThanOrEqual(1);
      // A viewport gets a margin.
      expect.soft(ratio, kind).toBeLessThan(1.15);
    }
  });

  for (const [layout, most] of [
    ['RGBA', 4 * MB],
    ['RGB', MB],
  ]) {
    test(`${api}: a large ${layout} target comes back from the GPU in slices, and whole`, async ({ start }) => {
      const page = await openCounting(start);
      const { cost, rows } = await page.evaluate(
        async ([api, layout]) => {
          const [WIDTH, HEIGHT] = [1024, 2050];
          const gl = kit.context(api);
          const { texture } = kit.target(gl);
          gl.bindTexture(gl.TEXTURE_2D, texture);
          const cost = await costOf(async () => {
            gl.texImage2D(gl.TEXTURE_2D, 0, gl[layout], WIDTH, HEIGHT, 0, gl[layout], gl.UNSIGNED_BYTE, null);
            for (let band = 0; band < 9; band++) {
              gl.clearColor(band / 255, 0.2, 0.4, 1);
              gl.scissor(0, band * 256, WIDTH, HEIGHT);
              gl.clear(gl.COLOR_BUFFER_BIT);
              gl.enable(gl.SCISSOR_TEST);
            }
            await kit.skipUntil(() => vitals.contexts()[0].copies >= WIDTH * HEIGHT * 3);
          });
          await kit.cycle(gl);
          return { cost, rows: [0, 255, 256, 1023, 1024, 2047, 2049].map((y) => kit.read(gl, WIDTH - 1, y)) };
        },
        [api, layout],
      );
      expect(rows).toEqual([0, 0, 1, 3, 4, 7, 8].map((red) => [red, 51, 102, 255]));
      expect(cost.mostInTask / most).toBeCloseTo(1, 1);
      expect(cost.copied / cost.allocated).toBeLessThanOrEqual(1.1);
    });
  }
}

test('objects are listed for the log a thousand at a time, and none is left out', async ({ start }) => {
  const page = await start();
  const result = await page.evaluate(async () => {
    const gl = kit.context();
    let [inTask, mostInTask] = [0, 0];
    function get() {
      if (!inTask++) queueMicrotask(() => (inTask = 0));
      mostInTask = Math.max(mostInTask, inTask);
      return 'tile';
    }
    self.kept = Array.from({ length: 3500 }, () => Object.defineProperty(kit.image(gl, null, 2), 'label', { get }));
    const { sites } = await kit.skipUntil(() => kit.eventsOf('memory').find(({ sites }) => sites?.length));
    return [mostInTask, sites.flatMap(({ holdings }) => holdings)];
  });
  expect(result).toEqual([1000, [{ label: 'tile', count: 3500, bytes: 3500 * 16 }]]);
});

test('webgl: the checkpoint of a large painting comes in slices, and is of one moment', async ({ start }) => {
  const page = await openCounting(start);
  const { mostInTask, wrong } = await page.evaluate(async () => {
    const SIDE = 1500;
    const { gl, location } = kit.solid('webgl');
    kit.target(gl, { side: SIDE });
    gl.viewport(0, 0, SIDE, SIDE);
    // None of it is blank, so all of it is read.
    gl.clearColor(0, 1, 0, 1);
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE);
    gl.uniform4f(location, 1 / 255, 0, 0, 0);
    // A thin stroke up the left edge. A checkpoint that mixed two times would have it drawn twice over in part.
    kit.vertices(gl, new Float32Array([-1, -1, -0.99, -1, -1, 1, -0.99, 1]));
    let strokes = 0;
    const stroke = () => kit.draw(gl) ?? strokes++;
    while (vitals.contexts()[0].copies < SIDE * SIDE * 4) {
      stroke();
      await kit.nextTask();
      kit.jump(20);
    }
    const { mostInTask } = moved;
    stroke();
    await kit.cycle(gl);
    return { mostInTask, wrong: [0, 700, 1400, SIDE - 1].map((y) => kit.read(gl, 0, y)[0] - strokes) };
  });
  expect(wrong).toEqual([0, 0, 0, 0]);
  expect(mostInTask / MB).toBeCloseTo(4, 1);
});

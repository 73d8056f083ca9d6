import { APIS, colourCount, difference, expect, GREEN, RED, test } from './support.ts';

test('pages that draw on demand get their last picture back after a real crash', async ({ start, crashGpu }) => {
  const page = await start();
  await page.evaluate(async (apis) => {
    const kinds = [
      {},
      { alpha: false },
      { alpha: false, antialias: false },
      { antialias: false, premultipliedAlpha: false },
      { preserveDrawingBuffer: true },
    ];
    const contexts = apis.flatMap((api) => kinds.map((attributes) => kit.context(api, attributes)));
    for (const [format, antialias] of [
      ['RGBA16F', true],
      ['RGBA16F', false],
      ['SRGB8_ALPHA8', false],
    ]) {
      const wide = kit.context('webgl2', { antialias });
      wide.getExtension('EXT_color_buffer_float');
      wide.drawingBufferStorage(wide[format], 32, 32);
      wide.drawingBufferColorSpace = 'display-p3';
      contexts.push(wide);
    }
    for (const gl of contexts) {
      kit.quad(gl);
      kit.program(gl, 'void main(){gl_FragColor=vec4(v*.7,0,.8);}');
    }
    // An animation that just stops: nothing says that a frame is the last.
    for (let frame = 0; frame < 10; frame++) {
      for (const gl of contexts) {
        gl.disable(gl.SCISSOR_TEST);
        gl.drawArrays(gl.TRIANGLES, frame % 2, 3);
        gl.enable(gl.SCISSOR_TEST);
        gl.scissor(0, 0, 4, 4);
      }
      await kit.frame();
    }
    await kit.settle();
  }, APIS);
  const before = await page.screenshot();
  expect(colourCount(before)).toBeGreaterThan(100);
  await crashGpu();
  expect(difference(before, await page.screenshot())).toBe(0);
});

for (const api of APIS) {
  test(`${api}: later strokes land on a preserved picture, and on a blank one if it is not preserved`, async ({
    start,
  }) => {
    const page = await start();
    const corners = await page.evaluate(async (api) => {
      const corners = [];
      for (const preserveDrawingBuffer of [true, false]) {
        const gl = kit.context(api, { preserveDrawingBuffer });
        kit.quad(gl);
        const color = gl.getUniformLocation(kit.program(gl, kit.SOLID), 'color');
        gl.uniform4f(color, 0, 1, 0, 1);
        kit.draw(gl);
        await kit.settle();
        const look = new Promise((resolve) => vitals.on('contextRestored', () => resolve(kit.look(gl))));
        await kit.cycle(gl, () => {
          gl.uniform4f(color, 1, 0, 0, 1);
          gl.drawArrays(gl.TRIANGLES, 0, 3);
        });
        const pixels = await look;
        corners.push([pixels.slice(31 * 4, 32 * 4), pixels.slice(-32 * 4, -31 * 4)]);
      }
      return corners;
    }, api);
    expect(corners).toEqual([
      [GREEN, RED],
      [[0, 0, 0, 0], RED],
    ]);
  });

  test(`${api}: a full-screen pass that never clears counts as redrawn, and is not copied`, async ({ start }) => {
    const page = await start();
    const result = await page.evaluate(async (api) => {
      const gl = kit.context(api);
      const seen = kit.listen(gl, { recover: true });
      kit.quad(gl);
      const { texture, framebuffer } = kit.target(gl);
      const passes = [
        [framebuffer, null, kit.program(gl, kit.GRADIENT)],
        [null, texture, kit.program(gl, kit.SHOW)],
      ];
      let frames = 0;
      kit.animate(() => {
        frames++;
        for (const [target, source, program] of passes) {
          gl.bindFramebuffer(gl.FRAMEBUFFER, target);
          gl.bindTexture(gl.TEXTURE_2D, source);
          gl.useProgram(program);
          kit.draw(gl);
        }
      });
      await kit.until(() => frames > 20);
      await kit.settle();
      const settled = frames;
      await kit.until(() => frames > settled + 10);
      const [{ verdict, recoveredBy, counts }] = await kit.switchGpu({ outageMs: 50 });
      return { verdict, recoveredBy, redrawn: counts.redrawn, seen };
    }, api);
    expect(result).toEqual({ verdict: 'recovered', recoveredBy: 'layer', redrawn: 2, seen: [] });
  });
}

test('a canvas that was reset before the loss, or resized during it, does not get its old picture', async ({
  start,
}) => {
  const page = await start();
  const sums = await page.evaluate(async () => {
    const [reset, resized] = [0, 1].map(() => kit.context('webgl2', { preserveDrawingBuffer: true }));
    for (const gl of [reset, resized]) {
      gl.clearColor(1, 1, 1, 1);
      gl.clear(gl.COLOR_BUFFER_BIT);
    }
    await kit.settle();
    reset.canvas.width = 31;
    reset.canvas.width = 32;
    await kit.cycle(reset);
    await kit.cycle(resized, () => resized.canvas.setAttribute('width', 20));
    return [reset, resized].map((gl) => [gl.drawingBufferWidth, Math.max(...kit.look(gl))]);
  });
  expect(sums).toEqual([
    [32, 0],
    [20, 0],
  ]);
});

test('a canvas that was copied while drawn gives a blank copy once presented, as without the layer', async ({
  start,
}) => {
  const page = await start();
  const greens = await page.evaluate(async () => {
    const { gl } = kit.solid('webgl');
    kit.draw(gl);
    const drawn = kit.look(gl)[1];
    await kit.skip(300);
    await kit.frame();
    return [drawn, kit.look(gl)[1]];
  });
  expect(greens).toEqual([255, 0]);
});

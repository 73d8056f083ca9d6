import { APIS, expect, GREEN, test } from '../layer/support.ts';

/** Counts, below the layer, the pixels that are read back and the most reads in one task. Then installs. */
async function openCounting(start, options) {
  const page = await start({ mode: 'loaded' });
  await page.evaluate((options) => {
    self.reads = { bytes: 0, inTask: 0, mostInTask: 0, fromCanvas: 0 };
    kit.fake('readPixels', (read, [, , width, height]) => {
      reads.bytes += width * height * 4;
      if (!reads.inTask++) queueMicrotask(() => Object.assign(reads, { inTask: 0 }));
      reads.mostInTask = Math.max(reads.mostInTask, reads.inTask);
      return read();
    });
    const { getImageData } = OffscreenCanvasRenderingContext2D.prototype;
    OffscreenCanvasRenderingContext2D.prototype.getImageData = function (...args) {
      reads.fromCanvas += args[2] * args[3] * 4;
      return getImageData.apply(this, args);
    };
    kit.install(options);
  }, options);
  return page;
}

test('a source that is cut into tiles is copied once, and each tile comes back', async ({ start }) => {
  const page = await start();
  const results = await page.evaluate(async () => {
    const [SIDE, TILE] = [128, 16];
    const pixels = new ImageData(
      kit.noise(SIDE * SIDE * 4, 1, Uint8ClampedArray).map((value, at) => (at % 4 === 3 ? 255 : value)),
      SIDE,
    );
    const canvas = Object.assign(document.createElement('canvas'), { width: SIDE, height: SIDE });
    canvas.getContext('2d', { willReadFrequently: true }).putImageData(pixels, 0, 0);
    const image = Object.assign(new Image(), { src: canvas.toDataURL() });
    await image.decode();
    const results = [];
    for (const [source, flip] of [
      [pixels, false],
      [pixels, true],
      [await createImageBitmap(pixels), false],
      [image, true],
    ]) {
      const gl = kit.context();
      const tiles = (SIDE / TILE) ** 2;
      const texture = kit.texture(gl, gl.TEXTURE_2D_ARRAY);
      gl.texStorage3D(gl.TEXTURE_2D_ARRAY, 1, gl.RGBA8, TILE, TILE, tiles);
      gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, flip);
      for (let tile = 0; tile < tiles; tile++) {
        gl.pixelStorei(gl.UNPACK_SKIP_PIXELS, (tile * TILE) % SIDE);
        gl.pixelStorei(gl.UNPACK_SKIP_ROWS, Math.floor((tile * TILE) / SIDE) * TILE);
        gl.texSubImage3D(gl.TEXTURE_2D_ARRAY, 0, 0, 0, tile, TILE, TILE, 1, gl.RGBA, gl.UNSIGNED_BYTE, source);
      }
      const { copies, memUsed } = vitals.contexts().at(-1);
      gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
      const corners = () =>
        Array.from({ length: tiles }, (_, tile) => {
          gl.framebufferTextureLayer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, texture, 0, tile);
          return `${kit.read(gl, 0)} ${kit.read(gl, TILE - 1)}`;
        });
      const before = corners();
      await kit.cycle(gl);
      results.push({
        ratio: copies / memUsed,
        same: `${corners()}` === `${before}`,
        varied: new Set(before).size > 30,
      });
    }
    return results;
  });
  expect(results).toEqual(Array(4).fill({ ratio: 1, same: true, varied: true }));
});

test('an upload that is past the budget is not copied first', async ({ start }) => {
  const page = await openCounting(start, { copyBudget: 100_000 });
  const result = await page.evaluate(async () => {
    const source = new OffscreenCanvas(512, 512);
    source.getContext('2d', { willReadFrequently: true }).fillRect(0, 0, 9, 9);
    kit.image(kit.context(), source);
    await kit.nextTask();
    return [reads.fromCanvas, kit.eventsOf('unprotected').map(({ reason }) => reason)];
  });
  expect(result).toEqual([0, ['copyBudget']]);
});

test('glyphs added to an atlas never have the atlas read back, and all come back', async ({ start }) => {
  const page = await openCounting(start);
  const result = await page.evaluate(async () => {
    const gl = kit.context();
    const { texture } = kit.target(gl, { side: 1024 });
    const glyph = new OffscreenCanvas(24, 24);
    Object.assign(glyph.getContext('2d', { willReadFrequently: true }), { fillStyle: 'lime' }).fillRect(0, 0, 24, 24);
    const placeOf = (index) => [(index % 40) * 24, Math.floor(index / 40) * 24];
    gl.bindTexture(gl.TEXTURE_2D, texture);
    for (let index = 0; index < 200; index++) {
      gl.texSubImage2D(gl.TEXTURE_2D, 0, ...placeOf(index), gl.RGBA, gl.UNSIGNED_BYTE, glyph);
      if (index % 10 === 9) await kit.skip(50);
    }
    await kit.rest();
    const { bytes } = reads;
    await kit.cycle(gl);
    return [bytes, ...[0, 199].map((index) => kit.read(gl, ...placeOf(index)))];
  });
  expect(result).toEqual([0, GREEN, GREEN]);
});

for (const api of APIS) {
  test(`${api}: many small targets are read back a few at a time`, async ({ start }) => {
    const page = await openCounting(start);
    const mostInTask = await page.evaluate(async (api) => {
      const { gl } = kit.solid(api);
      self.targets = Array.from({ length: 200 }, () => [kit.target(gl, { side: 4 }), kit.draw(gl)]);
      await kit.skipUntil(() => vitals.contexts()[0].copies >= 200 * 64);
      return reads.mostInTask;
    }, api);
    // The first slice also reads the pattern that tests the browser's honesty.
    expect(mostInTask).toBe(13);
  });
}

test('a large canvas that is uploaded a few times a second is copied only at first and at rest', async ({ start }) => {
  const page = await openCounting(start);
  const result = await page.evaluate(async () => {
    const gl = kit.context();
    const { texture } = kit.target(gl);
    const pen = new OffscreenCanvas(1920, 1080).getContext('2d', { willReadFrequently: true });
    gl.bindTexture(gl.TEXTURE_2D, texture);
    const copied = [];
    for (let count = 0; count < 6; count++) {
      Object.assign(pen, { fillStyle: count < 5 ? 'red' : 'lime' }).fillRect(0, 0, 1920, 1080);
      reads.fromCanvas = 0;
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, pen.canvas);
      copied.push(reads.fromCanvas > 0);
      await kit.skip(150);
    }
    await kit.settle();
    await kit.cycle(gl);
    return [copied, kit.read(gl)];
  });
  expect(result).toEqual([[true, true, false, false, false, false], GREEN]);
});

for (const mode of ['observe', 'protect'])
  test(`${mode}: after its first draw, none of a batcher's calls takes the general way`, async ({ start }) => {
    const page = await start({ mode: 'loaded' });
    const general = await page.evaluate(async (mode) => {
      // The general way begins by asking whether the context is lost, which no fast path does.
      let asked = 0;
      kit.fake('isContextLost', (ask) => {
        asked++;
        return ask();
      });
      kit.install({ mode });
      const gl = kit.context();
      const program = kit.program(gl, kit.SHOW);
      const unit = gl.getUniformLocation(program, 't');
      const texture = kit.image(gl, null, 4);
      const buffer = kit.quad(gl);
      function batch() {
        gl.useProgram(program);
        gl.activeTexture(gl.TEXTURE1);
        gl.bindTexture(gl.TEXTURE_2D, texture);
        gl.uniform1i(unit, 1);
        gl.enable(gl.BLEND);
        gl.blendFunc(gl.ONE, gl.ONE);
        gl.scissor(0, 0, 4, 4);
        gl.depthMask(false);
        gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
        gl.bufferSubData(gl.ARRAY_BUFFER, 0, kit.TRIANGLE);
        gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
        kit.draw(gl);
      }
      const counts = [];
      for (let frame = 0; frame < 48; frame++) {
        await kit.skip(50);
        batch();
        asked = 0;
        for (let count = 0; count < 20; count++) batch();
        counts.push(asked);
      }
      // The draws of the first few frames, and of one frame a second, are looked at closely.
      return counts.sort((a, b) => a - b)[24];
    }, mode);
    expect(general).toBe(0);
  });

const MIXES = {
  webgl2: (gl, { at, heap, buffer }) => {
    gl.uniform4fv(at.colors, heap, 8, 12);
    gl.uniform4fv(at.colors, heap.subarray(0, 8));
    gl.uniformMatrix4fv(at.view, false, heap, 4, 16);
    gl.uniform1i(at.lit, 1);
    gl.uniform1f(null, 1);
    gl.vertexAttrib4fv(1, heap);
    gl.bindBufferRange(gl.UNIFORM_BUFFER, 0, buffer, 0, 16);
    for (const turn of ['enable', 'disable']) {
      gl[turn](gl.DEPTH_TEST);
      kit.draw(gl);
    }
  },
  webgl: (gl, { arrays, array, instancing }) => {
    arrays.bindVertexArrayOES(array);
    arrays.bindVertexArrayOES(null);
    instancing.vertexAttribDivisorANGLE(1, 1);
    instancing.drawArraysInstancedANGLE(gl.TRIANGLES, 0, 3, 2);
  },
};

for (const [api, mix] of Object.entries(MIXES))
  test(`${api}: nor do ${api === 'webgl' ? "an extension's calls" : 'heaps, ranges and depth switches'}, after a recovery too`, async ({
    start,
  }) => {
    const page = await start({ mode: 'loaded' });
    await page.evaluate(`self.mix = ${mix}`);
    const general = await page.evaluate(async (api) => {
      let asked = 0;
      kit.fake('isContextLost', (ask) => {
        asked++;
        return ask();
      });
      kit.install();
      const gl = kit.context(api);
      const program = kit.program(
        gl,
        'uniform vec4 colors[3];uniform mat4 view;uniform bool lit;void main(){gl_FragColor=lit?view*colors[2]:colors[0];}',
      );
      const arrays = gl.getExtension('OES_vertex_array_object');
      const things = {
        at: Object.fromEntries(['colors', 'view', 'lit'].map((name) => [name, gl.getUniformLocation(program, name)])),
        heap: new Float32Array(64),
        buffer: kit.quad(gl),
        arrays,
        array: arrays?.createVertexArrayOES(),
        instancing: gl.getExtension('ANGLE_instanced_arrays'),
      };
      async function usualCount() {
        const counts = [];
        for (let frame = 0; frame < 32; frame++) {
          await kit.skip(50);
          mix(gl, things);
          asked = 0;
          for (let count = 0; count < 10; count++) mix(gl, things);
          counts.push(asked);
        }
        return counts.sort((a, b) => a - b)[8];
      }
      const before = await usualCount();
      await kit.cycle(gl);
      return [before, await usualCount(), gl.getError()];
    }, api);
    expect(general).toEqual([0, 0, 0]);
  });

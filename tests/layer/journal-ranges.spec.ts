import { APIS, expect, test } from './support.ts';

for (const api of APIS) {
  test(`${api}: the journal keeps only what a call reads of a large heap, and raises the same errors`, async ({
    start,
  }) => {
    const page = await start({ mode: 'loaded' });
    const { journaled, direct, contexts } = await page.evaluate(async (api) => {
      const used = new Set();
      kit.fake('createProgram', (native, _, gl) => used.add(gl) && native());
      // `clearStencil` follows each call through the journal, and takes its error when the call is really made.
      const errors = new Map();
      const { getError, isContextLost } = (api === 'webgl' ? WebGLRenderingContext : WebGL2RenderingContext).prototype;
      kit.fake('clearStencil', (_, [index], gl) => {
        const raised = errors.get(gl);
        if (raised && !isContextLost.call(gl)) raised[index] ??= getError.call(gl);
      });
      kit.install();

      const heap = new Uint8Array(128 * 2 ** 20);
      const [floats, ints] = [new Float32Array(heap.buffer), new Int32Array(heap.buffer)];
      const FAR = 100 * 2 ** 20;
      const fill = () => {
        heap.set(kit.noise(4096), 0);
        for (let row = 0; row < 8; row++) heap.set(kit.noise(256, row), FAR + row * 2 ** 20);
        floats.set([0.25, 0.5, 0.75, 1], 2000);
        ints.set([0, 4], 3000);
      };
      const wipe = () => heap.fill(0, 0, 16_384).fill(0, FAR, FAR + 8 * 2 ** 20);

      async function run(throughOutage) {
        const { gl, program, location } = kit.solid(api);
        const multi = gl.getExtension('WEBGL_multi_draw');
        const s3tc = gl.getExtension('WEBGL_compressed_texture_s3tc');
        const { TEXTURE_2D: FLAT, RGBA, UNSIGNED_BYTE: BYTE } = gl;
        const image = new ImageData(kit.noise(16, 5, Uint8ClampedArray), 2);
        const bitmap = await createImageBitmap(image, { premultiplyAlpha: 'none' });
        const compressed = kit.texture(gl);
        const { texture, framebuffer } = kit.target(gl);
        const store = (settings) => {
          for (const name in settings) gl.pixelStorei(gl[`UNPACK_${name}`], settings[name]);
        };
        const everywhere = [
          () => gl.uniform4fv(location, floats.subarray(2000, 2004)),
          ...Array(300).fill(() => gl.uniform4fv(location, floats.subarray(0, 2 ** 16))),
          () => gl.uniform4fv(location, floats.subarray(1, 2 ** 16)),
          () => gl.vertexAttrib4fv(2, floats.subarray(2000)),
          () => gl.vertexAttrib4fv(3, [1, 2]),
          () => multi.multiDrawArraysWEBGL(gl.TRIANGLE_STRIP, ints, 3000, ints, 3001, 1),
          () => multi.multiDrawArraysWEBGL(gl.TRIANGLE_STRIP, ints, ints.length - 1, ints, 3001, 2),
          () => multi.multiDrawArraysWEBGL(gl.TRIANGLE_STRIP, ints, ints.length, ints, 0, 0),
          () => gl.bindTexture(FLAT, texture) ?? store({ ALIGNMENT: 8 }),
          () => gl.texSubImage2D(FLAT, 0, 0, 0, 3, 3, RGBA, BYTE, heap),
          () => gl.texSubImage2D(FLAT, 0, 0, 0, 3, 3, RGBA, BYTE, heap.subarray(0, 43)),
          () => gl.texSubImage2D(FLAT, 0, 0, 0, 3, 3, RGBA, BYTE, floats),
          () => gl.texSubImage2D(FLAT, 0, 0, 0, 3, 3, RGBA, BYTE, new DataView(heap.buffer)),
          () => gl.texSubImage2D(FLAT, 0, 4, 0, RGBA, BYTE, image) ?? image.data.fill(0),
          () => gl.texSubImage2D(FLAT, 0, 6, 0, RGBA, BYTE, bitmap) ?? bitmap.close(),
        ];
        const modern = [
          () => gl.uniform4fv(location, floats, 2000, 4),
          () => gl.uniform4fv(location, floats, floats.length - 2, 4),
          () => gl.texSubImage2D(FLAT, 0, 8, 0, 2, 2, RGBA, BYTE, heap, FAR),
          () => gl.texSubImage2D(FLAT, 0, 8, 0, 2, 2, RGBA, BYTE, heap, heap.length - 15),
          () => gl.texSubImage2D(FLAT, 0, 8, 0, 2, 2, RGBA, BYTE, heap, heap.length + 1),
          () => store({ ROW_LENGTH: 2 ** 18, SKIP_ROWS: 101, SKIP_PIXELS: 3 }) ?? store({ SKIP_ROWS: -1 }),
          () => gl.texSubImage2D(FLAT, 0, 12, 0, 4, 4, RGBA, BYTE, heap),
          () => gl.texSubImage2D(FLAT, 0, 12, 0, 4, 32, RGBA, BYTE, heap),
          () => store({ ROW_LENGTH: 0, SKIP_ROWS: 0, SKIP_PIXELS: 0 }),
          () => gl.bindTexture(gl.TEXTURE_3D, gl.createTexture()),
          () => gl.texImage3D(gl.TEXTURE_3D, 0, RGBA, 2, 2, 2, 0, RGBA, BYTE, heap, FAR),
          () => gl.texSubImage3D(gl.TEXTURE_3D, 0, 0, 0, 0, 2, 2, 2, RGBA, BYTE, heap, heap.length - 31),
          () => gl.enable(gl.SCISSOR_TEST) ?? gl.scissor(20, 20, 4, 4),
          () => gl.clearBufferfv(gl.COLOR, 0, floats, 1999),
          () => gl.clearBufferfv(gl.COLOR, 0, floats, floats.length - 3),
          () => gl.bindTexture(FLAT, compressed),
          () => gl.compressedTexImage2D(FLAT, 0, s3tc.COMPRESSED_RGB_S3TC_DXT1_EXT, 4, 4, 0, heap, FAR, 8),
          () => gl.compressedTexSubImage2D(FLAT, 0, 0, 0, 4, 4, s3tc.COMPRESSED_RGB_S3TC_DXT1_EXT, heap, FAR, 9),
          () => gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer()),
          () => gl.bufferData(gl.ARRAY_BUFFER, heap, gl.STATIC_DRAW, FAR, 32),
          () => gl.bufferSubData(gl.ARRAY_BUFFER, 4, floats, 2000, 6),
          () => gl.bufferSubData(gl.ARRAY_BUFFER, 0, new DataView(heap.buffer), 7, 2),
          () => gl.bufferSubData(gl.ARRAY_BUFFER, 0, floats, floats.length - 5, 6),
          () => gl.bufferSubData(gl.ARRAY_BUFFER, 0, floats, floats.length + 1),
        ];
        const work = () => {
          fill();
          // A fast path does not notice the loss, and so would not go to the journal.
          gl.flush();
          errors.set(gl, []);
          for (const [index, call] of [...everywhere, ...(api === 'webgl2' ? modern : [])].entries()) {
            call();
            gl.clearStencil(index);
          }
          wipe();
        };
        if (throughOutage) await kit.cycle(gl, work);
        else work();
        const pixels = new Uint8Array(32 * 32 * 4);
        gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
        gl.readPixels(0, 0, 32, 32, RGBA, BYTE, pixels);
        const bytes = new Uint8Array(32);
        gl.getBufferSubData?.(gl.ARRAY_BUFFER, 0, bytes);
        const values = [
          gl.getUniform(program, location),
          gl.getVertexAttrib(2, gl.CURRENT_VERTEX_ATTRIB),
          bytes,
          pixels,
        ];
        const raised = errors.get(gl);
        errors.delete(gl);
        return { errors: raised, values: values.map(String) };
      }
      return { direct: await run(false), journaled: await run(true), contexts: used.size };
    }, api);
    expect(direct.errors.filter(Boolean).length).toBeGreaterThan(7);
    expect(journaled).toEqual(direct);
    expect(contexts).toBe(2);
  });
}

test('a bitmap that the crash wiped is not passed off as whole by its copy in the journal', async ({
  start,
  crashGpu,
}) => {
  const page = await start();
  await page.evaluate(async () => {
    const { gl } = kit.solid();
    const pen = new OffscreenCanvas(256, 256).getContext('2d');
    pen.fillRect(0, 0, 256, 256);
    Object.assign(globalThis, { gl, target: kit.target(gl), bitmap: await createImageBitmap(pen.canvas) });
  });
  await crashGpu(() =>
    page.evaluate(() => {
      gl.bindTexture(gl.TEXTURE_2D, target.texture);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
    }),
  );
  const reasons = await page.evaluate(() => {
    kit.read(gl);
    return kit.eventsOf('handOver').map(({ reason }) => reason);
  });
  expect(reasons).toEqual(['readOfLostContent']);
});

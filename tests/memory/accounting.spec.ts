import { expect, MB, test } from './support.ts';

/** Runs each case on one context and returns how many bytes it added. */
const measure = (page, api, cases) =>
  page.evaluate(
    ([api, cases]) => {
      const gl = makeContext(api);
      for (const name of gl.getSupportedExtensions()) if (/compress|float|depth_tex/.test(name)) gl.getExtension(name);
      const used = () => vitals.contexts().at(-1).memUsed;
      const tools = {
        gl,
        texture: (target = gl.TEXTURE_2D) => gl.bindTexture(target, gl.createTexture()),
        buffer: () => gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer()),
        renderbuffer: () => gl.bindRenderbuffer(gl.RENDERBUFFER, gl.createRenderbuffer()),
        image: (width, height, level = 0, target = gl.TEXTURE_2D, layout = gl.RGBA, type = gl.UNSIGNED_BYTE) =>
          gl.texImage2D(target, level, layout, width, height, 0, layout, type, null),
        blocks: (format, width, height, bytes) =>
          gl.compressedTexImage2D(gl.TEXTURE_2D, 0, format, width, height, 0, new Uint8Array(bytes)),
      };
      // What is kept here cannot be collected in the middle of a case.
      const kept = [];
      for (const kind of ['Texture', 'Buffer', 'Renderbuffer']) {
        const create = gl[`create${kind}`].bind(gl);
        gl[`create${kind}`] = () => kept[kept.push(create()) - 1];
      }
      return cases.map(([name, source]) => {
        const before = used();
        new Function(`return ${source}`)()(tools);
        return [name, used() - before, kit.errorsOf(gl).length];
      });
    },
    [api, cases.map(([name, , run]) => [name, `${run}`])],
  );

const expected = (cases) => cases.map(([name, bytes, , errors = 0]) => [name, bytes, errors]);

const BOTH = [
  ['RGB', 5 * 3 * 3, ({ gl, texture, image }) => [texture(), image(5, 3, 0, gl.TEXTURE_2D, gl.RGB)]],
  [
    '565',
    5 * 3 * 2,
    ({ gl, texture, image }) => [texture(), image(5, 3, 0, gl.TEXTURE_2D, gl.RGB, gl.UNSIGNED_SHORT_5_6_5)],
  ],
  [
    'luminance and alpha',
    7 * 2,
    ({ gl, texture, image }) => [texture(), image(7, 1, 0, gl.TEXTURE_2D, gl.LUMINANCE_ALPHA)],
  ],
  [
    'mips, generated twice',
    (16 + 4 + 2 + 1) * 4,
    ({ gl, texture, image }) => [
      texture(),
      image(8, 2),
      gl.generateMipmap(gl.TEXTURE_2D),
      gl.generateMipmap(gl.TEXTURE_2D),
    ],
  ],
  [
    'a cube with mips',
    6 * (16 + 4 + 1) * 4,
    ({ gl, texture, image }) => {
      texture(gl.TEXTURE_CUBE_MAP);
      for (let face = 0; face < 6; face++) image(4, 4, 0, gl.TEXTURE_CUBE_MAP_POSITIVE_X + face);
      gl.generateMipmap(gl.TEXTURE_CUBE_MAP);
    },
  ],
  ['specified again, smaller', 2 * 2 * 4, ({ texture, image }) => [texture(), image(64, 64), image(2, 2)]],
  [
    'on another unit',
    (4 + 9) * 4,
    ({ gl, texture, image }) => {
      texture();
      gl.activeTexture(gl.TEXTURE3);
      texture();
      image(2, 2);
      gl.activeTexture(gl.TEXTURE0);
      image(3, 3);
    },
  ],
  [
    'from ImageData',
    6 * 5 * 4,
    ({ gl, texture }) => [
      texture(),
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, new ImageData(6, 5)),
    ],
  ],
  [
    'copied from the canvas',
    4 * 4 * 3,
    ({ gl, texture }) => [texture(), gl.copyTexImage2D(gl.TEXTURE_2D, 0, gl.RGB, 0, 0, 4, 4, 0)],
  ],
  ['DXT1', 2 * 3 * 8, ({ texture, blocks }) => [texture(), blocks(0x83f0, 8, 12, 48)]],
  ['ETC2 with partial blocks', 2 * 1 * 16, ({ texture, blocks }) => [texture(), blocks(0x9278, 5, 3, 32)]],
  ['ASTC 6x5', 3 * 3 * 16, ({ texture, blocks }) => [texture(), blocks(0x93b3, 13, 11, 144)]],
  [
    'a buffer, resized',
    10,
    ({ gl, buffer }) => [
      buffer(),
      gl.bufferData(gl.ARRAY_BUFFER, 999, gl.STATIC_DRAW),
      gl.bufferData(gl.ARRAY_BUFFER, new Uint16Array(5), gl.STATIC_DRAW),
    ],
  ],
  [
    'depth and stencil',
    10 * 10 * 4,
    ({ gl, renderbuffer }) => [renderbuffer(), gl.renderbufferStorage(gl.RENDERBUFFER, gl.DEPTH_STENCIL, 10, 10)],
  ],
  ['a rejected upload', 0, ({ texture, image }) => [texture(), image(1e6, 1)], 1],
  [
    'an upload that throws',
    0,
    ({ gl, texture }) => {
      texture();
      try {
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, null);
      } catch (error) {
        if (error instanceof TypeError && /texImage2D/.test(error.message)) return;
      }
      throw new Error("The page did not get the browser's exception.");
    },
  ],
  [
    'deleted but attached',
    8 * 8 * 4,
    ({ gl, texture, image }) => {
      texture();
      image(8, 8);
      const target = gl.getParameter(gl.TEXTURE_BINDING_2D);
      globalThis.holder = gl.createFramebuffer();
      gl.bindFramebuffer(gl.FRAMEBUFFER, holder);
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, target, 0);
      gl.bindFramebuffer(gl.FRAMEBUFFER, null);
      gl.deleteTexture(target);
    },
  ],
  ['its holder deleted', -8 * 8 * 4, ({ gl }) => gl.deleteFramebuffer(holder)],
];

const WEBGL1 = [
  ['half floats', 3 * 3 * 8, ({ gl, texture, image }) => [texture(), image(3, 3, 0, gl.TEXTURE_2D, gl.RGBA, 0x8d61)]],
  [
    '16-bit depth',
    3 * 3 * 2,
    ({ gl, texture, image }) => [texture(), image(3, 3, 0, gl.TEXTURE_2D, gl.DEPTH_COMPONENT, gl.UNSIGNED_SHORT)],
  ],
];

const WEBGL2 = [
  [
    'odd mips round down',
    (5 * 3 + 2 * 1 + 1) * 8,
    ({ gl, texture }) => [texture(), gl.texStorage2D(gl.TEXTURE_2D, 3, gl.RGBA16F, 5, 3)],
  ],
  [
    'an immutable cube',
    6 * (4 + 1) * 4,
    ({ gl, texture }) => [
      texture(gl.TEXTURE_CUBE_MAP),
      gl.texStorage2D(gl.TEXTURE_CUBE_MAP, 2, gl.R11F_G11F_B10F, 2, 2),
    ],
  ],
  [
    '3D mips shrink in depth',
    64 + 8 + 1,
    ({ gl, texture }) => [texture(gl.TEXTURE_3D), gl.texStorage3D(gl.TEXTURE_3D, 3, gl.R8, 4, 4, 4)],
  ],
  [
    'array mips do not',
    (16 + 4 + 1) * 5 * 2,
    ({ gl, texture }) => [texture(gl.TEXTURE_2D_ARRAY), gl.texStorage3D(gl.TEXTURE_2D_ARRAY, 3, gl.RG8, 4, 4, 5)],
  ],
  [
    'floats stored as halves',
    4 * 2,
    ({ gl, texture }) => [
      texture(),
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.R16F, 2, 2, 0, gl.RED, gl.FLOAT, new Float32Array(100), 10),
    ],
  ],
  [
    'srcOffset',
    90 * 4,
    ({ gl, buffer }) => [buffer(), gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(100), gl.STATIC_DRAW, 10)],
  ],
  [
    'srcOffset and length',
    7 * 4,
    ({ gl, buffer }) => [buffer(), gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(100), gl.STATIC_DRAW, 10, 7)],
  ],
  [
    'samples',
    10 * 10 * 4 * 4,
    ({ gl, renderbuffer }) => [renderbuffer(), gl.renderbufferStorageMultisample(gl.RENDERBUFFER, 4, gl.RGBA8, 10, 10)],
  ],
  [
    'a size that the browser refuses',
    0,
    ({ gl, texture }) => [texture(gl.TEXTURE_3D), gl.texStorage3D(gl.TEXTURE_3D, 1, gl.RGBA32F, 2048, 2048, 256)],
    1,
  ],
];

for (const mode of ['observe', 'protect']) {
  test(`${mode} counts the bytes that the specification gives each allocation`, async ({ page, start }) => {
    await start({ mode });
    for (const [api, cases] of [
      ['webgl', [...BOTH, ...WEBGL1]],
      ['webgl2', [...BOTH, ...WEBGL2]],
    ]) {
      expect(await measure(page, api, cases)).toEqual(expected(cases));
    }
    expect(await page.evaluate(() => kit.eventsOf('unprotected'))).toEqual([]);
  });
}

test('memory events give kinds, resources and sites, with the drawing buffer and copies apart', async ({
  page,
  start,
}) => {
  await start({ criticalThreshold: 99 * MB });
  const { event, plain, multisampled, resized, quiet } = await page.evaluate(async () => {
    const gl = makeContext('webgl2', { depth: false });
    const plain = vitals.contexts()[0].drawingBuffer;
    globalThis.kept = [1, 2].map((scale) => {
      const texture = Object.assign(makeTile(gl), { label: `tile ${scale}` });
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.R8, 32, 32 * scale, 0, gl.RED, gl.UNSIGNED_BYTE, new Uint8Array(2048));
      return texture;
    });
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, 100, gl.STREAM_DRAW);
    await kit.rest();
    const events = kit.eventsOf('memory');
    for (let frame = 0; frame < 20; frame++) await kit.frame(gl.bufferData(gl.ARRAY_BUFFER, 100, gl.STREAM_DRAW));
    const quiet = kit.eventsOf('memory').length === events.length;
    gl.canvas.width = 32;
    await kit.rest();
    const resized = kit.eventsOf('memory').at(-1).drawingBuffer;
    const samples = makeContext('webgl2', { antialias: true }).getParameter(gl.SAMPLES);
    return {
      event: Object.assign({}, ...events),
      plain,
      resized,
      quiet,
      multisampled: [vitals.contexts()[1].drawingBuffer, samples],
    };
  });
  expect(event).toMatchObject({
    memUsed: 3172,
    resident: 3172,
    byKind: { texture: 3072, buffer: 100, renderbuffer: 0 },
    copies: 3072,
    criticalThreshold: 99 * MB,
    largest: [{ label: 'tile 2', bytes: 2048 }, { label: 'tile 1' }, { kind: 'buffer' }],
    sites: [
      { bytes: 3072, count: 2 },
      { bytes: 100, count: 1 },
    ],
  });
  expect(event.sites[0].stack[0].name).toContain('makeTile');
  expect([plain, resized, quiet]).toEqual([16 * 16 * 4, 32 * 16 * 4, true]);
  expect(multisampled[0]).toBe(16 * 16 * (4 + multisampled[1] * 8));
});

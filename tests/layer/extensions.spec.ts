import { APIS, expect, GREEN, test } from './support.ts';

/** Runs in the page. Gives, by API, an extension and one way to use it. */
function defineUses() {
  const floats = (gl, type = gl.FLOAT) => {
    const texture = kit.texture(gl);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F ?? gl.RGBA, 1, 1, 0, gl.RGBA, type, null);
    return texture;
  };
  const filter = (gl, type) => {
    floats(gl, type);
    kit.program(gl, kit.SHOW);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.LINEAR);
    kit.draw(gl);
  };
  const floatTarget = (gl) => kit.target(gl, { internal: gl.RGBA32F ?? gl.RGBA, type: gl.FLOAT });
  const shared = [
    ['OES_texture_float_linear', (gl) => filter(gl)],
    ['EXT_float_blend', (gl) => floatTarget(gl) && (gl.enable(gl.BLEND) ?? kit.draw(gl))],
    ['EXT_texture_filter_anisotropic', (gl) => kit.texture(gl) && gl.texParameterf(gl.TEXTURE_2D, 0x84fe, 2)],
    ['EXT_depth_clamp', (gl, { DEPTH_CLAMP_EXT }) => gl.enable(DEPTH_CLAMP_EXT)],
    ['WEBGL_multi_draw', (gl, extension) => extension.multiDrawArraysWEBGL(gl.POINTS, [0], 0, [1], 0, 1)],
    [
      'WEBGL_compressed_texture_s3tc',
      (gl) => kit.texture(gl) && gl.compressedTexImage2D(gl.TEXTURE_2D, 0, 0x83f0, 4, 4, 0, new Uint8Array(8)),
    ],
  ];
  globalThis.uses = {
    webgl: [
      ...shared,
      ['OES_texture_float', (gl) => floats(gl)],
      ['OES_texture_half_float_linear', (gl) => filter(gl, 0x8d61)],
      ['WEBGL_color_buffer_float', (gl) => floatTarget(gl) && gl.checkFramebufferStatus(gl.FRAMEBUFFER)],
      ['OES_vertex_array_object', (_, extension) => extension.createVertexArrayOES()],
      [
        'OES_standard_derivatives',
        (gl) => kit.shader(gl, gl.FRAGMENT_SHADER, '#extension GL_OES_standard_derivatives : enable\nvoid main(){}'),
      ],
      ['OES_element_index_uint', (gl) => gl.drawElements(gl.POINTS, 0, gl.UNSIGNED_INT, 0), 'leaves no trace'],
    ],
    webgl2: [
      ...shared,
      ['EXT_color_buffer_float', (gl) => floatTarget(gl) && gl.clear(gl.COLOR_BUFFER_BIT)],
      ['EXT_texture_filter_anisotropic', (gl) => gl.getParameter(0x84ff), 'leaves no trace'],
    ],
  };

  // The GPU after a switch, below the layer.
  globalThis.gone = new Map();
  const lacks = (gl, name) => gone.get(gl.canvas.isConnected ? gl.canvas : 'stand-in')?.includes(name);
  kit.fake('getExtension', (native, [name], gl) => (lacks(gl, name) ? null : native()));
  kit.fake('getSupportedExtensions', (native, _, gl) => native()?.filter((name) => !lacks(gl, name)) ?? null);
  kit.install();

  globalThis.enableAll = (gl) =>
    Object.fromEntries(gl.getSupportedExtensions().map((name) => [name, gl.getExtension(name)]));
  globalThis.handOverOf = (gl) => {
    const event = kit.eventsOf('handOver').find(({ contextId }) => contextId === gl.id);
    return event && `${event.reason}: ${event.detail}`;
  };
}

for (const api of APIS) {
  test(`${api}: a GPU that lacks only what the page never used is rebuilt on`, async ({ start }) => {
    const page = await start({ mode: 'loaded' });
    await page.evaluate(defineUses);
    const result = await page.evaluate(async (api) => {
      const { gl } = kit.solid(api);
      const seen = kit.listen(gl, { recover: true });
      const names = Object.keys(enableAll(gl));
      // Floats that are neither filtered nor drawn to.
      kit.texture(gl);
      gl.texImage2D(
        gl.TEXTURE_2D,
        0,
        gl.RGBA32F ?? gl.RGBA,
        1,
        1,
        0,
        gl.RGBA,
        gl.FLOAT,
        new Float32Array([0, 1, 0, 1]),
      );
      kit.program(gl, kit.SHOW);
      gl.enable(gl.BLEND);
      gone.set(
        gl.canvas,
        names.filter((name) => !/lose_context|OES_texture_float$/.test(name)),
      );
      await kit.cycle(gl);
      const { verdict } = await kit.verdict();
      gl.enable(0);
      return [verdict, gl.getError() === gl.INVALID_ENUM, kit.pixel(gl), gl.getError(), seen];
    }, api);
    expect(result).toEqual(['recovered', true, GREEN, 0, []]);
  });

  test(`${api}: a GPU that lacks an extension is handed over, at the rebuild or at its first use`, async ({
    start,
  }) => {
    const page = await start({ mode: 'loaded' });
    await page.evaluate(defineUses);
    const { outcomes, expected } = await page.evaluate(async (api) => {
      const outcomes = [];
      const expected = [];
      for (const [name, use, traceless] of uses[api]) {
        const pages = (traceless ? ['after'] : ['before', 'during', 'after']).map(async (when) => {
          const { gl } = kit.solid(api);
          gl.id = kit.idOf(gl);
          const extensions = enableAll(gl);
          const useAt = (time) => when === time && use(gl, extensions[name]);
          globalThis.kept = [globalThis.kept, useAt('before')];
          gone.set(gl.canvas, [name]);
          kit.lose(gl);
          gone.set('stand-in', [name]);
          useAt('during');
          await kit.restore(gl);
          await kit.until(
            () => handOverOf(gl) || kit.eventsOf('contextRestored').some(({ contextId }) => contextId === gl.id),
          );
          const early = when === 'after' ? handOverOf(gl) : undefined;
          if (when === 'after') kit.draw(gl);
          useAt('after');
          outcomes.push(`${when} ${early} ${gl.isContextLost()} ${handOverOf(gl)}`);
          expected.push(`${when} undefined true weakerGpu: The new GPU lacks ${name}.`);
        });
        await Promise.all(pages);
      }
      return { outcomes, expected };
    }, api);
    expect(outcomes).toEqual(expected);
  });
}

test('an extension that the layer does not model ends protection only when it is used', async ({ start }) => {
  const page = await start({ mode: 'loaded' });
  const result = await page.evaluate(async () => {
    class Future {
      sparkleEXT() {}
    }
    Object.assign(Future.prototype, { SPARKLE_EXT: 0x9abc, RGBA_EXT: 0x1908 });
    kit.fake('getExtension', (native, [name]) => (name === 'EXT_from_the_future' ? new Future() : native()));
    kit.install();
    const uses = [
      (gl) => kit.target(gl) && gl.viewport(0, 0, 0x9abc, 1),
      (_, extension) => extension.sparkleEXT(),
      (gl, { SPARKLE_EXT }) => gl.enable(SPARKLE_EXT),
      (gl, { SPARKLE_EXT }) => kit.texture(gl) && gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, SPARKLE_EXT),
    ];
    const seen = [];
    for (const use of uses) {
      const { gl } = kit.solid();
      seen.push(kit.listen(gl, { recover: true }));
      use(gl, gl.getExtension('EXT_from_the_future'));
      await kit.cycle(gl);
    }
    return [seen, kit.eventsOf('handOver').map(({ reason, detail }) => `${reason}: ${detail}`)];
  });
  expect(result).toEqual([
    [[], ...Array(3).fill(['lost', 'restored'])],
    Array(3).fill('unmodelled: The layer does not model the extension EXT_from_the_future.'),
  ]);
});

test('XR compatibility is kept through a loss, and protection ends only with an XR framebuffer', async ({ start }) => {
  const page = await start({ mode: 'loaded' });
  const result = await page.evaluate(async () => {
    // There is no headset here. As in the specification, a lost context refuses and a loss clears the flag.
    const { isContextLost } = WebGL2RenderingContext.prototype;
    let compatible = false;
    let switchesGpu = false;
    WebGL2RenderingContext.prototype.makeXRCompatible = async function () {
      if (isContextLost.call(this)) throw new DOMException('Lost', 'InvalidStateError');
      if (switchesGpu) {
        switchesGpu = false;
        kit.lose(this);
        kit.restore(this);
        throw new DOMException('Switching', 'AbortError');
      }
      compatible = true;
    };
    globalThis.XRWebGLLayer = class {
      constructor({ immersive }) {
        this.framebuffer = immersive ? {} : null;
      }
    };
    kit.install();
    const { gl } = kit.solid();
    const seen = kit.listen(gl, { recover: true });
    const steps = {};
    const step = async (name, work) => {
      compatible = false;
      await work();
      steps[name] = [compatible, vitals.contexts()[0].mode];
      if (name !== 'asked') await kit.verdict(kit.eventsOf('contextLost').length);
    };
    await step('asked', () => gl.makeXRCompatible());
    await step('lost', () => kit.cycle(gl));
    await step('askedInOutage', () => {
      kit.lose(gl);
      kit.restore(gl);
      return gl.makeXRCompatible();
    });
    switchesGpu = true;
    await step('switched', () => gl.makeXRCompatible());
    const modes = [false, true].map((immersive) => new XRWebGLLayer({ immersive }, gl) && vitals.contexts()[0].mode);
    return { steps, modes, seen };
  });
  const kept = [true, 'protect'];
  expect(result).toEqual({
    steps: { asked: kept, lost: kept, askedInOutage: kept, switched: kept },
    modes: ['protect', 'observe'],
    seen: [],
  });
});

test('where a real loss disconnects the loss extension, every use of it still works afterwards', async ({ start }) => {
  const page = await start({ mode: 'loaded' });
  const result = await page.evaluate(async () => {
    // As in WebKit: an object that did not cause the loss does nothing from then on, and `getExtension` makes a new one.
    const current = new Map();
    let weaker = false;
    const sample = new OffscreenCanvas(1, 1).getContext('webgl').getExtension('WEBGL_lose_context');
    const { loseContext, restoreContext } = Object.getPrototypeOf(sample);
    class LoseContext {
      loseContext() {
        if (current.get(this.gl) === this) loseContext.call(this.real);
      }
      restoreContext() {
        if (current.get(this.gl) === this) restoreContext.call(this.real);
      }
    }
    kit.fake('getExtension', (native, [name], gl) => {
      const real = weaker && name === 'EXT_depth_clamp' ? null : native();
      if (name !== 'WEBGL_lose_context' || !real) return real;
      if (!current.has(gl)) current.set(gl, Object.assign(new LoseContext(), { gl, real }));
      return current.get(gl);
    });
    kit.install();
    const afterRealLoss = async (prepare) => {
      const { gl } = kit.solid();
      const old = gl.getExtension('WEBGL_lose_context');
      prepare?.(gl);
      await kit.cycle(gl, () => current.delete(gl));
      return { gl, old, seen: kit.listen(gl, { recover: true }) };
    };

    const switched = await afterRealLoss();
    const [{ verdict }] = await kit.switchGpu();

    const own = await afterRealLoss();
    own.old.loseContext();
    await kit.until(() => own.seen.length);
    await kit.frame();
    own.old.restoreContext();
    await kit.until(() => own.seen.length > 1);

    const late = await afterRealLoss((gl) => {
      gl.getExtension('EXT_depth_clamp');
      weaker = true;
    });
    late.gl.enable(0x864f);
    await kit.until(() => late.seen.length > 1);
    return [verdict, switched.seen, own.seen, late.seen];
  });
  expect(result).toEqual(['recovered', [], ['lost', 'restored'], ['lost', 'restored']]);
});

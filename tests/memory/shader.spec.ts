import { expect, test } from './support.ts';

/** Gives the page a context, a shader whose colour comes from four uniforms, and ways to lose and restore. */
async function prepare(page, api = 'webgl2') {
  await page.evaluate((api) => {
    const gl = makeContext(api);
    const loser = gl.getExtension('WEBGL_lose_context');
    const after = (type) =>
      new Promise((resolve) => gl.canvas.addEventListener(type, resolve, { once: true })).then(kit.nextTask);
    const VERTEX = 'attribute float extra; attribute vec2 p; void main() { gl_Position = vec4(p, extra, 1); }';
    const FRAGMENT = `precision highp float; uniform float red; uniform vec2 pairs[2]; uniform mat2 turn; uniform bool on;
      void main() { gl_FragColor = vec4(vec3(red, pairs[1].y, turn[1][0]) / 255., on); }`;
    Object.assign(globalThis, {
      gl,
      VERTEX,
      lose: () => Promise.all([after('webglcontextlost'), loser.loseContext()]),
      restore: () => Promise.all([after('webglcontextrestored'), loser.restoreContext()]),
      makeShader: (fragment = FRAGMENT) => new GpuVitals.Shader(gl, VERTEX, fragment),
      colourOf(shader) {
        if (!shader.bind()) return null;
        gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
        gl.bufferData(gl.ARRAY_BUFFER, kit.TRIANGLE, gl.STATIC_DRAW);
        gl.vertexAttribPointer(shader.getAttribLocation('p'), 2, gl.FLOAT, false, 0, 0);
        gl.enableVertexAttribArray(shader.getAttribLocation('p'));
        gl.drawArrays(gl.TRIANGLES, 0, 3);
        return kit.read(gl, 8);
      },
      makeEffect: () =>
        new GpuVitals.ShaderEffect(
          gl,
          'uniform float uTime;\nvec4 apply(vec4 color, vec2 uv) { return vec4(uTime / 255., color.gba); }',
        ),
      makeTexture: () => kit.image(gl, Uint8Array.of(0, 50, 60, 255), 1),
      /** Runs `work` and names the GL methods that it called. */
      callsDuring(work) {
        const calls = [];
        const spied = Object.keys(Object.getPrototypeOf(gl)).filter((name) => typeof gl[name] === 'function');
        for (const name of spied) gl[name] = () => calls.push(name);
        work();
        for (const name of spied) delete gl[name];
        return calls;
      },
    });
  }, api);
}

for (const [mode, api] of [
  ['loaded', 'webgl'],
  ['observe', 'webgl2'],
  ['protect', 'webgl'],
]) {
  test(`a Shader suspends, recompiles and replays (${mode}, ${api})`, async ({ page, start, crashGpu, pageErrors }) => {
    await start({ mode });
    await prepare(page, api);
    const seen = await page.evaluate(async () => {
      const replaced = makeShader();
      replaced.bind();
      replaced.destroy();
      const [first, second] = [makeShader(), makeShader()];
      const pairs = new Float32Array([1, 2, 3, 20]);
      first.bind();
      first.setUniform('red', 10);
      first.setUniform('pairs', pairs);
      first.setUniform('turn', { toArray: () => [0, 0, 30, 0] });
      first.setUniform('on', true);
      first.setUniform('absent', 1);
      const current = gl.getParameter(gl.CURRENT_PROGRAM);
      second.setUniform('pairs', [[0, 0], { toArray: () => [0, 7] }]);
      const seen = {
        errors: kit.errorsOf(gl),
        keptCurrent: gl.getParameter(gl.CURRENT_PROGRAM) === current,
        colours: [],
      };
      pairs.fill(99);
      const location = first.getAttribLocation('p');
      for (let cycle = 1; cycle <= 3; cycle++) {
        seen.colours.push([colourOf(first), colourOf(second)]);
        await lose();
        second.setUniform('pairs[1]', [0, 7 + cycle]);
        globalThis.late ??= makeShader();
        late.setUniform('red', cycle);
        seen.lost = [first.suspended, first.bind(), late.suspended, first.getAttribLocation('p') === location];
        await restore();
      }
      return { ...seen, after: [first.suspended, colourOf(second), colourOf(late), kit.errorsOf(gl)] };
    });
    expect(seen).toEqual({
      errors: [],
      keptCurrent: true,
      colours: [7, 8, 9].map((green) => [
        [10, 20, 30, 255],
        [0, green, 0, 0],
      ]),
      lost: [true, false, true, true],
      after: [false, [0, 10, 0, 0], [3, 0, 0, 0], []],
    });
    if (api === 'webgl') {
      await crashGpu(() => page.evaluate(() => late.setUniform('red', 44)));
      expect(await page.evaluate(() => colourOf(late))).toEqual([44, 0, 0, 0]);
    }
    expect(pageErrors).toEqual([]);
  });
}

test('a compile error names its stage and line, also when it only shows at the restore', async ({
  page,
  start,
  pageErrors,
}) => {
  await start({ mode: 'loaded' });
  await prepare(page);
  const seen = await page.evaluate(async () => {
    const failure = (make) => {
      try {
        make();
      } catch ({ name, stage, line, message }) {
        return { name, stage, line, message };
      }
    };
    const seen = [
      failure(() => makeShader('void main() {\n\n  nonsense;\n}')),
      failure(() => new GpuVitals.Shader(gl, '\nbroken', 'void main() {}')),
      failure(() => makeShader('varying highp float v; void main() { gl_FragColor = vec4(v); }')),
      failure(() => new GpuVitals.ShaderEffect(gl, 'vec4 apply(vec4 c, vec2 uv) {\n  return nonsense;\n}')),
      failure(() => makeShader().setUniform('turn', [1, 2, 3])),
    ];
    await lose();
    const late = makeShader('late nonsense');
    await restore();
    return [...seen, late.bind()];
  });
  expect(seen).toMatchObject([
    {
      name: 'ShaderError',
      stage: 'fragment',
      line: 3,
      message: expect.stringMatching(/fragment shader.*line 3.*nonsense/),
    },
    { stage: 'vertex', line: 2 },
    { stage: undefined, message: expect.stringContaining('do not link') },
    { stage: 'fragment', line: 2 },
    { name: 'TypeError', message: expect.stringContaining('turn is a mat2') },
    false,
  ]);
  expect(pageErrors).toEqual([expect.stringContaining('fragment shader does not compile at line 1')]);
});

test('destroy survives a throwing driver, repeats, and leaves no listener and no GL call', async ({ page, start }) => {
  await start({ mode: 'loaded' });
  await prepare(page);
  const seen = await page.evaluate(async () => {
    const made = [makeShader(), makeEffect(), makeShader()];
    const [shader, effect, duringLoss] = made;
    const texture = makeTexture();
    effect.draw(texture);
    const enabledAtThrow = [];
    gl.deleteProgram = gl.deleteBuffer = () => {
      enabledAtThrow.push(effect.enabled);
      throw new Error('The driver threw.');
    };
    effect.destroy();
    shader.destroy();
    await lose();
    duringLoss.destroy();
    await restore();
    const results = [];
    const calls = callsDuring(() => {
      effect.enabled = true;
      effect.attach(texture);
      effect.setTime(1);
      for (const each of made)
        results.push([each.destroy(), each.setUniform('red', 1), each.destroyed, each.suspended].slice(2));
      results.push(shader.bind(), shader.getAttribLocation('p'), effect.draw(texture), effect.enabled);
    });
    return { enabledAtThrow, calls, results };
  });
  expect(seen).toEqual({
    enabledAtThrow: [false, false, false],
    calls: [],
    results: [...Array(3).fill([true, false]), false, -1, false, false],
  });
  const session = await page.context().newCDPSession(page);
  const { result } = await session.send('Runtime.evaluate', { expression: 'gl.canvas' });
  expect((await session.send('DOMDebugger.getEventListeners', { objectId: result.objectId })).listeners).toEqual([]);
});

test('effects keep their own choices and values through a loss, and one from a pool draws again', async ({
  page,
  start,
}) => {
  await start({ mode: 'loaded' });
  await prepare(page);
  const seen = await page.evaluate(async () => {
    const effects = Array.from({ length: 4 }, makeEffect);
    const [pooled, off, turnedOff, turnedOn] = effects;
    const enabled = () => effects.map((effect) => effect.enabled);
    pooled.attach(makeTexture());
    pooled.setTime(40);
    turnedOn.setTime(90);
    off.enabled = turnedOn.enabled = false;
    const before = [pooled.draw(), kit.read(gl, 8), off.draw(makeTexture())];
    pooled.detach();
    const losing = lose();
    const atOnce = enabled();
    await losing;
    turnedOff.enabled = false;
    turnedOn.enabled = true;
    const lost = enabled();
    let inHandler;
    gl.canvas.addEventListener('webglcontextrestored', () => {
      inHandler = enabled();
    });
    await restore();
    const detached = pooled.draw();
    pooled.attach(makeTexture());
    const after = [
      detached,
      pooled.draw(),
      kit.read(gl, 8),
      turnedOn.draw(makeTexture()),
      kit.read(gl, 8),
      kit.errorsOf(gl),
    ];
    return { before, atOnce, lost, inHandler, after };
  });
  expect(seen).toEqual({
    before: [true, [40, 50, 60, 255], false],
    atOnce: Array(4).fill(false),
    lost: Array(4).fill(false),
    inHandler: [true, false, false, true],
    after: [false, true, [40, 50, 60, 255], true, [90, 50, 60, 255], []],
  });
});

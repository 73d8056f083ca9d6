import { CALLS } from '../../renderer-core/webgl/calls/table.ts';
import { isModelled } from '../../renderer-core/webgl/recover/extension-calls.ts';
import { coreName } from '../../renderer-core/webgl/track/extensions.ts';
import { APIS, expect, GREEN, test } from './support.ts';

test('every method and extension that the browser has is classified', async ({ start }) => {
  const page = await start({ mode: 'none' });
  const { methods, extensions } = await page.evaluate((apis) => {
    const methodsOf = (object) =>
      Object.entries(Object.getOwnPropertyDescriptors(Object.getPrototypeOf(object))).flatMap(
        ([name, { value, get, set }]) => [
          ...(typeof value === 'function' ? [name] : []),
          ...(get ? [`get ${name}`] : []),
          ...(set ? [`set ${name}`] : []),
        ],
      );
    const contexts = apis.map((api) => kit.context(api));
    const objects = contexts.flatMap((gl) => [gl, ...gl.getSupportedExtensions().map((name) => gl.getExtension(name))]);
    return { methods: objects.flatMap(methodsOf), extensions: contexts.flatMap((gl) => gl.getSupportedExtensions()) };
  }, APIS);
  expect(methods.length).toBeGreaterThan(350);
  expect([...new Set(methods.filter((method) => !Object.hasOwn(CALLS, coreName(method))))].sort()).toEqual([
    'constructor',
    'get canvas',
  ]);
  expect(extensions.filter((name) => !isModelled(name))).toEqual([]);
});

test('both APIs are watched on both kinds of canvas, and other context types are not', async ({ start }) => {
  const page = await start({ mode: 'loaded' });
  const result = await page.evaluate(async (apis) => {
    kit.install();
    const contexts = apis.flatMap((api) => [kit.context(api), kit.context(api, {}, new OffscreenCanvas(32, 32))]);
    for (const type of ['2d', 'bitmaprenderer']) document.createElement('canvas').getContext(type);
    const seen = contexts.map((gl) => kit.listen(gl));
    for (const gl of contexts) {
      kit.quad(gl);
      gl.uniform4f(gl.getUniformLocation(kit.program(gl, kit.SOLID), 'color'), 0, 1, 0, 1);
    }
    const verdicts = await kit.switchGpu();
    return {
      apis: vitals.contexts().map(({ api, generation, state }) => `${api} ${generation} ${state}`),
      verdicts: verdicts.map(({ verdict, recoveredBy }) => `${verdict} by ${recoveredBy}`),
      pixels: contexts.map(kit.pixel),
      seen: seen.flat(),
      same: GpuVitals.install({ mode: 'observe' }) === vitals && vitals.mode,
    };
  }, APIS);
  expect(result).toEqual({
    apis: ['webgl 1 alive', 'webgl 1 alive', 'webgl2 1 alive', 'webgl2 1 alive'],
    verdicts: Array(4).fill('recovered by layer'),
    pixels: Array(4).fill(GREEN),
    seen: [],
    same: 'protect',
  });
});

test('a listener that throws reaches neither the page nor the other listeners', async ({ start }) => {
  const page = await start();
  const heard = await page.evaluate(async () => {
    const { gl } = kit.solid();
    const heard = [];
    vitals.on('contextLost', () => {
      throw new Error('listener');
    });
    const off = vitals.on('contextLost', ({ cause }) => heard.push(cause));
    await kit.switchGpu();
    off();
    await kit.switchGpu();
    return [heard, kit.pixel(gl)];
  });
  expect(heard).toEqual([['simulated'], GREEN]);
});

test('no listener of the page hears of a hidden loss, wherever and whenever it was added', async ({ start }) => {
  const page = await start();
  const heard = await page.evaluate(async () => {
    const heard = [];
    const canvases = [kit.canvas(), new OffscreenCanvas(32, 32)];
    for (const target of [window, document.body, ...canvases]) {
      for (const capture of [true, false])
        target.addEventListener('webglcontextlost', () => heard.push(`${target}`), capture);
    }
    for (const canvas of canvases) kit.context('webgl2', {}, canvas);
    await kit.switchGpu();
    return heard;
  });
  expect(heard).toEqual([]);
});

test('observe never cancels the event, so a page with no handler stays lost', async ({ start }) => {
  const page = await start({ mode: 'observe' });
  const result = await page.evaluate(async () => {
    const { gl } = kit.solid();
    const seen = kit.listen(gl);
    const [{ verdict, recoveredBy }] = await kit.switchGpu();
    await kit.skip(100);
    return [seen, verdict, recoveredBy, gl.isContextLost(), gl.getError(), gl.getError()];
  });
  expect(result).toEqual([['lost'], 'failed', null, true, 0x9242, 0]);
});

test('uninstall puts every prototype back, and a context that was rebuilt keeps working', async ({ start }) => {
  const page = await start({ mode: 'loaded' });
  const result = await page.evaluate(async () => {
    const holders = [WebGLRenderingContext, WebGL2RenderingContext, HTMLCanvasElement, OffscreenCanvas].map(
      (api) => api.prototype,
    );
    const snapshot = () => [
      requestAnimationFrame,
      ...holders.flatMap((holder) => Object.values(Object.getOwnPropertyDescriptors(holder)).flatMap(Object.values)),
    ];
    const before = snapshot();
    kit.install();
    const rebuilt = kit.solid();
    await kit.cycle(rebuilt.gl);
    const plain = kit.solid();
    const first = vitals;
    vitals.uninstall();
    const after = snapshot();
    const restored = before.length === after.length && before.every((value, index) => value === after[index]);
    for (const { gl, program, location } of [rebuilt, plain]) {
      gl.useProgram(program);
      gl.uniform4f(location, 0, 0, 1, 1);
    }
    const pixels = [kit.pixel(rebuilt.gl), kit.pixel(plain.gl)];
    kit.install();
    return { restored, pixels, fresh: vitals !== first, again: [kit.pixel(rebuilt.gl), kit.pixel(plain.gl)] };
  });
  const blue = Array(2).fill([0, 0, 255, 255]);
  expect(result).toEqual({ restored: true, pixels: blue, fresh: true, again: blue });
});

test('options that make no sense are refused by name, and nothing is installed', async ({ start }) => {
  const page = await start({ mode: 'loaded' });
  await expect(page.evaluate(() => kit.install({ mode: 'fix' }))).rejects.toThrow('mode must be');
  await expect(page.evaluate(() => kit.install({ copyBudget: -1 }))).rejects.toThrow('copyBudget must be');
  expect(await page.evaluate(() => `${HTMLCanvasElement.prototype.getContext}`)).toContain('[native code]');
});

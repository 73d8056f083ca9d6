import { expect, GREEN, test } from './support.ts';

/** The modules are one copy of the code, and the script, `GpuVitals`, is another. */
async function openWithEntries(start) {
  const page = await start({ mode: 'loaded' });
  await page.evaluate(async () => {
    const load = async (name) => [name, (await import(`/dist/esm/${name}.js`)).install];
    const modules = await Promise.all(['monitor', 'webgl', 'index'].map(load));
    self.entries = { ...Object.fromEntries(modules), script: GpuVitals.install };
    self.heard = [];
    self.listen = (layer) => layer.on('*', (event) => heard.push(event));
    self.heardOf = (type) => heard.filter((event) => event.type === type);
  });
  return page;
}

test('the monitor reports a real crash and its restore, and wraps no call of a context', async ({
  start,
  crashGpu,
}) => {
  const page = await openWithEntries(start);
  const wrapped = await page.evaluate(() => {
    const methods = () =>
      [WebGLRenderingContext, WebGL2RenderingContext, CanvasRenderingContext2D, EventTarget]
        .flatMap(({ prototype }) => Object.values(Object.getOwnPropertyDescriptors(prototype)).flatMap(Object.values))
        .concat(requestAnimationFrame);
    const before = methods();
    self.vitals = entries.monitor();
    listen(vitals);
    self.contexts = ['webgl', 'webgl2'].map((api) => kit.solid(api).gl);
    self.seen = kit.listen(contexts[0], { recover: true });
    return methods().filter((method, index) => method !== before[index]).length;
  });
  expect(wrapped).toBe(0);
  await crashGpu();
  const result = await page.evaluate(() => ({
    seen,
    causes: heardOf('contextLost').map(({ cause }) => cause),
    restored: heardOf('contextRestored').map(({ recoveredBy, gpu }) => [recoveredBy, gpu.renderer.length > 0]),
    states: vitals.contexts().map(({ api, state, generation, mode }) => `${api} ${state} ${generation} ${mode}`),
  }));
  expect(result).toEqual({
    seen: ['lost', 'restored'],
    causes: ['gpuReset', 'gpuReset'],
    restored: [['page', true]],
    states: ['webgl alive 1 observe', 'webgl2 lost 0 observe'],
  });
});

test('the monitor tells disposal and eviction from a crash', async ({ start }) => {
  const page = await openWithEntries(start);
  const causes = await page.evaluate(async () => {
    listen(entries.monitor());
    const make = () => new OffscreenCanvas(1, 1).getContext('webgl');
    make().getExtension('WEBGL_lose_context').loseContext();
    self.kept = Array.from({ length: 17 }, make);
    await kit.nextTask();
    return heardOf('contextLost').map(({ cause, certain }) => `${cause} ${certain}`);
  });
  expect(causes).toEqual(['deliberate true', 'evicted true']);
});

test('gpu-vitals/webgl brings a picture back from a real crash, and says so', async ({ start, crashGpu }) => {
  const page = await openWithEntries(start);
  await page.evaluate(async () => {
    self.vitals = entries.webgl();
    listen(vitals);
    const { gl } = kit.solid();
    kit.program(gl, kit.GRADIENT);
    kit.draw(gl);
    await kit.settle();
  });
  const before = await page.locator('canvas').screenshot();
  await crashGpu();
  const { verdict, recoveredBy } = await page.evaluate(() => kit.judged(() => heardOf('verdict')[0]));
  expect([verdict, recoveredBy]).toEqual(['recovered', 'layer']);
  expect((await page.locator('canvas').screenshot()).equals(before)).toBe(true);
});

const PROTECTS = { monitor: false, webgl: true, index: true, script: true };
const ORDERS = [
  ['monitor', 'webgl', 'index'],
  ['monitor', 'script', 'webgl'],
  ['webgl', 'monitor', 'script'],
  ['script', 'monitor', 'index'],
];

for (const order of ORDERS) {
  test(`entries share one layer, each context is followed once, and all are undone: ${order.join(', ')}`, async ({
    start,
  }) => {
    const page = await openWithEntries(start);
    const result = await page.evaluate(async (order) => {
      const { getContext } = HTMLCanvasElement.prototype;
      const [layers, contexts] = [new Set(), []];
      for (const name of order) {
        self.vitals = entries[name]();
        layers.add(vitals);
        contexts.push(kit.solid().gl);
      }
      const modes = vitals.contexts().map(({ mode }) => mode);
      const seen = contexts.map((gl) => kit.listen(gl, { cancel: true }));
      for (const gl of contexts) await kit.cycle(gl);
      const log = (type) => kit.eventsOf(type).length;
      const [{ verdict }] = await kit.switchGpu({ contextId: kit.idOf(contexts[2]) });
      const state = {
        layers: layers.size,
        modes,
        created: log('contextCreated'),
        lost: log('contextLost'),
        late: log('unprotected'),
        told: seen.map(({ length }) => length > 0),
        pixels: contexts.slice(1).map(kit.pixel),
        verdict,
      };
      vitals.uninstall();
      return { ...state, undone: HTMLCanvasElement.prototype.getContext === getContext };
    }, order);
    const firstIsProtected = PROTECTS[order[0]];
    expect(result).toEqual({
      layers: 1,
      modes: [firstIsProtected ? 'protect' : 'observe', 'protect', 'protect'],
      created: 3,
      lost: 4,
      late: firstIsProtected ? 0 : 1,
      told: [!firstIsProtected, false, false],
      pixels: [GREEN, GREEN],
      verdict: 'recovered',
      undone: true,
    });
  });
}

test('asking for protect after observe protects later contexts, and names the earlier ones', async ({ start }) => {
  const page = await start({ mode: 'observe' });
  const result = await page.evaluate(() => {
    self.kept = [kit.solid()];
    kit.install({ mode: 'protect' });
    kept.push(kit.solid());
    const modes = vitals.contexts().map(({ mode }) => mode);
    return [vitals.mode, modes, kit.eventsOf('unprotected').map(({ reason }) => reason)];
  });
  expect(result).toEqual(['protect', ['observe', 'protect'], ['installedLate']]);
});

test('an option that an entry does not have is a RangeError that names it', async ({ start }) => {
  const page = await openWithEntries(start);
  const errors = await page.evaluate(() => {
    const tries = [
      ['index', { copybudget: 1 }],
      ['webgl', { persistLog: true }],
      ['monitor', { stacks: false }],
      ['monitor', { mode: 'protect' }],
    ];
    return tries.map(([name, options]) => {
      try {
        return entries[name](options);
      } catch (error) {
        return `${error}`;
      }
    });
  });
  const named = ['copybudget', 'persistLog', 'stacks', 'gpu-vitals/webgl'];
  expect(errors).toEqual(named.map((name) => expect.stringMatching(`^RangeError: .*${name}`)));
});

test('installing and uninstalling leaves no listener behind', async ({ start }) => {
  const page = await start({ mode: 'loaded' });
  const session = await page.context().newCDPSession(page);
  const listeners = async () => {
    const { result } = await session.send('Runtime.evaluate', { expression: 'window' });
    return (await session.send('DOMDebugger.getEventListeners', { objectId: result.objectId })).listeners.length;
  };
  await page.evaluate(() => 0);
  const before = await listeners();
  await page.evaluate(() => {
    for (let count = 0; count < 20; count++) GpuVitals.install({ persistLog: true }).uninstall();
  });
  expect(await listeners()).toBe(before);
});

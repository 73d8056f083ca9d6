import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'acorn';
import { build } from 'vite';
import { killGpuProcess } from '../support/gpu.ts';
import { KIT_TAGS } from '../support/kit.ts';
import { BLANK, ROOT } from '../support/server.ts';
import { colourCount, difference, expect, frames, test } from '../support/test.ts';

const MODERN = '/dist/gpu-vitals.iife.js';
const LEGACY = '/dist/gpu-vitals.legacy.iife.js';
const read = (file) => readFileSync(path.join(ROOT, file), 'utf8');

/** What came after Chrome 69 or Safari 13, or is missing from either. */
const NEWER = `
  WeakRef FinalizationRegistry structuredClone queueMicrotask reportError BigInt BigInt64Array BigUint64Array
  Float16Array AggregateError Iterator scheduler requestIdleCallback BroadcastChannel ResizeObserver AbortController
  OffscreenCanvas OffscreenCanvasRenderingContext2D createImageBitmap ImageBitmap ImageBitmapRenderingContext VideoFrame
  WebGL2RenderingContext XRWebGLLayer XRWebGLBinding Error.captureStackTrace Object.hasOwn Object.fromEntries
  Object.groupBy Map.groupBy Array.fromAsync Promise.allSettled Promise.any Promise.withResolvers URL.canParse
  Array#at Array#findLast Array#findLastIndex Array#toSorted Array#toReversed Array#toSpliced Array#with
  String#at String#replaceAll String#matchAll Set#union Set#intersection Set#difference Element#checkVisibility
  CanvasRenderingContext2D#isContextLost CanvasRenderingContext2D#reset CanvasRenderingContext2D#getContextAttributes
  HTMLCanvasElement#transferControlToOffscreen WebGLRenderingContext#unpackColorSpace
  WebGLRenderingContext#drawingBufferColorSpace WebGLRenderingContext#drawingBufferStorage globalThis`
  .trim()
  .split(/\s+/);

function removeAll(names) {
  for (const name of names) {
    const steps = name.replace('#', '.prototype.').split('.');
    const last = steps.pop();
    delete steps.reduce((holder, step) => holder[step], self)[last];
  }
  for (const name of ['at', 'findLast', 'with']) delete Object.getPrototypeOf(Uint8Array.prototype)[name];
  for (const name of Object.getOwnPropertyNames(self))
    if (/^(WebGL|HTML|Image|Canvas|Event)/.test(name)) delete self[name]?.prototype?.[Symbol.toStringTag];
}

const OLD = `(${removeAll})(${JSON.stringify(NEWER)});`;
const lock = (holder, name) => `Object.defineProperty(${holder}, '${name}', { writable: false, configurable: false });`;
const freeze = (...names) => names.map((name) => `Object.freeze(${name}.prototype);`).join('');
const BUILT_INS = ['Object', 'Function', 'Array', 'Map', 'Set', 'Error', 'Promise'];
const DOM = ['WebGLRenderingContext', 'HTMLCanvasElement', 'EventTarget', 'CanvasRenderingContext2D', 'Worker'];

/** The ES modules, as a user's bundler would give them to an old browser. */
async function transpiledModules() {
  const [{ output }] = await build({
    configFile: false,
    logLevel: 'silent',
    build: {
      write: false,
      minify: false,
      target: ['chrome69', 'safari13'],
      lib: { entry: path.join(ROOT, 'dist/esm/index.js'), formats: ['iife'], name: 'GpuVitals' },
    },
  });
  return output[0].code;
}

/** Opens each case in a frame of its own, so that one crash serves all. `before` and `after` run around `install`. */
async function openCases(page, server, open, cases) {
  const html = Object.entries(cases).map(([name, { before = '', after = '', script = MODERN }], index) => {
    const url = server.add(
      `/case-${index}.html`,
      `${BLANK}${KIT_TAGS}<script>
        const warnings = [];
        console.warn = (...parts) => warnings.push(parts.join(' '));
        const functionsOf = (api) => Object.values(Object.getOwnPropertyDescriptors(api.prototype))
          .map(({ value }) => value).filter((value) => typeof value === 'function' && value !== api);
        const nativeShare = (api) => functionsOf(api).filter((each) => /native code/.test(each)).length / functionsOf(api).length;
        ${before}
      </script><script src="${script}"></script><script src="/tests/layer/fixtures/still-page.js"></script><script>
        var vitals = GpuVitals.install();
        ${after}
        var ready = stillPage();
        var report = () => ({
          modes: vitals.contexts().map(({ mode }) => mode),
          warnings,
          nativeShare: nativeShare(WebGLRenderingContext),
        });
      </script>`,
    );
    return `<iframe name="${name}" src="${url}" width="64" height="32" style="border:0"></iframe>`;
  });
  await open({ mode: 'none', path: server.add('/cases.html', BLANK + html.join(' ')) });
  const names = Object.keys(cases);
  const inEach = async (code) =>
    Object.fromEntries(
      await page.evaluate(
        ([names, code]) => Promise.all(names.map(async (name) => [name, await window[name].eval(code)])),
        [names, code],
      ),
    );
  await inEach('ready.then(kit.settle)');
  return { names, inEach, each: (value) => Object.fromEntries(names.map((name) => [name, value])) };
}

test('the legacy script has no syntax that Chrome 69 or Safari 13 lacks', () => {
  const lookBehinds = [];
  parse(read(LEGACY), {
    ecmaVersion: 2019,
    onToken: ({ value }) => /\(\?<[=!]/.test(value?.pattern) && lookBehinds.push(value.pattern),
  });
  expect(lookBehinds).toEqual([]);
});

test('no path through the shipped code uses a built-in that they lack', () => {
  const calls =
    /\bglobalThis\b|Object\.(hasOwn|fromEntries|groupBy)\b|Promise\.(allSettled|any|withResolvers)|\.(at|findLast(Index)?|replaceAll|matchAll|to(Sorted|Reversed|Spliced))\(/g;
  const modules = readdirSync(path.join(ROOT, 'dist/esm')).map((name) => `/dist/esm/${name}`);
  const withoutComments = (code) => code.replace(/^\s*(\/?\*|\/\/).*/gm, '');
  expect([LEGACY, ...modules].flatMap((file) => withoutComments(read(file)).match(calls) ?? [])).toEqual([]);
});

test('a still page survives a crash in an old browser, and where freezing leaves the layer what it needs', async ({
  page,
  server,
  open,
  crashGpu,
  pageErrors,
}) => {
  const transpiled = server.add('/transpiled.js', await transpiledModules());
  const { inEach, each } = await openCases(page, server, open, {
    legacyScript: { before: OLD, script: LEGACY },
    transpiledModules: { before: OLD, script: transpiled },
    modernScript: { before: OLD },
    frozenBuiltIns: { before: freeze(...BUILT_INS) },
    frozenGlobals: { before: lock('self', 'cancelAnimationFrame') + lock('self', 'Worker') },
    frozenAfterwards: { after: freeze(...BUILT_INS, ...DOM) },
  });
  const before = await page.screenshot();
  expect(colourCount(before)).toBeGreaterThan(64);
  await crashGpu();
  const verdicts = () => inEach("vitals.exportLog().events.find(({ type }) => type === 'verdict')?.verdict");
  await expect.poll(verdicts).toEqual(each('recovered'));
  expect(difference(before, await page.screenshot())).toBe(0);
  expect(await inEach('ready.then(({ draw, heard }) => [draw(), heard])')).toEqual(each([0, []]));
  await frames(page);
  expect(difference(before, await page.screenshot())).toBe(0);

  const saying = (words) => ({
    modes: ['protect'],
    warnings: words ? [expect.stringMatching(words)] : [],
    nativeShare: 0,
  });
  expect(await inEach('report()')).toEqual({
    legacyScript: saying(/no WeakRef/),
    transpiledModules: saying(/no WeakRef/),
    modernScript: saying(/no WeakRef/),
    frozenBuiltIns: saying(),
    frozenGlobals: saying(/Window is frozen/),
    frozenAfterwards: saying(/CanvasRenderingContext2D is frozen/),
  });
  expect(await inEach('vitals.uninstall(), ready.then(({ draw }) => draw())')).toEqual(each(0));
  expect(pageErrors).toEqual([]);
});

test('where a prototype that it needs is frozen, the layer says so and the page hears of a loss', async ({
  page,
  server,
  open,
  pageErrors,
}) => {
  const extension = "document.createElement('canvas').getContext('webgl').getExtension('OES_vertex_array_object')";
  const { inEach, each } = await openCases(page, server, open, {
    everything: { before: freeze(...BUILT_INS, ...DOM) },
    oneMethod: { before: lock('WebGLRenderingContext.prototype', 'drawArrays') },
    sealed: { before: 'Object.seal(WebGLRenderingContext.prototype);' },
    canvases: { before: freeze('HTMLCanvasElement') },
    events: { before: freeze('EventTarget') },
    anExtension: { before: `Object.freeze(Object.getPrototypeOf(${extension}));` },
  });
  const saying = (words, modes, nativeShare) => ({ modes, warnings: [expect.stringMatching(words)], nativeShare });
  const unwatched = saying(/WebGLRenderingContext is frozen/, [], 1);
  expect(await inEach('report()')).toEqual({
    everything: unwatched,
    oneMethod: unwatched,
    sealed: unwatched,
    canvases: saying(/HTMLCanvasElement is frozen/, ['observe'], 0),
    events: saying(/EventTarget is frozen/, ['observe'], 0),
    anExtension: saying(/OESVertexArrayObject is frozen/, ['observe'], 0),
  });
  const pictures = await Promise.all((await page.locator('iframe').all()).map((frame) => frame.screenshot()));
  for (const picture of pictures) expect(colourCount(picture)).toBeGreaterThan(64);
  await killGpuProcess(page.context().browser());
  await expect.poll(() => inEach('ready.then(({ heard }) => heard)')).toEqual(each(['lost']));
  await inEach('vitals.uninstall()');
  expect(pageErrors).toEqual([]);
});

test('the layer protects in a worker whose global object is frozen', async ({ page, server, open }) => {
  const worker = server.add(
    '/frozen-worker.js',
    `importScripts('${MODERN}');
    const { install } = GpuVitals;
    for (const name of Object.getOwnPropertyNames(self)) {
      const isData = 'value' in Object.getOwnPropertyDescriptor(self, name);
      Reflect.defineProperty(self, name, { configurable: false, ...(isData && { writable: false }) });
    }
    Reflect.preventExtensions(self);
    const vitals = install();
    const gl = new OffscreenCanvas(8, 8).getContext('webgl');
    gl.clearColor(0, 1, 0, 1);
    vitals.simulateGpuSwitch({ outageMs: 0 }).then(() => {
      postMessage([install() === vitals, ...gl.getParameter(gl.COLOR_CLEAR_VALUE)]);
    });`,
  );
  await open({ mode: 'none' });
  const outcome = await page.evaluate(
    (url) =>
      new Promise((resolve) => {
        const settle = ({ data, message }) => resolve(data ?? message);
        Object.assign(new Worker(url), { onmessage: settle, onerror: settle });
      }),
    worker,
  );
  expect(outcome).toEqual([true, 0, 1, 0, 1]);
});

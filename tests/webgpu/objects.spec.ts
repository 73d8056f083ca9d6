import { callerOf, casesOf, expect } from './support.ts';

const MB = 2 ** 20;
const check = casesOf('objects', { mode: 'protect' });

check('destroyed', "the page's own destroy() is deliberate, and its next device is a new row", (outcome) => {
  expect(outcome.result).toEqual({ reason: 'destroyed', rows: ['lost', 'alive'] });
  expect(outcome.events('contextLost')).toMatchObject([{ cause: 'deliberate', certain: true }]);
  expect([callerOf(outcome.events('contextLost')[0]), outcome.codes]).toEqual(['dispose', []]);
});

check('named', 'a device is named for its first canvas', ({ result, events }) => {
  expect(result).toMatchObject({ labels: ['physics', 'canvas#map'], isCanvas: true });
  expect(result.row).toMatchObject({ api: 'webgpu', mode: 'protect', drawingBuffer: 2 * 64 * 48 * 4 });
  expect(events('contextCreated')).toMatchObject([{ mode: 'protect', gpu: { renderer: 'google swiftshader' } }]);
  expect(events('contextConfigured')).toMatchObject([{ label: 'canvas#map', width: 64, height: 48 }]);
  expect(events('unprotected')).toEqual([]);
});

check('counted', 'memory is counted by resource and site, without what is destroyed or invalid', ({ result }) => {
  expect(result.byKind).toEqual({ texture: 2.25 * MB, buffer: MB, renderbuffer: 0 });
  expect(result.largest.map(({ label }) => label)).toEqual(['512x512 rgba8unorm texture', 'atlas', 'vertex buffer']);
  expect(result.sites.map(callerOf)).toEqual(['textureOf', 'textureOf', expect.stringContaining('counted')]);
});

check('growing', 'a site that keeps growing is a leak', ({ findings }) => {
  expect(findings('growingSite').map(({ createdAt }) => createdAt[1].name)).toEqual(['leak']);
});

check('scopedOutOfMemory', "a real out-of-memory error is reported, and still reaches the page's scope", (outcome) => {
  expect(outcome.result).toEqual({ error: 'GPUOutOfMemoryError', memUsed: 2 * MB });
  expect(outcome.events('outOfMemory')).toMatchObject([{ source: 'reported', memUsed: 2 * MB }]);
  expect(outcome.findings('allocationFailed')[0].stack[1].name).toBe('allocateTooMuch');
});

check('uncapturedOutOfMemory', 'so does one outside any scope, and later errors are its echo', ({ result, events }) => {
  expect(result).toEqual(['GPUOutOfMemoryError', 'GPUValidationError']);
  expect(events('outOfMemory')).toMatchObject([{ source: 'reported', memUsed: 0 }]);
  expect(events('errorsFolded').at(-1).errors).toEqual({ GPUValidationError: 1 });
});

check('modules', "modules come with their messages and pipelines, and the page's errors are its own", (outcome) => {
  expect(outcome.result).toEqual({
    errors: ['GPUValidationError', 'GPUValidationError'],
    rejection: 'GPUPipelineError',
  });
  const { good, misused, broken } = Object.fromEntries(outcome.events('program').map((event) => [event.name, event]));
  expect(good).toMatchObject({ state: 'linked', shaders: [{ stage: 'module', compiled: true, log: '' }] });
  expect(good.pipelines.map(({ name, entryPoints, error }) => [name, entryPoints, error]).sort()).toEqual([
    ['at once', ['compute main'], undefined],
    ['later', ['compute'], undefined],
  ]);
  const error = expect.stringContaining('absent');
  expect(misused).toMatchObject({ state: 'failed', shaders: [{ compiled: true }], pipelines: [{ error }, { error }] });
  expect(broken).toMatchObject({
    state: 'failed',
    shaders: [{ compiled: false, log: expect.stringMatching(/^:2:13 error: /) }],
  });
});

check('bakedOnce', 'what exists only on the GPU is named before any loss', ({ findings }) => {
  expect(findings('gpuOnlyContent').map(({ detail }) => detail)).toEqual([expect.stringContaining('baked')]);
});

check('hiddenFlag', "taking thumbnails changes neither the canvas's flags nor the page's errors", ({ result }) => {
  expect(result).toEqual({ usages: [true, true], afterFrame: null, copy: expect.stringContaining('CopySrc') });
});

import vm from 'node:vm';
import { minify } from 'terser';
import { expect, test } from 'vitest';
import { ownFrame } from '../../../renderer-core/log/own-frame.ts';
import { SourceMaps } from '../../../renderer-core/log/source-maps.ts';
import { parseStack } from '../../../renderer-core/platform/stack.ts';

const SCRIPT = 'https://site.test/assets/app.js';
const SOURCES = {
  '../node_modules/engine/index.js': 'function upload() {\n  globalThis.trace = new Error().stack;\n}',
  '../vendor/glue.js': 'const relay = () => {\n  upload();\n};',
  '../src/viewer.js': 'class Viewer {\n  _drawScene() {\n    relay();\n  }\n}\nnew Viewer()._drawScene();',
};

const { code, decoded_map: decoded } = await minify(SOURCES, {
  compress: false,
  mangle: { toplevel: true, properties: { regex: /^_/ } },
  sourceMap: { includeSources: true },
});
const map = JSON.stringify({ ...decoded, ignoreList: [decoded.sources.indexOf('../vendor/glue.js')] });
const realm = {};
vm.runInNewContext(code, realm, `${SCRIPT}?v=1`);
const stack = parseStack(realm.trace).slice(0, 3);

async function resolve(files) {
  const asked = [];
  const maps = new SourceMaps({
    findScript: async (url) => (url === SCRIPT ? `${SCRIPT}?v=1` : undefined),
    read: async (url) => asked.push(url) && files[url],
  });
  return { frames: await maps.resolve(stack), asked };
}
const naming = (url) => ({ [`${SCRIPT}?v=1`]: `${code}\n//# sourceMappingURL=${url}\n` });

test.for([
  ['that a comment names', { ...naming('b.map'), 'https://site.test/assets/b.map': map }],
  ['beside the file, with no comment', { [`${SCRIPT}?v=1`]: code, [`${SCRIPT}.map`]: map }],
  ['inside the file', naming(`data:application/json;charset=utf-8;base64,${btoa(map)}`)],
  [
    'in sections',
    {
      ...naming('app.js.map'),
      [`${SCRIPT}.map`]: `{"version":3,"sections":[{"offset":{"line":0,"column":0},"map":${map}}]}`,
    },
  ],
])("a map %s gives the file, line and name of the user's own frame", async ([, files]) => {
  expect(stack[2].name).toMatch(/^\w\.\w$/);
  const { frames, asked } = await resolve(files);
  expect(frames.map(({ name }) => name)).toEqual(['upload', 'relay', 'Viewer._drawScene']);
  expect(ownFrame(frames)).toMatchObject({ url: 'https://site.test/src/viewer.js', line: 3, column: 5 });
  expect(new Set(asked).size).toBe(asked.length);
});

test.for([
  ['is missing', naming('app.js.map')],
  ["is a server's fallback page", { ...naming('app.js.map'), [`${SCRIPT}.map`]: '<!doctype html>' }],
  ['is no map', { ...naming('app.js.map'), [`${SCRIPT}.map`]: '{}' }],
  ['is on another origin', { ...naming('https://other.test/a.map'), 'https://other.test/a.map': map }],
])('a stack stays as it is if the map %s', async ([, files]) => {
  const { frames, asked } = await resolve(files);
  expect(frames).toEqual(stack);
  expect(asked.filter((url) => !url.startsWith('https://site.test/'))).toEqual([]);
});

test("no map is guessed at where a miss would show in the page's console", async () => {
  const asked = [];
  const read = async (url) => asked.push(url) && 'draw();';
  const frame = { name: '', url: SCRIPT, line: 1, column: 1 };
  expect(await new SourceMaps({ findScript: async (url) => url, read, missesShow: true }).resolve([frame])).toEqual([
    frame,
  ]);
  expect(asked).toEqual([SCRIPT]);
});

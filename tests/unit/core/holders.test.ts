import { expect, test } from 'vitest';
import { noticeLoss } from '../../../renderer-core/lifecycle/losses.ts';
import { holdersOf } from '../../../renderer-core/log/holders.ts';
import { newEntry, noteSize, track, untrack } from '../../../renderer-core/memory/ledger.ts';
import { memoryReports } from '../../../renderer-core/memory/reports.ts';
import { world } from './support.ts';

const MB = 2 ** 20;

/** `engine.draw` is a library's function. Each call gives new arrays, as the layer does once its cache is full. */
const stackOf = (calls) =>
  calls.split(' ').map((name) => ({
    name,
    url: name.startsWith('engine') ? 'https://a.test/node_modules/engine/index.js' : `https://a.test/${name}.js`,
    line: name.length,
    column: 1,
  }));

function page() {
  const { gpu, advance, eventsOf, events } = world({ mode: 'observe' }, memoryReports);
  const objects = [];
  function make(calls, bytes, label = '512x512 2D texture') {
    const object = { summary: () => ({ label, bytes }) };
    object.entry = Object.assign(newEntry(object, objects.push(object), 'texture'), { stack: stackOf(calls) });
    track(gpu, object);
    noteSize(gpu, object.entry, bytes);
    return object;
  }
  function listed() {
    advance(1000);
    return eventsOf('memory').findLast(({ sites }) => sites);
  }
  const leaks = () => [...new Map(eventsOf('finding').map((finding) => [finding.key, finding])).values()];
  return { gpu, advance, make, listed, events, leaks, free: (object) => untrack(gpu, object) };
}

const outline = (holders) => holders.map(({ name, change }) => `${name} ${change / MB}`);

test('a function with three callers is one row, above a site that is larger than any of the three', () => {
  const { make, listed } = page();
  make('sky main', 5 * MB);
  for (const [index, caller] of ['pan', 'zoom', 'tilt'].entries()) make(`tile ${caller}`, (2 + index) * MB);
  const top = holdersOf([listed()]);
  expect(outline(top)).toEqual(['tile 9', 'sky 5']);
  expect(outline(top[0].children)).toEqual(['tilt 4', 'zoom 3', 'pan 2']);
});

test("library frames are folded, and an engine's uploads are told apart by their labels", () => {
  const { make, listed } = page();
  for (let id = 0; id < 4; id++) make('engine.upload engine.render walk walk frame', MB, `tile ${id}`);
  make('engine.buffer engine.render walk frame', 2 * MB, '64x64 2D texture');
  make('engine.upload engine.loop', MB);
  const sample = listed();
  const [own, library] = holdersOf([sample]);
  expect([own, library]).toMatchObject([
    { name: 'walk', via: 'engine.render', count: 5 },
    { kind: 'library', name: 'engine' },
  ]);
  expect(outline(own.children[0].children)).toEqual(['tile # 4', '64x64 2D texture 2']);
  expect(outline(holdersOf([sample], { foldLibraries: false }))).toEqual(['engine.upload 5', 'engine.buffer 2']);
  expect(outline(holdersOf([sample], { objectsFirst: true }))[0]).toBe('tile # 4');
});

test('the difference has what grew and what was freed, and nothing that stayed', () => {
  const { make, listed, free } = page();
  make('sky', 50 * MB);
  const splash = make('splash', 3 * MB);
  make('tile', MB);
  const since = [listed()];
  free(splash);
  make('tile', 2 * MB);
  expect(holdersOf([listed()], { since })).toMatchObject([
    { name: 'tile', bytes: 3 * MB, change: 2 * MB, count: 2, countChange: 1 },
    { name: 'splash', bytes: 0, change: -3 * MB },
  ]);
});

test('no memory falls off the list, however many callers and labels share it', () => {
  const { make, listed } = page();
  for (let id = 0; id < 60; id++) make(`large${id}`, 2 * MB);
  for (let id = 0; id < 3000; id++) make(`tile caller${id}`, MB / 4, `${id}x20 2D texture`);
  for (let id = 0; id < 100; id++) make(`small${id}`, MB / 8);
  const sample = listed();
  const top = holdersOf([sample]);
  expect(sample.sites).toHaveLength(100);
  expect(top[0]).toMatchObject({ name: 'tile', bytes: 750 * MB, count: 3000 });
  expect(top[0].holdings[0]).toMatchObject({ label: 'other texture', count: 2992 });
  expect(top.reduce((sum, { bytes }) => sum + bytes, 0)).toBe(sample.memUsed);
});

test('the largest resources are not sent again until they change', () => {
  const { make, listed } = page();
  for (let id = 0; id < 50; id++) make('tile', MB);
  expect(listed().largest).toHaveLength(50);
  make('tile', MB);
  expect(listed()).not.toHaveProperty('largest');
  make('sky', 2 * MB);
  expect(listed().largest[0].bytes).toBe(2 * MB);
});

test('a peak of half a second on a busy page is listed', () => {
  const { gpu, advance, make, listed, free, events } = page();
  const animate = (frames) => {
    for (let frame = 0; frame < frames; frame++) {
      gpu.clock.touch();
      advance(16);
    }
  };
  make('sky', MB);
  listed();
  make('tile', MB);
  animate(15);
  const peak = make('export', 50 * MB);
  animate(30);
  free(peak);
  expect(outline(holdersOf([events.findLast(({ sites }) => sites)]))[0]).toBe('export 50');
});

test('a leak is one finding, whether it is spread over callers or hidden among them', () => {
  const { make, listed, free, leaks } = page();
  let swapped;
  for (let second = 0; second < 8; second++) {
    make(`tile caller${second}`, MB);
    for (const caller of ['pan', 'zoom', 'tilt']) make(`label ${caller}`, MB);
    make('helper leak', MB);
    if (second % 2) free(swapped);
    else swapped = make('helper swap', 8 * MB);
    listed();
  }
  const callers = leaks().map(({ createdAt }) => createdAt.map(({ name }) => name).join(' '));
  expect(callers.sort()).toEqual(['helper leak', 'label pan', 'tile caller0']);
});

test('what was allocated in the last instant before a loss is listed before the loss is', () => {
  const { gpu, make, listed, events } = page();
  make('sky', MB);
  listed();
  make('tile', 9 * MB);
  noticeLoss(gpu);
  const [sample, lost] = events.slice(-2);
  expect([sample.heldAt, outline(holdersOf([sample])), lost.type]).toEqual([
    'loss',
    ['tile 9', 'sky 1'],
    'contextLost',
  ]);
  expect(listed().sites).toEqual([]);
});

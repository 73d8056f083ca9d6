import { expect, test } from 'vitest';
import { contextName } from '../../../extension/panel/context-names.ts';
import { createRun } from '../../../extension/panel/run.ts';
import { wordsOf } from '../../../extension/panel/search.ts';
import { fitColumns } from '../../../extension/panel/ui/fit-columns.ts';
import { eventHolds, excerptsOf } from '../../../extension/panel/views/event-text.ts';
import { groupFindings } from '../../../renderer-core/log/finding-groups.ts';
import { format1, sample, story } from '../log/samples.ts';

const runOf = (events) => createRun({ id: '', url: '', startedAt: 0 }, events);

test.each([
  ['a stack', 'bakeSky finding', 'finding'],
  ['a file and line', 'tiles.js:130 incident', 'outOfMemory'],
  ['evidence', '"budget of 150"', 'outOfMemory'],
  ['a uniform', 'uniforms sampler2D', 'program'],
  ['a shader', 'sin(time)', 'program'],
  ["a finding's title", '"Nobody cancelled the loss"', 'finding'],
  ["a verdict's heading", '"Partly recovered by the page"', 'verdict'],
  ["its canvas's name", '#globe errorsFolded', 'errorsFolded'],
])('an event is found by %s', (_what, filter, type) => {
  const { session } = runOf(format1().events);
  const found = session.events.filter((event) => eventHolds(event, wordsOf(filter), session));
  expect(new Set(found.map((event) => event.type))).toEqual(new Set([type]));
});

test('the bytes of a thumbnail are not searched', () => {
  const { session } = runOf(format1().events);
  expect(session.events.filter((event) => eventHolds(event, ['base64'], session))).toEqual([]);
});

test('a match deep in a long value is shown with its field', () => {
  const event = sample('finding', { detail: `${'a'.repeat(5000)}needle${'b'.repeat(5000)}` });
  expect(excerptsOf(event, ['needle'])).toEqual([`detail: …${'a'.repeat(60)}needle${'b'.repeat(60)}…`]);
});

test('a finding is one row over all cycles, but not over lines of code or contexts', () => {
  const at = (line) => [{ name: 'draw', url: 'https://a.test/app.js', line, column: 1 }];
  const finding = (key, fields) => [
    'finding',
    { key, count: 2, stack: at(1), detail: `Used ${key} times.`, ...fields },
  ];
  const run = runOf(
    story(finding('1'), finding('2', { cycle: 2 }), finding('3', { stack: at(2) }), finding('4', { contextId: 'd' })),
  );
  const rows = groupFindings(run.findings.value).map(({ newest, count }) => [newest.latest.key, count]);
  expect(rows).toEqual([
    ['2', 4],
    ['3', 2],
    ['4', 2],
  ]);
});

test('contexts that share a label are numbered', () => {
  const created = ['canvas', 'canvas#map', 'canvas'].map((label, id) => [
    'contextCreated',
    { label, contextId: `${id}` },
  ]);
  expect(runOf(story(...created)).contexts.value.map(contextName)).toEqual(['canvas (1)', 'canvas#map', 'canvas (2)']);
});

test('optional columns give way before a name is squeezed', () => {
  const columns = [{ grow: 2 }, { width: 100 }, { width: 150, optional: true }, { width: 60, optional: true }];
  const widths = (room) => fitColumns(columns, room).map(({ width }) => width);
  expect([600, 400, 339, 150].map(widths)).toEqual([
    [290, 100, 150, 60],
    [240, 100, 60],
    [239, 100],
    [144, 100],
  ]);
});

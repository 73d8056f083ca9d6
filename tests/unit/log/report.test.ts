import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { reduce } from '../../../renderer-core/log/reducer.ts';
import { bugReport } from '../../../renderer-core/log/report.ts';
import { formatBytes, formatDuration } from '../../../renderer-core/log/wording/format.ts';
import { format1, logSaying, story } from './samples.ts';

const reportOf = ({ events, url }) => bugReport(reduce(events), url);

/** The report as a Markdown parser sees it, less the contents of code. */
function structureOf(markdown) {
  const tokens = new MarkdownIt({ html: true, linkify: true }).parse(markdown, {});
  return tokens
    .flatMap((token) => token.children ?? [token])
    .map(({ type, content }) => (type === 'code_inline' || type === 'fence' ? type : `${type} ${content}`));
}

test('the report leads with the canvas that is still broken, and says who recovered each cycle', () => {
  const report = reportOf(format1());
  expect(report).toContain('**Not recovered: the context never came back.** Cause: GPU reset (inferred).');
  expect(report).toContain('`canvas.minimap`, cycle 1: Recovered by GPU Vitals, not by the page');
  expect(report).toContain('`canvas#globe`, cycle 1: Partly recovered by the page');
  expect(report).toContain('GPU changed: `MAX_TEXTURE_SIZE: 16384 to 8192`');
  expect(report).toContain('drawSky (https://maps.example/scene.js:102:9)');
  expect(report).not.toMatch(/gl_Position|base64/);
});

test("a mistake of every cycle has one fix and the user's line, on a canvas that is told from its namesake", () => {
  const frame = (url) => ({ name: 'start', url, line: 7, column: 1 });
  const stack = [...Array(8).fill(frame('https://a.test/node_modules/engine.js')), frame('https://a.test/app.js')];
  const events = story(
    ...['a', 'b'].map((contextId) => ['contextCreated', { contextId, label: 'canvas', stack }]),
    ...[1, 2].flatMap((cycle) => [
      ['contextLost', { contextId: 'b', cycle, cause: 'gpuReset' }],
      [
        'finding',
        { contextId: 'b', cycle, key: `${cycle}`, code: 'lossNotCancelled', count: 1, stack: [], createdAt: [] },
      ],
    ]),
  );
  const report = reportOf({ events, url: '' });
  expect(report.match(/What to change: .*preventDefault/g)).toHaveLength(1);
  expect(report).toMatch(/On `canvas \(2\)`.*\n\nContext created at:\n\n```text\n.*engine.js.*\n.*app.js:7/);
});

test("the page's text adds no markup, link or mention to the report", () => {
  const plain = structureOf(reportOf(logSaying('x')));
  const piece = fc.constantFrom(
    ...'` ``` ~~~ \\ | * @octocat <img> [a](b) www.a.test # > -'.split(' '),
    ' ',
    '\n',
    '\r\n\n',
  );
  const text = fc.array(piece, { minLength: 1, maxLength: 8 }).map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(text, (words) => void expect(structureOf(reportOf(logSaying(words)))).toEqual(plain)),
    { seed: 1, numRuns: 150 },
  );
});

test('the report carries no secret of a URL and no terminal control character', () => {
  const report = reportOf(logSaying('\u001b[2J\u202e https://user:SECRET@a.test/x?key=SECRET'));
  for (const unwanted of ['SECRET', '\u001b', '\u202e']) expect(report).not.toContain(unwanted);
});

test('the report of a long session stays short and says what it left out', () => {
  const [loss] = story(['contextLost']);
  const events = Array.from({ length: 5000 }, (_, index) => ({ ...loss, seq: index + 1, cycle: index + 1 }));
  const report = reportOf({ events, url: '' });
  expect(report).toContain('And 4,990 more');
  expect(report.length).toBeLessThan(10_000);
});

test('sizes and durations read naturally at their edges', () => {
  expect([0, 1023, 1536, 2 ** 26, -(2 ** 20)].map(formatBytes)).toEqual(['0 B', '1,023 B', '1.5 KB', '64 MB', '-1 MB']);
  expect([0.26, 999.7, 1234, 59_990, 7.2e6].map(formatDuration)).toEqual([
    '0.3 ms',
    '1 s',
    '1.23 s',
    '1 min 0 s',
    '2 h 0 min',
  ]);
});

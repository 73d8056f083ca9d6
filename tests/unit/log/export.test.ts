import { expect, test } from 'vitest';
import { toSessionLog } from '../../../renderer-core/log/export.ts';
import { readLog } from '../../../renderer-core/log/import.ts';
import { scrubText, scrubUrl } from '../../../renderer-core/log/scrub.ts';
import { format1, logSaying, migrated, sample } from './samples.ts';

const exported = ({ url, startedAt, events }, contents) => toSessionLog(url, startedAt, events, contents);

test.each([
  ['https://user:secret@a.test:8080/p/q.js?key=1#frag', 'https://a.test:8080/p/q.js'],
  ['https://me@corp:p@ss@a.test', 'https://a.test'],
  ['https://a.test/#/route?key=1', 'https://a.test/'],
  ['https://a.test/@scope/pkg@1/x.js', 'https://a.test/@scope/pkg@1/x.js'],
  ['https://proxy.test/https://user:secret@a.test/', 'https://proxy.test/https://a.test/'],
  ['blob:https://a.test/5f1c#frag', 'blob:https://a.test/5f1c'],
  ['data:text/javascript;base64,c2VjcmV0', 'data:text/javascript'],
  ['data:,secret', 'data:'],
  ['javascript:secret()', 'javascript:'],
  ['file:///@app/index.html?key=1', 'file:///@app/index.html'],
  ['about:srcdoc#frag', 'about:srcdoc'],
])('the URL %s becomes %s', (url, expected) => {
  expect(scrubUrl(url)).toBe(expected);
});

test.each([
  ['at draw (https://a.test/x.js?v=1:10:5)', 'at draw (https://a.test/x.js:10:5)'],
  ['draw@https://u:p@a.test/x.js#f:10:5', 'draw@https://a.test/x.js:10:5'],
  ["Could not load 'wss://a.test/t?key=1', or /tiles/3?key=2.", "Could not load 'wss://a.test/t', or /tiles/3."],
  ['{"url":"https://a.test/?key=1","status":403}', '{"url":"https://a.test/","status":403}'],
  ['Bad image data:image/png;base64,c2VjcmV0 here', 'Bad image data:image/png here'],
  ['blob:https://a.test/5f1c?key=1 failed', 'blob:https://a.test/5f1c failed'],
])('the text %s becomes %s', (text, expected) => {
  expect(scrubText(text)).toBe(expected);
});

test.each(['canvas#map', 'Is it lost? Yes.', "ERROR: 0:3: '?:' : wrong operand", 'see https://a.test/x.js:1:2).'])(
  'the text %s stays as it is',
  (text) => expect(scrubText(text)).toBe(text),
);

test('an export of a clean log is that log, and shares nothing with it', () => {
  const log = migrated();
  expect(exported(log)).toEqual(log);
  expect(exported(log).events[0]).not.toBe(log.events[0]);
});

test('no field of an export keeps a query, a fragment or credentials', () => {
  const text = JSON.stringify(exported(logSaying('https://user:SECRET@a.test/x?key=SECRET#SECRET')));
  expect(text).toContain('https://a.test/x');
  expect(text).not.toContain('SECRET');
});

test('GLSL that looks like a URL is left alone', () => {
  const source = '//why?\nfloat a = b?c=d:e; /* https://a.test/x*/\n#define X';
  const events = [sample('program', { shaders: [{ stage: 'vertex', source, compiled: true, log: '' }] })];
  expect(toSessionLog('', 0, events).events[0].shaders[0].source).toBe(source);
});

test.each([
  [{ shaderSources: false }, 'gl_Position', 'base64'],
  [{ thumbnails: false }, 'base64', 'gl_Position'],
])('an export with %o leaves out that alone, and still opens', async (contents, absent, present) => {
  const text = JSON.stringify(exported(format1(), contents));
  expect(text).not.toContain(absent);
  expect(text).toContain(present);
  expect((await readLog(new Blob([text]))).events).toHaveLength(format1().events.length);
});

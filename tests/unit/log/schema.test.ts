import * as v from 'valibot';
import { expect, test } from 'vitest';
import { LIMITS } from '../../../renderer-core/log/limits.ts';
import { eventSchema } from '../../../renderer-core/log/schema.ts';
import { format1, sample } from './samples.ts';

test('every event of the fixture passes unchanged', () => {
  for (const event of format1().events) expect(v.parse(eventSchema, event)).toEqual(event);
});

test.each([
  ['a remote image', 'https://example.test/pixel.png'],
  ['an SVG', 'data:image/svg+xml;base64,PHN2Zy8+'],
  ['a script', 'javascript:alert(1)'],
  ['a PNG followed by markup', 'data:image/png;base64,AAAA" onerror="x'],
  ['a PNG followed by a line break', 'data:image/png;base64,AAAA\n'],
])('a thumbnail cannot be %s', (_, before) => {
  expect(v.is(eventSchema, sample('verdict', { before }))).toBe(false);
});

test.each([
  ['an unknown type', sample('realm', { type: 'constructor' })],
  ['an unknown finding code', sample('finding', { code: '__proto__' })],
  ['a time that no date has', sample('realm', { time: 1e16 })],
  ['a fractional sequence number', sample('realm', { seq: 1.5 })],
  ['negative bytes', sample('memory', { memUsed: -1 })],
  ['infinite bytes', sample('memory', { memUsed: Infinity })],
  ['bytes that are not a number', sample('memory', { memUsed: Number.NaN })],
  [
    'too many stack frames',
    sample('finding', { stack: Array(LIMITS.stackFrames + 1).fill(sample('program').stack[0]) }),
  ],
])('an event is refused for %s', (_, event) => {
  expect(v.is(eventSchema, event)).toBe(false);
});

test('a text may be as long as its limit and no longer', () => {
  const withLabel = (length) => v.is(eventSchema, sample('contextCreated', { label: 'x'.repeat(length) }));
  expect([withLabel(LIMITS.label), withLabel(LIMITS.label + 1)]).toEqual([true, false]);
});

test('unknown fields and keys that name prototypes are dropped', () => {
  const errors = JSON.parse('{"__proto__":1,"INVALID_VALUE":2}');
  const parsed = v.parse(eventSchema, sample('errorsFolded', { errors, extra: true }));
  expect(Object.keys(parsed.errors)).toEqual(['INVALID_VALUE']);
  expect(parsed).not.toHaveProperty('extra');
});

import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { readLog } from '../../../renderer-core/log/import.ts';
import { LIMITS } from '../../../renderer-core/log/limits.ts';
import { outcomeOf } from '../../../renderer-core/log/outcome.ts';
import { reduce } from '../../../renderer-core/log/reducer.ts';
import { cyclesOf, labelOf } from '../../../renderer-core/log/select.ts';
import { format1, format1Text, logSaying, migrated, sample } from './samples.ts';

const read = (contents) => readLog(new Blob([contents]));
const changed = (fields) => JSON.stringify({ ...format1(), ...fields });

test('a format version 1 log is migrated with every event whole', async () => {
  expect(await read(format1Text)).toEqual(migrated());
  expect(await read(JSON.stringify(migrated()))).toEqual(migrated());
});

test('a format version 1 log opens and tells the same story', async () => {
  const cycles = cyclesOf(reduce((await read(format1Text)).events));
  expect(
    cycles.map((cycle) => [
      labelOf(cycle.context),
      cycle.diagnosis.cause,
      outcomeOf(cycle).status,
      outcomeOf(cycle).by,
    ]),
  ).toEqual([
    ['canvas', 'deliberate', 'released', null],
    ['canvas#globe', 'gpuSwitch', 'partly', 'page'],
    ['canvas.minimap', 'gpuSwitch', 'recovered', 'layer'],
    ['canvas.minimap', 'evicted', 'lost', null],
    ['canvas#globe', 'gpuReset', 'failed', null],
  ]);
});

const sortKeys = (_, value) =>
  value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value;

test.each([
  ['with a byte-order mark', `\ufeff${format1Text}`],
  ['with CRLF', format1Text.replaceAll('\n', '\r\n')],
  ['on one line', JSON.stringify(format1())],
  ['with tabs and sorted keys', JSON.stringify(format1(), sortKeys, '\t')],
  ['with escaped slashes', format1Text.replaceAll('/', '\\/')],
  ['with a field of a later release', changed({ note: 'x' })],
])('a log saved again %s opens unchanged', async (_, text) => {
  expect(await read(text)).toEqual(migrated());
});

test.each([
  ['an empty file', ' \n', /empty/],
  ['a web page', '<!doctype html>', /not a GPU Vitals log/],
  ["another tool's JSON", '{"log":{"version":"1.2"}}', /not a GPU Vitals log/],
  ['a bare list of events', JSON.stringify(format1().events), /not a GPU Vitals log/],
  ['a compressed log', gzipSync(format1Text), /not UTF-8/],
  ['a log in UTF-16', Buffer.from(`\ufeff${format1Text}`, 'utf16le'), /not UTF-8/],
  ['a newer log', changed({ formatVersion: 3, events: {} }), /format version 3.*Update/],
  ['a log without a version', changed({ formatVersion: undefined }), /formatVersion: it is missing/],
  ['a wrong value', changed({ events: [sample('memory', { memUsed: 'x' })] }), /events\.0\.memUsed.*number/],
  [
    'too many events',
    changed({ events: Array(LIMITS.events + 1).fill(0) }),
    /1,000,001 events; the limit is 1,000,000/,
  ],
  [
    'deep nesting',
    changed({ events: 0 }).replace(':0}', `:${'['.repeat(1e5)}${']'.repeat(1e5)}}`),
    /damaged at events\.0/,
  ],
])('%s is refused with its cause', async (_, contents, message) => {
  await expect(read(contents)).rejects.toThrow(message);
});

test('a log cut anywhere after its first line, even inside a character, is called cut short', async () => {
  const bytes = Buffer.from(JSON.stringify(logSaying('地図'.repeat(20))));
  for (let length = 30; length < bytes.length; length += 97) {
    await expect(read(bytes.subarray(0, length))).rejects.toThrow(/cut short/);
  }
});

test('an oversized file is refused without being read', async () => {
  await expect(readLog({ size: 300 * 2 ** 20 })).rejects.toThrow('too large: 300 MB, and the limit is 256 MB');
});

test('a refusal does not repeat a huge value', async () => {
  const error = await read(changed({ startedAt: 'x'.repeat(1e6) })).catch((error) => error);
  expect(error.message).toMatch(/^The log is damaged at startedAt.{1,200}$/);
});

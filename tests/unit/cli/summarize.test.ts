import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { toJsonSchema } from '@valibot/to-json-schema';
import { afterAll, expect, test } from 'vitest';
import { summaryPage } from '../../../cli/summarize/html.tsx';
import { summarize } from '../../../cli/summarize/summarize.ts';
import { MAX_GROUPS } from '../../../cli/summarize/tally.ts';
import { summaryText } from '../../../cli/summarize/text.ts';
import { reportSchema } from '../../../renderer-core/log/fleet/schema.ts';
import { FORMAT_1_PATH, format1, sample } from '../log/samples.ts';
import { incident, jsonLines, visit } from './reports.ts';

const folder = mkdtempSync(path.join(tmpdir(), 'gpu-vitals-summarize-'));
afterAll(() => rmSync(folder, { recursive: true }));

let saved = 0;
function save(contents) {
  const file = path.join(folder, `${++saved}.jsonl`);
  writeFileSync(file, contents);
  return file;
}
const summaryOf = (...contents) => summarize(contents.map(save));
const shares = (rows) => rows.map(({ name, incidentShare, recoveredShare }) => [name, incidentShare, recoveredShare]);

const ADRENO = { gpu: 'Adreno™ 610', release: '1.1', browser: 'Firefox 150' };
/** Ten visits. One on Mali has three incidents, and one on Adreno has one. */
const FLEET = [
  incident({ nth: 3, cause: 'outOfMemory', outcome: 'failed', recoveredBy: null }),
  ...Array(8).fill(visit()),
  incident(),
  incident({ nth: 2, nthOfCause: 2, recoveredBy: 'page' }),
  ...Array(2).fill(visit(ADRENO)),
  incident({ ...ADRENO, outcome: 'restored', recoveredBy: 'page' }),
];

test('the published JSON Schema is current (npm run log-schema writes it)', async () => {
  const schema = {
    title: 'GPU Vitals report, format version 1',
    ...toJsonSchema(reportSchema, { target: 'draft-2020-12' }),
  };
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot('../../../docs/report.schema.json');
});

test('a visit with several incidents counts once, in the total and under each cause', async () => {
  const summary = await summaryOf(jsonLines(FLEET));
  expect(summary.total).toMatchObject({ visits: 10, visitsWithIncident: 2, incidents: 4, recoveredByLayer: 1 });
  expect(shares(summary.byGpu)).toEqual([
    ['Mali-G52', 1 / 8, 2 / 3],
    ['Adreno™ 610', 1 / 2, 0],
  ]);
  expect(shares(summary.byCause)).toEqual([
    ['gpuReset', 2 / 10, 2 / 3],
    ['outOfMemory', 1 / 10, 0],
  ]);
  expect(summary.byBrowser.map(({ name }) => name)).toEqual(['Chrome 140, Android', 'Firefox 150, Android']);
  expect(summary.byRelease.map(({ name }) => name)).toEqual(['1.0', '1.1']);

  const text = summaryText(summary);
  expect(text).toContain('2 of 10 visits had an incident (20%).');
  expect(text).toContain('2 of 4 incidents recovered (50%): 1 by GPU Vitals, 1 by the page.');
  expect(text).toMatch(/ 8 +12\.5% +3 +66\.7% +0% +Mali-G52/);
});

test.for([
  ['gzip', gzipSync(jsonLines(FLEET))],
  ['two gzip members', Buffer.concat([gzipSync(jsonLines(FLEET.slice(0, 5))), gzipSync(jsonLines(FLEET.slice(5)))])],
  ['a byte order mark, CRLF and empty lines', `\ufeff${jsonLines(FLEET).replaceAll('\n', '\r\n\r\n')}`],
  ['no last line break', jsonLines(FLEET).trim()],
  ['batches', jsonLines([FLEET.slice(0, 5), FLEET.slice(5)])],
  ['an indented array', JSON.stringify(FLEET, null, 2)],
  ['indented reports', FLEET.map((report) => JSON.stringify(report, null, '\t')).join('\n')],
  ["a server's own fields", jsonLines(FLEET.map((report) => ({ country: 'NZ', ...report })))],
])('%s gives the same summary', async ([, contents]) => {
  expect(await summaryOf(contents)).toEqual(await summaryOf(jsonLines(FLEET)));
});

test('lines and characters that straddle two reads are whole', async () => {
  const { byGpu, badLines } = await summaryOf(jsonLines(Array(3000).fill(visit({ gpu: '™'.repeat(199) }))));
  expect([badLines.count, byGpu.length, byGpu[0].visits]).toEqual([0, 1, 3000]);
});

test.for([
  ['{"format":"gpu-vitals-rep', 'not JSON'],
  ['{', 'not JSON'],
  ['null', 'neither a report nor a session log'],
  [JSON.stringify(visit({ formatVersion: 2 })), 'newer format'],
  [JSON.stringify(visit({ formatVersion: { valueOf: 1, toString: 1 } })), 'wrong at formatVersion'],
  [JSON.stringify(incident({ outcome: 'fine' })), 'wrong at outcome'],
  [JSON.stringify(incident({ nth: undefined })), 'wrong at nth: it is missing'],
  [JSON.stringify({ ...format1(), events: [{}] }), 'session log is wrong at events.0'],
])('a bad line is counted and named, and the rest are read: %#', async ([line, reason]) => {
  const files = [save(jsonLines(FLEET)), save(`${jsonLines([visit()])}\n${line}\n${jsonLines([visit()])}?\n`)];
  const summary = await summarize(files);
  expect(summary.total.visits).toBe(12);
  expect(summary.badLines).toEqual({
    count: 2,
    first: { file: files[1], line: 3, reason: expect.stringContaining(reason) },
  });
  for (const output of [summaryText, summaryPage])
    expect(output(summary)).toContain(`2 bad lines. The first is ${files[1]}:3`);
});

test('a gzip file that breaks off gives what it has, and the next file is read', async () => {
  const packed = gzipSync(jsonLines(Array.from({ length: 5000 }, (_, index) => visit({ visitId: `${index}` }))));
  const { total, badLines } = await summaryOf(packed.subarray(0, -200), jsonLines([incident()]));
  expect(total.visits).toBeGreaterThan(4000);
  expect(total.incidents).toBe(1);
  expect(badLines).toMatchObject({
    count: 1,
    first: { line: total.visits + 1, reason: expect.stringContaining('unexpected end') },
  });
});

test('a missing file or a folder is refused before anything is read', async () => {
  await expect(summarize([save(''), 'absent.jsonl'])).rejects.toThrow('There is no file "absent.jsonl"');
  await expect(summarize([folder])).rejects.toThrow('is a folder');
});

test('names past the limit are added up, not lost', async () => {
  const reports = Array.from({ length: MAX_GROUPS + 50 }, (_, index) => visit({ release: `${index}` }));
  const summary = await summaryOf(jsonLines(reports));
  expect(summary.byRelease.at(-1)).toMatchObject({ name: '(others)', visits: 50 });
  expect(summaryText(summary)).toMatch(/10,035 .* \(others\)/);
});

test('incidents without their visits give no share, and a warning', async () => {
  const summary = await summaryOf(jsonLines([incident()]));
  expect(summary.total.incidentShare).toBeNull();
  expect(summaryText(summary)).toContain("Send the reports of kind 'visit' too");
});

test("a report's text stays text", async () => {
  const text = '\n::error::\x1b[2J##[error]<script>\u202e';
  const summary = await summaryOf(jsonLines([visit({ gpu: text, release: '__proto__', browser: text })]));
  expect(summaryText(summary)).not.toMatch(/^\s*::|\p{Bidi_Control}|##\[|[^\P{Cc}\n]/mu);
  expect(summaryPage(summary)).not.toContain('<script');
  expect(summary.byRelease[0]).toMatchObject({ name: '__proto__', visits: 1 });
});

test('a session log of format 1 is read', async () => {
  const { logs, badLines, total } = await summarize([FORMAT_1_PATH]);
  expect({ logs, bad: badLines.count, visits: total.visits }).toEqual({ logs: 1, bad: 0, visits: 1 });
  expect(total.incidents).toBeGreaterThan(0);
});

test('a log gives one visit for each load and one incident for each crash, however often it was uploaded', async () => {
  let seq = 0;
  const at = (time, realm, type, fields) => sample(type, { realm, seq: ++seq, time, cycle: 1, ...fields });
  const crash = (realm, contextId, verdict) => [
    at(5000, realm, 'contextLost', { contextId, cause: 'gpuReset' }),
    at(6000, realm, 'verdict', { contextId, verdict, recoveredBy: 'page', resources: [], before: undefined }),
  ];
  const first = [
    at(0, 'a', 'realm', { kind: 'page' }),
    at(1, 'a', 'contextCreated', { contextId: 'probe', label: 'canvas' }),
    at(2, 'a', 'contextCreated', { contextId: 'map', label: 'canvas#map' }),
    at(3, 'w', 'realm', { kind: 'worker' }),
    at(4, 'w', 'contextCreated', { contextId: 'chart', label: 'OffscreenCanvas' }),
    at(5, 'w', 'program', { contextId: 'chart' }),
    ...crash('a', 'probe', 'unknown'),
    ...crash('a', 'map', 'recovered'),
    ...crash('w', 'chart', 'recovered'),
    at(20_000, 'a', 'contextLost', { contextId: 'map', cycle: 2, cause: 'deliberate' }),
  ];
  const second = [
    at(30_000, 'b', 'realm', { kind: 'page' }),
    at(30_001, 'b', 'contextCreated', { label: 'canvas#map' }),
  ];
  const uploads = [first, [...first, ...second]].map((events) => ({ ...format1(), events }));
  const { total, logs } = await summaryOf(jsonLines(uploads));
  expect({ logs, ...total }).toMatchObject({ logs: 2, visits: 2, incidents: 1, recoveredShare: 1 });
});

test('a time in seconds is read as such, and one from a clock that was never set dates nothing', async () => {
  const day = Date.UTC(2026, 0, 5);
  const times = [day / 1000, 90_000];
  expect(await summaryOf(jsonLines(times.map((time) => visit({ time }))))).toMatchObject({
    reports: 2,
    from: day,
    to: day,
  });
  expect(await summaryOf(jsonLines([visit({ time: 90_000 })]))).toMatchObject({ reports: 1, from: null, to: null });
});

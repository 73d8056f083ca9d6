import * as v from 'valibot';
import { expect, test } from 'vitest';
import { describeBrowser } from '../../../renderer-core/log/fleet/browser.ts';
import { createReporter } from '../../../renderer-core/log/fleet/reporter.ts';
import { reportSchema } from '../../../renderer-core/log/fleet/schema.ts';

const gpu = (renderer) => ({ gpu: { renderer } });

/** A visit with the contexts `a` and `b` in use, and one `probe`. */
function visit({ judges = true, text } = {}) {
  const inUse = new Set(['a', 'b']);
  const reporter = createReporter({
    visitId: 'v',
    userAgent: `SamsungBrowser/${'9'.repeat(99)} Windows`,
    settings: { release: text },
    isInUse: (id) => inUse.has(id),
    judges: () => judges,
  });
  const at = (time, type, contextId, fields) =>
    reporter.add({ time, type, contextId, ...(type !== 'outOfMemory' && { cycle: 1 }), ...fields });
  const create = (time, id, label = text ?? `canvas#${id}`) =>
    at(time, 'contextCreated', id, { api: 'webgl', mode: 'protect', label, ...gpu(text ?? 'First') });
  for (const id of ['probe', 'a', 'b']) create(0, id);
  const take = (...args) => reporter.take(...args).map((report) => v.parse(reportSchema, report));
  expect(take(0)).toMatchObject([{ kind: 'visit' }]);
  return {
    ...reporter,
    inUse,
    at,
    take,
    create,
    lose: (time, id, fields) => at(time, 'contextLost', id, { cause: 'gpuReset', ...fields }),
    restore: (time, id, fields) =>
      at(time, 'contextRestored', id, { recoveredBy: 'layer', outageMs: 1000, ...gpu('First'), ...fields }),
    judge: (time, id, verdict, fields) => at(time, 'verdict', id, { verdict, recoveredBy: 'layer', ...fields }),
  };
}

test('twenty crashes are twenty incidents, whatever probes and disposals go with them', () => {
  const { lose, restore, judge, take } = visit();
  const reports = [];
  for (let cycle = 1; cycle <= 20; cycle++) {
    const time = cycle * 1500;
    for (const id of ['probe', 'a', 'b']) lose(time, id, { cycle });
    for (const id of ['a', 'b']) restore(time + 1000, id, { cycle });
    for (const id of ['a', 'b']) judge(time + 1200, id, 'recovered', { cycle, firstGoodFrameMs: id === 'a' ? 20 : 50 });
    reports.push(...take(time + 1300));
  }
  lose(40_000, 'a', { cycle: 21, cause: 'deliberate' });
  lose(50_000, 'probe', { cycle: 21, cause: 'evicted' });
  reports.push(...take(99_000));
  expect(reports).toMatchObject(
    Array.from({ length: 20 }, (_, index) => ({
      nth: index + 1,
      outcome: 'recovered',
      contextsLost: 2,
      recoveryMs: 1050,
    })),
  );
  expect(take(100_000, true)).toEqual([]);
});

test('the context that fared worst speaks, once its verdict can no longer improve', () => {
  const { lose, restore, judge, take } = visit();
  for (const id of ['a', 'b']) lose(0, id);
  restore(1000, 'a');
  judge(1100, 'a', 'recovered');
  restore(1000, 'b', { recoveredBy: 'page' });
  judge(3000, 'b', 'failed', { recoveredBy: 'page' });
  expect(take(9000)).toEqual([]);
  judge(9000, 'b', 'partly', { recoveredBy: 'page' });
  expect(take(24_000)).toMatchObject([{ outcome: 'partly', recoveredBy: 'page', label: 'canvas#b', recoveryMs: null }]);
});

test("a hand-over takes back the layer's claim", () => {
  const { at, lose, restore, judge, take } = visit();
  lose(0, 'a');
  restore(1000, 'a');
  judge(1100, 'a', 'recovered');
  at(1200, 'handOver', 'a');
  expect(take(5000)).toEqual([]);
  expect(take(5000, true)).toMatchObject([{ outcome: 'interrupted', recoveredBy: null }]);
});

test('an incident names the GPU that was lost, and the cause that was learnt last', () => {
  const { at, lose, restore, take } = visit({ judges: false });
  lose(0, 'a');
  restore(1000, 'a', gpu('Second'));
  at(1000, 'causeRevised', 'a', { cause: 'gpuSwitch' });
  lose(9000, 'a', { cycle: 2 });
  expect(take(9000)).toMatchObject([{ gpu: 'First', cause: 'gpuSwitch', outcome: 'restored', memUsed: null }]);
  expect(take(24_000)).toMatchObject([{ gpu: 'Second', outcome: 'failed', nth: 2, nthOfCause: 1 }]);
});

test('running out of memory is one incident, with or without a loss', () => {
  const { at, lose, take } = visit();
  at(0, 'outOfMemory', 'a', { memUsed: 100 });
  expect(take(3000)).toMatchObject([{ cause: 'outOfMemory', outcome: 'survived', contextsLost: 0, memUsed: 100 }]);
  at(5000, 'memory', 'b', { memUsed: 5 });
  at(9000, 'outOfMemory', 'a', { memUsed: 200 });
  for (const id of ['b', 'a']) lose(9001, id);
  expect(take(30_000)).toMatchObject([{ cause: 'outOfMemory', contextsLost: 2, memUsed: 205, nthOfCause: 2 }]);
});

test('a canvas that is removed while lost has not failed, and one that is replaced is back', () => {
  const { inUse, create, lose, take } = visit({ judges: false });
  lose(0, 'a');
  inUse.delete('a');
  expect(take(20_000)).toMatchObject([{ outcome: 'interrupted' }]);
  lose(30_000, 'b');
  inUse.delete('b');
  create(31_400, 'c', 'canvas#b');
  expect(take(50_000)).toMatchObject([{ outcome: 'restored', recoveredBy: 'page', recoveryMs: 1400 }]);
});

test('time spent hidden is not held against a lost context', () => {
  const { lose, restore, judge, postpone, take } = visit();
  lose(0, 'a');
  postpone(60_000);
  expect(take(60_000)).toEqual([]);
  restore(61_000, 'a');
  judge(61_100, 'a', 'recovered');
  expect(take(61_100)).toMatchObject([{ outcome: 'recovered' }]);
});

test.for(['\u0001', '\ud800', '語', '😀', '"'])('a report stays under 2 KB when its texts are all %j', (character) => {
  const { lose, take } = visit({ text: character.repeat(5000) });
  lose(8.64e15, 'a');
  expect(Buffer.byteLength(JSON.stringify(take(0, true)[0]))).toBeLessThan(2000);
});

test("a URL in a report's text loses its secrets", () => {
  const { lose, take } = visit({ text: 'canvas#https://me:secret@a.test/map?key=secret' });
  lose(0, 'a');
  expect(JSON.stringify(take(0, true))).not.toContain('secret');
});

test.for([
  [
    '(Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/140.0.0.0 Safari/537.36 Edg/139.0.0.0',
    'Edge 139',
    'Windows',
  ],
  ['(Linux; Android 10; K) AppleWebKit/537.36 SamsungBrowser/28.0 Chrome/130.0.0.0 Mobile', 'Samsung 28', 'Android'],
  ['(Linux; Android 13; wv) AppleWebKit/537.36 Version/4.0 Chrome/138.0.0.0 Mobile', 'Chrome 138', 'Android'],
  ['(iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 Version/18.5 Safari/604.1', 'Safari 18', 'iOS'],
  ['(iPad; CPU OS 18_5 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148', 'WebKit 605', 'iOS'],
  ['(X11; Linux x86_64; rv:150.0) Gecko/20100101 Firefox/150.0', 'Firefox 150', 'Linux'],
  ['(Web0S; Linux/SmartTV) AppleWebKit/537.36 Chrome/79.0.3945.79', 'Chrome 79', 'webOS'],
  ['', '', ''],
])('%s', ([userAgent, browser, os]) => expect(describeBrowser(userAgent)).toEqual({ browser, os }));

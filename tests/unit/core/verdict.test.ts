import { expect, test } from 'vitest';
import { judge } from '../../../renderer-core/diagnosis/judge.ts';
import { conclude, delayVerdict, judged } from '../../../renderer-core/diagnosis/verdicts.ts';
import { noteRestored, noticeLoss } from '../../../renderer-core/lifecycle/losses.ts';
import { timing } from '../../../renderer-core/platform/timing.ts';
import { world } from './support.ts';

test.each([
  ['nothing seen is no recovery', [], 'unknown'],
  ['a hidden page is not blamed for not drawing', ['unobservable', 'notDrawing'], 'unknown'],
  ['the same picture does not excuse a dead loop', ['notDrawing', 'samePicture'], 'failed'],
  ['nor a blank canvas that should show it', ['screenBlank', 'samePicture'], 'failed'],
  ['the same picture outweighs missing objects', ['samePicture', 'contentMissing'], 'recovered'],
  ['a merely similar one does not', ['contentMissing', 'similarPicture'], 'partly'],
  ['a blank canvas is worse than partly', ['blank', 'contentMissing'], 'failed'],
  ['a similar picture settles a doubt', ['similarPicture', 'doubt'], 'recovered'],
  ['a doubt is never a recovery', ['doubt', 'nothingWrong'], 'unknown'],
])('%s', (_, seen, verdict) => {
  const judgement = judge(Object.fromEntries(seen.map((name) => [name, name])));
  expect(judgement).toMatchObject({ verdict, reason: seen[0] ?? 'Nothing was seen.' });
});

test('a GPU that the page no longer wants cannot fail, but can still be partly wrong', () => {
  expect(judge({ notRestored: 'gone', unwanted: 'removed' })).toMatchObject({ verdict: 'unknown', reason: 'removed' });
  expect(judge({ contentMissing: 'a texture', unwanted: 'removed' }).verdict).toBe('partly');
});

test('a verdict counts every resource, lists the worst 200, and waits for what a feature adds', async () => {
  const { gpu, host, eventsOf } = world();
  noticeLoss(gpu);
  noteRestored(gpu, gpu.cycle, timing.now());
  const added = Promise.resolve();
  judged.on(host, (_gpu, _cycle, report) => delayVerdict(report, added));
  const rows = Array.from({ length: 300 }, (_, id) => ({ id, bytes: 1, state: id === 299 ? 'missing' : 'exact' }));
  conclude(gpu, gpu.cycle, judge({ contentMissing: 'one' }), rows);
  expect(eventsOf('verdict')).toEqual([]);
  await added;
  const [{ counts, resources, recoveredBy }] = eventsOf('verdict');
  expect([counts.exact, counts.missing, resources.length, resources[0].id, recoveredBy]).toEqual([
    299,
    1,
    200,
    299,
    'layer',
  ]);
});

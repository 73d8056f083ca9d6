import { expect, pixelAt } from '../support/test.ts';
import { casesOf } from './support.ts';

const check = casesOf('verdicts', { mode: 'observe' });
const png = (url) => Buffer.from(url.split(',')[1], 'base64');

check(
  'still',
  'a still page that rebuilds is recovered, with equal thumbnails the right way up',
  ({ events, codes }) => {
    const [report] = events('verdict');
    expect(report).toMatchObject({ verdict: 'recovered', recoveredBy: 'page', difference: 0, counts: { missing: 0 } });
    expect(report.resources.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['texture', 'buffer', 'program']));
    expect(pixelAt(png(report.before), 20, 8)).toEqual([255, 255, 0, 255]);
    expect(pixelAt(png(report.after), 20, 24)).toEqual([255, 0, 0, 255]);
    expect(codes).toEqual([]);
  },
);

const RECOVERS = {
  steady: ['a loop that draws one picture', 1],
  moving: ['an animation, three times in a row', 3],
  testsItself: ['a page that loses and restores its own context', 1],
  drawsForTwo: ['a canvas that draws for two others, in another order than before', 1],
  changesColour: ['a canvas that only changes colour', 1],
  fullScreenPass: ['a target that is overdrawn but never cleared', 1],
  movedJustBefore: ['a still page whose last frame was missed', 1],
};
for (const [name, [page, cycles]] of Object.entries(RECOVERS)) {
  check(name, `recovered, with no finding: ${page}`, ({ verdicts, codes }) => {
    expect(verdicts).toEqual(Array(cycles).fill('recovered'));
    expect(codes).toEqual([]);
  });
}

const OTHERS = {
  stillWithHole: ['a hole stays a hole in the next cycle', ['partly', 'partly']],
  holeMuchLater: ['and stays one however late that cycle comes', ['partly', 'partly']],
  movingUpsideDown: ['a change far beyond the motion of an animation is never recovered', ['unknown']],
  blankAfterwards: ['a canvas that draws and stays blank has failed', ['failed']],
  movingWithHole: ['a hole in an animation is found without pixels', ['partly']],
  scissorStrokes: ['a painting on the canvas itself that starts again is partly recovered', ['partly']],
  addedJustBefore: ['a picture older than the last program does not vouch for a recovery without it', ['partly']],
  stillUpsideDown: ['a wrong still picture is found by its pixels alone', ['partly']],
  stillNeverRedrawn: ['a still page that rebuilds but does not draw has failed', ['failed']],
  movingWithoutBlending: ['an animation that lost some state cannot be told', ['unknown']],
  verySlow: ['a recovery that comes after its verdict replaces it', ['failed', 'recovered']],
  replacesCanvas: ['a canvas that the page replaces is not called a failure', ['unknown']],
  lostAgainAtOnce: ['a cycle cut short by another still gets a verdict', ['unknown', 'failed']],
};
for (const [name, [title, expected]] of Object.entries(OTHERS)) {
  check(name, title, ({ verdicts }) => expect(verdicts).toEqual(expected));
}

check('forgetsExtension', 'an extension that was not asked for again is named', ({ findings }) => {
  expect(findings('deadExtension')).toMatchObject([{ detail: expect.stringContaining('OES_texture_float') }]);
});

const HEALTHY = {
  parked: ['parks a context that is out of view', ['unknown']],
  replacesWithoutCancelling: ['drops its lost canvas', ['unknown']],
  readsWithoutWaiting: ['reads into a buffer and polls a fence', []],
};
for (const [name, [page, expected]] of Object.entries(HEALTHY)) {
  check(name, `no alarm for a page that ${page}`, ({ verdicts, codes }) =>
    expect([verdicts, codes]).toEqual([expected, []]),
  );
}

check('withProbe', 'a context that only asked about the GPU raises no alarm', ({ verdicts, codes }) => {
  expect(verdicts.sort()).toEqual(['recovered', 'unknown']);
  expect(codes).toEqual([]);
});

check('slow', 'a slow recovery is waited for, and timed to its first good frame', ({ events }) => {
  expect(events('verdict')).toMatchObject([{ verdict: 'recovered' }]);
  expect(events('verdict')[0].firstGoodFrameMs).toBeGreaterThanOrEqual(690);
});

check('neverRestored', 'a context that never comes back has failed, by nobody, and keeps its picture', ({ result }) => {
  expect(result).toMatchObject([
    {
      verdict: 'failed',
      recoveredBy: null,
      reason: expect.stringContaining('simulated fault'),
      before: expect.stringContaining('image/png'),
    },
  ]);
  expect(result[0].after).toBeUndefined();
});

check('worker', 'a verdict in a worker has its thumbnails', ({ result: [report] }) => {
  expect(report.verdict).toBe('recovered');
  for (const url of [report.before, report.after]) expect(pixelAt(png(url), 5, 5)).toEqual([255, 0, 0, 255]);
});

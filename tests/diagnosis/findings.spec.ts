import { expect } from '../support/test.ts';
import { callerOf, casesOf } from './support.ts';

const check = casesOf('findings', { mode: 'observe' });

check(
  'noListeners',
  'an uncancelled loss is named, and a later exception is filed under its cycle',
  ({ verdicts, findings }) => {
    expect(verdicts).toEqual(['failed']);
    expect(findings('lossNotCancelled')).toMatchObject([{ cycle: 1 }]);
    const [exception] = findings('exceptionDuringCycle');
    expect(exception).toMatchObject({ cycle: 1, detail: expect.stringContaining('did not compile') });
    expect(exception.stack.map(({ name }) => name)).toContain('buildSecondProgram');
  },
);

check('pleaseReload', 'a page that rebuilds nothing is restored but not recovered', ({ events, codes }) => {
  expect(events('verdict')).toMatchObject([{ verdict: 'failed', recoveredBy: 'page' }]);
  expect(codes).toEqual(['nothingRebuilt']);
});

check('drawsWithOldObjects', 'objects that are rebuilt and still old are counted by kind', ({ events, findings }) => {
  expect(events('verdict')).toMatchObject([{ verdict: 'failed', counts: { missing: 3, redrawn: 1 } }]);
  expect(findings('nothingRebuilt')[0].detail).toBe(
    'Rebuilt: nothing. Still used from before the loss: 1 program, 1 buffer, 1 texture.',
  );
});

check(
  'handlerThrows',
  "a loss handler's exception is filed with its stack and without its URL's query",
  ({ findings }) => {
    const [exception] = findings('exceptionDuringCycle');
    expect(exception).toMatchObject({
      cycle: 1,
      count: 1,
      detail: 'Uncaught Error: broken at https://example.test/app.js',
    });
    expect(callerOf(exception)).toBe('brokenHandler');
  },
);

check(
  'restoresInsideHandler',
  'a hasty restore and a late request for the extension are named with their callers',
  ({ findings }) => {
    expect(findings('restoreInsideHandler').map(callerOf)).toEqual([expect.stringContaining('hasty')]);
    expect(findings('restoreInsideHandler')[0].count).toBe(1);
    expect(findings('loseExtensionRequestedLate').map(callerOf)).toEqual(['late']);
  },
);

check(
  'renderedOnce',
  'a target rendered once is named before the loss, and when sampled empty after it',
  ({ events, findings, verdicts }) => {
    expect(findings('gpuOnlyContent')).toHaveLength(1);
    expect(events('finding')[0].seq).toBeLessThan(events('contextLost')[0].seq);
    expect(findings('sampledWhileEmpty')).toMatchObject([
      { cycle: 1, detail: expect.stringMatching(/32x32 2D texture #\d+ is sampled/) },
    ]);
    expect(findings('sampledWhileEmpty')[0].createdAt[0].name).toBe('texture');
    expect(verdicts).toEqual(['partly']);
  },
);

for (const [name, pace] of Object.entries({ strokes: 'at full rate', slowStrokes: 'when frames are slow' })) {
  check(name, `strokes that built up in a target are reported lost ${pace}`, ({ codes, verdicts }) => {
    expect(codes).toEqual(['accumulatedContentLost']);
    expect(verdicts).toEqual(['partly']);
  });
}

check('samplersSetOnce', 'uniforms that were not set again are listed', ({ findings, verdicts }) => {
  expect(findings('uniformsDiffer')).toMatchObject([{ detail: expect.stringMatching(/setting second \(was 1\)\.$/) }]);
  expect(verdicts).toEqual(['partly']);
});

check('emptiedRegistry', 'each cycle has its own verdict', ({ verdicts }) => {
  expect(verdicts).toEqual(['recovered', 'failed']);
});

check(
  'staleBindings',
  'each stale object has one row, with where it was made, its first use and a count',
  ({ events, findings }) => {
    const rows = findings('staleObject');
    expect(rows.map(({ createdAt }) => createdAt[0].name)).toEqual(['vertices', 'texture']);
    expect(rows.map(callerOf)).toEqual(['drawQuad', 'drawQuad']);
    expect(rows[0].count).toBeGreaterThan(10);
    expect(events('finding').filter(({ key }) => key === rows[0].key).length, 'events for a row').toBeLessThan(8);
    expect(findings('partlyRebuilt')[0].detail).toContain('Still used from before the loss: 1 buffer, 1 texture.');
  },
);

check('deletesOldObjects', 'deleting old objects is harmless', ({ codes, findings, verdicts }) => {
  expect(codes).toEqual(['staleDelete']);
  expect(findings('staleDelete')[0].count).toBe(3);
  expect(verdicts).toEqual(['recovered']);
});

check('keepsExtension', 'calls on a dead extension object are named', ({ findings }) => {
  expect(findings('deadExtension')).toMatchObject([{ detail: expect.stringContaining('vertexAttribDivisorANGLE') }]);
});

check('weakerGpu', 'a weaker GPU is described, with what no longer fits', ({ findings }) => {
  expect(findings('weakerGpu')[0].detail).toMatch(
    /^MAX_TEXTURE_SIZE fell from \d+ to 256; OES_texture_float is gone\. No longer fitting \(1\): 512x512 2D texture\.$/,
  );
});

check('lostBeforeStatus', 'a status read during the loss is put down to the loss', ({ findings, events }) => {
  expect(findings('statusReadWhileLost').map(callerOf)).toEqual(['readStatus']);
  expect(events('program').filter(({ state }) => state === 'failed')).toEqual([]);
});

check('createdWhileLost', 'an object made during the loss is named once it is used', ({ findings }) => {
  expect(findings('createdWhileLost')).toHaveLength(1);
  expect(findings('staleObject')).toEqual([]);
});

check('lostAtStartUp', 'a loss before the first frame is a loss during start-up', ({ result, findings }) => {
  expect(result).toEqual([null, null]);
  expect(findings('lostDuringStartUp')).toMatchObject([{ count: 2 }]);
});

check(
  'cleanUpAfterRemount',
  'a deliberate loss of a canvas still in use names its caller',
  ({ events, findings, codes }) => {
    expect(events('contextLost')).toMatchObject([{ cause: 'deliberate', certain: true }]);
    expect(findings('deliberateLossStillInUse').map(callerOf)).toEqual(['delayedCleanUp']);
    expect(codes).not.toContain('lossNotCancelled');
  },
);

check('plainDisposal', 'plain disposal raises no alarm', ({ codes, verdicts }) => {
  expect(codes).toEqual([]);
  expect(verdicts).toEqual(['unknown']);
});

check('errorCheckAfterEachQuad', 'time spent in blocking calls is reported', ({ findings }) => {
  expect(findings('blockingCalls')).toMatchObject([
    { detail: expect.stringMatching(/calls of getError have waited \d+ ms/) },
  ]);
  expect(callerOf(findings('blockingCalls')[0])).toBe('checked');
});

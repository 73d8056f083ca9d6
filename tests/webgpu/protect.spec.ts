import { casesOf, expect, test } from './support.ts';

const outcomesOf = ({ events }) => events('verdict').map(({ verdict, recoveredBy }) => `${verdict} by ${recoveredBy}`);
const handOversOf = ({ events }) => events('handOver').map(({ reason }) => reason);

function declareCases(crashes) {
  const check = casesOf('protect', { mode: 'protect', crashes });
  const expectRecovery = (outcome) =>
    expect([...outcomesOf(outcome), ...handOversOf(outcome)]).toEqual(['recovered by layer']);

  for (const [name, title] of [
    ['still', 'a page that has drawn once gets its picture back, from the work that made it'],
    ['rested', 'and from a checkpoint, once it has come to rest'],
  ]) {
    check(name, title, (outcome) => {
      expectRecovery(outcome);
      expect(outcome.result).toMatchObject({ heard: [], rows: [{ mode: 'protect', generation: 1, memUsed: 516 }] });
      expect(outcome.events('verdict')[0].counts).toEqual({ exact: 3, redrawn: 0, stale: 0, missing: 0 });
    });
  }

  check('moving', 'a loop goes on, and the handler of a page that could recover does not run', (outcome) => {
    expect([outcomesOf(outcome).at(-1), ...handOversOf(outcome)]).toEqual(['recovered by layer']);
    expect(outcome.result.heard).toEqual([]);
    expect(outcome.codes.filter((code) => code !== 'gpuOnlyContent')).toEqual([]);
  });

  check('counts', 'reads before, in and after the outage count every step', (outcome) => {
    expectRecovery(outcome);
    expect(outcome.result).toEqual([25, 30, 32].map((count) => Array(4).fill(count)));
  });

  check('mappedThroughIt', 'a mapping outlasts the loss, and a dead device can map', (outcome) => {
    expectRecovery(outcome);
    expect(outcome.result).toEqual([
      [5, 6, 7, 8],
      [1, 2, 3, 4],
      [9, 9, 9, 9],
    ]);
  });

  check('mappedPastIt', 'and the whole recovery, for as long as the page likes', (outcome) => {
    expectRecovery(outcome);
    expect(outcome.result).toEqual([[5, 6, 7, 8], [1, 2, 3, 4], 0]);
  });

  check('stagedInOutage', 'a dead device can stage', ({ result }) => expect(result).toEqual([3, 3, 3, 3]));

  check('bitsInFloats', 'integers in an array of floats keep their bits', ({ result }) =>
    expect(result).toEqual([1, 0x80000000, 0x7f800001, 2]),
  );

  check('errors', 'scopes, messages and uncaptured errors are as without the loss', ({ result }) =>
    expect(result).toEqual({ scopes: [false, true], messages: 1, uncaptured: [true] }),
  );

  check('flatSource', 'a 2D canvas gives its picture before the loss and after', (outcome) => {
    expectRecovery(outcome);
    expect(outcome.result).toEqual(['ff563412', 'ff563412']);
  });

  check('readsWhatIsGone', 'a read of what did not fit the budget gives the loss, and no zeros', (outcome) => {
    expect(outcome.result).toMatchObject({ reads: [[7, 7, 7, 7], 'AbortError'], reason: 'unknown' });
    expect(outcome.result.copies).toBeLessThan(1000);
    expect(outcome.events('unprotected')).toMatchObject([{ reason: 'copyBudget', resources: [{ label: '2097152' }] }]);
    expect(outcomesOf(outcome)[0]).toBe('partly by layer');
    expect(handOversOf(outcome)).toEqual(['readOfLostContent']);
  });

  check('unkeptAndDeaf', 'a picture that lacks content is not called recovered', (outcome) => {
    expect([...outcomesOf(outcome), ...handOversOf(outcome)]).toEqual(['partly by layer']);
    expect(outcome.events('verdict')[0].reason).toContain('"uploaded" is missing');
  });

  check('unkeptAndListening', 'a page that can make it again is told', (outcome) => {
    expect(handOversOf(outcome)).toEqual(['contentLost']);
    expect(outcome.result).toEqual(['unknown']);
    expect(outcomesOf(outcome)).toEqual(['recovered by page']);
  });

  check('destroyed', "the page's own destroy() is disposal, in the outage and after it", (outcome) => {
    expect(outcome.result).toEqual(['destroyed', 'destroyed']);
    expect(handOversOf(outcome)).toEqual([]);
  });

  check('throws', 'a loop that an exception has ended is a failure', (outcome) => {
    expect(outcomesOf(outcome)).toEqual(['failed by layer']);
    expect(outcome.codes).toContain('exceptionDuringCycle');
  });

  check('stops', 'one that only stops is not called recovered', (outcome) =>
    expect(outcomesOf(outcome)).toEqual(['unknown by layer']),
  );

  check('transferred', 'a crash blanks a transferred canvas for good, so the page is told', (outcome) =>
    expect([outcome.result, handOversOf(outcome)]).toEqual(crashes ? [['unknown'], ['contentLost']] : [[], []]),
  );

  check('offscreen', 'but not one that the page has constructed', expectRecovery);
  check('exported', 'nor a loose element', expectRecovery);

  for (const name of ['blob', 'offscreenBlob']) {
    check(name, `${name}: an export in the outage waits for the picture`, (outcome) => {
      expectRecovery(outcome);
      expect(outcome.result).toEqual({ isSame: true, heard: [] });
    });
  }

  for (const name of ['dataUrl', 'pixelsOfCopy', 'blobThenFrame']) {
    check(name, `${name}: a blank picture never passes for the page's`, (outcome) =>
      expect([outcome.result, ...handOversOf(outcome)]).toEqual([
        { isSame: false, heard: ['unknown'] },
        'readOfLostContent',
      ]),
    );
  }

  if (crashes) return;

  check('exportsJustBefore', 'an export that came before the loss is no reason to hand over', expectRecovery);

  check('weakerButUnused', 'a weaker GPU serves until the page uses what it lacks', (outcome) => {
    expect(outcome.result).toEqual([]);
    expect(outcomesOf(outcome)[0]).toBe('recovered by layer');
    expect(outcome.events('handOver')).toMatchObject([
      { reason: 'weakerGpu', detail: expect.stringContaining('depth-clip-control') },
    ]);
  });

  check('weakerAndUsed', 'and not at all if the page had used that', (outcome) =>
    expect([outcome.result, ...handOversOf(outcome)]).toEqual(['unknown', 'weakerGpu']),
  );

  check('stale', "a checkpoint's age counts to the loss, and leaves out the outage", ({ result, events }) => {
    const [{ state, ageMs }] = events('verdict')[0].resources;
    expect(state).toBe('stale');
    expect(ageMs).toBeGreaterThan(0);
    expect(ageMs).toBeLessThanOrEqual(result);
  });

  check('sliced', 'a large checkpoint is copied in slices', (outcome) => {
    expectRecovery(outcome);
    expect(outcome.result.ends).toEqual([7, 7, 7, 0]);
    expect(outcome.result.most).toBeLessThanOrEqual(2 ** 21);
  });

  check('neverBack', 'with no new adapter the page is told, and its read fails', (outcome) =>
    expect([...outcome.result, ...handOversOf(outcome)]).toEqual(['AbortError', 'unknown', 'noRestore']),
  );

  check('refused', 'shouldProtect leaves a device to its page', (outcome) =>
    expect([...outcome.result, ...handOversOf(outcome)]).toEqual(['observe', 'unknown']),
  );

  check('uninstalled', 'a rebuilt device works on after uninstall', ({ result }) =>
    expect(result).toEqual([2, 2, 2, 2]),
  );

  check('edit', 'an edit of WGSL runs, outlasts a loss and can be taken back', ({ result, events }) => {
    expect(result.answers).toEqual([
      { ok: false, log: expect.stringMatching(/^:2:\d+ error/) },
      { ok: false, log: expect.stringContaining('does not fit') },
      { ok: true },
      { ok: true },
    ]);
    expect(result.counts).toEqual([12, 22, 23]);
    expect(
      events('program')
        .map(({ edited }) => edited)
        .slice(-2),
    ).toEqual([true, false]);
  });

  check('cost', 'each upload is held once, and a target that each frame draws anew not at all', ({ result }) =>
    expect(result).toEqual([2, 1]),
  );
}

test.describe('through a real crash', () => declareCases(true));
test.describe('through a simulated loss', () => declareCases(false));

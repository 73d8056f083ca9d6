import { placesOf } from '../../renderer-core/log/finding-places.ts';
import { ownFrame } from '../../renderer-core/log/own-frame.ts';
import { reduce } from '../../renderer-core/log/reducer.ts';
import { bugReport } from '../../renderer-core/log/report.ts';
import { cyclesOf } from '../../renderer-core/log/select.ts';
import { firstChange } from '../../renderer-core/log/wording/advice.ts';
import { expect } from '../support/test.ts';
import { callerOf, casesOf } from './support.ts';

const check = casesOf('failures', { mode: 'observe' });

/** What the panel, the command and the bug report lead with. */
function answerOf({ log }) {
  const { advice, finding } = firstChange(cyclesOf(reduce(log.events))[0]);
  return { advice, callers: placesOf(finding)[0].stack.map(({ name }) => name) };
}

for (const [name, page, verdict, code, caller] of [
  ['loopEnds', 'a loop that is not started again', 'failed', 'loopStopped', 'renderLoop'],
  ['drawsOnce', 'an animation that draws once and stands still', 'unknown', 'loopStopped', 'renderLoop'],
  ['onDemand', 'a page that rebuilds and draws only on demand', 'failed', 'notRedrawn', 'showModel'],
  ['stateSetOnce', 'a picture that is wrong for no reason in its objects', 'partly', 'pictureDiffers', 'drawQuad'],
  ['pastWhatTheLayerKeeps', 'content that the layer could not keep', 'failed', 'contentNotRecovered', 'makeTarget'],
]) {
  check(name, `${page} has a finding and a line`, (outcome) => {
    expect([outcome.verdicts, outcome.codes]).toEqual([[verdict], [code]]);
    expect(answerOf(outcome).callers).toContain(caller);
  });
}

for (const [name, way, title] of [
  ['libraryStyles', 'styles a canvas of its own', 'Canvas set up at'],
  ['libraryLooksUp', 'looks up its container', 'Container set up at'],
  ['libraryObserves', 'observes a container and draws in its shadow root', 'Container set up at'],
]) {
  check(name, `a library that ${way}, and makes its context later, has the page's line`, ({ log }) => {
    const [place] = placesOf(firstChange(cyclesOf(reduce(log.events))[0]).finding);
    expect([place.title, ownFrame(place.stack).name]).toEqual([title, 'showChart']);
  });
}

check('verySlow', 'a recovery that comes late withdraws the findings of the failure', ({ events, codes }) => {
  expect(events('finding').map(({ code, count }) => [code, count])).toEqual([
    ['nothingRebuilt', 1],
    ['nothingRebuilt', 0],
  ]);
  expect(codes).toEqual([]);
});

check('bakesAgain', 'a page that has rendered its content again is no longer warned of it', ({ verdicts, codes }) => {
  expect([verdicts, codes]).toEqual([['recovered'], []]);
});

for (const [name, page] of Object.entries({ startUpGivesUp: 'gives up', startUpGoesOn: 'draws with what it has' })) {
  check(name, `a page that is lost at start-up and ${page} has failed`, ({ verdicts, codes }) => {
    expect(verdicts).toEqual(['failed']);
    expect(codes).toContain('lostDuringStartUp');
  });
}

for (const [name, fault] of Object.entries({
  neverRestored: 'a withheld restore',
  neverRestoredProtected: 'a withheld restore in protect',
  longOutageProtected: "an outage past protect's deadline",
})) {
  check(name, `${fault} is put down to the fault, not to the browser or the page`, ({ log, events, codes }) => {
    expect(events('verdict')).toMatchObject([{ verdict: 'failed', reason: expect.stringContaining('simulated') }]);
    expect(codes).toEqual(['restoreWithheld']);
    const report = bugReport(reduce(log.events), '');
    expect(report).toContain('allow the restore');
    expect(report).not.toMatch(/[Tt]he browser|blocked|webglcontextlost/);
  });
}

check('longOutage', 'in observe, a long outage is waited out', ({ verdicts, codes }) => {
  expect([verdicts, codes]).toEqual([['recovered'], []]);
});

check('sharedCache', "another context's object is named, with where it was made and used", ({ findings }) => {
  expect(findings('foreignObject')).toMatchObject([{ count: 1, detail: expect.stringContaining('attachShader') }]);
  expect(callerOf(findings('foreignObject')[0])).toBe('secondChart');
  expect(findings('foreignObject')[0].createdAt.map(({ name }) => name)).toContain('compileOnce');
});

check('cacheOutlivesCanvas', 'so is one that was kept from a canvas that the page replaced', ({ findings }) => {
  expect(findings('foreignObject')).toMatchObject([{ detail: expect.stringMatching(/texture.*lost.*bindTexture/) }]);
});

check('tooWide', 'a clamped drawing buffer is named, with the line that sized the canvas', ({ findings }) => {
  const [finding] = findings('drawingBufferClamped');
  const [, asked, given] = /is (\d+)x1, .* only (\d+)x1/.exec(finding.detail);
  expect(asked / given).toBe(2);
  expect(finding.stack.map(({ name }) => name).slice(0, 2)).toContain('fitToData');
});

check('stepsDown', 'a page that steps down to the size that it got raises no alarm', ({ codes }) => {
  expect(codes).toEqual([]);
});

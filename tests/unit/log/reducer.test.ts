import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { gpuBefore, mostTelling, outcomeOf, stateOf } from '../../../renderer-core/log/outcome.ts';
import { reduce } from '../../../renderer-core/log/reducer.ts';
import { bugReport } from '../../../renderer-core/log/report.ts';
import * as select from '../../../renderer-core/log/select.ts';
import { firstChange } from '../../../renderer-core/log/wording/advice.ts';
import { headline } from '../../../renderer-core/log/wording/cycles.ts';
import { format1, sample, story } from './samples.ts';

const { events } = format1();
const SEEDED = { seed: 1, numRuns: 200 };

const everythingShown = (session) => ({
  report: bugReport(session, ''),
  events: session.events.length,
  programs: select.programsOf(session).map(({ link, deleted }) => [link, deleted]),
  contexts: select.contextsOf(session).map((context) => [context.memory, context.withLargest, context.released]),
});

describe('the reducer', () => {
  test('gives the same session in any order of arrival, with repeats', () => {
    const expected = everythingShown(reduce(events));
    const arrival = fc.shuffledSubarray([...events, ...events], { minLength: 2 * events.length });
    fc.assert(
      fc.property(arrival, (shuffled) => void expect(everythingShown(reduce(shuffled))).toEqual(expected)),
      SEEDED,
    );
  });

  test('keeps every cycle that it hears of, whichever events are missing', () => {
    const keeps = (some) => {
      const session = reduce(some);
      const named = new Set(some.filter(({ cycle }) => cycle).map(({ contextId, cycle }) => `${contextId} ${cycle}`));
      expect(new Set(select.cyclesOf(session).map(({ context, number }) => `${context.id} ${number}`))).toEqual(named);
      expect(bugReport(session, '')).not.toMatch(/undefined|NaN|null/);
    };
    fc.assert(fc.property(fc.subarray(events), keeps), SEEDED);
  });

  test.each(['__proto__', 'constructor', 'toString', ''])('takes "%s" as an ordinary key', (key) => {
    const session = reduce(story(['finding', { realm: key, contextId: key, key }], ['dropped', { reason: key }]));
    expect(select.findingsOf(session).map(({ context }) => context.id)).toEqual([key]);
    expect([...session.dropped]).toEqual([[key, 120]]);
  });

  test("lets no frame speak for another realm's context", () => {
    const session = reduce(story(['contextCreated'], ['contextLost', { realm: 'other', cause: 'unknown' }]));
    expect(stateOf(session.realms.get('r').contexts.get('c'))).toBe('alive');
  });

  test('moves a replaced finding to its new cycle', () => {
    const session = reduce(story(['finding', { count: 1 }], ['finding', { cycle: 2, count: 9 }]));
    expect(select.findingsOf(session).map(({ latest }) => latest.count)).toEqual([9]);
    expect(select.cyclesOf(session).map(({ findings }) => findings.size)).toEqual([0, 1]);
  });

  test('keeps the lists of an earlier memory sample that a later one leaves out', () => {
    const [context] = select.contextsOf(reduce(events));
    expect([context.memory.memUsed, context.withLargest.largest.length]).toEqual([2 * 2 ** 20, 2]);
  });

  test('stops listing a canvas once it is monitored', () => {
    expect(select.unmonitoredOf(reduce(story(['unmonitored'], ['unmonitored', { resolved: true }])))).toEqual([]);
  });

  test('counts a fault as armed while any realm has it', () => {
    const armed = { deletesThrow: true };
    const session = reduce(
      story(['faults', { realm: 'frame', armed }], ['faults', { armed: { loseAtStartUp: false } }]),
    );
    expect(select.armedFaults(session)).toEqual(armed);
    expect(select.armedFaults(session, 1001)).toEqual({});
  });
});

describe('a cycle', () => {
  const lost = ['contextLost', { cause: 'gpuReset' }];
  const disposed = ['contextLost', { cause: 'deliberate' }];
  const restored = (recoveredBy) => ['contextRestored', { recoveredBy }];
  const judged = (verdict, recoveredBy) => ['verdict', { verdict, recoveredBy }];
  const cycleOf = (...steps) => select.cyclesOf(reduce(story(...steps)))[0];

  test.each([
    ['Lost, and not restored so far', [lost]],
    ['Rebuilt by GPU Vitals; no verdict so far', [lost, restored('layer')]],
    ['Recovered by GPU Vitals, not by the page', [lost, restored('layer'), judged('recovered', 'layer')]],
    ['Recovered by the page', [lost, restored('page'), judged('recovered', 'page')]],
    ['Partly recovered by GPU Vitals', [lost, restored('layer'), judged('partly', 'layer')]],
    ['Restored, but not recovered by the page', [lost, restored('page'), judged('failed', 'page')]],
    ['Restored; cannot tell whether the page recovered it', [lost, restored('page'), judged('unknown', 'page')]],
    ['Not recovered: the context never came back', [lost, ['handOver'], judged('failed', null)]],
    ['Released by the page on purpose', [disposed, judged('failed', null)]],
    ['Lost, and not restored so far', [disposed, ['finding', { code: 'deliberateLossStillInUse' }]]],
  ])('reads "%s"', (expected, steps) => {
    expect(headline(outcomeOf(cycleOf(...steps)))).toBe(expected);
  });

  test("no longer counts as the layer's recovery after a hand-over", () => {
    const cycle = cycleOf(lost, restored('layer'), judged('recovered', 'layer'), ['handOver']);
    expect(outcomeOf(cycle)).toEqual({ status: 'judged', by: 'page' });
  });

  test('no longer reads "never came back" after a late restore', () => {
    expect(outcomeOf(cycleOf(lost, judged('failed', null), restored('page')))).toEqual({
      status: 'judged',
      by: 'page',
    });
  });

  test('advises on its most serious finding first', () => {
    const findings = ['staleDelete', 'staleObject'].map((code) => ['finding', { code, key: code }]);
    expect(firstChange(cycleOf(lost, ...findings, judged('failed', 'page'))).advice).toMatch(/^An object from before/);
  });

  test('that left a canvas broken is shown before a later one that recovered', () => {
    const other = [lost, judged('recovered', 'page')].map(([type, fields]) => [type, { ...fields, contextId: 'd' }]);
    expect(mostTelling(select.cyclesOf(reduce(story(lost, ...other)))).context.id).toBe('c');
  });

  test('starts on the GPU that the cycle before it ended on', () => {
    const [context] = select.contextsOf(reduce(events));
    expect(gpuBefore(context, 1)).toEqual(sample('contextCreated').gpu);
    expect(gpuBefore(context, 2).renderer).toBe('Example Integrated GPU');
  });
});

import { callerOf, casesOf, expect } from './support.ts';

const MB = 2 ** 20;
const check = casesOf('faults', { mode: 'observe' });

check(
  'disguise',
  'a simulated loss reaches the page as `unknown`, and no adapter comes during its outage',
  (outcome) => {
    expect(outcome.result).toEqual({ state: 'lost', reason: 'unknown', isInfo: true });
    expect(outcome.events('contextLost')).toMatchObject([{ cause: 'simulated', certain: true }]);
    expect(outcome.events('contextRestored')[0].outageMs).toBeGreaterThanOrEqual(699);
  },
);

check('repeat', 'each of three losses in a row takes the device that replaced the last', ({ result, events }) => {
  expect(result).toEqual(['recovered', 'recovered', 'recovered']);
  expect(events('contextCreated')).toHaveLength(1);
});

check('stopped', 'stopping a switch gives the page the adapter that it is waiting for', ({ result, events }) => {
  expect(result).toEqual(['recovered']);
  expect(events('contextRestored')[0].outageMs).toBeLessThan(500_000);
});

check('noAdapter', 'with no restore there is no adapter, until the faults are set again', ({ result, codes }) => {
  expect(result).toEqual({ verdicts: ['failed'], during: null, after: true });
  expect(codes).toEqual(['noAdapter']);
});

check('weaker', 'an adapter is weaker only after the loss', ({ result, findings }) => {
  expect(result).toEqual({ before: true, verdicts: ['recovered'], has: false, limit: 256 * MB });
  expect(findings('weakerGpu')[0].detail).toMatch(/^maxBufferSize fell from \d+ to 268435456; timestamp-query is gone/);
});

for (const [name, what, error] of [
  ['lacksFeature', 'feature', 'TypeError'],
  ['lacksLimit', 'limit', 'OperationError'],
]) {
  check(name, `a weaker adapter refuses the old ${what}`, ({ result, codes, findings }) => {
    expect(result).toMatchObject({ verdicts: ['failed'], error });
    expect([codes, findings('deviceRefused').map(callerOf)]).toEqual([['deviceRefused'], ['setUp']]);
  });
}

check('tooWeak', 'a limit that no adapter may have is refused', ({ result }) => {
  expect(result).toMatch(/^RangeError.*maxTextureDimension2D must be a whole number, 8192 or more/);
});

check('budgetError', 'past a budget the object is invalid, and the error goes where a real one would', (outcome) => {
  expect(outcome.result).toEqual({
    scopes: [null, 'GPUOutOfMemoryError'],
    uncaptured: ['GPUValidationError', 'GPUOutOfMemoryError'],
    size: 2 * MB,
    isUsageKept: true,
    memUsed: 3 * MB,
  });
  expect(outcome.events('outOfMemory')[0]).toMatchObject({ source: 'simulated', memUsed: 3 * MB });
});

check('budgetLoss', 'or the device is lost', ({ result, events, verdicts }) => {
  expect([result, verdicts]).toEqual(['unknown', ['recovered']]);
  expect(events('contextLost')).toMatchObject([{ cause: 'outOfMemory', certain: true }]);
  expect(events('outOfMemory')).toMatchObject([{ source: 'simulated' }]);
  expect(callerOf(events('outOfMemory')[0].allocations.at(-1))).toBe('bufferOf');
});

check('atCall', 'a loss at a call comes inside a pass, once', ({ events, verdicts }) => {
  expect(events('contextLost')).toMatchObject([{ evidence: ['A loss was simulated at call 4, draw.'] }]);
  expect([callerOf(events('contextLost')[0]), events('faults').at(-1).armed, verdicts]).toEqual([
    'paint',
    {},
    ['recovered'],
  ]);
});

check('atStartUp', 'a device can be born lost', ({ events, verdicts }) => {
  expect([events('contextLost').length, verdicts]).toEqual([1, ['recovered']]);
});

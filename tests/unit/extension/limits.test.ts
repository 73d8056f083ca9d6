import { expect, test } from 'vitest';
import { RATE, rateLimiter } from '../../../extension/limits.ts';

const LOSS = '{"type":"contextLost"}';
const FINDING = '{"type":"finding"}';
const admitted = (admits, count, event) => Array.from({ length: count }, () => admits(event)).filter(Boolean).length;

test('after a burst, events pass at the stated rate', () => {
  let time = 0;
  const admits = rateLimiter(() => time);
  expect(admitted(admits, RATE.events.burst + 50, LOSS)).toBe(RATE.events.burst);
  time += 2000;
  expect(admitted(admits, 5000, LOSS)).toBe(2 * RATE.events.perSecond);
});

test.each([
  ['many', FINDING],
  ['large', FINDING.padEnd(1e6)],
])('a loss still passes after a flood of %s events', (_, event) => {
  const admits = rateLimiter(() => 0);
  admitted(admits, RATE.events.burst, event);
  expect([admits(event), admits(LOSS)]).toEqual([false, true]);
});

import { expect, test } from 'vitest';
import { RATE, rateLimiter } from '../../../extension/limits.ts';

const admitted = (admits, count, size) => Array.from({ length: count }, () => admits(size)).filter(Boolean).length;

test('after a burst, events pass at the stated rate', () => {
  let time = 0;
  const admits = rateLimiter(() => time);
  expect(admitted(admits, RATE.events.burst + 50, 10)).toBe(RATE.events.burst);
  time += 2000;
  expect(admitted(admits, 5000, 10)).toBe(2 * RATE.events.perSecond);
});

test('a small event still passes where large ones no longer do', () => {
  const admits = rateLimiter(() => 0);
  expect(admitted(admits, 1000, 1e6)).toBe(Math.floor(RATE.size.burst / 1e6));
  expect(admits(500)).toBe(true);
});

import { afterEach, expect, test, vi } from 'vitest';
import { calibrate } from '../../../injected/calibrate.ts';
import { settingsFrom } from '../../../injected/settings.ts';
import { world } from './support.ts';

const MB = 2 ** 20;
const DAY = 24 * 60 * 60 * 1000;
afterEach(() => vi.unstubAllGlobals());

test.each([
  ['a laptop', { userAgent: 'Mozilla/5.0 (Windows NT 10.0; Win64; x64)', deviceMemory: 8, maxTouchPoints: 10 }, 1024],
  ['a Mac in Safari', { userAgent: 'Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7)', maxTouchPoints: 0 }, 512],
  ['an iPad', { userAgent: 'Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7)', maxTouchPoints: 5 }, 64],
  ['an iPhone', { userAgent: 'Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X)' }, 64],
  ['an Android phone', { userAgent: 'Mozilla/5.0 (Linux; Android 10; K)', deviceMemory: 4 }, 128],
  ['a TV', { userAgent: 'Mozilla/5.0 (SMART-TV; LINUX; Tizen 6.0)', deviceMemory: 1 }, 32],
])('the default copy budget of %s', (_, navigator, megabytes) => {
  vi.stubGlobal('navigator', navigator);
  expect(settingsFrom({}).copyBudget / MB).toBe(megabytes);
});

test('calibrate learns from a suspected shortage only when it recurs within a month', () => {
  const { advance } = world();
  const saved = new Map();
  const storage = { getItem: (key) => saved.get(key) ?? null, setItem: (key, value) => saved.set(key, value) };
  let listener;
  const on = (_, given) => {
    listener = given;
  };
  calibrate({ criticalThreshold: 500 * MB, on }, { storage, app: 'app' });
  const learnsAfter = (ms) => {
    advance(ms);
    listener({ source: 'suspected', memUsed: 100 * MB, criticalThreshold: 500 * MB });
    return saved.has('gpu-vitals:threshold:app');
  };
  expect([100 * DAY, 0, 40 * DAY, DAY].map(learnsAfter)).toEqual([false, false, false, true]);
});

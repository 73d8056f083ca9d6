import { expect, onTestFinished, test, vi } from 'vitest';
import { exceptions, pageThrew } from '../../../renderer-core/diagnosis/exceptions.ts';
import { judge } from '../../../renderer-core/diagnosis/judge.ts';
import { conclude } from '../../../renderer-core/diagnosis/verdicts.ts';
import { noteRestored, noticeLoss } from '../../../renderer-core/lifecycle/losses.ts';
import { timing } from '../../../renderer-core/platform/timing.ts';
import { world } from './support.ts';

test('an exception belongs to a recovery of ours until its verdict, however slow the rebuild', () => {
  const listeners = {};
  vi.stubGlobal('addEventListener', (type, listener) => Object.assign(listeners, { [type]: listener }));
  onTestFinished(vi.unstubAllGlobals);
  const { gpu, host, advance } = world({}, exceptions);
  const blamed = [];
  pageThrew.on(host, (_gpu, _cycle, { message }) => blamed.push(message));
  listeners.error({ message: 'before the loss' });
  noticeLoss(gpu);
  const restoredAt = timing.now();
  advance(3000);
  noteRestored(gpu, gpu.cycle, restoredAt);
  listeners.error({ message: 'in the first frame' });
  conclude(gpu, gpu.cycle, judge({ nothingWrong: 'Rebuilt.' }), []);
  listeners.error({ message: 'after the verdict' });
  expect(blamed).toEqual(['in the first frame']);
});

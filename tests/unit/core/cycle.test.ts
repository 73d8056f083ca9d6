import { expect, test, vi } from 'vitest';
import { causes } from '../../../renderer-core/lifecycle/causes.ts';
import { finishTask, tick } from '../../../renderer-core/lifecycle/clock.ts';
import { shadowState } from '../../../renderer-core/lifecycle/gpu.ts';
import {
  beginOutage,
  handOver,
  loseDeliberately,
  lost,
  noteDelivered,
  noteRestored,
  noticeLoss,
} from '../../../renderer-core/lifecycle/losses.ts';
import { nextStage } from '../../../renderer-core/lifecycle/stages.ts';
import { timing } from '../../../renderer-core/platform/timing.ts';
import { world } from './support.ts';

const restore = (gpu) => noteRestored(gpu, gpu.cycle, timing.now());
const objectsOf = shadowState(() => []);

test('the machine has these transitions and no others', () => {
  const transitions = [
    { name: 'hide' },
    { name: 'reveal', handOver: null },
    { name: 'deliver', cancelled: true },
    { name: 'restore', at: 1 },
  ];
  const found = new Set();
  const stages = new Map([['noticed', { name: 'noticed' }]]);
  for (const stage of stages.values()) {
    for (const transition of transitions) {
      const next = nextStage(stage, transition);
      if (next) found.add(`${stage.name} -${transition.name}-> ${next.name}`);
      if (next && !stages.has(next.name)) stages.set(next.name, next);
    }
  }
  expect([...found].sort()).toEqual([
    'delivered -deliver-> delivered',
    'delivered -restore-> restored',
    'hidden -restore-> rebuilt',
    'hidden -reveal-> revealed',
    'noticed -hide-> hidden',
    'noticed -reveal-> revealed',
    'rebuilt -reveal-> revealed',
    'revealed -deliver-> delivered',
    'revealed -restore-> restored',
  ]);
});

test('a hidden loss keeps the shadow, is reported once, and is recovered by the layer', () => {
  const { gpu, advance, events } = world();
  objectsOf(gpu).push('texture');
  noticeLoss(gpu);
  noticeLoss(gpu);
  expect(gpu.phase).toBe('waiting');
  advance(700);
  restore(gpu);
  expect(events).toMatchObject([
    { type: 'contextLost', cycle: 1 },
    { type: 'contextRestored', recoveredBy: 'layer', outageMs: 700 },
  ]);
  expect([gpu.phase, gpu.generation, objectsOf(gpu)]).toEqual(['live', 1, ['texture']]);
});

test('in observe the page sees the loss, its objects are forgotten, and the recovery is its own', () => {
  const { gpu, eventsOf } = world({ mode: 'observe' });
  objectsOf(gpu).push('texture');
  noticeLoss(gpu);
  expect([gpu.phase, objectsOf(gpu), gpu.cycle.cancelled]).toEqual(['lost', [], undefined]);
  noteDelivered(gpu, gpu.cycle, true);
  restore(gpu);
  expect(eventsOf('handOver')).toEqual([]);
  expect(gpu.cycle).toMatchObject({ recoveredBy: 'page', cancelled: true, wasHidden: false });
});

test('a hand-over after our rebuild takes that recovery back, and happens once', () => {
  const { gpu, eventsOf } = world();
  noticeLoss(gpu);
  restore(gpu);
  handOver(gpu, 'contentLost', 'first');
  handOver(gpu, 'weakerGpu', 'second');
  expect(eventsOf('handOver')).toMatchObject([{ reason: 'contentLost', cycle: 1 }]);
  expect(gpu.cycle).toMatchObject({ recoveredBy: null, restoredAt: undefined, wasHidden: true });
  restore(gpu);
  expect(eventsOf('contextRestored').map(({ recoveredBy }) => recoveredBy)).toEqual(['layer', 'page']);
});

test.each([
  [
    'evicted',
    ({ gpu }) => Object.assign(gpu, { expectedLoss: { label: { cause: 'evicted', certain: true, evidence: [] } } }),
  ],
  ['unmodelled', ({ gpu }) => gpu.stopProtecting('unmodelled', 'an extension')],
  ['contentLost', ({ host }) => beginOutage.doneBy(host, () => ['contentLost', 'a texture'])],
])('a loss that cannot be hidden is handed over as %s', (reason, prepare) => {
  const setting = world();
  prepare(setting);
  noticeLoss(setting.gpu);
  expect(setting.eventsOf('handOver')).toMatchObject([{ reason }]);
  expect(setting.gpu.cycle).toMatchObject({ wasHidden: false, stage: { name: 'revealed' } });
});

test('disposal passes through, also in the middle of an outage, and is no hand-over', () => {
  const { gpu, addGpu, eventsOf } = world();
  const lose = vi.fn();
  const hidden = addGpu();
  noticeLoss(hidden);
  for (const each of [gpu, hidden]) loseDeliberately(each, 'disposed', lose);
  expect(lose).toHaveBeenCalledTimes(1);
  expect([gpu, hidden].map(({ phase, cycle }) => `${phase} ${cycle.label.cause}`)).toEqual(
    Array(2).fill('lost deliberate'),
  );
  expect(eventsOf('causeRevised')).toMatchObject([{ contextId: hidden.id }]);
  expect(eventsOf('handOver')).toEqual([]);
});

test('a restore on another GPU turns a suspected reset into a certain switch', () => {
  const { gpu, eventsOf } = world({}, causes);
  noticeLoss(gpu);
  gpu.hardware = { ...gpu.hardware, renderer: 'Second GPU' };
  restore(gpu);
  expect(eventsOf('contextLost')).toMatchObject([{ cause: 'gpuReset', certain: false }]);
  expect(eventsOf('causeRevised')).toMatchObject([{ cause: 'gpuSwitch', certain: true }]);
});

test('a feature that throws stops neither the cycle nor the next feature', () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  const { gpu, host } = world();
  const next = vi.fn();
  lost.on(host, () => JSON.parse('{'));
  lost.on(host, next);
  noticeLoss(gpu);
  expect([gpu.phase, next.mock.calls.length, warn.mock.calls.length]).toEqual(['waiting', 1, 1]);
  warn.mockRestore();
});

test("a task's calls are one frame, and ticks stop once the GPU is idle", () => {
  const { gpu, host, advance } = world();
  const ticks = [];
  finishTask.doneBy(host, ({ clock }) => clock.endFrame());
  tick.on(host, (_, idle) => ticks.push(idle));
  gpu.clock.touch();
  gpu.clock.touch();
  advance(10_000);
  expect(gpu.clock.frame).toBe(2);
  expect(ticks).toEqual([false, false, false, false, true]);
});

import { expect, test } from 'vitest';
import { checkpointInterval, hasSettled, StallAllowance } from '../../../renderer-core/memory/checkpoints.ts';
import { otherCopiesOf, withinBudget } from '../../../renderer-core/memory/copy-budget.ts';
import { evict, forceRoom, listEvictable, trim } from '../../../renderer-core/memory/eviction.ts';
import { ledgerOf, newEntry, noteSize, setResident, track } from '../../../renderer-core/memory/ledger.ts';
import { countDrawFrame, memoryOf } from '../../../renderer-core/memory/state.ts';
import { world } from './support.ts';

const MB = 2 ** 20;

test('content is read once it has settled: at once if small, later if animated', () => {
  const writes = { writtenAt: 0, gap: 16, isAnimated: false, urgent: false };
  const settlesAt = (more) =>
    Array.from({ length: 1000 }, (_, now) => now).find((now) => hasSettled({ ...writes, ...more }, now));
  expect([{ urgent: true }, {}, { isAnimated: true }, { isAnimated: true, gap: 300 }].map(settlesAt)).toEqual([
    0, 40, 200, 600,
  ]);
});

test('checkpoints move at most 16 MB a second, even when the redo log is filling up', () => {
  expect([checkpointInterval(MB), checkpointInterval(MB, true)]).toEqual([600, 100]);
  expect([checkpointInterval(64e6), checkpointInterval(64e6, true)]).toEqual([4000, 4000]);
});

test("reads beside the page's own are limited at once and on average", () => {
  const allowance = new StallAllowance();
  const spendAll = (now) => {
    allowance.refill(now);
    let reads = 0;
    while (allowance.spend(MB)) reads++;
    return reads;
  };
  expect([spendAll(0), spendAll(1000), spendAll(60_000)]).toEqual([8, 3, 8]);
  expect(allowance.isSpent).toBe(true);
});

test('the copy budget is shared by every GPU and canvas', () => {
  const { host, gpu, addGpu } = world({ copyBudget: 10 });
  const other = addGpu();
  [ledgerOf(gpu).copies, ledgerOf(other).copies, otherCopiesOf(host).bytes] = [2, 3, 4];
  expect([withinBudget(host, 1), withinBudget(host, 2)]).toEqual([true, false]);
});

/** Ten textures of 1 MB. Texture `n` was last used in frame `n`, and frames 8 to 10 were the last to draw. */
function gallery(settings, isHeld = () => true) {
  const setting = world(settings);
  const { host, gpu } = setting;
  const textures = Array.from({ length: 10 }, (_, index) => {
    const texture = { usedFrame: index + 1, loadFrame: 0 };
    texture.entry = newEntry(texture, index + 1, 'texture');
    track(gpu, texture);
    noteSize(gpu, texture.entry, MB);
    countDrawFrame(memoryOf(gpu), index + 1);
    return texture;
  });
  gpu.clock.frame = 10;
  listEvictable.doneBy(host, () => [...textures].reverse());
  evict.doneBy(host, (_, { entry }, urgent) => {
    if (isHeld(entry.id, urgent)) setResident(gpu, entry, 0);
    return !entry.resident;
  });
  return { ...setting, released: () => textures.flatMap(({ entry }) => (entry.resident ? [] : entry.id)) };
}

test('past the threshold the oldest textures go, and no more than that takes', () => {
  const { gpu, released } = gallery({ criticalThreshold: 8 * MB });
  trim(gpu, false);
  expect(released()).toEqual([1, 2, 3]);
  expect(ledgerOf(gpu)).toMatchObject({ resident: 7 * MB, memUsed: 10 * MB });
});

test('what the last three frames used stays, and the page is told that it needs more', () => {
  const { gpu, released, eventsOf } = gallery({ criticalThreshold: MB / 2 });
  trim(gpu, false);
  expect(released()).toEqual([1, 2, 3, 4, 5, 6, 7]);
  expect(eventsOf('finding')).toMatchObject([{ code: 'workingSetTooLarge' }]);
});

test('observe releases nothing', () => {
  const { gpu, released } = gallery({ criticalThreshold: MB, mode: 'observe' });
  trim(gpu, true);
  expect(released()).toEqual([]);
});

test('a texture without a copy is passed over, until an allocation would fail without its room', () => {
  const { gpu, released, advance } = gallery({ criticalThreshold: 8 * MB }, (id, urgent) => id !== 1 || urgent);
  advance(5000);
  trim(gpu, false);
  expect(released()).toEqual([2, 3, 4]);
  memoryOf(gpu).ceiling = 3 * MB;
  forceRoom(gpu, MB, 10);
  expect(released()).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9]);
});

import { isDeepStrictEqual } from 'node:util';
import { checkVerdict } from '../diagnosis/engine-verdict.ts';
import { crashGpu } from '../support/gpu.ts';
import { colourCount, expect, test } from '../support/test.ts';
import { engineScenes } from './scenes.ts';
import { FULL, Trial } from './trial.ts';

const TOLERANCE = 0.001;
/** Content that only the GPU has is promised safe about a second after its last write. */
const SETTLE_MS = 1200;

const percent = (share) => `${Number((share * 100).toFixed(2))}%`;
const report = (type, description) => test.info().annotations.push({ type, description });

async function checkUnprotected(trial, { unprotected, throws }) {
  if (trial.numbers) {
    const right = isDeepStrictEqual(await trial.compute(), trial.numbers);
    report('unprotected', right ? 'right numbers' : 'wrong numbers');
    expect(right).toBe(unprotected === 'recovers');
    return;
  }
  if (unprotected === 'recovers') await expect.poll(() => trial.changed()).toBeLessThanOrEqual(TOLERANCE);
  const changed = await trial.changed();
  report('unprotected', percent(changed) + (trial.exceptions.length > 0 ? ', throws' : ''));
  if (unprotected !== 'recovers') expect(changed).toBeGreaterThan(0.1);
  if (throws) expect(trial.exceptions).toContain(throws);
}

/** The crash wipes a 2D canvas that the engine goes on using, which only the engine can paint again. */
async function checkHandedOver(trial, cycle) {
  await expect.poll(() => trial.events('contextRestored').then((events) => events.at(-1)?.cycle)).toBe(cycle);
  await expect.poll(() => trial.changedOnRedraw()).toBeLessThanOrEqual(TOLERANCE);
  const reasons = (await trial.events('handOver')).map(({ reason }) => reason);
  report(`cycle ${cycle}`, percent(await trial.changed()) + (reasons.length > 0 ? ', handed over' : ''));
  expect(reasons.filter((reason) => reason !== 'contentLost')).toEqual([]);
  expect(await trial.lossesHeard(), 'loss events that reached the engine').toBe(reasons.length);
  expect(trial.exceptions).toEqual([]);
  expect(await trial.newGlErrors()).toEqual([]);
}

async function checkProtected(trial, cycle, cycles) {
  await expect.poll(() => trial.events('contextRestored').then((events) => events.at(-1)?.cycle)).toBe(cycle);
  if (trial.numbers) {
    expect(await trial.compute()).toEqual(trial.numbers);
    report(`cycle ${cycle}`, 'right numbers');
  } else {
    const changed = await trial.changed();
    // The second loss then meets the kept picture, and the third a freshly drawn one.
    const worst = cycle === 1 && cycles > 1 ? changed : Math.max(changed, await trial.changedOnRedraw());
    report(`cycle ${cycle}`, percent(worst));
    expect(worst, `pixels changed after crash ${cycle}`).toBeLessThanOrEqual(TOLERANCE);
  }
  expect(await trial.events('handOver')).toEqual([]);
  expect(await trial.lossesHeard(), 'loss events that reached the engine').toBe(0);
  expect(new Set((await trial.events('contextRestored')).map((event) => event.recoveredBy))).toEqual(
    new Set(['layer']),
  );
  expect(trial.exceptions).toEqual([]);
  expect(await trial.newGlErrors()).toEqual([]);
}

test.afterEach(({ browser }) => Promise.all(browser.contexts().map((context) => context.close())));

for (const scene of engineScenes) {
  const cycles = FULL || scene.alwaysThrice ? 3 : 1;
  test(`${scene.title} survives ${cycles > 1 ? 'three GPU crashes' : 'a GPU crash'} when protected`, async ({
    browser,
    server,
  }) => {
    test.slow();
    report('scene', scene.title);
    const observed = await Trial.open(browser, server, scene.id, 'observe');
    const guarded = await Trial.open(browser, server, scene.id, 'protect');
    const bare = await Trial.open(browser, server, scene.id, 'none');
    await bare.start();
    await guarded.start();
    expect(guarded.numbers ? new Set(guarded.numbers).size : colourCount(guarded.picture)).toBeGreaterThan(20);
    expect(guarded.picture.equals(bare.picture), 'the layer changes nothing before a loss').toBe(true);
    await guarded.page.waitForTimeout(SETTLE_MS);

    // One crash hits all three pages.
    await crashGpu(bare.page);
    await checkUnprotected(bare, scene);
    await bare.page.close();
    await checkVerdict(observed.page, scene);
    await observed.page.close();
    const check = scene.reusesWipedCanvas ? checkHandedOver : checkProtected;
    await check(guarded, 1, cycles);

    for (let cycle = 2; cycle <= cycles; cycle++) {
      await crashGpu(guarded.page);
      await check(guarded, cycle, cycles);
    }
  });
}

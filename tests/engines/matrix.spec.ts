import { writeFileSync } from 'node:fs';
import { checkObservedVerdict, protectedVerdict, waitForVerdicts } from '../diagnosis/engine-verdict.ts';
import { FULL, ONLY_IN_FULL } from '../support/full.ts';
import { crashGpu } from '../support/gpu.ts';
import { colourCount, expect, test } from '../support/test.ts';
import { engineScenes } from './scenes.ts';
import { Trial } from './trial.ts';

const report = (type, description) => test.info().annotations.push({ type, description });
const keep = (name, picture) => writeFileSync(test.info().outputPath(`${name}.png`), picture);

function describe(trial, changed) {
  if (trial.numbers) return changed === 0 ? 'right numbers' : 'wrong numbers';
  return `${Number((changed * 100).toPrecision(4))}%${trial.exceptions.length > 0 ? ', throws' : ''}`;
}

/** Gives the share of the result that is wrong without the layer. */
async function checkUnprotected(trial, { unprotected, throws }) {
  if (unprotected === 'recovers') await expect.soft.poll(() => trial.changed(), 'wrong when unprotected').toBe(0);
  const changed = await trial.changed();
  keep('unprotected', trial.lastSeen);
  report('unprotected', describe(trial, changed));
  if (unprotected !== 'recovers') expect.soft(changed, 'wrong when unprotected').toBeGreaterThan(0.1);
  if (throws) expect.soft(trial.exceptions).toContain(throws);
  return changed;
}

async function checkProtected(trial, { crash, redraw, unprotected }) {
  const standing = await trial.changed();
  keep(`expected-${crash}`, trial.picture);
  keep(`protected-${crash}`, trial.lastSeen);
  const changed = redraw ? Math.max(standing, await trial.changedOnRedraw()) : standing;
  if (changed > standing) keep(`redrawn-${crash}`, trial.lastSeen);
  const { verdict, recoveredBy, reason } = await protectedVerdict(trial.page, crash);
  report(`cycle ${crash}`, describe(trial, changed));
  report('verdict', verdict);

  const said = `"${verdict}" (${reason})`;
  expect.soft(changed, `wrong after crash ${crash}, against unprotected`).toBeLessThanOrEqual(unprotected);
  expect.soft(verdict === 'recovered', `${said} agrees with ${describe(trial, changed)}`).toBe(changed === 0);
  expect.soft(changed, `wrong after crash ${crash}`).toBe(0);
  expect.soft(await trial.events('handOver')).toEqual([]);
  expect.soft(await trial.lossesHeard(), 'loss events that reached the engine').toBe(0);
  const restorers = (await trial.events('contextRestored')).map((event) => event.recoveredBy);
  expect.soft(new Set([recoveredBy, ...restorers])).toEqual(new Set(['layer']));
  expect.soft(trial.exceptions).toEqual([]);
  expect.soft(await trial.newGlErrors()).toEqual([]);
}

test.describe.configure({ mode: 'parallel' });
test.afterEach(({ browser }) => Promise.all(browser.contexts().map((context) => context.close())));

for (const scene of engineScenes) {
  const crashes = FULL ? 3 : (scene.quickCrashes ?? 1);
  const title = `${scene.title} survives ${crashes > 1 ? 'three GPU crashes' : 'a GPU crash'} when protected`;
  test(title, scene.quickCrashes ? {} : ONLY_IN_FULL, async ({ browser, server }) => {
    test.slow();
    report('scene', scene.title);
    const open = (mode) => Trial.open(browser, server, scene.id, mode);
    const [observed, guarded, bare] = await Promise.all(['observe', 'protect', 'none'].map(open));
    await Promise.all([observed, guarded, bare].map((trial) => trial.start()));
    expect(guarded.numbers ? new Set(guarded.numbers).size : colourCount(guarded.picture)).toBeGreaterThan(20);
    expect(guarded.picture.equals(bare.picture), 'the layer changes nothing before a loss').toBe(true);
    await guarded.page.evaluate(() => kit.settle());

    // One crash hits all three pages.
    await guarded.expectToMove();
    await crashGpu(bare.page);
    await checkObservedVerdict(observed.page, scene);
    await observed.close();
    await waitForVerdicts(guarded.page, 1);
    if (guarded.builds) await Trial.stopTogether([bare, guarded], open);
    const unprotected = await checkUnprotected(bare, scene);
    await bare.close();
    // With no redraw here, the second loss meets the kept picture, and the third a freshly drawn one.
    await checkProtected(guarded, { crash: 1, redraw: crashes === 1, unprotected });

    for (let crash = 2; crash <= crashes && test.info().errors.length === 0; crash++) {
      await guarded.resume();
      await guarded.expectToMove();
      await crashGpu(guarded.page);
      await waitForVerdicts(guarded.page, crash);
      if (guarded.builds) await Trial.stopTogether([guarded], open);
      await checkProtected(guarded, { crash, redraw: true, unprotected });
    }
  });
}

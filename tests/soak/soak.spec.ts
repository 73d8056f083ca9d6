import { FULL, ONLY_IN_FULL } from '../support/full.ts';
import { addKit } from '../support/kit.ts';
import { colourCount, difference, expect, frames as nextFrames, test } from '../support/test.ts';
import { gaugeFor } from './gauge.ts';

const { cycles, crashes, frames, contexts } = FULL
  ? { cycles: 1000, crashes: 50, frames: 100_000, contexts: 500 }
  : { cycles: 20, crashes: 2, frames: 2000, contexts: 40 };

/** Compiled code and the log's emptied events stay within this. */
const HEAP_SLACK = FULL ? 2_000_000 : 800_000;
/** Long enough for the layer to read back and let go of whatever it is going to. */
const REST_MS = 1200;

test.describe.configure({ mode: 'parallel', timeout: FULL ? 1_800_000 : 90_000 });
test.beforeEach(({ page }) => addKit(page));

async function load(page, name) {
  await page.evaluate(`import('/tests/soak/page/${name}.js').then(() => {})`);
  return gaugeFor(page);
}

/** Runs `warmUp`, so that what is made once has been made, then checks that `work` leaves nothing behind. */
async function expectFlat(page, gauge, warmUp, work) {
  const readings = [];
  for (const step of [warmUp, work]) {
    await step();
    // Any pause lets the layer copy what is redrawn on each frame, so both readings are taken in one.
    await page.evaluate('resting = true');
    await page.evaluate((ms) => kit.skip(ms), REST_MS);
    readings.push(await gauge.read());
    await page.evaluate('resting = false');
    await nextFrames(page, 5);
  }
  const [before, after] = readings;
  if (FULL) console.log(JSON.stringify({ before, after }));
  for (const name in before.counts) {
    expect(after.counts[name] - before.counts[name], name).toBeLessThanOrEqual(0);
  }
  expect(after.memory).toEqual(before.memory);
  expect(after.heap - before.heap).toBeLessThan(HEAP_SLACK);
}

async function expectSameScene(page, count, warmUps, lose) {
  const gauge = await load(page, 'scene');
  await page.evaluate(() => {
    globalThis.verdicts = {};
    vitals.on('verdict', ({ verdict, recoveredBy }) => {
      verdicts[`${verdict} by ${recoveredBy}`] = (verdicts[`${verdict} by ${recoveredBy}`] ?? 0) + 1;
    });
  });
  await page.evaluate((ms) => kit.skip(ms), REST_MS);
  const picture = () => page.screenshot({ clip: { x: 0, y: 0, width: 64, height: 64 } });
  const first = await picture();
  expect(colourCount(first)).toBeGreaterThan(100);
  await expectFlat(
    page,
    gauge,
    () => lose(warmUps),
    () => lose(count),
  );
  expect(difference(first, await picture())).toBe(0);
  expect(await page.evaluate(() => verdicts)).toEqual({ 'recovered by layer': warmUps + count });
  expect(await page.evaluate(() => gl.getError())).toBe(0);
}

test(
  `a running scene is unchanged and no larger after ${cycles} simulated cycles`,
  ONLY_IN_FULL,
  async ({ open, pageErrors }) => {
    const page = await open();
    await expectSameScene(page, cycles, 10, (repeat) =>
      page.evaluate(async (repeat) => {
        for (let left = repeat; left > 0; left--) await kit.switchGpu();
      }, repeat),
    );
    expect(pageErrors).toEqual([]);
  },
);

test(
  `a running scene is unchanged and no larger after ${crashes} GPU crashes`,
  ONLY_IN_FULL,
  async ({ open, crashGpu, pageErrors }) => {
    const page = await open();
    let done = 0;
    await expectSameScene(page, crashes, 1, async (count) => {
      for (const end = done + count; done < end; done++) {
        await crashGpu();
        await expect.poll(() => page.evaluate(() => verdicts['recovered by layer'])).toBe(done + 1);
      }
    });
    expect(pageErrors).toEqual([]);
  },
);

test(`${frames} frames of creating, updating and deleting leave nothing behind`, async ({ open }) => {
  const page = await open();
  const gauge = await load(page, 'churn');
  const churn = async (count) => expect(await page.evaluate((count) => churn(count), count)).toBe(0);
  await expectFlat(
    page,
    gauge,
    () => churn(1000),
    () => churn(frames),
  );
});

for (const mode of ['none', 'protect']) {
  test(`${contexts} dropped contexts are all collected and evict no other (layer: ${mode})`, async ({ open }) => {
    const page = await open({ mode });
    const gauge = await load(page, 'contexts');
    // Two rounds would pass the browser's limit of 16, so each must be collectable at once.
    for (let made = 0; made < contexts; made += 10) {
      await page.evaluate(() => makeAndDrop(10));
      await gauge.collect();
    }
    expect(await page.evaluate(() => tally())).toEqual({ made: contexts, retained: 0, evicted: false });
    if (mode === 'protect') expect(await page.evaluate(() => vitals.contexts().length)).toBe(1);
  });
}

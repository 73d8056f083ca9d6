import fc from 'fast-check';
import { expect, test } from '../support/test.ts';
import { programs } from './programs/index.ts';
import { openTrials } from './trials.ts';

const seed = Number(process.env.SEED ?? 1);
const numRuns = Number(process.env.RUNS ?? 24);

test.setTimeout(60_000 + numRuns * 2000);

/** Returns the share of runs that ended each way. */
async function check(run, arbitrary, numRuns) {
  const shares = { exact: 0, reported: 0, handedOver: 0 };
  const property = fc.asyncProperty(arbitrary, async (program) => {
    const { outcome, problem, trace } = await run(program);
    if (problem) throw new Error(`${problem}\n\n${trace.join('\n')}`);
    shares[outcome] += 1 / numRuns;
  });
  // Shrinking stops in time to say what it has.
  const limit = { interruptAfterTimeLimit: test.info().timeout - 15_000, markInterruptAsFailure: true };
  await fc.assert(property, { seed, numRuns, unbiased: true, includeErrorInReport: true, ...limit });
  return shares;
}

for (const api of ['webgl', 'webgl2']) {
  test(`${api}: a program that is lost anywhere ends as its twin does, or is told`, async ({ page, server }) => {
    const shares = await check(
      await openTrials(page, server, { mode: 'protect' }),
      programs(api, { lossy: true }),
      numRuns,
    );
    if (process.env.RUNS) console.log(shares);
    expect(shares.exact).toBeGreaterThan(0.6);
  });

  for (const mode of ['observe', 'protect']) {
    test(`${api}: without a loss, ${mode} changes no result and no error`, async ({ page, server }) => {
      const runs = Math.ceil(numRuns / 4);
      const shares = await check(await openTrials(page, server, { mode }), programs(api, { lossy: false }), runs);
      expect(shares.exact).toBeCloseTo(1);
    });
  }
}

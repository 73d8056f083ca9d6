import { expect, test } from '../support/test.ts';
import { programAt } from './programs/index.ts';
import { shrink } from './shrink.ts';
import { quietLaunch, sharedTrials } from './trials.ts';

const seed = Number(process.env.SEED ?? 1);
const runs = Number(process.env.RUNS ?? 60);
/** The numbers of programs to run alone and shrink. */
const only = process.env.ONLY?.split(',').map(Number);
const SHRINK_MS = 40_000;

test.use({ launchOptions: quietLaunch });
test.describe.configure({ mode: 'parallel', timeout: 90_000 + runs * 1000 });

const run = sharedTrials();

for (const number of only ?? []) {
  test(`program ${number} of seed ${seed} ends as its twin does, or is told`, async () => {
    const program = programAt(seed, number);
    const first = await run(program);
    const { problem, trace } = first.problem ? await shrink(run, program, first, Date.now() + SHRINK_MS) : first;
    const { lines: _, ...setting } = program;
    expect(problem, [JSON.stringify(setting), ...trace].join('\n')).toBeNull();
  });
}

// One test for each worker. Each takes every other pair of programs, and so both versions of WebGL.
for (const half of only ? [] : [0, 1]) {
  test(`random programs end as their twins do, or are told (${half + 1} of 2)`, async () => {
    const outcomes = { exact: 0, reported: 0, handedOver: 0, crashesChromium: 0 };
    const failures = [];
    const numbers = [...Array(runs).keys()].filter((number) => (number >> 1) % 2 === half);
    for (const number of numbers) {
      const { outcome, problem } = await run(programAt(seed, number));
      if (problem) {
        failures.push(number);
        console.log(`SEED=${seed} ONLY=${number}: ${problem}`);
      } else outcomes[outcome]++;
    }
    console.log(`Seed ${seed}, ${numbers.length} programs:`, { ...outcomes, failed: failures.length });
    expect(failures.join(), 'Give these as ONLY to shrink them.').toBe('');
    // Reporting must not stand in for recovering.
    expect(outcomes.exact / numbers.length).toBeGreaterThan(0.6);
  });
}

import { killGpuProcess } from '../support/gpu.ts';
import { addKitAndLayer, expect, test } from './support.ts';

const first = Number(process.env.SEED ?? 1) * 100_000;
/** A WebGPU program costs as much as ten of WebGL's. */
const runs = Math.ceil(Number(process.env.RUNS ?? 60) / 10);
const only = process.env.ONLY?.split(',').map(Number);
const AT_ONCE = 10;

test.describe.configure({ mode: 'parallel', timeout: 90_000 + runs * 3000 });

for (const crashes of [false, true]) {
  test(`random programs are told what their twins are, through a ${crashes ? 'real crash' : 'simulated loss'}`, async ({
    page,
    browser,
    server,
  }) => {
    const seeds =
      only ?? Array.from({ length: Math.ceil(runs / 2) }, (_, index) => first + index * 2 + Number(crashes));
    const problems = [];
    page.on('console', (message) => message.text().startsWith('GPU Vitals') && problems.push(message.text()));
    await addKitAndLayer(page);
    await page.exposeFunction('crashGpu', () => killGpuProcess(browser));
    for (let at = 0; at < seeds.length; at += AT_ONCE) {
      await page.goto(server.url('/'));
      await page.evaluate(() => kit.install({ mode: 'protect' }));
      const run = `import('/tests/webgpu/twin/trials.js').then((module) => module.runTrials([${seeds.slice(at, at + AT_ONCE)}], ${crashes}))`;
      problems.push(...(await page.evaluate(run)));
    }
    expect(problems).toEqual([]);
  });
}

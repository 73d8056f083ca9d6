import path from 'node:path';
import { expect as matcherExpect, test as matcherTest } from 'gpu-vitals/playwright';
import { expect, test } from '../cli/support.ts';
import { ONLY_IN_FULL } from '../support/full.ts';
import { ROOT } from '../support/server.ts';
import { serverFixture } from '../support/test.ts';

// None of these browsers is given a flag for WebGPU.

const SITE = path.join(ROOT, 'tests/webgpu/fixtures');

test('the command crashes a WebGPU page, and names the line of its mistake', async ({ check }) => {
  const { result } = await check(`${SITE}?recovery=full&skips=bake`, '--cycles 1 --timeout 3');
  expect(result).toMatchObject({ verdict: 'partly', exitCode: 1 });
  const [{ findings, canvases }] = result.cycles;
  expect(findings).toMatchObject([
    { code: 'gpuContentLost', location: expect.stringMatching(/^textureOf .*app\.js:\d+/) },
  ]);
  expect(canvases).toMatchObject([{ verdict: 'partly', difference: expect.closeTo(0.5, 1) }]);
});

test('the command says why a page that mixes two devices has ended', ONLY_IN_FULL, async ({ check }) => {
  const { result } = await check(`${SITE}?recovery=full&skips=pipeline`, '--cycles 1');
  expect(result).toMatchObject({ exitCode: 2, reason: expect.stringContaining('`--fault switch` finds the line') });
});

for (const [title, query, options] of [
  ['three crashes', '', ''],
  ['a simulated switch in a worker', 'worker=worker.js&animated=1', '--fault switch --cycles 1'],
  ['running out of memory', '', '--fault oom --cycles 1'],
]) {
  test(`the command passes a page that recovers from ${title}`, ONLY_IN_FULL, async ({ check }) => {
    const { result } = await check(`${SITE}?recovery=full&${query}`, options);
    expect(result).toMatchObject({ verdict: 'recovered', exitCode: 0 });
    expect(result.cycles[0].contexts).toMatchObject([{ recoveredBy: 'page' }]);
  });
}

test(
  'the command passes a page that does nothing about three crashes, when it is protected',
  ONLY_IN_FULL,
  async ({ check }) => {
    const { result } = await check(`${SITE}?animated=1`, '--mode protect');
    expect(result).toMatchObject({ verdict: 'recovered', exitCode: 0 });
    expect(result.cycles.map(({ contexts }) => contexts[0].recoveredBy)).toEqual(['layer', 'layer', 'layer']);
  },
);

matcherTest.extend({ server: serverFixture })(
  'the matcher passes a WebGPU page that recovers',
  ONLY_IN_FULL,
  async ({ page, server }) => {
    await page.goto(server.url('/tests/webgpu/fixtures/index.html?recovery=full'));
    await matcherExpect(page).toSurviveContextLoss({ cycles: 1 });
  },
);

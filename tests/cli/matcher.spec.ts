import { test as base, expect } from 'gpu-vitals/playwright';
import { serverFixture } from '../support/test.ts';

const test = base.extend({ server: serverFixture });
const PAGE = '/tests/cli/site/index.html';

test('the matcher fails a page with no handling, and says why', async ({ page, server }) => {
  await page.goto(server.url(PAGE));
  await expect(expect(page).toSurviveContextLoss({ timeout: 2000 })).rejects.toThrow('Nobody cancelled the loss');
  expect(test.info().attachments.map(({ name }) => name)).toContain('gpu-vitals-report.html');
});

test('a page with no context fails the negated matcher too', async ({ page, server }) => {
  await page.goto(server.url());
  await expect(expect(page).not.toSurviveContextLoss({ timeout: 200 })).rejects.toThrow('no WebGL context');
});

test.describe('in protect mode', () => {
  test.use({ gpuVitalsMode: 'protect' });

  test('the matcher passes a page with no handling', async ({ page, server }) => {
    await page.goto(server.url(PAGE));
    await expect(page).toSurviveContextLoss({ cycles: 1 });
  });
});

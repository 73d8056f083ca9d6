import { test as base, expect, monitorPage } from 'gpu-vitals/playwright';
import { launchOptions } from '../support/browser.ts';
import { ONLY_IN_FULL } from '../support/full.ts';
import { serverFixture } from '../support/test.ts';

const test = base.extend({ server: serverFixture });
const PAGE = '/tests/cli/site/index.html?recovery=full';
const own = { executablePath: launchOptions.executablePath, args: ['--use-angle=swiftshader', '--user-agent=Own'] };

test.use({ launchOptions: own });

test("a test's own launch options keep the crash flags", ONLY_IN_FULL, async ({ page, server }) => {
  await page.goto(server.url(PAGE));
  expect(await page.evaluate(() => navigator.userAgent)).toBe('Own');
  await expect(page).toSurviveContextLoss({ cycles: 2 });
});

test('a browser without them is blamed, and not the page', ONLY_IN_FULL, async ({ playwright, server }) => {
  const browser = await playwright.chromium.launch(own);
  const page = await browser.newPage();
  await monitorPage(page);
  await page.goto(server.url(PAGE));
  await expect(expect(page).toSurviveContextLoss({ timeout: 3000 })).rejects.toThrow(
    'started without --disable-domain',
  );
  await browser.close();
});

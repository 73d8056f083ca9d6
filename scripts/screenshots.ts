/** Takes the pictures in docs/images from the real panel. It fails if the panel does not say what the docs quote. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame, Page } from 'playwright-core';
import { serve } from '../cli/serve.ts';
import { type LaunchOptions, launchWithExtension } from './extension-browser.ts';

/** Time for a page to draw, and for the layer to notice what has stopped changing. */
const SETTLE_MS = 3000;

function userOf(page: Page, devtools: Page, panel: Frame) {
  const press = (name: string) => panel.getByRole('button', { name, exact: true }).click();
  return {
    page,
    panel,
    press,
    show: (name: string) => panel.getByRole('tab', { name }).click(),
    async switchGpu(expected: string) {
      await sleep(SETTLE_MS);
      await press('Simulate GPU switch');
      await panel.getByRole('heading', { name: expected, exact: true }).waitFor();
    },
    async capture(name: string) {
      await devtools.mouse.move(0, 0);
      await sleep(600);
      await devtools.screenshot({ path: `docs/images/${name}.png` });
      console.log(`docs/images/${name}.png`);
    },
  };
}

type User = ReturnType<typeof userOf>;

async function inPanel(url: string, theme: LaunchOptions['theme'], act: (user: User) => Promise<void>) {
  const browser = await launchWithExtension({ theme });
  try {
    await browser.enable(url, { mode: 'observe' });
    const page = await browser.context.newPage();
    await page.setViewportSize({ width: 640, height: 420 });
    await page.goto(url);
    const { devtools, panel } = await browser.openPanel(page);
    await devtools.setViewportSize({ width: 1180, height: 540 });
    devtools.setDefaultTimeout(20_000);
    await act(userOf(page, devtools, panel));
  } finally {
    await browser.close();
  }
}

const viewer = new URL('docs/walkthrough/index.html', await serve(['.'])).href;
await inPanel(viewer, 'default', async ({ page, panel, show, switchGpu, capture }) => {
  await switchGpu('Partly recovered by the page');
  await capture('walkthrough-verdict');
  await show('Findings');
  await panel.getByRole('row', { name: 'Only some objects were rebuilt' }).first().click();
  await capture('walkthrough-finding');
  await page.goto(`${viewer}?fixed`);
  await show('Timeline');
  await switchGpu('Recovered by the page');
  await capture('walkthrough-fixed');
});

await inPanel(await serve(['dist/demo']), 'dark', async ({ page, panel, press, show, switchGpu, capture }) => {
  await Promise.all([page.waitForEvent('load'), press('Protect')]);
  for (let cycle = 0; cycle < 3; cycle++) await switchGpu('Recovered by GPU Vitals, not by the page');
  await sleep(SETTLE_MS);
  await capture('panel');
  await show('Shaders');
  await panel.getByRole('row', { name: 'Planet' }).click();
  await capture('shaders');
  await page.getByRole('button', { name: 'Run out of memory' }).click();
  await page.getByRole('status').getByText('Done').waitFor();
  await show('Memory');
  await panel.getByLabel('Compare with').selectOption('');
  await sleep(SETTLE_MS);
  await panel.getByLabel(/^At/).selectOption('peak');
  await panel.getByRole('treegrid').locator('tbody tr[aria-expanded=false] .twisty').first().click();
  await capture('memory');
});

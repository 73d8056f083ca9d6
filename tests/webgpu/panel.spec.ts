import { WEBGPU_ARGS } from '../../cli/chromium.ts';
import { launchWithExtension } from '../../scripts/extension-browser.ts';
import { test as base, expect } from '../extension/panel-support.ts';
import { ONLY_IN_FULL } from '../support/full.ts';
import { pixelAt } from '../support/test.ts';
import { APP } from './support.ts';

const test = base.extend({
  sharedBrowser: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const browser = await launchWithExtension({ args: WEBGPU_ARGS });
      await use(browser);
      await browser.close();
    },
    { scope: 'worker' },
  ],
});

test(
  'the panel shows a device, its memory and its modules, and loses it with one click',
  ONLY_IN_FULL,
  async ({ inspect, page }, info) => {
    const { devtools, panel, button, rows, show, answer } = await inspect({
      mode: 'observe',
      path: `${APP}?recovery=full&skips=bake`,
    });
    const shoot = (name) => devtools.screenshot({ path: info.outputPath(`${name}.png`) });
    await page.evaluate(async () => {
      self.kept = (await ready).device.createShaderModule({ label: 'broken', code: '\nfn main() { nothing(); }' });
    });

    await show('Shaders');
    await expect(rows('Programs')).toContainText([/scene/, /broken.*Compile error/]);
    await expect(panel.getByRole('region', { name: 'Program' })).toContainText(/Line 2.*nothing/);
    await shoot('message');
    await rows('Programs').first().click();
    await show('Pipelines');
    await expect(rows('Pipelines')).toContainText([/bake.*Made/, /show/]);
    await shoot('pipelines');

    await show('Memory');
    await show('Largest resources');
    await expect(panel.getByText('uploaded', { exact: true })).toBeVisible();

    await show('Timeline');
    await button('Simulate GPU switch').click();
    await expect(answer).toHaveText('Partly recovered by the page');
    await expect(panel.getByRole('region', { name: 'Cycle' })).toContainText('What the GPU had made is gone');
    await shoot('verdict');
  },
);

test(
  'under Protect the panel edits a module, and the layer brings the edit through a loss',
  ONLY_IN_FULL,
  async ({ inspect, page }, info) => {
    const { devtools, panel, button, show, answer } = await inspect({ mode: 'protect', path: `${APP}?animated=1` });
    const colour = async () => pixelAt(await page.locator('canvas').screenshot(), 10, 30);
    await show('Shaders');
    const editor = panel.getByRole('textbox', { name: 'Module source' });
    const source = await page.evaluate(() => import('/tests/webgpu/fixtures/app.js').then(({ SHADER }) => SHADER));
    await editor.fill(source.replace('return select(colour,', 'return select(nothing,'));
    await button('Apply').click();
    await expect(panel.getByRole('region', { name: 'Program' })).toContainText(/Line 15.*nothing/);
    await editor.fill(source.replace('return select(colour,', 'return select(colour * 0 + vec4f(0, 1, 0, 1),'));
    await button('Apply').click();
    await expect.poll(colour).toEqual([0, 255, 0, 255]);
    await devtools.screenshot({ path: info.outputPath('edit.png') });

    await show('Timeline');
    await button('Simulate GPU switch').click();
    await expect(answer).toHaveText('Recovered by GPU Vitals, not by the page');
    expect(await colour()).toEqual([0, 255, 0, 255]);
    await expect(panel.getByRole('region', { name: 'Cycle' })).not.toContainText('No picture');
    await devtools.screenshot({ path: info.outputPath('verdict.png') });
  },
);

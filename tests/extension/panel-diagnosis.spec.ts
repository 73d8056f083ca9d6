import { ONLY_IN_FULL } from '../support/full.ts';
import { colourOf, expect, GREEN, test } from './panel-support.ts';

const RED = [255, 0, 0, 255];

test('in observe, the panel says why the canvas stays black and links to the source', async ({ inspect }) => {
  const { devtools, panel, button, rows, answer, show } = await inspect({ mode: 'observe' });
  await button('Simulate GPU switch').click();
  await expect(answer).toHaveText('Not recovered: the context never came back');
  await expect(panel.getByRole('definition').getByText('event.preventDefault()')).toBeVisible();
  await expect(panel.getByRole('definition').getByRole('button', { name: /^\w+\.js:\d+$/ })).toBeVisible();
  await show('Findings');
  await expect(rows('Findings').first()).toContainText(/Nobody cancelled the loss.*\.js:\d+/);

  await show('Shaders');
  await expect(panel.getByLabel('Fragment shader source')).not.toBeEditable();
  await panel.getByRole('button', { name: /^gl\.js:\d+$/ }).click();
  await expect(devtools.getByRole('tab', { name: 'gl.js?version=SECRET' })).toBeVisible();
});

test(
  'faults are set off and armed from the panel, which shows them while they are armed',
  ONLY_IN_FULL,
  async ({ inspect, page }) => {
    const { panel, button, rows } = await inspect({ mode: 'protect' });
    const armed = panel.getByRole('status').filter({ hasText: 'Faults armed' });
    await button('Faults').click();

    await panel.getByLabel('Outage').fill('20');
    await panel.getByLabel('Repeat').fill('2');
    await button('Lose context').click();
    await expect(rows('Cycles')).toHaveText([/Recovered/, /Recovered/]);

    await panel.getByLabel('Come back on a weaker GPU').check();
    await panel.getByLabel('Deletes throw').check();
    await button('Arm').click();
    await expect(armed).toContainText('weaker GPU after a restore (MAX_TEXTURE_SIZE 2048); deletes throw');
    await button('Simulate GPU switch').click();
    await expect(rows('What changed')).toContainText([/MAX_TEXTURE_SIZE.*2048/]);
    expect(await page.evaluate('gl.getParameter(gl.MAX_TEXTURE_SIZE)')).toBe(2048);
    await button('Disarm').click();
    await expect(armed).toBeHidden();

    await panel.getByLabel('Lose during start-up').check();
    await button('Arm and reload').click();
    await expect(armed).toContainText('loss during start-up');
    await expect(rows('Cycles')).toHaveText([/Simulated loss/]);
  },
);

test(
  'a shader is edited live, a bad edit changes nothing, and one click reverts',
  ONLY_IN_FULL,
  async ({ inspect, page }) => {
    const { panel, button, rows, show } = await inspect({ mode: 'protect' });
    await show('Shaders');
    await expect(rows('Programs')).toHaveText([/tinted.*Linked/]);
    const frame = rows('Uniforms').filter({ hasText: 'frame' });
    await expect(panel.getByText('Live values.')).toBeVisible();
    await expect(frame).toContainText(/float\d\d/);
    await expect(frame).not.toHaveText(await frame.textContent());

    const editor = panel.getByLabel('Fragment shader source');
    const original = await page.evaluate('FRAGMENT');
    await editor.fill(original.replace('tint.rgb', 'tint.grb'));
    await editor.press('ControlOrMeta+Enter');
    await expect(rows('Programs')).toHaveText([/Edited/]);
    await expect.poll(() => colourOf(page)).toEqual(RED);

    await editor.fill(original.replace('tint.rgb', 'missing'));
    await button('Apply').click();
    await expect(panel.getByRole('alert')).toContainText('The edit was not applied');
    await expect(panel.locator('.cm-line:has(.cm-lintRange-error)')).toContainText('vec4(missing');
    expect(await colourOf(page)).toEqual(RED);

    await button('Revert').click();
    await expect(editor.locator('.cm-line')).toHaveText(original.split('\n'));
    await expect(rows('Programs')).toHaveText([/Linked/]);
    await expect.poll(() => colourOf(page)).toEqual(GREEN);
  },
);

test(
  'the chart shows the gallery failing in observe beside it keeping to the budget in protect',
  ONLY_IN_FULL,
  async ({ inspect, page }) => {
    const { panel, button, rows, show } = await inspect({
      mode: 'observe',
      path: '/tests/memory/fixtures/gallery.html',
    });
    async function tourUnderBudget(mode) {
      await expect(panel.getByRole('figure', { name: `This load, in ${mode} mode` })).toBeVisible();
      await button('Arm').click();
      await expect(panel.getByText('allocations fail past 64 MB')).toBeVisible();
      return page.evaluate('gallery.load().then(() => gallery.tour())');
    }
    await show('Memory');
    expect(await tourUnderBudget('observe')).not.toEqual([]);
    await expect(panel.getByRole('img', { name: /out of memory [1-9]/ })).toBeVisible();

    await button('Protect').click();
    expect(await tourUnderBudget('protect')).toEqual([]);
    const chartOf = (mode) => panel.getByRole('figure', { name: `in ${mode} mode` });
    await expect(chartOf('observe')).toContainText(/out of memory [1-9]/);
    await expect(chartOf('protect')).toContainText('Peak 256 MB in use');
    const [, onGpu] = /([\d.]+) MB on the GPU/.exec(await chartOf('protect').textContent());
    expect(Number(onGpu)).toBeLessThanOrEqual(64);
    await show('Largest resources');
    await expect(rows('Largest resources').first()).toContainText('4 MB');
    await show('Out of memory');
    await expect(rows('Out-of-memory history').last()).toContainText(/Other.*Simulated budget/);
  },
);

import { launchWithExtension } from '../../scripts/extension-browser.ts';
import { ONLY_IN_FULL } from '../support/full.ts';
import { test } from '../support/test.ts';
import { drive, expect } from './panel-support.ts';
import { drawing } from './support.ts';

/** As a drag of the dock's edge does. This is DevTools-internal API. */
const sizeDock = (devtools, size) =>
  devtools.evaluate(
    `import('./ui/legacy/legacy.js').then((ui) => ui.InspectorView.InspectorView.instance().ownerSplit().setSidebarSize(${size}))`,
  );

/** Whether its end is drawn within its cell. */
function endsInCell(element) {
  const range = document.createRange();
  range.selectNodeContents(element);
  return range.getBoundingClientRect().right <= element.closest('td').getBoundingClientRect().right;
}

for (const [dock, theme, size, side, expected] of [
  ['right', 'dark', 340, 'innerWidth', 339],
  ['bottom', 'default', 300, 'innerHeight', 272],
]) {
  test(`docked at the ${dock}, names, cycles, lines and the chart are in view`, ONLY_IN_FULL, async ({ server }) => {
    const script = server.add('/a-script-with-a-name-that-is-too-long-for-its-column.js', drawing('minimap'));
    server.add('/framed.html', `<script src="${script}"></script>`);
    const url = server.add('/docked.html', `<iframe src="/framed.html"></iframe>`.repeat(3));
    const args = ['--disable-gpu-compositing', '--window-size=1050,760'];
    const extension = await launchWithExtension({ dock, theme, args });
    try {
      await extension.enable(url, { mode: 'observe' });
      const [page] = extension.context.pages();
      await page.goto(url);
      const { devtools, panel, button, rows, show, answer } = drive(await extension.openPanel(page));
      await sizeDock(devtools, size);
      await expect.poll(() => panel.evaluate(side)).toBeLessThanOrEqual(expected + 2);
      await expect(panel.locator('html')).toHaveCSS('color-scheme', theme === 'dark' ? 'dark' : 'light');

      await button('Simulate GPU switch').click();
      await expect(rows('Cycles')).toHaveText(Array(3).fill(/Not recovered/));
      for (const shown of [rows('Cycles').first(), answer]) await expect(shown).toBeInViewport({ ratio: 0.9 });
      const frameUrl = rows('Contexts').locator('.keeps-end').first();
      expect((await frameUrl.boundingBox()).width).toBeGreaterThan(80);

      await show('Findings');
      const link = rows('Findings').first().getByRole('button');
      await expect(link).toHaveText(/:\d+$/);
      expect(await link.evaluate(endsInCell)).toBe(true);

      await page.reload();
      await show('Memory');
      await expect(panel.locator('.chart')).toHaveText([/^This load/, /3 losses/]);
      await expect(panel.locator('.plot').first()).toBeInViewport({ ratio: 0.9 });
      await button('Export log').click();
      await expect(button('Save')).toBeInViewport({ ratio: 1 });
    } finally {
      await extension.close();
    }
  });
}

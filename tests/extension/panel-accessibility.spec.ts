import axe from 'axe-core';
import { ONLY_IN_FULL } from '../support/full.ts';
import { format1 } from '../unit/log/samples.ts';
import { expect, test } from './panel-support.ts';

/** Changes the theme as DevTools' own settings do. This is DevTools-internal API. */
const setTheme = (devtools, name) =>
  devtools.evaluate(
    `import('./core/common/common.js').then((common) => common.Settings.Settings.instance().moduleSetting('ui-theme').set('${name}'))`,
  );

for (const [theme, width] of [
  ['default', 1200],
  ['dark', 420],
]) {
  test(
    `no view has a serious axe-core violation in the ${theme} theme at ${width} px`,
    theme === 'dark' ? ONLY_IN_FULL : {},
    async ({ inspect }) => {
      const { devtools, panel, button, rows, show, importLog } = await inspect();
      await devtools.setViewportSize({ width, height: 800 });
      await setTheme(devtools, theme);
      await expect(panel.locator('html')).toHaveCSS('color-scheme', theme === 'dark' ? 'dark' : 'light');
      await panel.evaluate(axe.source);

      const steps = {
        welcome: () => expect(button('Observe this site')).toBeVisible(),
        failedCycle: () => importLog(format1()).then(() => expect(rows('Cycles').first()).toBeVisible()),
        partlyRecoveredCycle: () => rows('Cycles').nth(1).click(),
        context: () =>
          rows('Contexts')
            .last()
            .click({ position: { x: 20, y: 10 } }),
        findings: () => show('Findings'),
        shaders: () => show('Shaders'),
        memory: () => show('Memory'),
        outOfMemory: () => show('Out of memory'),
        events: () => show('Events'),
        historyAndFaults: () => show('History').then(() => button('Faults').click()),
        exportDialog: () => button('Export log').click(),
      };
      try {
        for (const [name, step] of Object.entries(steps)) {
          await step();
          const { violations } = await panel.evaluate(() => globalThis.axe.run({ resultTypes: ['violations'] }));
          const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
          expect
            .soft(
              serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
              name,
            )
            .toEqual([]);
          expect
            .soft(await panel.evaluate(() => document.querySelector('main').scrollWidth - innerWidth), name)
            .toBe(0);
        }
      } finally {
        await setTheme(devtools, 'default');
      }
    },
  );
}

test('cycles, views and the export dialog work from the keyboard alone', async ({ inspect }) => {
  const { devtools, panel, button, grid, answer, importLog } = await inspect();
  const press = (key) => devtools.keyboard.press(key);
  async function tabTo(target, key = 'Tab') {
    for (let stops = 0; stops < 20 && !(await target.evaluate((element) => element.matches(':focus'))); stops++)
      await press(key);
    await expect(target).toBeFocused();
  }
  await importLog(format1());
  await button('Import log').focus();

  await tabTo(grid('Cycles'));
  await press('ArrowUp');
  await press('ArrowUp');
  await expect(answer).toHaveText('Recovered by GPU Vitals, not by the page');

  await tabTo(panel.getByRole('tab', { name: 'Timeline' }), 'Shift+Tab');
  await press('ArrowRight');
  await expect(grid('Findings')).toBeVisible();

  await tabTo(button('Export log'), 'Shift+Tab');
  await press('Enter');
  await expect(button('Save')).toBeFocused();
  await press('Escape');
  await expect(panel.getByRole('dialog')).toBeHidden();
  await expect(button('Export log')).toBeFocused();
});

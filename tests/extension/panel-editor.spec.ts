import { ONLY_IN_FULL } from '../support/full.ts';
import { migrated, sample } from '../unit/log/samples.ts';
import { colourOf, expect, GREEN, test } from './panel-support.ts';

test('the shader editor finds and undoes, fits a low dock, and says whether its text is running', async ({
  inspect,
  page,
}) => {
  const { devtools, panel, button, rows, show, importLog } = await inspect({ mode: 'protect' });
  const { keyboard } = devtools;
  const editor = panel.getByLabel('Fragment shader source');
  const status = panel.getByRole('region', { name: 'Program' }).locator('.notice');
  const marks = panel.locator('.cm-lintRange-error');
  await devtools.setViewportSize({ width: 1050, height: 272 });
  await show('Shaders');
  await expect(status).toHaveText(/own source is running/);

  await test.step('find selects a match, and Escape returns to it', async () => {
    await editor.press('ControlOrMeta+f');
    await keyboard.type('tint.rgb');
    await keyboard.press('Enter');
    await keyboard.press('Escape');
    await expect(editor).toBeFocused();
    await keyboard.type('tint.x_');
    await expect(editor).toContainText('vec4(tint.x_, max');
    await expect(status).toHaveText(/not applied yet/);
  });

  await test.step('an error is marked only on the text that caused it', async () => {
    await keyboard.press('ControlOrMeta+Enter');
    await expect(marks.filter({ hasText: 'x_' })).toHaveText('x_');
    const lines = await panel.locator('.cm-scroller').evaluate(({ clientHeight }) => clientHeight / 16);
    expect(lines).toBeGreaterThanOrEqual(6);
    await editor.press('ControlOrMeta+z');
    await expect(marks).toHaveCount(0);
  });

  await test.step('undo outlives a visit to another view', async () => {
    await editor.fill((await page.evaluate('FRAGMENT')).replace('tint.rgb', 'tint.grb'));
    await show('Events');
    await show('Shaders');
    await editor.press('ControlOrMeta+z');
    await expect(editor).not.toContainText('tint.grb');
    await editor.press('ControlOrMeta+y');
    await button('Apply').click();
    await expect(status).toHaveText(/Your edit is running/);
    await expect(button('Apply')).toBeFocused();
  });

  await test.step("the page's own link ends the edit, which can be brought back, after a reload too", async () => {
    await page.evaluate(`gl.linkProgram(program); gl.uniform3f(gl.getUniformLocation(program, 'tint'), 0, 1, 0)`);
    await expect(status).toHaveText(/linked this program again/);
    await expect(editor).toContainText('tint.rgb');
    expect(await colourOf(page)).toEqual(GREEN);
    await page.reload();
    await expect(status).toHaveText(/own source is running/);
    await button('Bring back my edit').click();
    await expect(editor).toContainText('tint.grb');
    await expect(status).toHaveText(/not applied yet/);
  });

  await test.step('undo works in a plain field', async () => {
    await panel.getByRole('searchbox').pressSequentially('nothing');
    await expect(rows('Programs')).toHaveCount(0);
    await keyboard.press('ControlOrMeta+z');
    await expect(panel.getByRole('searchbox')).not.toHaveValue('nothing');
    await panel.getByRole('searchbox').clear();
  });

  await test.step("a WGSL module's error is marked", async () => {
    const module = { stage: 'module', source: 'fn f() {\n  bad();\n}', compiled: false, log: ':2:3 error: unresolved' };
    await importLog({ ...migrated(), events: [sample('program', { state: 'failed', shaders: [module] })] });
    await expect(marks).toHaveText('bad');
    await expect(panel.locator('.tok-keyword')).toHaveText('fn');
    await expect(status).toHaveText(/Not running: it did not compile/);
  });
});

test(
  "the editor follows the page's own links, and an error goes when the page or the user corrects it",
  ONLY_IN_FULL,
  async ({ inspect, page }) => {
    const { panel, button, rows, show } = await inspect({ mode: 'protect' });
    const editor = panel.getByLabel('Fragment shader source');
    const status = panel.getByRole('region', { name: 'Program' }).locator('.notice');
    const errors = panel.locator('.cm-lintRange-error').or(panel.getByText('undeclared identifier'));
    const own = await page.evaluate('FRAGMENT');
    /** As a hot reload does, between two frames and without asking how it went. */
    const relink = (source) =>
      page.evaluate((source) => {
        const shader = gl.getAttachedShaders(program)[1];
        gl.shaderSource(shader, source);
        gl.compileShader(shader);
        gl.linkProgram(program);
      }, source);
    await show('Shaders');

    await editor.fill(own.replace('tint.rgb', 'typo'));
    await button('Apply').click();
    await expect(errors.first()).toBeVisible();
    await editor.fill(own.replace('tint.rgb', 'vec3(1, 0, 0)'));
    await expect(errors).toHaveCount(0);
    await button('Apply').click();
    await expect(rows('Programs')).toHaveText([/Edited/]);

    await relink(own.replace('tint.rgb', 'vec3(0, 0, 1)'));
    await expect(status).toHaveText(/linked this program again/);
    await expect(editor).toContainText('vec3(0, 0, 1)');
    await expect(rows('Programs')).toHaveText([/Linked/]);
    await expect.poll(() => colourOf(page)).toEqual([0, 0, 255, 255]);

    await relink(own.replace('tint.rgb', 'slip'));
    await expect(status).toHaveText(/Not running: it did not compile/);
    await expect(errors.first()).toBeVisible();
    await relink(own.replace('tint.rgb', 'vec3(0, 1, 0)'));
    await expect(editor).toContainText('vec3(0, 1, 0)');
    await expect(errors).toHaveCount(0);
    await expect(panel.getByRole('tab', { name: 'Shaders' })).toHaveText('Shaders');

    await panel.getByRole('searchbox').fill('vec3(0, 1');
    await expect(rows('Programs')).toHaveCount(1);
    await panel.getByRole('searchbox').fill('slip');
    await expect(rows('Programs')).toHaveCount(0);
  },
);

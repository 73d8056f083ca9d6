import { expect, test } from './panel-support.ts';

/** It makes its texture twenty calls below the page's own. */
const ENGINE = `
  const upload = (gl, depth) => (depth ? upload(gl, depth - 1) : gl.createTexture());
  function render(gl) { return upload(gl, 20); }`;

test('the memory tree names who holds memory, what changed, and what a loss took', async ({
  inspect,
  page,
  server,
}) => {
  server.add('/node_modules/engine/index.js', ENGINE);
  const { devtools, panel, button, rows, show } = await inspect({
    mode: 'observe',
    path: '/tests/extension/panel-fixtures/leak.html',
  });
  const tree = rows('By caller');
  const row = (name) => tree.filter({ hasText: name });
  await show('Memory');

  await test.step('one function is one row above its callers, and an engine is folded', async () => {
    await expect(tree).toHaveText([
      /loadTile.*6 MB.*6 × 512x512 2D texture.*leak\.js:11/,
      /pan.*3 MB/,
      /zoom.*2 MB/,
      /tilt.*1 MB/,
      /loadSky.*4 MB/,
      /drawFrame via render.*256 KB.*leak\.js:16/,
    ]);
    expect(await page.evaluate('Error.stackTraceLimit')).toBe(10);
    await row('zoom').click({ position: { x: 90, y: 10 } });
    for (const key of ['ArrowLeft', 'ArrowLeft']) await devtools.keyboard.press(key);
    await expect(tree).toHaveText([/loadTile/, /loadSky/, /drawFrame/]);
    await panel.getByLabel('Fold libraries').uncheck();
    await expect(tree).toHaveText([/loadTile/, /loadSky/, /upload.*index\.js/]);
    await panel.getByLabel('Fold libraries').check();
  });

  await test.step('a mark leaves only what changes after it', async () => {
    await button('Mark').click();
    await expect(panel.getByRole('heading', { name: 'No difference' })).toBeVisible();
    await page.evaluate('tilt(); tilt(); gl.deleteTexture(kept[0])');
    await expect(tree).toHaveText([/loadTile.*\+2 MB/, /loadSky.*−4 MB/]);
    await panel.getByLabel('Since').selectOption('');
  });

  await test.step('a click on the chart shows that moment, and a double click the latest again', async () => {
    const chart = panel.locator('.u-over');
    await chart.click({ position: { x: 1, y: 20 } });
    await expect(panel.getByLabel(/^At/).locator(':checked')).toContainText('Mark');
    await expect(row('8 MB')).toHaveCount(0);
    await chart.dblclick();
    await expect(tree.first()).toContainText(/loadTile.*8 MB/);
  });

  await test.step('the leak that kills the context is still on show, and in History', async () => {
    await panel.getByLabel('Budget in MB').fill('20');
    await panel.getByLabel('Past the budget').selectOption('loss');
    await button('Arm').click();
    await expect(panel.getByText('the context is lost past 20 MB')).toBeVisible();
    await page.evaluate('while (!gl.isContextLost()) zoom()');
    await expect(panel.locator('.figures')).toContainText('In use (estimate)0 B');
    await expect(panel.getByLabel(/^At/).locator(':checked')).toContainText('Loss 1');
    await expect(tree).toHaveText([/loadTile.*(19|20) MB/, /drawFrame/]);
    await show('Timeline');
    await expect(panel.getByRole('region', { name: 'Cycle' })).toContainText(/What held memory(19|20) MBloadTile/);

    await page.goto(server.url('/'));
    await show('History');
    await panel.getByRole('searchbox').fill('"by loadTile"');
    await rows('Sessions').click();
    const session = panel.getByRole('region', { name: 'Session' });
    await expect(session).toContainText(/Held most: (19|20) MB by loadTile, leak\.js:11/);
    await session.getByRole('button').click();
    await button('Show by caller').click();
    await expect(tree.first()).toContainText(/loadTile.*(19|20) MB/);
  });
});

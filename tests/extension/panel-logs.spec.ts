import { format1, format1Text, logSaying, migrated, story } from '../unit/log/samples.ts';
import { expect, test } from './panel-support.ts';

const VIEWS = ['Timeline', 'Findings', 'Shaders', 'Memory', 'Events', 'History'];

test('an imported log is shown, exported, reported on and kept in history', async ({ inspect, page }) => {
  const { panel, button, rows, answer, show, importLog, save } = await inspect();
  await importLog(`\ufeff${format1Text.replaceAll('\n', '\r\n')}`);

  await test.step('the timeline leads with the broken canvas and names each recoverer', async () => {
    await expect(answer).toHaveText('Not recovered: the context never came back');
    await expect(rows('Contexts')).toHaveText([/^Page.*0 of 16/, /#globe/, /Gone/, /^Frame.*widgets/, /minimap/]);
    await expect(rows('Cycles')).toHaveText([
      /Released/,
      /Partly.*The page/,
      /Recovered.*GPU Vitals/,
      /Nobody/,
      /Nobody/,
    ]);
    for (const notice of [
      '120 events dropped',
      'ships its own GPU Vitals layer',
      'worker draws to it: canvas#labels',
    ]) {
      await expect(panel.getByText(notice)).toBeVisible();
    }
    await rows('Cycles').nth(1).click();
    await expect(rows('What changed')).toHaveText([
      /Discrete.*Integrated/,
      /16384.*8192/,
      /color_buffer_float.*absent/,
    ]);
    await expect(rows('Resources')).toHaveText([/missing/, /exact/]);
  });

  await test.step('a compile error is on its line, apart from a link that a loss interrupted', async () => {
    await show('Shaders');
    await expect(rows('Programs')).toHaveText([/sky.*Lost/, /water.*Compile error/, /clouds.*Interrupted/]);
    await expect(panel.locator('.cm-lintRange-error')).toHaveText('ripple');
    await panel.getByRole('searchbox').fill('SIN(TIME)');
    await expect(rows('Programs')).toHaveText([/sky/]);
  });

  await test.step('the largest resources can be sorted', async () => {
    await show('Memory');
    await show('Largest resources');
    await expect(rows('Largest resources')).toHaveText([/16 MB/, /2 MB/]);
    await button('Size').click();
    await expect(rows('Largest resources')).toHaveText([/2 MB/, /16 MB/]);
  });

  await test.step('an export is the same log, less what the user left out', async () => {
    await button('Export log').click();
    expect(JSON.parse(await save())).toEqual(migrated());
    await button('Export log').click();
    await panel.getByLabel('Include shader sources').uncheck();
    await panel.getByLabel('Include thumbnails').uncheck();
    expect(await save()).not.toMatch(/gl_Position|base64/);
  });

  await test.step('the bug report reaches the clipboard', async () => {
    await button('Copy as bug report').click();
    await page.bringToFront();
    await page.setContent('<textarea></textarea>');
    await page.locator('textarea').press('ControlOrMeta+V');
    await expect(page.locator('textarea')).toHaveValue(/^# WebGL context loss report.*Partly recovered by the page/s);
  });

  await test.step('a truncated file is refused and changes nothing', async () => {
    await importLog(format1Text.slice(0, 5000));
    await expect(panel.getByRole('alert')).toContainText('Could not import log.json. The log is cut short');
    await expect(panel.getByText('Saved session')).toBeVisible();
    await show('History');
    await expect(rows('Sessions')).toHaveText([/imported.*maps\.example/]);
  });

  await test.step('history shows its cap, deletes one session and clears all', async () => {
    await expect(panel.getByText(/KB of 1 GB used/)).toBeVisible();
    await importLog({ ...format1(), url: 'https://other.example/' });
    await expect(panel.getByText(/Saved session.*other\.example/)).toBeVisible();
    await show('History');
    await rows('Sessions').filter({ hasText: 'maps' }).click();
    await button('Delete').click();
    await button('Delete 1 session for good').click();
    await expect(rows('Sessions')).toHaveText([/other\.example/]);
    await button('Clear history').click();
    await button('Delete 1 session for good').click();
    await expect(panel.getByRole('heading', { name: 'No saved sessions' })).toBeVisible();
  });
});

test("a log's markup stays text in every view", async ({ inspect }) => {
  const { panel, show, importLog } = await inspect();
  const markup = '<img class=injected src=x><a class=injected href=x>`link`</a>';
  await importLog(logSaying(markup));
  for (const view of VIEWS) {
    await show(view);
    await expect(panel.getByRole('tabpanel').first()).toContainText(markup);
    await expect(panel.locator('.injected')).toHaveCount(0);
  }
});

test('a long list renders only the rows in view, and the keyboard reaches its end', async ({ inspect }) => {
  const { panel, grid, rows, show, importLog } = await inspect();
  const [event] = story(['memoryReleased']);
  const events = Array.from({ length: 20_000 }, (_, index) => ({ ...event, seq: index + 1, textures: index + 1 }));
  await importLog({ ...format1(), events });
  await show('Events');
  await grid('Events').press('End');
  await expect(rows('Events').last()).toContainText('textures: 20000');
  await expect(rows('Events').last()).toBeInViewport();
  await expect(panel.getByRole('region', { name: 'Event' })).toContainText('"seq": 20000');
  expect(await rows('Events').count()).toBeLessThan(80);
});

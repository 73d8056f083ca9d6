import { randomBytes } from 'node:crypto';
import { format1, sample } from '../unit/log/samples.ts';
import { expect, test } from './panel-support.ts';
import { storedHistory } from './support.ts';
import { launchWithQuota } from './with-quota.ts';

test('history finds out-of-memory events and deletes only what was meant; views keep their place', async ({
  inspect,
}) => {
  const { devtools, panel, button, grid, rows, show, importLog } = await inspect();
  const { keyboard, mouse } = devtools;
  const calm = Array.from({ length: 300 }, (_, seq) => sample('memoryReleased', { seq, textures: seq }));
  await importLog(format1());
  await expect(rows('Cycles').first()).toBeVisible();
  await importLog({ ...format1(), url: 'https://calm.example/', events: calm });
  await expect(panel.getByText(/Saved session.*calm/)).toBeVisible();

  await test.step('selection, scroll and a divider are as they were left', async () => {
    await show('Events');
    await rows('Events').nth(2).click();
    const divider = panel.getByRole('separator', { name: 'Resize the events' });
    const { x, y } = await divider.boundingBox();
    await mouse.move(x + 3, y + 50);
    await mouse.down();
    await mouse.move(x - 200, y + 50);
    await mouse.up();
    await grid('Events').evaluate(({ parentElement }) => parentElement.scrollTo(0, 4000));
    const deepRow = rows('Events').filter({ hasText: 'textures: 190,' });
    await expect(deepRow).toBeInViewport();
    await show('Findings');
    await show('Events');
    await expect(deepRow).toBeInViewport();
    await expect(panel.getByRole('region', { name: 'Event' })).toContainText('"textures": 2,');
    expect((await divider.boundingBox()).x).toBeCloseTo(x - 203, -1);
  });

  await test.step('an out-of-memory event is found in history and opened', async () => {
    await show('History');
    await panel.getByLabel('Show').selectOption('Out of memory');
    await expect(rows('Sessions')).toHaveText([/maps\.example/]);
    await rows('Sessions').click();
    const session = panel.getByRole('region', { name: 'Session' });
    await expect(session).toContainText(/158 MB in use.*Simulated budget.*1024x1024 2D texture, tiles\.js:130/);
    await session.getByRole('button').click();
    await expect(panel.getByRole('region', { name: 'Out-of-memory event' })).toContainText('budget of 150 MB');
    await expect(panel.locator(':focus')).toHaveRole('tabpanel');
  });

  await test.step('Ctrl+F finds an event by a function in its stack', async () => {
    await show('Events');
    await keyboard.press('ControlOrMeta+f');
    await keyboard.type('loadTile "out of memory"');
    await expect(rows('Events')).toHaveText([/Out of memory at 158 MB/]);
  });

  await test.step('neither a double click nor a second Enter deletes, and the filter protects what it hides', async () => {
    await show('History');
    await button('Delete those listed').dblclick();
    await expect(panel.getByRole('dialog')).toContainText('Kept: the 1 session that the filter hides');
    await keyboard.press('Escape');
    await button('Delete those listed').press('Enter');
    await expect(button('Cancel')).toBeFocused();
    await keyboard.press('Enter');
    await expect(panel.getByRole('dialog')).toBeHidden();
    await button('Delete those listed').click();
    await button('Delete 1 session for good').click();
    await expect(panel.getByRole('heading', { name: 'No session matches' })).toBeVisible();
    await panel.getByLabel('Show').selectOption('All sessions');
    await expect(rows('Sessions')).toHaveText([/calm\.example/]);
  });
});

test('a full disk costs the oldest sessions, and history goes on', async () => {
  // A browser of its own, since Chromium goes by the quota that it found at the first write.
  const extension = await launchWithQuota();
  try {
    const { page, sessions } = await storedHistory(extension);
    const cdp = await extension.context.newCDPSession(page);
    await cdp.send('Storage.overrideQuotaForOrigin', { origin: `chrome-extension://${extension.id}`, quotaSize: 2e6 });
    const ids = Array.from({ length: 40 }, (_, index) => `${index}`);
    for (const id of ids) {
      const session = { id, site: 'https://a.test', url: 'https://a.test/', startedAt: Number(id) };
      // Random, or it would be compressed to nothing.
      const events = [sample('finding', { detail: randomBytes(90_000).toString('base64') })];
      await page.evaluate(([session, events]) => store.import(session, events), [session, events]);
    }
    const kept = (await sessions()).map(({ id }) => id).reverse();
    expect(kept.length).toBeGreaterThan(5);
    expect(kept.length).toBeLessThan(ids.length);
    expect(kept).toEqual(ids.slice(-kept.length));
  } finally {
    await extension.close();
  }
});

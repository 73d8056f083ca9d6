import { ONLY_IN_FULL } from '../support/full.ts';
import { expect, test } from './panel-support.ts';
import { drawing, scenePage } from './support.ts';

test('the panel shows the faults and modes in force in a page, its frames and its worker', async ({
  inspect,
  page,
  server,
  extension,
}) => {
  server.add('/idle.js', '');
  server.add('/framed.html', scenePage(''));
  server.add(
    '/host.html',
    `<iframe src="${server.otherSite}/framed.html"></iframe><iframe srcdoc="text"></iframe>
    <script>${drawing('')}; window.worker = new Worker('idle.js');</script>`,
  );
  await extension.enable(server.otherSite, { mode: 'protect' });
  await extension.enable(server.origin, { mode: 'protect', wrapWorkers: true });
  const { panel, button, rows } = await inspect({ path: '/host.html' });
  const notice = (text) => panel.locator('.notice').filter({ hasText: text });
  const context = panel.getByRole('combobox', { name: 'Context' });
  await expect(rows('Contexts')).toHaveText([/^Page/, /canvas \(\d\)/, /^Frame/, /canvas \(\d\)/]);
  await button('Faults').click();

  await test.step('a bad value is refused in words', async () => {
    await panel.getByLabel('Come back on a weaker GPU').check();
    await panel.getByText('Limits and extensions', { exact: true }).click();
    await panel.getByLabel('MAX_TEXTURE_SIZE').fill('0');
    await button('Arm and reload').click();
    await expect(panel.getByRole('alert')).toContainText('MAX_TEXTURE_SIZE must be a whole number from 1 to');
    await panel.getByLabel('MAX_TEXTURE_SIZE').fill('1024');
    await button('Arm').click();
    await expect(notice('Faults armed')).toContainText('MAX_TEXTURE_SIZE 1024');
    await expect(button('Arm')).toBeFocused();
  });

  await test.step('a repeated loss shows its progress, stops, and keeps its context', async () => {
    await context.selectOption({ index: 1 });
    const chosen = await context.inputValue();
    await panel.getByLabel('Outage').fill('20');
    await panel.getByLabel('Repeat').fill('500');
    await button('Lose context').click();
    await expect(notice(/Simulated loss [2-9] of 500/)).toBeVisible();
    await button('Stop repeating').click();
    await expect(notice('Simulated loss')).toBeHidden();
    await expect(context).toHaveValue(chosen);
  });

  await test.step('a weaker GPU is shown for as long as it is in force', async () => {
    await button('Disarm').press('Enter');
    await expect(notice('Faults armed')).toBeHidden();
    await expect(panel.getByRole('tab', { name: 'Timeline' })).toBeFocused();
    await button('Switch back').click();
    await expect.poll(() => page.evaluate('gl.getParameter(gl.MAX_TEXTURE_SIZE)')).toBeGreaterThan(1024);
    await expect(notice('weaker GPU')).toBeHidden();
  });

  await test.step('a frame that loads later is named, and a loss that has fired is no longer armed', async () => {
    await panel.getByLabel('Lose at call').check();
    await panel.getByLabel('Calls from now').fill('1');
    await button('Arm').click();
    await expect(notice('Faults armed')).toContainText('loss at call 1');
    const frame = page.frames().find((each) => each.url().endsWith('framed.html'));
    await frame.goto(frame.url());
    await expect(notice('Faults armed')).toContainText(/Not armed in the frame.*framed\.html/);
    await page.evaluate('gl.clear(gl.COLOR_BUFFER_BIT)');
    await expect(notice('Faults armed')).toBeHidden();
  });

  await test.step("a setting changed elsewhere is not shown as in force, and a frame's site can be set", async () => {
    await extension.enable(server.origin, { mode: 'observe' });
    await expect(notice('is now set to Observe')).toBeVisible();
    await expect(button('Protect')).toHaveAttribute('aria-pressed', 'true');
    await button('Arm').click();
    await expect(panel.getByRole('alert')).toContainText('Tick a fault');
    const site = panel.getByRole('combobox', { name: 'Site' });
    await site.selectOption('http://localhost');
    await button('Observe').click();
    await expect(site.getByRole('option')).toHaveText([/127.*Observe/, /localhost: Observe/]);
    await expect(panel.getByRole('alert')).toBeHidden();
  });

  await test.step('a long outage counts down, and can be ended', async () => {
    await expect(rows('Contexts')).toHaveCount(4);
    await panel.getByLabel('Repeat').fill('1');
    await panel.getByLabel('Outage').fill('300000');
    await page.evaluate(`canvas.addEventListener('webglcontextlost', (event) => event.preventDefault())`);
    await context.selectOption({ index: 1 });
    await button('Lose context').click();
    await expect(notice('Simulated loss')).toContainText(/ends in [45] min/);
    await expect.poll(() => page.evaluate('gl.isContextLost()')).toBe(true);
    await button('End the outage').click();
    await expect.poll(() => page.evaluate('gl.isContextLost()')).toBe(false);
    await expect(notice('Simulated loss')).toBeHidden();
  });

  await test.step('with every context lost there is nothing to simulate', async () => {
    await expect(rows('Contexts')).toHaveCount(4);
    await context.selectOption({ index: 0 });
    await panel.getByLabel('Never restore').check();
    await button('Lose context').click();
    await expect(notice('will not be restored')).toBeVisible();
    await expect(button('Simulate GPU switch')).toBeDisabled();
  });

  await test.step('a tab that crashes is no longer shown as alive', async () => {
    const cdp = await extension.context.newCDPSession(page);
    cdp.send('Page.crash').catch(() => {});
    await expect(notice('No longer monitored')).toContainText('host.html');
    await expect(rows('Contexts')).toHaveCount(0);
    await expect(notice('will not be restored')).toBeHidden();
  });
});

test(
  'a page is not shown as alive once its tab has gone elsewhere',
  ONLY_IN_FULL,
  async ({ inspect, page, server }) => {
    const url = server.add('/left.html', scenePage());
    const { panel, button, rows } = await inspect({ mode: 'observe', path: '/left.html' });
    const ways = {
      'about:blank': () => page.goto('about:blank'),
      'a site that is off': () => page.goto(server.otherSite),
      async 'a server that is down'() {
        await page.route(url, (route) => route.abort('connectionrefused'));
        await expect(page.reload()).rejects.toThrow('ERR_CONNECTION_REFUSED');
      },
    };
    for (const [way, leave] of Object.entries(ways)) {
      await test.step(way, async () => {
        await page.goto(url);
        await expect(rows('Contexts')).toHaveText([/^Page/, /Alive/]);
        await leave();
        await expect(panel.locator('.notice')).toContainText(/No longer monitored.*left\.html/);
        await expect(rows('Contexts')).toHaveCount(0);
        await expect(button('Simulate GPU switch')).toBeDisabled();
      });
    }
  },
);

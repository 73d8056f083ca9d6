import { ONLY_IN_FULL } from '../support/full.ts';
import { publishedSchemaErrors } from '../unit/log/published-schema.ts';
import { colourOf, expect, GREEN, SCENE, test } from './panel-support.ts';

test('enable, click, see the cycle, reload, see the history, export, turn off', async ({ inspect, page }) => {
  const { panel, button, rows, answer, show, save } = await inspect({ path: SCENE });
  await expect(button('Simulate GPU switch')).toBeDisabled();
  await button('Protect this site').click();
  await expect(rows('Contexts')).toHaveText([/^Page.*1 of 16 contexts/, /canvas#scene.*Alive/]);

  await button('Simulate GPU switch').click();
  await expect(answer).toHaveText('Recovered by GPU Vitals, not by the page');
  await expect(rows('Cycles')).toHaveText([/Simulated loss.*\d m?s.*Recovered.*GPU Vitals/]);
  expect(await colourOf(page)).toEqual(GREEN);

  await page.reload();
  await expect(panel.getByRole('heading', { name: 'No context has been lost' })).toBeVisible();
  await show('History');
  await expect(rows('Sessions')).toHaveText([/live/, /scene\.html/]);
  await rows('Sessions').last().dblclick();
  await expect(answer).toHaveText('Recovered by GPU Vitals, not by the page');

  await button('Export log').click();
  const text = await save();
  expect(publishedSchemaErrors(JSON.parse(text))).toEqual([]);
  expect(JSON.parse(text).events).toContainEqual(
    expect.objectContaining({ type: 'contextRestored', recoveredBy: 'layer' }),
  );
  expect(text).toContain('scene.js');
  expect(text).not.toContain('SECRET');

  await button('Off').click();
  await expect(button('Observe this site')).toBeVisible();
});

test(
  "the library's own exportLog() fits the published schema and opens in the panel",
  ONLY_IN_FULL,
  async ({ inspect, page, server }) => {
    const { answer, importLog } = await inspect();
    await page.addScriptTag({ url: server.url('/dist/gpu-vitals.iife.js') });
    const text = await page.evaluate(async () => {
      const vitals = GpuVitals.install();
      const gl = document.querySelector('canvas').getContext('webgl');
      gl.clearColor(0, 1, 0, 1);
      (function draw() {
        gl.clear(gl.COLOR_BUFFER_BIT);
        requestAnimationFrame(draw);
      })();
      for (let frame = 0; frame < 6; frame++) await new Promise(requestAnimationFrame);
      await vitals.simulateGpuSwitch({ outageMs: 20 });
      return JSON.stringify(vitals.exportLog());
    });
    expect(publishedSchemaErrors(JSON.parse(text))).toEqual([]);
    await importLog(text);
    await expect(answer).toHaveText(/by GPU Vitals/);
  },
);

test(
  "the panel works while the page is paused in the debugger, and shows the page's text as text",
  ONLY_IN_FULL,
  async ({ inspect, page, extension }) => {
    const { devtools, panel, button, rows } = await inspect({ mode: 'protect' });
    const markup = '<img/class=injected/src=x>';
    await page.evaluate((id) => {
      window.kept = Object.assign(document.createElement('canvas'), { id }).getContext('webgl');
    }, markup);
    await expect(rows('Contexts').last()).toContainText(markup);
    await expect(panel.locator('img')).toHaveCount(0);

    // The test's own session pauses the page; DevTools then switches to its Sources panel.
    const session = await extension.context.newCDPSession(page);
    await session.send('Debugger.enable');
    const paused = new Promise((resolve) => session.once('Debugger.paused', resolve));
    await session.send('Debugger.pause');
    await paused;
    await expect(devtools.getByRole('tab', { name: 'Sources' }).first()).toHaveAttribute('aria-selected', 'true');
    await devtools.getByRole('tab', { name: 'GPU Vitals' }).click();
    // By keyboard: a click is lost until the browser routes the pointer to a panel that has just been shown.
    await button('Simulate GPU switch').press('Enter');
    await panel.getByRole('tab', { name: 'Shaders' }).press('Enter');
    await expect(panel.getByLabel('Fragment shader source')).toContainText('tinted');
    await expect(panel.getByRole('alert')).toContainText(/paused/);
    await expect(panel.getByText('The page is not answering')).toBeVisible();

    await session.send('Debugger.resume');
    await expect(panel.getByText('Live values.')).toBeVisible();
  },
);

test(
  "one click each brings in a frame of another site and a worker's canvas",
  ONLY_IN_FULL,
  async ({ inspect, page, server, extension }) => {
    server.add('/draws.js', `onmessage = ({ data }) => { self.gl = data.getContext('webgl'); };`);
    server.add(
      '/host.html',
      `<canvas id="offscreen"></canvas><iframe src="${server.otherSite}${SCENE}"></iframe>
    <script>
      const canvas = offscreen.transferControlToOffscreen();
      window.worker = new Worker('draws.js');
      worker.postMessage(canvas, [canvas]);
    </script>`,
    );
    await extension.allow(server.otherSite);
    const { panel, button, rows } = await inspect({ mode: 'observe', path: '/host.html' });
    const unmonitored = panel.getByText('Unmonitored, as a worker draws to it: canvas#offscreen');
    await expect(unmonitored).toBeVisible();

    await button('Enable http://localhost').click();
    await expect(rows('Contexts')).toHaveText([/^Frame.*localhost/, /canvas#scene/]);
    await button('Wrap workers and reload').click();
    await expect(rows('Contexts')).toHaveText([/^Frame/, /canvas#scene/, /^Worker/, /OffscreenCanvas/]);
    await expect(panel.getByRole('checkbox', { name: 'Wrap workers' })).toBeChecked();
    await expect(unmonitored).toBeHidden();

    const canvas = page.frameLocator('iframe').locator('canvas');
    await rows('Contexts').nth(1).hover();
    await expect(canvas).toHaveCSS('outline-style', 'solid');
    await button('Faults').hover();
    await expect(canvas).toHaveCSS('outline-style', 'none');
  },
);

import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { unzipSync } from 'fflate';
import project from '../../package.json' with { type: 'json' };
import { hasLayer, scenePage, seesSession } from '../extension/support.ts';
import { ONLY_IN_FULL } from '../support/full.ts';
import { beforeItWakes, EXTENSION_UUID, expect, openPanel, test } from './support.ts';

/** Firefox offers the panel's document to no automation, so a copy of the build gets this script in its panel. */
function remoteControl() {
  const channel = new BroadcastChannel('test');
  channel.onmessage = ({ data: name }) => {
    const button = [...document.querySelectorAll('button:enabled, label')].find(
      (each) => each.textContent.trim() === name,
    );
    button?.click();
    channel.postMessage({ clicked: Boolean(button), text: document.body.textContent });
  };
  channel.postMessage('listening');
}

async function pageAt(firefox, ending) {
  let found;
  await expect(async () => {
    for (const page of await firefox.pages()) {
      if (await page.evaluate((ending) => location.pathname.endsWith(ending), ending)) found = page;
    }
    expect(found).toBeDefined();
  }).toPass({ timeout: 20_000 });
  return found;
}

test('the Firefox build passes web-ext lint', ONLY_IN_FULL, () => {
  const report = execFileSync('npx', ['web-ext', 'lint', '--source-dir', 'dist/firefox', '--output', 'json'], {
    env: { ...process.env, NO_UPDATE_NOTIFIER: '1' },
  });
  expect(JSON.parse(report).errors).toEqual([]);
});

test('each store zip has its manifest at the root and every file that this names', () => {
  const out = test.info().outputPath();
  execFileSync('npx', ['tsx', 'scripts/package.ts', out]);
  for (const browser of ['chrome', 'firefox']) {
    const files = unzipSync(readFileSync(`${out}/gpu-vitals-${project.version}-${browser}.zip`));
    const { version, icons, devtools_page, background } = JSON.parse(Buffer.from(files['manifest.json']));
    const script = browser === 'chrome' ? background.service_worker : background.scripts[0];
    expect(version).toBe(project.version);
    expect(Object.keys(files)).toEqual(expect.arrayContaining([...Object.values(icons), devtools_page, script]));
  }
});

test('in Firefox, a site is turned on from the panel and its cycles show there and in history', async ({
  firefox,
  page,
  server,
}) => {
  const build = test.info().outputPath('extension');
  cpSync('dist/firefox', build, { recursive: true });
  writeFileSync(`${build}/remote.js`, `(${remoteControl})()`);
  writeFileSync(`${build}/remote.html`, '<!doctype html>');
  appendFileSync(`${build}/extension/panel/panel.html`, '<script src="/remote.js"></script>');
  await firefox.installExtension(build);
  // This navigation never reports its end.
  (await firefox.newPage()).goto(`moz-extension://${EXTENSION_UUID}/remote.html`).catch(() => {});
  const remote = await pageAt(firefox, '/remote.html');
  await remote.evaluate(() => {
    globalThis.channel = new BroadcastChannel('test');
    globalThis.nextMessage = () =>
      new Promise((resolve) => channel.addEventListener('message', ({ data }) => resolve(data), { once: true }));
    globalThis.panelListens = nextMessage();
  });
  const askPanel = (button) =>
    remote.evaluate(async (button) => {
      await panelListens;
      channel.postMessage(button);
      return nextMessage();
    }, button);
  const patiently = (read) => expect.poll(read, { timeout: 15_000 });
  const click = (button) => patiently(async () => (await askPanel(button)).clicked).toBe(true);
  const panelText = async () => (await askPanel()).text;
  const layerInPage = () => hasLayer(page).catch(() => 'reloading');

  server.add('/framed.html', scenePage('framed'));
  server.add('/sandboxed.html', scenePage('sandboxed'));
  const frames = `<iframe src="/framed.html"></iframe><iframe sandbox="allow-scripts" src="/sandboxed.html"></iframe>
    <iframe srcdoc="${scenePage('srcdoc')}"></iframe>`;
  await page.goto(server.add('/scene.html', scenePage() + frames));
  await page.bringToFront();
  await openPanel(firefox);
  expect(await hasLayer(page)).toBe(false);

  await click('Protect');
  const grant = await pageAt(firefox, '/grant.html');
  await grant.locator('button').click();
  await patiently(layerInPage).toBe(true);
  for (const id of ['scene', 'framed', 'sandboxed', 'srcdoc']) await patiently(panelText).toContain(`canvas#${id}`);
  expect(await panelText()).toContain(server.url('/framed.html'));
  expect(await page.evaluate(seesSession)).toBe(false);

  await click('Simulate GPU switch');
  await patiently(panelText).toMatch(/Recovered by GPU Vitals/);
  expect(await page.evaluate(() => [...gl.getParameter(gl.COLOR_CLEAR_VALUE)])).toEqual([0, 1, 0, 1]);

  await beforeItWakes(firefox, async () => {
    await page.evaluate(() => {
      canvas.addEventListener('webglcontextlost', () => location.reload());
      gl.getExtension('WEBGL_lose_context').loseContext();
    });
    await patiently(() => page.evaluate('gl.isContextLost()').catch(() => 'reloading')).toBe(false);
  });
  const storedLosses = () =>
    remote.evaluate(async () => {
      const result = (request) =>
        new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)));
      const database = await result(indexedDB.open('history'));
      const sessions = await result(database.transaction('sessions').objectStore('sessions').getAll());
      return sessions.sort((a, b) => a.startedAt - b.startedAt).map(({ losses }) => losses);
    });
  // One for each of the four contexts, and the one that the page reloaded on.
  await patiently(storedLosses).toEqual([5, 0]);

  for (const control of ['Faults', 'Lose during start-up', 'Arm and reload']) await click(control);
  await patiently(storedLosses).toEqual([5, 0, 4]);
  expect(await panelText()).not.toContain('too late');

  await click('Off');
  await patiently(layerInPage).toBe(false);
});

import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { drawing, expect, hasLayer, inspect, ownPage, scenePage, storedHistory, test } from './support.ts';

const STRICT = {
  'Content-Security-Policy': "default-src 'none'; script-src 'nonce-n'; require-trusted-types-for 'script'",
};

test('the extension has no access to any site until one is turned on', async ({ extension, page, server }) => {
  await page.goto(server.add('/scene.html', scenePage()));
  expect(await hasLayer(page)).toBe(false);
  const { origins, permissions } = await extension.background.evaluate(() => chrome.permissions.getAll());
  expect([origins, permissions.sort()]).toEqual([[], ['devtools', 'scripting', 'storage', 'unlimitedStorage']]);
  expect(await extension.background.evaluate(() => chrome.scripting.getRegisteredContentScripts())).toEqual([]);
});

test('turning a site on puts the layer before its first script, and turning it off takes all back', async ({
  extension,
  page,
  server,
}) => {
  const first = `globalThis.modeAtStart = globalThis[Symbol.for('gpu-vitals')]?.mode ?? 'none';${drawing()}`;
  await page.goto(server.add('/strict.html', `<!doctype html><script nonce="n">${first}</script>`, STRICT));
  const globals = () => page.evaluate(() => Object.getOwnPropertyNames(globalThis).sort());
  const untouched = await globals();
  const modeAtStart = () => page.evaluate('globalThis.modeAtStart').catch(() => 'reloading');
  await extension.allow(page.url());
  const inspected = await inspect(extension, page);
  await expect.poll(() => inspected.state('site')).toEqual({ id: 'http://127.0.0.1', settings: null });

  for (const mode of ['observe', 'protect']) {
    await inspected.call('enable', 'http://127.0.0.1', { mode, wrapWorkers: false });
    await expect.poll(modeAtStart).toBe(mode);
    await expect.poll(() => inspected.events('contextCreated')).toMatchObject([{ mode }]);
  }
  expect(await globals()).toEqual(untouched);
  const other = await extension.context.newPage();
  await other.goto(server.otherSite);
  expect(await hasLayer(other)).toBe(false);

  await inspected.call('disable', 'http://127.0.0.1');
  await expect.poll(modeAtStart).toBe('none');
  await expect.poll(() => inspected.state('connected')).toBe(false);
  expect(await extension.background.evaluate(async () => (await chrome.permissions.getAll()).origins)).toEqual([]);
});

test("a site whose permission is taken away in the browser's settings is off", async ({ extension, server }) => {
  await extension.enable(server.origin);
  const own = await ownPage(extension);
  await own.evaluate(() => chrome.permissions.remove({ origins: ['http://127.0.0.1/*'] }));
  await expect.poll(() => own.evaluate(() => chrome.storage.local.get())).toEqual({ 'sites.v1': {} });
});

test('a page without WebGL leaves nothing in history', async ({ extension, page, server }) => {
  await extension.enable(server.origin);
  await page.goto(server.url('/'));
  expect(await hasLayer(page)).toBe(true);
  await page.goto(server.add('/scene.html', scenePage()));
  const history = await storedHistory(extension);
  await expect.poll(history.sessions).toMatchObject([{ url: page.url() }]);
});

test('local files can be turned on too', async ({ extension, page }) => {
  const file = test.info().outputPath('scene.html');
  writeFileSync(file, scenePage());
  await extension.enable(pathToFileURL(file).href);
  await page.goto(pathToFileURL(file).href);
  await expect.poll((await storedHistory(extension)).sessions).toMatchObject([{ site: 'file://' }]);
});

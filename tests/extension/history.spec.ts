import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { ONLY_IN_FULL } from '../support/full.ts';
import {
  countsOf,
  emitFindings,
  expect,
  follow,
  hasLayer,
  inspect,
  launch,
  scenePage,
  stopServiceWorker,
  storedHistory,
  test,
  upTo,
} from './support.ts';
import { launchWithQuota } from './with-quota.ts';

test.describe('on an enabled site', () => {
  test.beforeEach(async ({ extension, page, server }) => {
    await extension.enable(server.origin);
    await page.goto(server.add('/scene.html', scenePage()));
  });

  test('a service worker stopped in mid-stream loses and doubles nothing, stored or live', async ({
    extension,
    page,
  }) => {
    await emitFindings(page, 0, 100);
    const inspected = await inspect(extension, page);
    await page.evaluate(() => {
      globalThis.sent = 100;
      globalThis.timer = setInterval(() => {
        const finding = { key: 'test', code: 'blockingCalls', detail: '', count: sent++ };
        globalThis[Symbol.for('gpu-vitals')].emit('finding', finding);
      }, 2);
    });
    for (let stop = 0; stop < 3; stop++) {
      await extension.background.evaluate('globalThis.firstLife = true');
      await stopServiceWorker(page);
      const sent = await page.evaluate('sent');
      await expect.poll(() => inspected.count('finding')).toBeGreaterThan(sent + 20);
      expect(await extension.background.evaluate('globalThis.firstLife')).toBeUndefined();
    }
    const all = upTo(await page.evaluate('clearInterval(timer), sent'));
    await expect.poll(async () => countsOf(await inspected.events('finding'))).toEqual(all);
    const history = await storedHistory(extension);
    expect(countsOf(await history.events('finding'))).toEqual(all);
    expect(await history.sessions()).toHaveLength(1);

    // With the page idle, nothing but the command itself wakes the worker.
    await stopServiceWorker(page);
    await inspected.call('simulateGpuSwitch', { outageMs: 20 });
    await expect.poll(() => inspected.count('contextRestored')).toBe(1);
  });

  test(
    'a page back from the back/forward cache goes on with its session',
    ONLY_IN_FULL,
    async ({ extension, page, server }) => {
      const inspected = await inspect(extension, page);
      await emitFindings(page, 0, 10);
      await page.evaluate(() => {
        const finding = { key: 'test', code: 'blockingCalls', detail: '', count: 10 };
        addEventListener('pagehide', () => globalThis[Symbol.for('gpu-vitals')].emit('finding', finding));
      });
      await expect.poll(inspected.session).not.toBeNull();
      const { id } = await inspected.session();
      await page.goto(server.add('/next.html', scenePage('next')));
      await expect.poll(() => inspected.events('contextCreated')).toMatchObject([{ label: 'canvas#next' }]);

      // Playwright does not follow a page into that cache.
      const cdp = await extension.context.newCDPSession(page);
      await cdp.send('Runtime.evaluate', { expression: 'history.back()' });
      await expect.poll(async () => (await inspected.session())?.id).toBe(id);
      await cdp.send('Runtime.evaluate', {
        expression: `globalThis[Symbol.for('gpu-vitals')].emit('finding', { key: 'test', code: 'blockingCalls', detail: '', count: 11 })`,
      });
      await expect.poll(async () => countsOf(await inspected.events('finding'))).toEqual(upTo(12));
      expect(countsOf(await (await storedHistory(extension)).events('finding', id))).toEqual(upTo(12));
    },
  );

  test('what happens just before a reload is kept in the session that ends', async ({ extension, page }) => {
    const history = await storedHistory(extension);
    await expect.poll(history.sessions).toHaveLength(1);
    const [{ id }] = await history.sessions();
    await page.evaluate(() => {
      let count = 0;
      const emit = () =>
        globalThis[Symbol.for('gpu-vitals')].emit('finding', {
          key: 'test',
          code: 'blockingCalls',
          detail: '',
          count: count++,
        });
      addEventListener('beforeunload', emit);
      addEventListener('pagehide', emit);
    });
    await page.reload();
    await expect.poll(history.sessions).toHaveLength(2);
    await expect.poll(async () => countsOf(await history.events('finding', id))).toEqual([0, 1]);
  });

  test('two tabs never mix, in events or in commands', ONLY_IN_FULL, async ({ extension, page }) => {
    const second = await extension.context.newPage();
    await second.goto(page.url());
    const [one, two] = [await inspect(extension, page), await inspect(extension, second)];
    await Promise.all([emitFindings(page, 0, 50, 'one'), emitFindings(second, 0, 70, 'two')]);
    await two.call('simulateGpuSwitch', { outageMs: 20 });
    await expect.poll(() => two.count('contextRestored')).toBe(1);

    const details = async (inspected) =>
      (await inspected.events('finding')).filter(({ key }) => key === 'test').map(({ detail }) => detail);
    await expect.poll(() => details(one)).toEqual(Array(50).fill('one'));
    expect(await details(two)).toEqual(Array(70).fill('two'));
    expect(await one.count('contextLost')).toBe(0);
    await expect.poll(async () => (await one.state('history')).sessions).toMatchObject([{ losses: 1 }, { losses: 0 }]);
  });

  test(
    'with history failing, a panel opened later still gets what the page remembers',
    ONLY_IN_FULL,
    async ({ extension, page }) => {
      const history = await storedHistory(extension);
      await history.page.evaluate(
        () =>
          new Promise((resolve) => {
            indexedDB.open('history', 999).onsuccess = ({ target }) => resolve(target.result.close());
          }),
      );
      await emitFindings(page, 0, 1);
      const inspected = await inspect(extension, page);
      await expect.poll(() => inspected.state('storageProblem')).toMatch(/VersionError/);
      await expect.poll(() => inspected.count('contextCreated')).toBe(1);
      expect(countsOf(await inspected.events('finding'))).toEqual([0]);
    },
  );
});

test('history and enabled sites outlive a browser restart', async ({ server }) => {
  const profile = mkdtempSync(path.join(tmpdir(), 'gpu-vitals-'));
  const url = server.add('/scene.html', scenePage());
  let extension = await launch({ profile });
  try {
    await extension.enable(url);
    await extension.context.pages()[0].goto(url);
    await expect.poll((await storedHistory(extension)).sessions).toHaveLength(1);
    await extension.close();

    extension = await launch({ profile });
    expect(await (await storedHistory(extension)).events('contextCreated')).toMatchObject([{ label: 'canvas#scene' }]);
    const page = await extension.context.newPage();
    await page.goto(url);
    expect(await hasLayer(page)).toBe(true);
  } finally {
    await extension.close();
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  }
});

test('a full IndexedDB is reported, the live view goes on, and history stays intact', async ({ server }) => {
  // A browser of its own, since Chromium goes by the quota that it found at the first write.
  const extension = await launchWithQuota();
  try {
    const history = await storedHistory(extension);
    const cdp = await extension.context.newCDPSession(history.page);
    await cdp.send('Storage.overrideQuotaForOrigin', {
      origin: `chrome-extension://${extension.id}`,
      quotaSize: 500_000,
    });
    await extension.enable(server.origin);
    const page = await extension.context.newPage();
    await page.goto(server.add('/scene.html', scenePage()));
    await emitFindings(page, 0, 5);
    const inspected = await inspect(extension, page);
    await inspected.panel.evaluate(() => {
      globalThis.problems = [];
      client.storageProblem.subscribe((problem) => problems.push(problem));
    });

    await emitFindings(page, 5, 20, randomBytes(45_000).toString('base64url'));
    await expect.poll(() => inspected.panel.evaluate('problems.join()')).toMatch(/no room/);
    await expect.poll(async () => countsOf(await inspected.events('finding'))).toEqual(upTo(20));

    await emitFindings(page, 20, 21);
    await expect.poll(() => inspected.state('storageProblem')).toBeNull();
    const { events } = await inspected.call('openSession', (await inspected.session()).id);
    expect(countsOf(events)).toEqual([...upTo(5), 20]);
    expect(events.at(-1)).toMatchObject({ type: 'dropped', count: 15 });
  } finally {
    await extension.close();
  }
});

test('a private window is shown live, and nothing of it is stored', async ({ server }) => {
  // A browser of its own, since allowing private windows reloads the extension.
  const extension = await launch();
  try {
    await extension.enable(server.origin);
    const settings = await extension.context.newPage();
    await settings.goto('chrome://extensions');
    const reloaded = extension.context.waitForEvent('serviceworker');
    await settings.evaluate(async (extensionId) => {
      await chrome.developerPrivate.updateProfileConfiguration({ inDeveloperMode: true });
      await chrome.developerPrivate.updateExtensionConfiguration({ extensionId, incognitoAccess: true });
    }, extension.id);
    await reloaded;
    const history = await storedHistory(extension);
    const opened = extension.context.waitForEvent('page');
    await history.page.evaluate((url) => chrome.windows.create({ url, incognito: true }), server.url());
    const page = await opened;
    await page.goto(server.add('/scene.html', scenePage()));
    const told = await follow(history.page, page.url());
    // An event during `pagehide` is one that would be backed up.
    await page.evaluate(() =>
      addEventListener('pagehide', () =>
        globalThis[Symbol.for('gpu-vitals')].emit('finding', {
          key: 'last',
          code: 'blockingCalls',
          detail: '',
          count: 1,
        }),
      ),
    );
    await page.reload();
    await expect.poll(told).toMatch(/private window.*"last".*contextCreated/);
    expect([await history.sessions(), await history.backups()]).toEqual([[], []]);
  } finally {
    await extension.close();
  }
});

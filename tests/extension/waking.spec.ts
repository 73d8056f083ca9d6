import { execFileSync } from 'node:child_process';
import { BACKUP_LIMITS, DROP_REASONS } from '../../extension/limits.ts';
import { ONLY_IN_FULL } from '../support/full.ts';
import {
  backupKeys,
  test as base,
  countsOf,
  emitFindings,
  expect,
  follow,
  relayWorld,
  scenePage,
  seesSession,
  stopServiceWorker,
  storedHistory,
  upTo,
} from './support.ts';

const test = base.extend({
  history: async ({ extension, server }, use) => {
    await extension.enable(server.origin);
    await use(await storedHistory(extension));
  },

  /** The id of the session that `page` is in, once it shows a scene. */
  session: async ({ history, page, server }, use) => {
    await page.goto(server.add('/scene.html', scenePage()));
    await expect.poll(() => history.events('contextCreated')).toHaveLength(1);
    await use((await history.sessions())[0].id);
  },

  /** Stops the service worker, and freezes the process that it would start in until `act` has ended. */
  beforeItWakes: async ({ extension, history }, use) => {
    const cdp = await extension.context.browser().newBrowserCDPSession();
    const { processInfo } = await cdp.send('SystemInfo.getProcessInfo');
    const processes = execFileSync('ps', ['-ww', '-o', 'pid=,args=', '-p', processInfo.map(({ id }) => id).join()]);
    const pid = Number(/^\s*(\d+) .*--extension-process/m.exec(processes)[1]);
    await use(async (act) => {
      await stopServiceWorker(history.page);
      process.kill(pid, 'SIGSTOP');
      try {
        await act();
      } finally {
        process.kill(pid, 'SIGCONT');
      }
    });
    await cdp.detach();
  },
});

/** Resolves once the relay has parked the loss. */
async function loseContext(page) {
  const inRelay = await relayWorld(page);
  await page.evaluate(() => gl.getExtension('WEBGL_lose_context').loseContext());
  await expect.poll(() => inRelay('chrome.storage.local.get().then(JSON.stringify)')).toContain('contextLost');
}

const WAYS_TO_GO = {
  'reloads on a loss': (page) =>
    Promise.all([
      page.waitForEvent('load'),
      page.evaluate(() => {
        canvas.addEventListener('webglcontextlost', () => location.reload());
        gl.getExtension('WEBGL_lose_context').loseContext();
      }),
    ]),
  'is closed after a loss': async (page) => {
    await loseContext(page);
    await page.close();
  },
  'crashes after a loss': async (page) => {
    await loseContext(page);
    const cdp = await page.context().newCDPSession(page);
    // The command is never answered.
    cdp.send('Page.crash').catch(() => {});
    await page.waitForEvent('crash');
  },
};

for (const [goes, go] of Object.entries(WAYS_TO_GO)) {
  test(`a page that ${goes} before the background wakes keeps its last events`, async ({
    page,
    history,
    session,
    beforeItWakes,
  }) => {
    await beforeItWakes(async () => {
      for (const count of upTo(12)) await emitFindings(page, count, count + 1, 'at https://example.test/?key=secret');
      await go(page);
    });
    await expect.poll(() => history.events('contextLost', session)).toHaveLength(1);
    await expect.poll(() => backupKeys(history.page)).toEqual([]);
    expect(countsOf(await history.events('finding', session))).toEqual(upTo(12));
    expect(JSON.stringify(await history.backups())).toMatch(/^(?!.*secret).*at https:\/\/example\.test/);
  });
}

test(
  'a page that stays, or comes back from the back/forward cache, has each event once',
  ONLY_IN_FULL,
  async ({ extension, page, server, history, session, beforeItWakes }) => {
    await emitFindings(page, 0, 5);
    await expect.poll(async () => countsOf(await history.events('finding'))).toEqual(upTo(5));
    expect(JSON.stringify(await history.backups()), 'backed up while the background runs').not.toContain(
      'blockingCalls',
    );

    await beforeItWakes(() => emitFindings(page, 5, 10));
    await expect.poll(async () => countsOf(await history.events('finding'))).toEqual(upTo(10));
    await expect.poll(() => backupKeys(history.page)).toEqual([]);

    await beforeItWakes(async () => {
      await emitFindings(page, 10, 15);
      await page.goto(server.url());
    });
    await expect.poll(async () => countsOf(await history.events('finding', session))).toEqual(upTo(15));
    // Playwright does not follow a page into that cache.
    const cdp = await extension.context.newCDPSession(page);
    const run = async (expression) =>
      (await cdp.send('Runtime.evaluate', { expression }).catch(() => {}))?.result.value;
    await run('history.back()');
    await expect.poll(() => run('location.pathname')).toBe('/scene.html');
    await run(
      `globalThis[Symbol.for('gpu-vitals')].emit('finding', { key: 'test', code: 'blockingCalls', detail: '', count: 15 })`,
    );
    await expect.poll(async () => countsOf(await history.events('finding', session))).toEqual(upTo(16));
    expect(await history.sessions()).toHaveLength(1);
  },
);

test('a page that comes and goes before the background wakes is one session with its frame', async ({
  page,
  server,
  history,
  beforeItWakes,
}) => {
  server.add('/framed.html', scenePage('framed'));
  const url = server.add('/framing.html', `${scenePage()}<iframe src="/framed.html"></iframe>`);
  await beforeItWakes(async () => {
    await page.goto(`${url}?key=secret`);
    expect(await page.evaluate(seesSession)).toBe(false);
    await page.close();
  });
  const labels = async () => (await history.events('contextCreated')).map(({ label }) => label).sort();
  await expect.poll(labels).toEqual(['canvas#framed', 'canvas#scene']);
  expect(await history.sessions()).toMatchObject([{ site: server.origin, url }]);
});

test('frames of other sites that stay until the background wakes join their page', async ({
  extension,
  page,
  server,
  history,
  beforeItWakes,
}) => {
  await extension.enable(server.otherSite);
  server.add('/framed.html', scenePage('framed'));
  const frames = `<iframe src="${server.otherSite}/framed.html"></iframe>`.repeat(3);
  await beforeItWakes(() => page.goto(server.add('/framing.html', scenePage() + frames)));
  await expect.poll(() => history.events('contextCreated')).toHaveLength(4);
  await expect.poll(() => backupKeys(history.page)).toEqual([]);
  expect(await history.sessions()).toHaveLength(1);
});

test('a frame that goes without having heard that its port closed is seen to end, live too', async ({
  page,
  server,
  history,
}) => {
  await page.goto(server.add('/framing.html', `<iframe srcdoc="${scenePage()}"></iframe>`));
  await expect.poll(() => history.events('contextCreated')).toHaveLength(1);
  const blocked = page.waitForEvent('dialog');
  const removed = page.evaluate(`alert(), document.querySelector('iframe').remove()`);
  const dialog = await blocked;
  await stopServiceWorker(history.page);
  const told = await follow(history.page, page.url());
  await dialog.accept();
  await removed;
  await expect.poll(told).toContain('contextCollected');
  expect(await history.events('contextCollected')).toHaveLength(1);
});

test.describe('with more unconfirmed than can be backed up', () => {
  const SIZE = 50_000;
  const COUNT = Math.ceil((3 * BACKUP_LIMITS.size) / SIZE);

  test('the loss is kept and what is left out is counted', async ({ page, history, session, beforeItWakes }) => {
    await beforeItWakes(async () => {
      await emitFindings(page, 0, COUNT, 'x'.repeat(SIZE));
      await WAYS_TO_GO['reloads on a loss'](page);
    });
    await expect.poll(() => history.events('contextLost', session)).toHaveLength(1);
    await expect.poll(() => backupKeys(history.page)).toEqual([]);
    const kept = countsOf(await history.events('finding', session));
    const dropped = await history.events('dropped', session);
    expect(kept).toEqual(upTo(kept.length));
    expect(kept.length * SIZE).toBeGreaterThan(BACKUP_LIMITS.size / 2);
    expect(new Set(dropped.map(({ reason }) => reason))).toEqual(new Set([DROP_REASONS.gone]));

    // The layer numbers its events, so the last number is how many there were.
    const events = (await history.events(null, session)).filter(({ type }) => type !== 'dropped');
    const counted = dropped.reduce((sum, { count }) => sum + count, 0);
    expect(events.length + counted).toBeGreaterThanOrEqual(events.at(-1).seq);
    expect(counted).toBeLessThan(COUNT - kept.length + 10);
  });

  test('a running background still gets it all', ONLY_IN_FULL, async ({ page, history, session }) => {
    await page.evaluate(
      ([total, size]) =>
        addEventListener('pagehide', () => {
          const finding = { key: 'test', code: 'blockingCalls', detail: 'x'.repeat(size) };
          for (let count = 0; count < total; count++) {
            globalThis[Symbol.for('gpu-vitals')].emit('finding', { ...finding, count });
          }
        }),
      [COUNT, SIZE],
    );
    await page.reload();
    await expect.poll(async () => countsOf(await history.events('finding', session))).toEqual(upTo(COUNT));
    expect(await history.events('dropped', session)).toEqual([]);
  });
});

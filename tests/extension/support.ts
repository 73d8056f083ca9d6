import { build } from 'vite';
import { BACKUP_PREFIX } from '../../extension/messages.ts';
import { launchWithExtension } from '../../scripts/extension-browser.ts';
import { test as base, expect } from '../support/test.ts';

export { expect };

/** Without a GPU, painting DevTools through SwiftShader costs far more than painting it directly. WebGL is unaffected. */
export const launch = (options) => launchWithExtension({ ...options, args: ['--disable-gpu-compositing'] });

export const test = base.extend({
  /** One browser for the whole run, since a launch takes longer than most tests. */
  sharedBrowser: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const browser = await launch();
      await use(browser);
      await browser.close();
    },
    { scope: 'worker' },
  ],

  /** Chromium with the extension, no site enabled and nothing in history. See scripts/extension-browser.ts. */
  extension: async ({ sharedBrowser }, use) => {
    const before = new Set(sharedBrowser.context.pages());
    await use(sharedBrowser);
    for (const page of sharedBrowser.context.pages()) if (!before.has(page)) await page.close();
    const own = await ownPage(sharedBrowser);
    // Or the closed pages' last events would turn up in the next test's history.
    await expect.poll(() => backupKeys(own)).toEqual([]);
    await own.evaluate(async () => {
      const sites = (await chrome.storage.local.get('sites.v1'))['sites.v1'] ?? {};
      for (const siteId of Object.keys(sites)) await chrome.runtime.sendMessage({ type: 'disable', siteId });
      await new Promise((resolve) => {
        indexedDB.deleteDatabase('history').onsuccess = resolve;
      });
    });
    await own.close();
  },

  page: async ({ extension }, use) => {
    await use(await extension.context.newPage());
  },
});

/** A tab of the extension's origin. */
export async function ownPage({ context, id }) {
  const page = await context.newPage();
  await page.goto(`chrome-extension://${id}/manifest.json`);
  return page;
}

export const backupKeys = async (own) =>
  Object.keys(await own.evaluate(() => chrome.storage.local.get())).filter((key) => key.startsWith(BACKUP_PREFIX));

/** Gives a function that evaluates an expression in the relay's own world of the page. */
export async function relayWorld(page) {
  const cdp = await page.context().newCDPSession(page);
  const worlds = [];
  cdp.on('Runtime.executionContextCreated', ({ context }) => worlds.push(context));
  await cdp.send('Runtime.enable');
  const contextId = worlds.find(({ name }) => name === 'GPU Vitals').id;
  return async (expression) =>
    (await cdp.send('Runtime.evaluate', { contextId, expression, awaitPromise: true, returnByValue: true })).result
      .value;
}

let probe;

async function loadProbe(frame) {
  probe ??= build({
    configFile: false,
    logLevel: 'error',
    build: { write: false, lib: { entry: 'tests/extension/probe.ts', formats: ['iife'], name: 'probe' } },
  });
  const [{ output }] = await probe;
  await frame.evaluate(`${output[0].code};void (globalThis.probe = probe)`);
}

/** Opens the real panel and, in it, a `client` of the test's own that gathers the live session in `seen`. */
export async function inspect(extension, page) {
  const { panel, devtools } = await extension.openPanel(page);
  await loadProbe(panel);
  await panel.evaluate(() => {
    globalThis.client = probe.createPanelClient();
    client.watch({
      reset(session) {
        globalThis.seen = { session, events: [] };
      },
      events(events) {
        for (const event of events) seen.events.push(event);
      },
    });
  });
  return {
    panel,
    devtools,
    session: () => panel.evaluate(() => seen.session),
    events: (type) => panel.evaluate((type) => seen.events.filter((event) => !type || event.type === type), type),
    count: (type) => panel.evaluate((type) => seen.events.filter((event) => event.type === type).length, type),
    state: (name) => panel.evaluate((name) => client[name].value, name),
    call: (method, ...args) => panel.evaluate(([method, args]) => client[method](...args), [method, args]),
  };
}

/** Reads history as it is stored, repeats included, without opening DevTools. */
export async function storedHistory(extension) {
  const page = await ownPage(extension);
  await loadProbe(page);
  await page.evaluate(() => {
    globalThis.store = new probe.HistoryStore();
    globalThis.backups = [];
    chrome.storage.local.onChanged.addListener((changes) => {
      backups.push(...Object.values(changes).flatMap(({ newValue }) => (newValue?.batch ? newValue : [])));
    });
  });
  const sessions = () => page.evaluate(async () => (await store.list()).sessions);
  /** Of the newest session by default. */
  const events = async (type, id) =>
    page.evaluate(
      async ([type, id]) => ((await store.read(id))?.log.events ?? []).filter((event) => !type || event.type === type),
      [type, id ?? (await sessions())[0]?.id ?? ''],
    );
  /** All that relays have backed up since this page opened. */
  const backups = () => page.evaluate('backups');
  return { page, sessions, events, backups };
}

/** Follows the tab at `url` from one of the extension's pages, as a panel does. Returns a reader of all it is told. */
export async function follow(own, url) {
  await own.evaluate(async (url) => {
    const [{ id: tabId }] = await chrome.tabs.query({ url });
    const port = chrome.runtime.connect({ name: 'panel' });
    port.postMessage({ type: 'attach', tabId });
    globalThis.told = '';
    await new Promise((attached) =>
      port.onMessage.addListener(({ type, json = '', problem = '' }) => {
        told += json + problem;
        if (type === 'session') attached();
      }),
    );
  }, url);
  return () => own.evaluate('told');
}

export async function stopServiceWorker(page) {
  const session = await page.context().newCDPSession(page);
  await session.send('ServiceWorker.enable');
  await session.send('ServiceWorker.stopAllWorkers');
  await session.detach();
}

/** Page script: a canvas with that id, drawn green once, as `gl`. Animation would take the cores that DevTools needs. */
export const drawing = (id = 'scene') => `
  var canvas = Object.assign(document.createElement('canvas'), { id: '${id}', width: 32, height: 32 });
  document.documentElement.append(canvas);
  var gl = canvas.getContext('webgl2');
  gl.clearColor(0, 1, 0, 1);
  gl.clear(gl.COLOR_BUFFER_BIT);`;

export const scenePage = (id) => `<!doctype html><title>Scene</title><script>${drawing(id)}</script>`;

/** Has the page's layer emit numbered findings, as any script of the page can. */
export const emitFindings = (page, from, to, detail = '') =>
  page.evaluate(
    ([from, to, detail]) => {
      const layer = globalThis[Symbol.for('gpu-vitals')];
      for (let count = from; count < to; count++) {
        layer.emit('finding', { key: 'test', code: 'blockingCalls', detail, count });
      }
    },
    [from, to, detail],
  );

export const countsOf = (findings) => findings.filter(({ key }) => key === 'test').map(({ count }) => count);
export const upTo = (length) => Array.from({ length }, (_, index) => index);
export const hasLayer = (frame) => frame.evaluate(() => Symbol.for('gpu-vitals') in globalThis);
export const seesSession = () => Symbol.for('gpu-vitals session') in globalThis;

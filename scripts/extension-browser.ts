import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { type BrowserContext, chromium, type Frame, type Page, type Worker } from 'playwright-core';
import { CHROMIUM_ARGS, requireChromium, SOFTWARE_GL_ARGS } from '../cli/chromium.ts';
import { Sandbox } from '../cli/sandbox.ts';
import type { SiteSettings } from '../extension/panel-client.ts';
import { patternOf, siteIdOf } from '../extension/sites.ts';

// This file holds all our use of internals: this variable, without which Playwright does not list DevTools among the
// pages, DevTools' own `legacy.js`, and `developerPrivate`.
process.env.PW_CHROMIUM_ATTACH_TO_OTHER = '1';

const EXTENSION = fileURLToPath(new URL('../dist/chrome', import.meta.url));
/** Any document of this origin has `developerPrivate`. This one loads in a fraction of the real page's time. */
const EXTENSIONS_PAGE = 'chrome://extensions/strings.m.js';
const WAIT_MS = 20_000;

export interface LaunchOptions {
  /** Default true, with software rendering. */
  headless?: boolean;
  /** A profile folder to use and keep. By default a temporary one. */
  profile?: string;
  /** Default `undocked`, in a window of `size`. */
  dock?: 'undocked' | 'bottom' | 'right';
  size?: { width: number; height: number };
  theme?: 'default' | 'dark';
  /** More switches for Chromium. */
  args?: string[];
  /** By default one that goes off without a word where it cannot run. */
  sandbox?: Sandbox;
}

export interface ExtensionBrowser {
  context: BrowserContext;
  /** The extension's service worker. */
  background: Worker;
  id: string;
  /** Approves a URL's site beforehand, so that the panel's own request for it shows no prompt. */
  allow(url: string): Promise<void>;
  /** Turns a URL's site on without the panel, for pages loaded from now on. */
  enable(url: string, settings?: Partial<SiteSettings>): Promise<void>;
  /** Opens DevTools on the page and shows the panel, ready for clicks. */
  openPanel(page: Page): Promise<{ devtools: Page; panel: Frame }>;
  close(): Promise<void>;
}

async function until<T>(what: string, find: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + WAIT_MS; Date.now() < deadline; await sleep(50)) {
    const found = await find();
    if (found) return found;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

function writePreferences(profile: string, { dock = 'undocked', theme = 'default', size }: LaunchOptions): void {
  const { width, height } = size ?? { width: 1280, height: 800 };
  const window = { left: 0, top: 0, right: width, bottom: height, maximized: false, always_on_top: false };
  const preferences = { currentDockState: `"${dock}"`, uiTheme: `"${theme}"`, 'ui-theme': `"${theme}"` };
  mkdirSync(path.join(profile, 'Default'), { recursive: true });
  writeFileSync(
    path.join(profile, 'Default/Preferences'),
    JSON.stringify({ devtools: { preferences }, browser: { app_window_placement: { DevToolsApp: window } } }),
  );
}

// A string, so that no transpiler rewrites the import.
const SHOW_PANEL = `(async () => {
  const view = (await import('./ui/legacy/legacy.js')).InspectorView.InspectorView.instance();
  const id = view.tabbedPane.tabIds().find((id) => /^chrome-extension:.*Vitals$/.test(id));
  if (id) await view.showPanel(id);
  return id;
})()`;

async function openPanel(context: BrowserContext, page: Page): Promise<{ devtools: Page; panel: Frame }> {
  const session = await context.newCDPSession(page);
  const { targetId } = (await session.send('Target.getTargetInfo')).targetInfo;
  const before = new Set(context.pages());
  await (await context.browser()?.newBrowserCDPSession())?.send('Target.openDevTools', { targetId });
  const devtools = await until('DevTools', () =>
    context.pages().find((opened) => !before.has(opened) && opened.url().startsWith('devtools://')),
  );
  const frameOf = (file: string) => until(file, () => devtools.frames().find((frame) => frame.url().endsWith(file)));
  await frameOf('/devtools.html');
  await until("the panel's tab", () => devtools.evaluate(SHOW_PANEL));
  const panel = await frameOf('/panel.html');
  await panel.waitForLoadState();

  // A click is lost until the browser routes input to the panel's new process.
  await panel.evaluate(`addEventListener('pointermove', () => { globalThis.hasInput = true; }, true)`);
  let nudge = 0;
  await until('input to reach the panel', async () => {
    const box = await (await panel.frameElement()).boundingBox();
    if (box) await devtools.mouse.move(box.x + box.width - 4 - (nudge++ % 2), box.y + box.height - 4);
    return panel.evaluate('globalThis.hasInput');
  });
  return { devtools, panel };
}

/** Starts Chromium with the built extension. */
export async function launchWithExtension(options: LaunchOptions = {}): Promise<ExtensionBrowser> {
  const { headless = true, profile = mkdtempSync(path.join(tmpdir(), 'gpu-vitals-')) } = options;
  if (!options.profile) writePreferences(profile, options);
  const { sandbox = new Sandbox(() => {}) } = options;
  const context = await sandbox.launch((chromiumSandbox) =>
    chromium.launchPersistentContext(profile, {
      chromiumSandbox,
      executablePath: requireChromium(),
      headless,
      viewport: null,
      ignoreDefaultArgs: ['--disable-back-forward-cache'],
      args: [
        ...CHROMIUM_ARGS,
        ...(headless ? SOFTWARE_GL_ARGS : ['--enable-unsafe-swiftshader']),
        `--disable-extensions-except=${EXTENSION}`,
        `--load-extension=${EXTENSION}`,
        ...(options.args ?? []),
      ],
    }),
  );

  async function close(): Promise<void> {
    await context.close();
    if (!options.profile) rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  }

  const background = await until('the extension', () => context.serviceWorkers()[0]).catch(async () => {
    await close();
    throw new Error(
      'The browser did not load the extension. Google Chrome ignores --load-extension: set CHROMIUM to Chromium ' +
        'or Chrome for Testing ("npx playwright-core install chromium" fetches one).',
    );
  });
  const id = new URL(background.url()).host;

  async function runAt(url: string, script: string): Promise<void> {
    const page = await context.newPage();
    await page.goto(url);
    await page.evaluate(script);
    await page.close();
  }

  const allow = (url: string) =>
    runAt(EXTENSIONS_PAGE, `chrome.developerPrivate.addHostPermission('${id}', '${patternOf(siteOf(url))}')`);

  async function enable(url: string, settings?: Partial<SiteSettings>): Promise<void> {
    const request = {
      type: 'enable',
      siteId: siteOf(url),
      settings: { mode: 'protect', wrapWorkers: false, ...settings },
    };
    await allow(url);
    await runAt(
      `chrome-extension://${id}/manifest.json`,
      `chrome.permissions.request({ origins: ['${patternOf(request.siteId)}'] })
        .then(() => chrome.runtime.sendMessage(${JSON.stringify(request)}))
        .then(({ error }) => { if (error) throw new Error(error); })`,
    );
  }

  return { context, background, id, allow, enable, openPanel: (page) => openPanel(context, page), close };
}

function siteOf(url: string): string {
  const siteId = siteIdOf(url);
  if (!siteId) throw new Error(`Extensions cannot run on ${url}.`);
  return siteId;
}

import puppeteer from 'puppeteer-core';
import { findOnPath } from '../../cli/chromium.ts';
import { startDisplay } from '../support/display.ts';
import { test as base } from '../support/test.ts';

export { expect } from '../support/test.ts';

export const EXTENSION_UUID = '6f1c1d52-54d5-4c0b-9d1e-3a1f0c6b7e21';

/** Firefox must call nobody. Puppeteer's own preferences cover the rest. */
const OFFLINE = {
  'app.normandy.enabled': false,
  'browser.region.network.url': '',
  'browser.region.update.enabled': false,
  'datareporting.healthreport.uploadEnabled': false,
  'dom.push.connection.enabled': false,
  'extensions.blocklist.enabled': false,
  'extensions.systemAddon.update.enabled': false,
  'media.gmp-manager.updateEnabled': false,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'network.dns.disablePrefetch': true,
  'network.http.http3.enable': false,
  'network.trr.mode': 5,
  'services.settings.server': 'data:,#remote-settings-dummy/v1',
  'toolkit.telemetry.unified': false,
};

export const test = base.extend({
  firefox: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const executablePath = process.env.FIREFOX ?? findOnPath(['firefox-esr', 'firefox']);
      if (!executablePath) throw new Error('No Firefox was found. Install firefox-esr, or set FIREFOX to its path.');
      const display = await startDisplay();
      try {
        const browser = await puppeteer.launch({
          browser: 'firefox',
          executablePath,
          headless: false,
          defaultViewport: null,
          args: ['--remote-allow-system-access'],
          env: { ...process.env, ...display.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: '1' },
          extraPrefsFirefox: {
            ...OFFLINE,
            'devtools.toolbox.footer.height': 600,
            'extensions.webextOptionalPermissionPrompts': false,
            'extensions.webextensions.uuids': JSON.stringify({ '@gpu-vitals': EXTENSION_UUID }),
          },
        });
        await use(browser);
        await browser.close();
      } finally {
        display.stop();
      }
    },
    { scope: 'worker', timeout: 60_000 },
  ],

  /** A Puppeteer page. */
  page: async ({ firefox }, use) => {
    const page = await firefox.newPage();
    await use(page);
    await page.close();
  },
});

/** Runs the body of an async function in the browser's own window. */
async function inBrowser(firefox, body) {
  const send = async (method, parameters) => (await firefox.connection.send(method, parameters)).result;
  const [{ context }] = (await send('browsingContext.getTree', { 'moz:scope': 'chrome' })).contexts;
  const expression = `(async () => { ${body} })()`;
  const outcome = await send('script.evaluate', { target: { context }, awaitPromise: true, expression });
  if (outcome.exceptionDetails) throw new Error(outcome.exceptionDetails.text);
}

/** Opens DevTools on the selected tab and shows the panel. */
export const openPanel = (firefox) =>
  inBrowser(
    firefox,
    `const { require } = ChromeUtils.importESModule('resource://devtools/shared/loader/Loader.sys.mjs');
    const { gDevTools } = require('devtools/client/framework/devtools');
    const toolbox = await gDevTools.showToolboxForTab(gBrowser.selectedTab, { toolId: 'webconsole' });
    const find = () => toolbox.getAdditionalTools().find(({ label }) => label === 'GPU Vitals');
    while (!find()) await new Promise((resolve) => setTimeout(resolve, 50));
    await toolbox.selectTool(find().id);`,
  );

/** Stops the extension's background, and holds up its next start until `act` has ended. */
export async function beforeItWakes(firefox, act) {
  await inBrowser(
    firefox,
    `const { extension } = WebExtensionPolicy.getByID('@gpu-vitals');
    await extension.terminateBackground({ ignoreDevToolsAttached: true, disableResetIdleForTest: true });
    if (extension.backgroundState !== 'stopped') throw new Error('The background is ' + extension.backgroundState);
    const { promise, resolve } = Promise.withResolvers();
    const { emit } = extension;
    extension.emit = (name, ...rest) =>
      name === 'background-script-event'
        ? promise.then(() => emit.call(extension, name, ...rest))
        : emit.call(extension, name, ...rest);
    window.letItWake = () => {
      delete extension.emit;
      resolve();
    };`,
  );
  try {
    await act();
  } finally {
    await inBrowser(firefox, 'window.letItWake();');
  }
}

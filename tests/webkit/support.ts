import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { findOnPath } from '../../cli/chromium.ts';
import { startDisplay } from '../support/display.ts';
import { layerScript } from '../support/gpu.ts';
import { KIT_TAGS } from '../support/kit.ts';
import { BLANK } from '../support/server.ts';
import { test as base, expect } from '../support/test.ts';

export { colourCount, difference, expect } from '../support/test.ts';

const FIXTURES = '/tests/layer/fixtures';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Sends WebDriver commands to a driver or one of its sessions. */
const commandsTo = (root) => async (method, path, body) => {
  const response = await fetch(root + path, { method, body: body && JSON.stringify(body) });
  const { value } = await response.json();
  if (!response.ok) throw new Error(`${path}: ${value.error}: ${value.message}`);
  return value;
};

/** Runs in the page before anything else. */
function collectTrouble() {
  globalThis.trouble = [];
  addEventListener('error', ({ message }) => trouble.push(message));
  addEventListener('unhandledrejection', ({ reason }) => trouble.push(`${reason}`));
  console.warn = (...parts) => trouble.push(parts.join(' '));
}

export const test = base.extend({
  /** Sends a command to the browser's session. */
  send: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const executable = findOnPath(['WebKitWebDriver']);
      if (!executable) throw new Error('No WebKitWebDriver was found. Install webkit2gtk-driver.');
      const port = await freePort();
      const display = await startDisplay();
      const driver = spawn(executable, [`--port=${port}`, '--host=127.0.0.1'], {
        env: { ...process.env, ...display.env, GDK_BACKEND: 'x11', LIBGL_ALWAYS_SOFTWARE: '1', NO_AT_BRIDGE: '1' },
        stdio: 'ignore',
        // A group of its own, so that the browser ends with it.
        detached: true,
      });
      try {
        const root = `http://127.0.0.1:${port}`;
        await expect(() => commandsTo(root)('GET', '/status')).toPass({ timeout: 15_000, intervals: [50] });
        const capabilities = { alwaysMatch: { timeouts: { script: 25_000 } } };
        const { sessionId } = await commandsTo(root)('POST', '/session', { capabilities });
        await use(commandsTo(`${root}/session/${sessionId}`));
      } finally {
        process.kill(-driver.pid);
        display.stop();
      }
    },
    { scope: 'worker', timeout: 60_000 },
  ],

  /** Opens a page with `kit`, the layer and these fixtures of the layer's tests. It must end with no error or warning. */
  start: async ({ send, server }, use) => {
    async function evaluate(work, argument) {
      const script = `const done = arguments[1];
        (async () => (${work})(arguments[0]))().then((value) => done({ value }), (error) => done({ thrown: error + '' }));`;
      const { value, thrown } = await send('POST', '/execute/async', { script, args: [argument ?? null] });
      if (thrown) throw new Error(thrown);
      return value;
    }
    const screenshot = async () => Buffer.from(await send('GET', '/screenshot'), 'base64');
    await use(async (fixtures, mode = 'protect') => {
      const urls = [server.add(`/${mode}.js`, layerScript({ mode })), ...fixtures.map((name) => `${FIXTURES}/${name}`)];
      const scripts = urls.map((url) => `<script src="${url}"></script>`).join('');
      const url = server.add('/page.html', `${BLANK}<script>(${collectTrouble})()</script>${KIT_TAGS}${scripts}`);
      await send('POST', '/url', { url });
      return { evaluate, screenshot };
    });
    expect(await evaluate(() => trouble)).toEqual([]);
  },
});

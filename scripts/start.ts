import { Sandbox } from '../cli/sandbox.ts';
import { serve } from '../cli/serve.ts';
import { openTarget } from '../cli/target.ts';
import { launchWithExtension } from './extension-browser.ts';
import { ensureChromium } from './programs.ts';
import { fail, run } from './run.ts';
import { switchOnce, tour } from './tour.ts';

const { DISPLAY, WAYLAND_DISPLAY } = process.env;
const hasDisplay = process.platform !== 'linux' || Boolean(DISPLAY || WAYLAND_DISPLAY);
const headless = process.argv.includes('--headless') || !hasDisplay;
/** A file, folder or URL to open in place of the demo. */
const target = process.argv.slice(2).find((argument) => !argument.startsWith('--'));

ensureChromium();
if (!run('npm run -s build')) fail('The build failed.');

const url = target ? (await openTarget(target).catch((error) => fail(error.message))).url : await serve(['dist/demo']);
const dock = headless ? 'undocked' : 'bottom';
const browser = await launchWithExtension({ headless, dock, sandbox: new Sandbox(console.log) }).catch((error) =>
  fail(`${error.message}\n\nWithout a working display, run: npm start -- --headless`),
);
try {
  await browser.enable(url, { mode: 'protect' });
  const [page] = browser.context.pages();
  await page.goto(url);
  if (!target && !(await page.evaluate(`!!document.querySelector('canvas').getContext('webgl2')`))) {
    throw new Error('This browser gives no WebGL 2 context. See chrome://gpu.');
  }
  const { devtools, panel } = await browser.openPanel(page);

  if (headless) await (target ? switchOnce : tour)({ page, devtools, panel }, 'out');
  else {
    console.log(`\nThe page is at ${url}. Press "Simulate GPU switch" in the panel. Close the browser to finish.`);
    await page.waitForEvent('close', { timeout: 0 });
  }
} finally {
  await browser.close();
}

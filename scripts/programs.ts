import { existsSync, readFileSync } from 'node:fs';
import { findChromium, findOnPath } from '../cli/chromium.ts';
import { fail, run } from './run.ts';

const isRootOnDebian =
  process.getuid?.() === 0 &&
  existsSync('/etc/os-release') &&
  /^ID=debian$/m.test(readFileSync('/etc/os-release', 'utf8'));

function aptInstall(packages: string[]): boolean {
  const install = `apt-get update -qq && apt-get install -y -qq --no-install-recommends ${packages.join(' ')}`;
  return isRootOnDebian && run(install, { DEBIAN_FRONTEND: 'noninteractive' });
}

export function ensureChromium(): void {
  const isThere = () => {
    try {
      return findChromium();
    } catch (error) {
      fail((error as Error).message);
    }
  };
  if (isThere()) return;
  if (!aptInstall(['chromium', 'fonts-liberation'])) run('npx playwright-core install chromium --no-shell');
  if (!isThere()) fail('Chromium could not be installed. Install it, then put it on PATH or set CHROMIUM to its path.');
}

/** The tests are much quicker in Chromium's headless shell, and pass without it. */
export function tryHeadlessShell(): void {
  const shell = 'chromium-headless-shell';
  if (process.env.CHROMIUM || findOnPath([shell]) || aptInstall([shell])) return;
  console.log(`The tests would be quicker with ${shell} on PATH.`);
}

/** What the Firefox tests need, by Debian package. On Linux, Firefox has no WebGL without an X display and Mesa. */
const FIREFOX_NEEDS: Record<string, () => unknown> = {
  'firefox-esr': () => process.env.FIREFOX ?? findOnPath(['firefox-esr', 'firefox']),
  ...(process.platform === 'linux' && { xvfb: () => findOnPath(['Xvfb']) }),
};
const MESA = ['libgl1', 'libegl1', 'libgl1-mesa-dri', 'libpci3'];

export function ensureFirefox(): void {
  const missing = Object.keys(FIREFOX_NEEDS).filter((name) => !FIREFOX_NEEDS[name]());
  if (missing.length === 0 || aptInstall([...missing, ...MESA])) return;
  fail(
    `The Firefox tests need ${missing.join(', ')}. On Debian, run:\n\n` +
      `  sudo apt-get install ${[...missing, ...MESA].join(' ')}\n\n` +
      'Elsewhere, install the same and set FIREFOX to the path of Firefox if it is not on PATH.',
  );
}

/** WebKit's GTK port, which Debian builds, is driven through WebDriver on an X display. */
const WEBKIT_NEEDS: Record<string, string> = { 'webkit2gtk-driver': 'WebKitWebDriver', xvfb: 'Xvfb' };

export function ensureWebKit(): void {
  const missing = Object.keys(WEBKIT_NEEDS).filter((name) => !findOnPath([WEBKIT_NEEDS[name]]));
  const packages = [...missing, ...MESA, 'libgles2'];
  if (missing.length === 0 || aptInstall(packages)) return;
  fail(
    `The WebKit tests need Linux with ${missing.join(', ')}. On Debian, run:\n\n  sudo apt-get install ${packages.join(' ')}`,
  );
}

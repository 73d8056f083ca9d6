import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { launchWithExtension } from '../../scripts/extension-browser.ts';
import { test } from './support.ts';

/**
 * A browser whose quota a test can lower, to stand for a full disk. Chromium applies none to an extension with
 * `unlimitedStorage`, so it loads a copy without that permission. Of two equal switches, the later one counts.
 */
export function launchWithQuota() {
  const copy = test.info().outputPath('extension');
  cpSync('dist/chrome', copy, { recursive: true });
  const manifest = JSON.parse(readFileSync(`${copy}/manifest.json`, 'utf8'));
  const permissions = manifest.permissions.filter((name) => name !== 'unlimitedStorage');
  writeFileSync(`${copy}/manifest.json`, JSON.stringify({ ...manifest, permissions }));
  return launchWithExtension({
    args: ['--disable-gpu-compositing', `--disable-extensions-except=${copy}`, `--load-extension=${copy}`],
  });
}

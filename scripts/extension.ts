import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import manifest from '../manifest.json' with { type: 'json' };
import project from '../package.json' with { type: 'json' };
import { drawIcon } from './icons.ts';

const chrome = { ...manifest, version: project.version };

const firefox = {
  ...chrome,
  minimum_chrome_version: undefined,
  background: { scripts: [manifest.background.service_worker] },
  browser_specific_settings: {
    gecko: { id: '@gpu-vitals', strict_min_version: '140.0', data_collection_permissions: { required: ['none'] } },
  },
};

/** Completes dist/chrome, whose bundles are written, and derives dist/firefox from it. */
export function finishExtension(): void {
  mkdirSync('dist/chrome/icons', { recursive: true });
  for (const [size, file] of Object.entries(manifest.icons))
    writeFileSync(`dist/chrome/${file}`, drawIcon(Number(size)));
  rmSync('dist/firefox', { recursive: true, force: true });
  cpSync('dist/chrome', 'dist/firefox', { recursive: true });
  for (const [browser, content] of Object.entries({ chrome, firefox })) {
    writeFileSync(`dist/${browser}/manifest.json`, `${JSON.stringify(content, null, 2)}\n`);
  }
}

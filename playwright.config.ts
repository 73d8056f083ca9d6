import { readdirSync } from 'node:fs';
import { defineConfig } from '@playwright/test';
import { launchOptions } from './tests/support/browser.ts';

// Without this, Playwright does not list an open DevTools window among a context's pages.
process.env.PW_CHROMIUM_ATTACH_TO_OTHER = '1';

// With this on, SwiftShader compiles a program again for each copy of it, and that is most of a test's time.
// As a variable, it also reaches the browsers that the command and the extension's tests start.
process.env.ANGLE_FEATURE_OVERRIDES_DISABLED = 'supportsGraphicsPipelineLibrary';

/** These have only short files. Run last, they let both workers end together. */
const LAST = ['memory', 'places'];

const suites = readdirSync(new URL('tests', import.meta.url), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name)
  .sort((a, b) => LAST.indexOf(a) - LAST.indexOf(b));

export default defineConfig({
  // Each has a browser of its own, since a GPU crash hits every page. Software rendering leaves no room for a third.
  workers: 2,
  retries: 0,
  forbidOnly: Boolean(process.env.CI),
  timeout: 90_000,
  expect: { timeout: 15_000 },
  reporter: 'list',
  testMatch: '**/*.spec.ts',
  use: { launchOptions, viewport: { width: 640, height: 480 } },
  projects: suites.map((name) => ({ name, testDir: `tests/${name}` })),
});

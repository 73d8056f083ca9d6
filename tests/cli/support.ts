import path from 'node:path';
import { launchOptions } from '../support/browser.ts';
import { execute } from '../support/command.ts';
import { ROOT } from '../support/server.ts';
import { test as base } from '../support/test.ts';

export { expect } from '../support/test.ts';

export const COMMAND = path.join(ROOT, 'dist/cli/main.js');
export const SITE = path.join(ROOT, 'tests/cli/site');

export const test = base.extend({
  /** Runs the built command's `check` with `--json`, and adds the parsed `result`. */
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  check: async ({}, use, info) => {
    await use(async (target, options = '', env = {}) => {
      const args = [
        COMMAND,
        'check',
        ...[target].flat(),
        '--json',
        '--out',
        info.outputPath(),
        ...(Array.isArray(options) ? options : options.split(' ').filter(Boolean)),
      ];
      const defaults = { CHROMIUM: launchOptions.executablePath, GITHUB_ACTIONS: '' };
      const run = await execute(process.execPath, args, { env: { ...defaults, ...env } });
      return { ...run, result: JSON.parse(run.stdout) };
    });
  },
});

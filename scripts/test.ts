import { ensureChromium, ensureFirefox, ensureWebKit, tryHeadlessShell } from './programs.ts';
import { fail, run } from './run.ts';

const full = process.argv.includes('--full');
/** See tests/support/full.ts. `RUNS` is the number of random programs. */
const settings = full ? { FULL: '1', RUNS: process.env.RUNS ?? '5000' } : {};

const CHECKS = [
  'npm run -s lint',
  'npm run -s typecheck',
  'npm run -s size',
  'npx vitest run',
  full ? 'npx playwright test' : 'npx playwright test --grep-invert @full',
];

ensureChromium();
tryHeadlessShell();
ensureFirefox();
ensureWebKit();
if (!run('npm run -s build')) fail('The build failed.');

const failed = CHECKS.filter((command) => !run(command, settings));
if (failed.length > 0) fail(`Failed: ${failed.join('; ')}`);
console.log('\nAll checks passed.');

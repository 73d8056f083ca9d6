import { ensureChromium, ensureFirefox, ensureWebKit } from './programs.ts';
import { fail, run } from './run.ts';

const CHECKS = ['npm run -s lint', 'npm run -s typecheck', 'npm run -s size', 'npx vitest run', 'npx playwright test'];

ensureChromium();
ensureFirefox();
ensureWebKit();
if (!run('npm run -s build')) fail('The build failed.');

const failed = CHECKS.filter((command) => !run(command));
if (failed.length > 0) fail(`Failed: ${failed.join('; ')}`);
console.log('\nAll checks passed.');

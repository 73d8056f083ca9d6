// Plain JavaScript with no imports from npm, since it runs on a fresh clone.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const read = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {});
const { packages } = read('package-lock.json');
const { dependencies, devDependencies } = read('package.json');

const missing = Object.keys({ ...dependencies, ...devDependencies })
  .map((name) => `node_modules/${name}`)
  .some((folder) => read(`${folder}/package.json`).version !== packages[folder]?.version);

if (missing) {
  console.log('Installing npm packages...');
  execSync('npm install --no-save --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error', {
    stdio: 'inherit',
  });
}

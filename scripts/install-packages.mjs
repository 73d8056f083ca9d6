// Installs the packages of each folder named, unless they are there. Plain JavaScript, since it runs on a fresh clone.
import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';

function lacksPackages(folder) {
  const read = (file) => {
    const place = path.join(folder, file);
    return existsSync(place) ? JSON.parse(readFileSync(place, 'utf8')) : {};
  };
  const { packages } = read('package-lock.json');
  const { dependencies, devDependencies } = read('package.json');
  return Object.keys({ ...dependencies, ...devDependencies })
    .map((name) => `node_modules/${name}`)
    .some((installed) => read(`${installed}/package.json`).version !== packages[installed]?.version);
}

const INSTALL = 'npm install --no-save --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error';

// Side by side. Node ends when the last has.
for (const folder of process.argv.slice(2).filter(lacksPackages)) {
  console.log(`Installing the npm packages of ${path.join(folder, 'package.json')}...`);
  spawn(INSTALL, { cwd: folder, shell: true, stdio: 'inherit' }).on('exit', (code) => {
    if (code !== 0) process.exitCode = 1;
  });
}

import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { zipSync } from 'fflate';
import project from '../package.json' with { type: 'json' };

/** Fixed, so that one source always gives the same zip. */
const MODIFIED = new Date(2000, 0, 1);

const out = process.argv[2] ?? 'out';
mkdirSync(out, { recursive: true });

for (const browser of ['chrome', 'firefox']) {
  const folder = path.join('dist', browser);
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => statSync(path.join(folder, file)).isFile())
    .sort()
    .map((file) => [file.replaceAll(path.sep, '/'), readFileSync(path.join(folder, file))]);
  const zip = path.join(out, `${project.name}-${project.version}-${browser}.zip`);
  writeFileSync(zip, zipSync(Object.fromEntries(files), { level: 9, mtime: MODIFIED }));
  console.log(`Wrote ${zip}.`);
}

/** Measures each entry as a site would get it: from the packed package, through a bundler, minified and gzipped. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build, type Rolldown } from 'vite';
import { fail } from './run.ts';

/** In kilobytes. docs/performance.md says where one is above its target. */
const LIMITS: [name: string, from: string, limit: number][] = [
  ['install', 'gpu-vitals/monitor', 8],
  ['install', 'gpu-vitals/webgl', 88],
  ['install', 'gpu-vitals/webgpu', 40],
  ['Shader', 'gpu-vitals', 5],
  ['install', 'gpu-vitals', 143],
];

const site = mkdtempSync(join(tmpdir(), 'gpu-vitals-size-'));

function unpack(): void {
  const folder = join(site, 'node_modules/gpu-vitals');
  mkdirSync(folder, { recursive: true });
  const [{ files }] = JSON.parse(
    execFileSync('npm', ['pack', '--dry-run', '--json', '--ignore-scripts'], { encoding: 'utf8' }),
  );
  for (const { path } of files as { path: string }[]) {
    mkdirSync(join(folder, path, '..'), { recursive: true });
    writeFileSync(join(folder, path), readFileSync(path));
  }
}

async function kilobytesOf(name: string, from: string): Promise<number> {
  const input = join(site, 'main.js');
  writeFileSync(input, `import { ${name} } from '${from}'; globalThis.kept = ${name};`);
  const { output } = (await build({
    root: site,
    configFile: false,
    logLevel: 'error',
    build: { write: false, rolldownOptions: { input } },
  })) as Rolldown.RolldownOutput;
  return gzipSync(output[0].code, { level: 9 }).length / 1024;
}

const tooLarge: string[] = [];
try {
  unpack();
  for (const [name, from, limit] of LIMITS) {
    const size = await kilobytesOf(name, from);
    console.log(`${name} from ${from}: ${size.toFixed(1)} KB, at most ${limit}`);
    if (size > limit) tooLarge.push(`${name} from ${from}`);
  }
} finally {
  rmSync(site, { recursive: true });
}
if (tooLarge.length) fail(`Too large: ${tooLarge.join('; ')}.`);

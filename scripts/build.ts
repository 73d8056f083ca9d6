import { execFileSync } from 'node:child_process';
import { build } from 'vite';
import { configOf, type Group, targets } from '../vite.config.ts';
import { finishExtension } from './extension.ts';
import { writeLogTypes, writeReportTypes } from './log-types.ts';

/** What a group needs once its bundles are written. */
const finishers: Partial<Record<Group, () => unknown>> = {
  extension: finishExtension,
  package() {
    execFileSync('npx', ['tsc', '-p', 'scripts/tsconfig.types.json'], { stdio: 'inherit' });
    writeLogTypes('dist/types/renderer-core/log/schema.d.ts');
    writeReportTypes('dist/types/renderer-core/log/fleet/schema.d.ts');
  },
};

const wanted = process.argv.slice(2);
const known = new Set(Object.entries(targets).flatMap(([name, { group }]) => [group, name]));
const unknown = wanted.find((name) => !known.has(name));
if (unknown) {
  console.error(`Nothing to build is called "${unknown}". Use any of: ${[...known].join(', ')}.`);
  process.exit(2);
}

const chosen = Object.entries(targets).filter(
  ([name, { group }]) => wanted.length === 0 || wanted.includes(name) || wanted.includes(group),
);
for (const [name] of chosen) await build({ ...configOf(name), configFile: false });
for (const group of new Set(chosen.map(([, target]) => target.group))) await finishers[group]?.();
console.log(`Built ${chosen.map(([name]) => name).join(', ')}.`);

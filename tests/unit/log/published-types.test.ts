import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { writeLogTypes } from '../../../scripts/log-types.ts';

const folder = mkdtempSync(path.join(tmpdir(), 'gpu-vitals-types-'));
const published = path.join(folder, 'published.d.ts');
writeLogTypes(published);
afterAll(() => rmSync(folder, { recursive: true }));

test("the package's log types are those of the schema", () => {
  // Making every field required shows an optional one that either side lacks.
  const comparison = `
    import type { SessionLog as Inferred } from ${JSON.stringify(path.resolve('renderer-core/log/schema.ts'))};
    import type { SessionLog as Published } from './published.js';
    type Complete<T> = T extends object ? { [K in keyof T]-?: Complete<T[K]> } : T;
    export const there = (logs: [Inferred, Complete<Inferred>]): [Published, Complete<Published>] => logs;
    export const back = (logs: [Published, Complete<Published>]): [Inferred, Complete<Inferred>] => logs;`;
  writeFileSync(path.join(folder, 'compare.ts'), comparison);
  const options = ['--strict', '--noEmit', '--skipLibCheck', '--allowImportingTsExtensions'];
  const tsc = path.resolve('node_modules/.bin/tsc');
  const { status, stdout } = spawnSync(tsc, [...options, 'compare.ts'], { cwd: folder, encoding: 'utf8' });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
}, 60_000);

test('they stand alone, and explain their fields', () => {
  const text = readFileSync(published, 'utf8');
  expect(text).not.toMatch(/\bimport\b|\bany\b/);
  expect(text).toMatch(/\/\*\* Milliseconds since 1970\. \*\/\s+time: number;/);
});

import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { fail } from './run.ts';

const FILE = 'dist/gpu-vitals.iife.js';
const TARGET = 35 * 1024;
/** The target is not met (see docs/performance.md), so this keeps the script from growing further. */
const CEILING = 93 * 1024;

const bytes = gzipSync(readFileSync(FILE), { level: 9 }).length;
console.log(`${FILE}: ${bytes} bytes gzipped, against a target of ${TARGET} and a ceiling of ${CEILING}.`);
if (bytes > CEILING) fail(`That is ${bytes - CEILING} bytes over the ceiling.`);

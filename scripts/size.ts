import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { fail } from './run.ts';

const FILE = 'dist/gpu-vitals.iife.js';
const LIMIT = 35 * 1024;

const bytes = gzipSync(readFileSync(FILE), { level: 9 }).length;
console.log(`${FILE}: ${bytes} bytes gzipped, of at most ${LIMIT}.`);
if (bytes > LIMIT) fail(`That is ${bytes - LIMIT} bytes too many.`);

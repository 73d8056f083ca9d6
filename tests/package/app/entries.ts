import type { Report } from 'gpu-vitals/monitor';
import { paint } from './stripes.ts';

const ENTRIES = {
  monitor: () => import('gpu-vitals/monitor'),
  webgl: () => import('gpu-vitals/webgl'),
  webgpu: () => import('gpu-vitals/webgpu'),
  worker: () => import('gpu-vitals'),
};

const name = location.hash.slice(1) as keyof typeof ENTRIES;
const reports: Report[] = [];
Object.assign(globalThis, { reports });

const vitals = (await ENTRIES[name]()).install({ release: name });
vitals.on('report', (report) => reports.push(report));
// @ts-expect-error Only an incident has an outcome.
vitals.on('report', (report) => report.outcome);

if (name === 'worker') new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
else paint();

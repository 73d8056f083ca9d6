import { tick } from '../lifecycle/clock.ts';
import { created, type Gpu, resized } from '../lifecycle/gpu.ts';
import type { Feature } from '../lifecycle/host.ts';
import { lost, restored, revealing } from '../lifecycle/losses.ts';
import { timing } from '../platform/timing.ts';
import { figuresOf } from './figures.ts';
import { ranOutOfMemory } from './incidents.ts';
import { sitesOf } from './leaks.ts';
import { allocated, collected, freed, ledgerOf, objectsOf } from './ledger.ts';
import { memoryOf } from './state.ts';

const MAX_LISTED = 50;
const SAMPLE_MS = 200;
/** Lists are large, and a streamed buffer changes the totals a little all the time: both wait this long. */
const SLOW_SAMPLE_MS = 1000;
const SMALL_CHANGE = 0.01;

interface Sample {
  at: number;
  memUsed: number;
  resident: number;
  copies: number;
  criticalThreshold: number;
  resized: boolean;
  listedAt: number;
  /** Storage has come or gone since the lists were sent. */
  relist: boolean;
}

const samples = new WeakMap<Gpu, Sample>();
function reportMemory(gpu: Gpu, withLists: boolean): void {
  const { host, id: contextId } = gpu;
  const { criticalThreshold } = host.settings;
  const { released } = memoryOf(gpu);
  const figures = figuresOf(gpu);
  const last = samples.get(gpu);
  const at = timing.date();
  const lists = last?.relist === false || !withLists ? null : listsOf(gpu);
  samples.set(gpu, {
    at,
    ...figures,
    criticalThreshold,
    resized: false,
    listedAt: lists ? at : (last?.listedAt ?? 0),
    relist: !lists && last?.relist !== false,
  });
  if (released.textures) host.emit('memoryReleased', { contextId, ...released });
  released.textures = released.bytes = 0;
  host.emit('memory', { contextId, ...figures, byKind: { ...ledgerOf(gpu).bytes }, criticalThreshold, ...lists });
}

const listsOf = (gpu: Gpu) => ({
  largest: objectsOf(gpu)
    .filter(({ entry }) => entry.bytes)
    .sort((a, b) => b.entry.bytes - a.entry.bytes)
    .slice(0, MAX_LISTED)
    .map((resource) => resource.summary()),
  sites: sitesOf(gpu).slice(0, MAX_LISTED),
});

function noteChange(gpu: Gpu, what: 'relist' | 'resized'): void {
  const last = samples.get(gpu);
  if (last) last[what] = true;
  gpu.clock.wake();
}

/** Between frames. A steady page sends nothing. */
function reportIfChanged(gpu: Gpu, idle: boolean): void {
  const { host } = gpu;
  const memory = memoryOf(gpu);
  const last = samples.get(gpu);
  const ledger = ledgerOf(gpu);
  if (last) {
    const change =
      Math.abs(ledger.memUsed - last.memUsed) +
      Math.abs(ledger.copies - last.copies) +
      (gpu.phase === 'waiting' ? last.resident : Math.abs(ledger.resident - last.resident)) +
      memory.released.bytes;
    if (!change && !last.relist && !last.resized && last.criticalThreshold === host.settings.criticalThreshold) return;
    const pause = change > ledger.memUsed * SMALL_CHANGE || last.resized ? SAMPLE_MS : SLOW_SAMPLE_MS;
    if (!idle && timing.date() - last.at < pause) return;
  }
  reportMemory(gpu, idle || timing.date() - (last?.listedAt ?? 0) >= SLOW_SAMPLE_MS);
}

/** Sends each GPU's memory figures to the log when they change. */
export const memoryReports: Feature = (host) => {
  const noteResize = (gpu: Gpu): void => noteChange(gpu, 'resized');
  const noteStorage = (gpu: Gpu, bytes: number): void => {
    if (bytes) noteChange(gpu, 'relist');
  };
  for (const hook of [created, resized]) hook.on(host, noteResize);
  lost.on(host, noteResize);
  restored.on(host, noteResize);
  allocated.on(host, noteStorage);
  freed.on(host, (gpu, { entry }) => noteStorage(gpu, entry.bytes));
  collected.on(host, (gpu, { bytes }) => noteStorage(gpu, bytes));
  revealing.on(host, (gpu) => noteChange(gpu, 'relist'));
  ranOutOfMemory.on(host, (gpu) => reportMemory(gpu, true));
  tick.on(host, reportIfChanged);
};

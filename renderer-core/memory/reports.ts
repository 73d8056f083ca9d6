import { tick } from '../lifecycle/clock.ts';
import type { Cycle } from '../lifecycle/cycle.ts';
import { created, type Gpu, resized } from '../lifecycle/gpu.ts';
import type { Feature } from '../lifecycle/host.ts';
import { lost, restored, revealing } from '../lifecycle/losses.ts';
import type { EventPayloads } from '../log/events.ts';
import { timing } from '../platform/timing.ts';
import { figuresOf } from './figures.ts';
import { followGrowth } from './growth.ts';
import { ranOutOfMemory } from './incidents.ts';
import { allocated, collected, freed, ledgerOf, objectsOf } from './ledger.ts';
import { listSites, sitesOf } from './sites.ts';
import { memoryOf } from './state.ts';

const MAX_LISTED = 50;
const SAMPLE_MS = 200;
/** Lists are large, and a streamed buffer changes the totals a little all the time: both wait this long. */
const SLOW_SAMPLE_MS = 1000;
const SMALL_CHANGE = 0.01;
/** After such a change the lists do not wait, or a short peak would have none. */
const LARGE_CHANGE = 0.1;
/** Lists with many deep stacks wait longer, by this much for each frame, so that they do not flood the log. */
const MS_PER_FRAME = 1;

interface Sample {
  at: number;
  memUsed: number;
  resident: number;
  copies: number;
  criticalThreshold: number;
  resized: boolean;
  /** When the lists were last sent, with how many stack frames, and of how many bytes. */
  listed: { at: number; frames: number; memUsed: number };
  /** Storage has come or gone since the lists were sent. */
  relist: boolean;
  /** Stands for the last list of largest resources, which a leak soon stops changing. */
  largest: string;
}

const samples = new WeakMap<Gpu, Sample>();

function reportMemory(gpu: Gpu, withLists: boolean, heldAt?: EventPayloads['memory']['heldAt']): void {
  const { host, id: contextId } = gpu;
  const { criticalThreshold } = host.settings;
  const { released } = memoryOf(gpu);
  const figures = figuresOf(gpu);
  const last = samples.get(gpu);
  const at = timing.date();
  const lists = heldAt || (withLists && last?.relist !== false) ? listsOf(gpu) : null;
  const largest = lists?.largest?.map(({ id, bytes, label }) => [id, bytes, label]).join() ?? last?.largest ?? '';
  if (lists && !heldAt && largest && largest === last?.largest) delete lists.largest;
  const frames = [...(lists?.largest ?? []), ...(lists?.sites ?? [])].reduce(
    (sum, { stack = [] }) => sum + stack.length,
    0,
  );
  samples.set(gpu, {
    at,
    ...figures,
    criticalThreshold,
    resized: false,
    largest,
    listed: lists ? { at, frames, memUsed: figures.memUsed } : (last?.listed ?? { at: 0, frames: 0, memUsed: 0 }),
    relist: !lists && last?.relist !== false,
  });
  if (released.textures) host.emit('memoryReleased', { contextId, ...released });
  released.textures = released.bytes = 0;
  host.emit('memory', {
    contextId,
    ...figures,
    byKind: { ...ledgerOf(gpu).bytes },
    criticalThreshold,
    ...lists,
    ...(heldAt && { heldAt }),
  });
}

function listsOf(gpu: Gpu): Pick<EventPayloads['memory'], 'largest' | 'sites'> {
  const sites = sitesOf(gpu);
  followGrowth(gpu, sites);
  return {
    largest: objectsOf(gpu)
      .filter(({ entry }) => entry.bytes)
      .sort((a, b) => b.entry.bytes - a.entry.bytes)
      .slice(0, MAX_LISTED)
      .map((resource) => resource.summary()),
    sites: listSites(sites),
  };
}

/** The ledger goes with the shadow, so this is the last chance to say what it held. */
function reportAtLoss(gpu: Gpu, { label: { cause } }: Cycle): void {
  if (cause === 'deliberate' || !ledgerOf(gpu).memUsed) return;
  // Running out has just been listed, and simulated losses may come by the hundred.
  if (cause !== 'outOfMemory' && cause !== 'simulated') reportMemory(gpu, true, 'loss');
  else if (samples.get(gpu)?.relist !== false) reportMemory(gpu, true);
}

function noteChange(gpu: Gpu, what: 'relist' | 'resized'): void {
  const last = samples.get(gpu);
  if (last) last[what] = true;
  gpu.clock.wake();
}

function areListsDue({ listed }: Sample, memUsed: number): boolean {
  const isFarOff = Math.abs(memUsed - listed.memUsed) > listed.memUsed * LARGE_CHANGE;
  return timing.date() - listed.at >= Math.max(isFarOff ? 0 : SLOW_SAMPLE_MS, listed.frames * MS_PER_FRAME);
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
  reportMemory(gpu, idle || !last || areListsDue(last, ledger.memUsed));
}

/** Sends each GPU's memory figures to the log when they change. */
export const memoryReports: Feature = (host) => {
  const noteResize = (gpu: Gpu): void => noteChange(gpu, 'resized');
  const noteStorage = (gpu: Gpu, bytes: number): void => {
    if (bytes) noteChange(gpu, 'relist');
  };
  for (const hook of [created, resized]) hook.on(host, noteResize);
  lost.on(host, reportAtLoss);
  lost.on(host, noteResize);
  restored.on(host, noteResize);
  allocated.on(host, noteStorage);
  freed.on(host, (gpu, { entry }) => noteStorage(gpu, entry.bytes));
  collected.on(host, (gpu, { bytes }) => noteStorage(gpu, bytes));
  revealing.on(host, (gpu) => noteChange(gpu, 'relist'));
  ranOutOfMemory.on(host, (gpu) => reportMemory(gpu, true, 'outOfMemory'));
  tick.on(host, reportIfChanged);
};

import { tick } from '../lifecycle/clock.ts';
import type { Cycle } from '../lifecycle/cycle.ts';
import { created, type Gpu, resized, shadowState } from '../lifecycle/gpu.ts';
import type { Feature } from '../lifecycle/host.ts';
import { lost, restored, revealing } from '../lifecycle/losses.ts';
import type { EventPayloads } from '../log/events.ts';
import { timing } from '../platform/timing.ts';
import { Census } from './census.ts';
import { figuresOf } from './figures.ts';
import { followGrowth } from './growth.ts';
import { ranOutOfMemory } from './incidents.ts';
import { allocated, collected, freed, ledgerOf } from './ledger.ts';
import { listSites } from './sites.ts';
import { memoryOf } from './state.ts';

/** How many objects one slice of background work counts. */
const SLICE_OBJECTS = 1000;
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
  /** Stands for the last list of largest resources, which a leak soon stops changing. */
  largest: string;
}

const samples = new WeakMap<Gpu, Sample>();

const listingOf = shadowState((_: Gpu) => ({
  /** Storage has come or gone since the last census began. */
  isDue: true,
  census: null as Census | null,
}));

function beginCensus(gpu: Gpu): Census {
  return Object.assign(listingOf(gpu), { isDue: false, census: new Census(gpu) }).census;
}

function reportMemory(gpu: Gpu, census: Census | null, heldAt?: EventPayloads['memory']['heldAt']): void {
  const { host, id: contextId } = gpu;
  const { criticalThreshold } = host.settings;
  const { released } = memoryOf(gpu);
  const figures = figuresOf(gpu);
  const last = samples.get(gpu);
  const at = timing.date();
  const lists = census && listsOf(gpu, census);
  if (census) listingOf(gpu).census = null;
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

function listsOf(gpu: Gpu, { largest, sites }: Census): Pick<EventPayloads['memory'], 'largest' | 'sites'> {
  followGrowth(gpu, sites);
  return { largest, sites: listSites(sites) };
}

function reportAtOnce(gpu: Gpu, heldAt?: EventPayloads['memory']['heldAt']): void {
  const census = beginCensus(gpu);
  census.advance(Number.POSITIVE_INFINITY);
  reportMemory(gpu, census, heldAt);
}

/** The ledger goes with the shadow, so this is the last chance to say what it held. */
function reportAtLoss(gpu: Gpu, { label: { cause } }: Cycle): void {
  const { isDue, census } = listingOf(gpu);
  if (cause === 'deliberate' || !ledgerOf(gpu).memUsed) return;
  // Running out has just been listed, and simulated losses may come by the hundred.
  if (cause !== 'outOfMemory' && cause !== 'simulated') reportAtOnce(gpu, 'loss');
  else if (isDue || census) reportAtOnce(gpu);
}

function noteResize(gpu: Gpu): void {
  const last = samples.get(gpu);
  if (last) last.resized = true;
  gpu.clock.wake();
}

function relist(gpu: Gpu): void {
  listingOf(gpu).isDue = true;
  gpu.clock.wake();
}

function areListsDue({ listed }: Sample, memUsed: number): boolean {
  const isFarOff = Math.abs(memUsed - listed.memUsed) > listed.memUsed * LARGE_CHANGE;
  return timing.date() - listed.at >= Math.max(isFarOff ? 0 : SLOW_SAMPLE_MS, listed.frames * MS_PER_FRAME);
}

/** A steady page sends nothing. */
function isReportDue(gpu: Gpu, last: Sample, idle: boolean): boolean {
  const { memUsed, copies, resident } = ledgerOf(gpu);
  const change =
    Math.abs(memUsed - last.memUsed) +
    Math.abs(copies - last.copies) +
    (gpu.phase === 'waiting' ? last.resident : Math.abs(resident - last.resident)) +
    memoryOf(gpu).released.bytes;
  const isSameThreshold = last.criticalThreshold === gpu.host.settings.criticalThreshold;
  if (!change && !listingOf(gpu).isDue && !last.resized && isSameThreshold) return false;
  const pause = change > memUsed * SMALL_CHANGE || last.resized ? SAMPLE_MS : SLOW_SAMPLE_MS;
  return idle || timing.date() - last.at >= pause;
}

function betweenFrames(gpu: Gpu, idle: boolean): void {
  const last = samples.get(gpu);
  const listing = listingOf(gpu);
  if (!listing.census) {
    if (last && !isReportDue(gpu, last, idle)) return;
    if (listing.isDue && (idle || !last || areListsDue(last, ledgerOf(gpu).memUsed))) beginCensus(gpu);
  }
  if (listing.census?.advance(SLICE_OBJECTS) === false) gpu.clock.hurry();
  else reportMemory(gpu, listing.census);
}

/** Sends each GPU's memory figures to the log when they change. */
export const memoryReports: Feature = (host) => {
  const noteStorage = (gpu: Gpu, bytes: number): void => {
    if (bytes) relist(gpu);
  };
  for (const hook of [created, resized]) hook.on(host, noteResize);
  lost.on(host, reportAtLoss);
  lost.on(host, noteResize);
  restored.on(host, noteResize);
  allocated.on(host, noteStorage);
  freed.on(host, (gpu, { entry }) => noteStorage(gpu, entry.bytes));
  collected.on(host, (gpu, { bytes }) => noteStorage(gpu, bytes));
  revealing.on(host, relist);
  ranOutOfMemory.on(host, (gpu) => reportAtOnce(gpu, 'outOfMemory'));
  tick.on(host, betweenFrames);
};

import { type Gpu, shadowState } from '../lifecycle/gpu.ts';
import { Hook } from '../lifecycle/hooks.ts';
import type { MemoryKind, ResourceKind, ResourceSummary, Stack } from '../log/events.ts';
import { timing } from '../platform/timing.ts';
import { type Collector, onCollection, type Weak, weakly } from '../platform/weak.ts';
import { BURST_MS, memoryOf } from './state.ts';

/** An object of the page's that may hold GPU memory. */
export interface Tracked {
  readonly entry: LedgerEntry;
  summary(): ResourceSummary;
}

/** What is known of an object even after it has been collected. */
export interface LedgerEntry {
  readonly id: number;
  readonly kind: ResourceKind;
  readonly resource: Weak<Tracked>;
  stack?: Stack;
  bytes: number;
  resident: number;
  copies: number;
  /** The number of its latest allocation, and when and by how much it last grew. */
  allocation: number;
  grewAt: number;
  growth: number;
}

/** The objects that exist, and how large they are. */
class Ledger {
  /** They hold their objects weakly, so that what the page drops is collected. */
  readonly entries = new Set<LedgerEntry>();
  readonly bytes = { texture: 0, buffer: 0, renderbuffer: 0 };
  /** The part of `memUsed` that is on the GPU now. */
  resident = 0;
  /** Main memory that our copies of them take. */
  copies = 0;
  readonly collector: Collector<LedgerEntry>;

  constructor(gpu: Gpu) {
    this.collector = onCollection((entry) => {
      if (uncount(gpu, entry)) collected.notify(gpu, entry);
    });
  }

  get memUsed(): number {
    return this.bytes.texture + this.bytes.buffer + this.bytes.renderbuffer;
  }
}

export const ledgerOf = shadowState((gpu) => new Ledger(gpu));

/** Storage was specified. It gets the change in bytes. */
export const allocated = new Hook<Gpu, number>();
export const freed = new Hook<Gpu, Tracked>();
/** The page dropped an object without deleting it. */
export const collected = new Hook<Gpu, LedgerEntry>();

export const newEntry = (object: Tracked, id: number, kind: ResourceKind): LedgerEntry => ({
  id,
  kind,
  resource: weakly(object),
  bytes: 0,
  resident: 0,
  copies: 0,
  allocation: 0,
  grewAt: 0,
  growth: 0,
});

/** The live objects, in order of creation. */
export const objectsOf = (gpu: Gpu): Tracked[] =>
  [...ledgerOf(gpu).entries].flatMap((entry) => entry.resource.deref() ?? []);

export function track(gpu: Gpu, object: Tracked): void {
  const { entries, collector } = ledgerOf(gpu);
  entries.add(object.entry);
  collector.register(object, object.entry, object.entry);
}

function uncount(gpu: Gpu, entry: LedgerEntry): boolean {
  const ledger = ledgerOf(gpu);
  if (!ledger.entries.delete(entry)) return false;
  if (entry.bytes) ledger.bytes[entry.kind as MemoryKind] -= entry.bytes;
  ledger.resident -= entry.resident;
  ledger.copies -= entry.copies;
  memoryOf(gpu).starved.delete(entry);
  return true;
}

export function untrack(gpu: Gpu, object: Tracked): void {
  ledgerOf(gpu).collector.unregister(object.entry);
  if (uncount(gpu, object.entry)) freed.notify(gpu, object);
}

export function setResident(gpu: Gpu, entry: LedgerEntry, bytes: number): void {
  ledgerOf(gpu).resident += bytes - entry.resident;
  entry.resident = bytes;
}

/** The driver was asked for an entry's storage, and is taken to have given it. */
export function noteAllocation(gpu: Gpu, entry: LedgerEntry): void {
  const memory = memoryOf(gpu);
  const growth = entry.bytes - entry.resident;
  entry.allocation = ++memory.allocations;
  if (growth > 0) {
    const now = timing.date();
    if (now - memory.grewAt > BURST_MS) memory.residentBeforeBurst = ledgerOf(gpu).resident;
    entry.growth = Math.min(entry.bytes, growth + (now - entry.grewAt > BURST_MS ? 0 : entry.growth));
    entry.grewAt = memory.grewAt = now;
    memory.lastGrowth = growth;
  }
  setResident(gpu, entry, entry.bytes);
}

/** Storage was specified, and now takes this many bytes. */
export function noteSize(gpu: Gpu, entry: LedgerEntry, bytes: number): void {
  const growth = bytes - entry.bytes;
  entry.bytes = bytes;
  ledgerOf(gpu).bytes[entry.kind as MemoryKind] += growth;
  memoryOf(gpu).unchecked = true;
  noteAllocation(gpu, entry);
  allocated.notify(gpu, growth);
}

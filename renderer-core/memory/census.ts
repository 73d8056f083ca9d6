import type { Gpu } from '../lifecycle/gpu.ts';
import type { ResourceSummary } from '../log/events.ts';
import { type LedgerEntry, ledgerOf } from './ledger.ts';
import { addTo, largestFirst, placeOf, type Site } from './sites.ts';

const MAX_LARGEST = 50;

/** A count of the objects that hold memory. There may be very many, so it can be taken a part at a time. */
export class Census {
  /** The largest first. */
  readonly largest: ResourceSummary[] = [];
  private readonly byPlace = new Map<string, Site>();
  private readonly entries: LedgerEntry[];
  private counted = 0;

  constructor(private readonly gpu: Gpu) {
    this.entries = [...ledgerOf(gpu).entries];
  }

  get sites(): Site[] {
    return largestFirst([...this.byPlace.values()]);
  }

  /** Counts up to so many more, and says whether that was all. */
  advance(most: number): boolean {
    const { entries: living } = ledgerOf(this.gpu);
    for (const entry of this.entries.slice(this.counted, this.counted + most)) {
      if (entry.bytes && living.has(entry)) this.count(entry);
    }
    this.counted += most;
    return this.counted >= this.entries.length;
  }

  private count(entry: LedgerEntry): void {
    const { largest, byPlace } = this;
    const { kind, bytes, stack, resource } = entry;
    const summary = resource.deref()?.summary();
    if (summary && bytes > (largest[MAX_LARGEST - 1]?.bytes ?? 0)) {
      largest.push(summary);
      largestFirst(largest).splice(MAX_LARGEST);
    }
    if (!stack) return;
    const place = placeOf(stack);
    const site = byPlace.get(place.key) ?? { ...place, count: 0, bytes: 0, growth: 0, groups: new Map() };
    byPlace.set(place.key, site);
    addTo(site, { label: summary?.label ?? kind, kind, bytes, count: 1 });
  }
}

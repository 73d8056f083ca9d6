import type { GpuInfo } from './events.ts';

export interface GpuFact {
  name: string;
  before?: string;
  after?: string;
}

function factsOf({ vendor, renderer, limits, extensions }: GpuInfo): Map<string, string> {
  return new Map([
    ['Renderer', renderer],
    ['Vendor', vendor],
    ...Object.entries(limits)
      .sort()
      .map(([name, value]) => [name, String(value)] as const),
    ...extensions.map((name) => [name, 'supported'] as const),
  ]);
}

/** The name, every limit and every extension, side by side. A side that lacks one leaves it undefined. */
export function compareGpus(before?: GpuInfo, after?: GpuInfo): GpuFact[] {
  const [was, is] = [before && factsOf(before), after && factsOf(after)];
  const names = new Set([...(was?.keys() ?? []), ...(is?.keys() ?? [])]);
  return [...names].map((name) => ({ name, before: was?.get(name), after: is?.get(name) }));
}

export function gpuChanges(before?: GpuInfo, after?: GpuInfo): GpuFact[] {
  return before && after ? compareGpus(before, after).filter((fact) => fact.before !== fact.after) : [];
}

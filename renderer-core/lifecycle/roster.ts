import type { Emit } from '../log/events.ts';
import { type Collector, onCollection, type Weak, weakly } from '../platform/weak.ts';

/** Lists GPUs weakly, so that a context that the page drops is collected and frees its place. */
export class Roster<G extends { readonly id: string }> {
  private readonly known = new Map<string, Weak<G>>();
  private readonly collector: Collector<string>;

  constructor(emit: Emit) {
    this.collector = onCollection((contextId) => {
      this.known.delete(contextId);
      emit('contextCollected', { contextId });
    });
  }

  add(gpu: G): void {
    this.known.set(gpu.id, weakly(gpu));
    this.collector.register(gpu, gpu.id);
  }

  list(): G[] {
    const gpus: G[] = [];
    for (const reference of this.known.values()) {
      const gpu = reference.deref();
      if (gpu) gpus.push(gpu);
    }
    return gpus;
  }
}

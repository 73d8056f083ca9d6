import type { Gpu } from '../renderer-core/lifecycle/gpu.ts';
import { Host } from '../renderer-core/lifecycle/host.ts';
import type { Canvas } from '../renderer-core/platform/canvas.ts';
import type { ContextState } from './api.ts';
import type { Family, Layer, Watcher } from './layer.ts';
import { Patcher } from './patcher.ts';

/** What the watchers of both APIs have in common. */
export abstract class GpuWatcher<G extends Gpu = Gpu> extends Host<G> implements Watcher {
  abstract readonly family: Family;
  depth = 0;
  readonly features = new Set<unknown>();
  readonly patcher = new Patcher();
  protected retired = false;

  constructor(readonly layer: Layer) {
    super(layer);
  }

  protected abstract labelOf(gpu: G): string;

  abstract applySettings(): void;

  protected describe(gpu: G): ContextState {
    const { id, api, isAlive, generation, protecting } = gpu;
    const state = isAlive ? 'alive' : 'lost';
    return { id, api, state, generation, mode: protecting ? 'protect' : 'observe', label: this.labelOf(gpu) };
  }

  describeContexts(): ContextState[] {
    return this.contexts().map((gpu) => this.describe(gpu));
  }

  canvasOf(contextId: string): Canvas | undefined {
    return this.contexts().find(({ id }) => id === contextId)?.canvas;
  }

  retire(): void {
    this.retired = true;
    if (!this.contexts().length) this.uninstall();
  }

  override uninstall(): void {
    super.uninstall();
    this.patcher.undo();
  }
}

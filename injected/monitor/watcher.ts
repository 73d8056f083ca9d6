import type { LossLabel } from '../../renderer-core/lifecycle/cycle.ts';
import { inferCause, inferFromRestore, TOGETHER_MS } from '../../renderer-core/lifecycle/inference.ts';
import { Roster } from '../../renderer-core/lifecycle/roster.ts';
import type { Api, GpuInfo, Stack } from '../../renderer-core/log/events.ts';
import type { Canvas } from '../../renderer-core/platform/canvas.ts';
import { callerStack } from '../../renderer-core/platform/stack.ts';
import { timing } from '../../renderer-core/platform/timing.ts';
import type { ContextState } from '../api.ts';
import type { Family, Layer, Watcher } from '../layer.ts';
import { Patcher } from '../patcher.ts';
import { MADE_TOO_EARLY } from '../settings.ts';

/** A context or device whose calls we do not see. It is only ever alive or lost, so it needs none of the core's stages. */
export interface Row {
  readonly id: string;
  readonly api: Api;
  readonly canvas: Canvas | undefined;
  gpu: GpuInfo;
  generation: number;
  /** Null while it is alive. */
  cycle: { lostAt: number; label: LossLabel } | null;
  /** Whether the browser has taken it, which we may not have heard yet. */
  isGone?(): boolean;
}

export const isAlive = (row: Row): boolean => !row.cycle && !row.isGone?.();

export const certainly = (cause: LossLabel['cause'], evidence: string): LossLabel => ({
  cause,
  certain: true,
  evidence: [evidence],
  stack: callerStack(),
});

/** Reports losses and restores, and does nothing else. It uses no room of the core that a frame would need. */
export abstract class MonitorWatcher<R extends Row> implements Watcher {
  abstract readonly family: Family;
  protected abstract readonly limit: number;
  depth = 0;
  protected readonly patcher = new Patcher();
  protected retired = false;
  private readonly roster: Roster<R>;
  private readonly warned = new WeakSet<R>();

  constructor(protected readonly layer: Layer) {
    this.roster = new Roster(layer.emit);
  }

  protected abstract labelOf(row: R): string;

  protected rows(): R[] {
    return this.roster.list();
  }

  protected add(row: R, stack: Stack): void {
    const { id: contextId, api, canvas, gpu } = row;
    const { width = 0, height = 0 } = canvas ?? {};
    this.roster.add(row);
    const label = this.labelOf(row);
    this.layer.emit('contextCreated', { contextId, api, label, width, height, mode: 'observe', gpu, stack });
    this.applySettings();
  }

  /** A label that is not certain gives only evidence, and the cause is inferred. */
  protected noteLost(row: R, known?: LossLabel): void {
    if (row.cycle) return;
    const lostAt = timing.now();
    const others = this.rows().filter((other) => other !== row);
    const together = others.filter(({ cycle, isGone }) =>
      cycle ? !cycle.label.certain && lostAt - cycle.lostAt < TOGETHER_MS : isGone?.(),
    );
    const isAtLimit = others.filter(({ cycle }) => !cycle).length + 1 >= this.limit;
    const label = known?.certain
      ? known
      : inferCause(known?.evidence ?? [], together.length, !!globalThis.document?.hidden, isAtLimit);
    row.cycle = { lostAt, label };
    this.layer.emit('contextLost', { contextId: row.id, cycle: row.generation + 1, ...label, preceding: [] });
  }

  protected noteRestored(row: R, gpu: GpuInfo, wasAsked: boolean): void {
    if (!row.cycle) return;
    const { lostAt, label } = row.cycle;
    const ofCycle = { contextId: row.id, cycle: ++row.generation };
    const better = inferFromRestore(label, row.gpu.renderer, gpu.renderer, wasAsked);
    const outageMs = Math.round(timing.now() - lostAt);
    row.gpu = gpu;
    row.cycle = null;
    this.layer.emit('contextRestored', { ...ofCycle, recoveredBy: 'page', outageMs, rebuildMs: 0, gpu });
    if (better) this.layer.emit('causeRevised', { ...ofCycle, ...better });
  }

  describeContexts(): ContextState[] {
    return this.rows().map((row) => {
      const { id, api, generation } = row;
      return { id, api, state: isAlive(row) ? 'alive' : 'lost', generation, mode: 'observe', label: this.labelOf(row) };
    });
  }

  canvasOf(contextId: string): Canvas | undefined {
    return this.rows().find(({ id }) => id === contextId)?.canvas;
  }

  applySettings(): void {
    const { layer, warned } = this;
    if (layer.mode !== 'protect') return;
    for (const row of this.rows()) {
      if (warned.has(row) || (row.canvas && layer.shouldProtect?.(row.canvas) === false)) continue;
      warned.add(row);
      layer.emit('unprotected', { contextId: row.id, reason: 'installedLate', detail: MADE_TOO_EARLY, resources: [] });
    }
  }

  retire(): void {
    this.retired = true;
    if (!this.rows().length) this.uninstall();
  }

  uninstall(): void {
    this.patcher.undo();
  }
}

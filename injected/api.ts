import type {
  Api,
  EventOf,
  EventType,
  Faults,
  Mode,
  SessionLog,
  ShaderStage,
  UniformValue,
  VerdictReport,
  VitalsEvent,
} from '../renderer-core/log/events.ts';

export interface InstallOptions {
  /** Default `protect`. */
  mode?: Mode;
  /** Bytes of a context's GPU memory past which `protect` releases idle textures. */
  criticalThreshold?: number;
  /** Bytes of main memory that the layer's copies may take, over all contexts. */
  copyBudget?: number;
  /** How long `protect` waits for the browser's restore before it hands over. */
  restoreDeadlineMs?: number;
  /** Record where each resource was created. Default true. */
  stacks?: boolean;
  /** Keep a bounded log that outlives a reload or a killed tab. Default false. */
  persistLog?: boolean;
}

export interface ContextInfo {
  id: string;
  api: Api;
  state: 'alive' | 'lost';
  /** How many times it has come back. */
  generation: number;
  /** `observe` also where `protect` was asked for but cannot be given. */
  mode: Mode;
  label: string;
  memUsed: number;
  resident: number;
  drawingBuffer: number;
  copies: number;
}

export interface SwitchOptions {
  /** Default: every live context. */
  contextId?: string;
  /** Default 500. */
  outageMs?: number;
  /** Cycles in a row. Default 1. */
  repeat?: number;
  /** False: the restore never comes. */
  restore?: boolean;
}

export interface ExportOptions {
  shaderSources?: boolean;
  thumbnails?: boolean;
}

export interface CalibrateOptions {
  /** Names the saved threshold. Default: the page's path. */
  app?: string;
  /** The threshold is never lowered below this many bytes. Default 32 MB. */
  floor?: number;
  /** Reload the page once a lower threshold is saved. Default false. */
  reload?: boolean;
  /** Learn from the simulated budget too. Default false. */
  simulated?: boolean;
  /** Default `localStorage`. */
  storage?: { getItem(key: string): string | null; setItem(key: string, value: string): void };
}

export type EditResult = { ok: true } | { ok: false; stage?: ShaderStage; log: string };

export interface Vitals {
  readonly mode: Mode;
  /** As given to `install`, until it is assigned. No event changes it. */
  criticalThreshold: number;
  on<T extends EventType>(type: T, listener: (event: EventOf<T>) => void): () => void;
  on(type: '*', listener: (event: VitalsEvent) => void): () => void;
  contexts(): ContextInfo[];
  /** The loss happens before this returns. Resolves with a verdict for each context and cycle. */
  simulateGpuSwitch(options?: SwitchOptions): Promise<VerdictReport[]>;
  /** Replaces the armed faults; `{}` disarms them all. */
  setFaults(faults: Faults): void;
  uniforms(contextId: string, programId: number): UniformValue[];
  /** `protect` only. Null goes back to the page's own sources. */
  editProgram(contextId: string, programId: number, sources: Partial<Record<ShaderStage, string>> | null): EditResult;
  exportLog(options?: ExportOptions): SessionLog;
  uninstall(): void;
}

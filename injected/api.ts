import type { EditResult } from '../renderer-core/log/edits.ts';
import type {
  Api,
  EventOf,
  EventType,
  Faults,
  Mode,
  ShaderStage,
  UniformValue,
  VerdictReport,
  VitalsEvent,
} from '../renderer-core/log/events.ts';
import type { Report } from '../renderer-core/log/fleet/types.ts';
import type { SessionLog } from '../renderer-core/log/schema.ts';
import type { SwitchOptions } from '../renderer-core/webgl/faults/options.ts';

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
  /** Your site's version, for its reports. */
  release?: string;
  /** Asked once for each canvas, when it gets a context. False leaves that canvas to observation. */
  shouldProtect?: (canvas: HTMLCanvasElement | OffscreenCanvas) => boolean;
  /** False keeps pictures of the canvas out of events and logs. Default true. */
  thumbnails?: boolean;
}

export interface ContextState {
  id: string;
  api: Api;
  state: 'alive' | 'lost';
  /** How many times it has come back. */
  generation: number;
  /** `observe` also where `protect` was asked for but cannot be given. */
  mode: Mode;
  label: string;
}

export interface ContextInfo extends ContextState {
  memUsed: number;
  resident: number;
  drawingBuffer: number;
  copies: number;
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

/** What `gpu-vitals/monitor` gives. It keeps no memory figures. */
export interface Monitor {
  readonly mode: Mode;
  on<T extends EventType>(type: T, listener: (event: EventOf<T>) => void): () => void;
  on(type: '*', listener: (event: VitalsEvent) => void): () => void;
  /** One record for the visit and one for each incident, to send to your server. */
  on(type: 'report', listener: (report: Report) => void): () => void;
  contexts(): ContextState[];
  /** Undefined for a worker's context, and for one that is gone. */
  canvasOf(contextId: string): HTMLCanvasElement | OffscreenCanvas | undefined;
  uninstall(): void;
}

/** What `gpu-vitals/webgl` gives. */
export interface Protection extends Monitor {
  /** As given to `install`, until it is assigned. No event changes it. */
  criticalThreshold: number;
  contexts(): ContextInfo[];
}

/** What `gpu-vitals` gives. */
export interface Vitals extends Protection {
  /** The loss happens before this returns. Resolves with a verdict for each context and cycle. */
  simulateGpuSwitch(options?: SwitchOptions): Promise<VerdictReport[]>;
  /** Ends every simulated outage now, even one that was never to end, and starts no further repeat. */
  stopGpuSwitch(): void;
  /** Replaces the armed faults; `{}` disarms them all. */
  setFaults(faults: Faults): void;
  uniforms(contextId: string, programId: number): UniformValue[];
  /** `protect` only. Null goes back to the page's own sources. */
  editProgram(contextId: string, programId: number, sources: Partial<Record<ShaderStage, string>> | null): EditResult;
  /** Only the GPU process can compile WGSL, so its answer takes a moment. */
  editProgram(contextId: string, programId: number, sources: { module: string }): Promise<EditResult>;
  exportLog(options?: ExportOptions): SessionLog;
}

export type { EditResult, SwitchOptions };

import type { Api, GpuInfo, Mode } from '../log/events.ts';
import type { Canvas } from '../platform/canvas.ts';
import { Clock } from './clock.ts';
import type { Cycle, LossLabel } from './cycle.ts';
import { Holder, Hook, newSlot } from './hooks.ts';
import type { Host } from './host.ts';

/**
 * Where the page's calls go.
 * - `live`: to its own context.
 * - `waiting`: lost, and hidden from the page; to the journal.
 * - `standIn`: lost, and hidden from the page; to a temporary context.
 * - `lost`: lost, and the page can see it.
 */
export type Phase = 'live' | 'waiting' | 'standIn' | 'lost';

/** What someone knows of a loss before it happens. It names the cause and saves nothing. */
export interface ExpectedLoss {
  label: LossLabel;
  /** For a simulated loss: when its restore is due, or null for never. */
  outageMs?: number | null;
}

/** One context or device of the page, through all its losses. */
export abstract class Gpu extends Holder {
  readonly id: string;
  /** A device may have none, or several, of which this is the first. */
  abstract readonly canvas: Canvas | undefined;
  readonly clock = new Clock(this);
  /** Holds what features know of its objects and state. It is replaced when the page sees a loss. */
  shadow = new Holder();
  phase: Phase = 'live';
  mode: Mode;
  hardware!: GpuInfo;
  /** Why a loss would have to be handed over. */
  unprotected: { reason: 'unmodelled' | 'installedLate'; detail: string } | null = null;
  /** The latest cycle, open or not. */
  cycle: Cycle | null = null;
  expectedLoss: ExpectedLoss | null = null;
  /** How many times it has come back. */
  generation = 0;

  constructor(
    readonly host: Host,
    readonly api: Api,
  ) {
    super();
    this.id = host.shared.newContextId();
    this.mode = host.settings.mode;
  }

  /** Whether the browser has taken it, which we may not have noticed yet. */
  abstract isGone(): boolean;

  /** Whether the GPU process still answers, at the cost of a round trip. It can die well before `isGone` says so. */
  abstract responds(): boolean;

  get isAlive(): boolean {
    return this.phase === 'live' && !this.isGone();
  }

  /** Whether a loss now would be hidden, and so whether copies are worth keeping. */
  get protecting(): boolean {
    return this.mode === 'protect' && !this.unprotected;
  }

  get inOutage(): boolean {
    return this.phase === 'waiting' || this.phase === 'standIn';
  }

  enter(phase: Phase): void {
    this.phase = phase;
  }

  /** The shadow can no longer be trusted: from now on a loss is handed over. */
  stopProtecting(reason: 'unmodelled' | 'installedLate', detail: string): void {
    if (!this.protecting) return;
    this.unprotected = { reason, detail };
    this.host.emit('unprotected', { contextId: this.id, reason, detail, resources: [] });
  }

  /** A fault of ours must not reach the page, nor leave a shadow that looks whole. */
  fault(error: unknown): void {
    if (this.protecting) console.warn('GPU Vitals:', error);
    this.stopProtecting('unmodelled', `The layer failed: ${error}`);
  }
}

export const created = new Hook<Gpu>();
export const resized = new Hook<Gpu>();

/** Declares state that lasts until the page sees a loss. */
export function shadowState<G extends Gpu, T>(make: (gpu: G) => T): (gpu: G) => T {
  const index = newSlot();
  const fill = (gpu: G): T => {
    const state = make(gpu);
    gpu.shadow.slots[index] = state;
    return state;
  };
  // Short enough for the engine to inline wherever a fast path uses it.
  return (gpu) => (gpu.shadow.slots[index] as T) ?? fill(gpu);
}

import { Clock } from './clock.ts';
import { Progress } from './content/progress.ts';
import { type Canvas, type Driver, isAlive, type RawContext } from './gl/driver.ts';
import { type FixedAnswers, readFixedAnswers } from './gl/fixed-answers.ts';
import type { Condition } from './gl/formats.ts';
import { readGpuInfo } from './gl/gpu-info.ts';
import { type Host, notify } from './host.ts';
import type { Api, GpuInfo, Mode } from './log/events.ts';
import { MemoryState } from './memory/state.ts';
import { type Collector, onCollection, timing } from './platform.ts';
import type { Cycle, LossLabel } from './recovery/cycle.ts';
import type { Outage } from './recovery/outage.ts';
import type { Link } from './resources/link.ts';
import { forgetCollected, type LedgerEntry, type Resource } from './resources/resource.ts';
import { recordInitialState } from './resources/state.ts';
import { Shadow } from './shadow.ts';

/**
 * - `live`: calls go to the page's context.
 * - `waiting`: lost, and hidden from the page; calls go to the journal.
 * - `standIn`: lost, and hidden from the page; calls go to a temporary context.
 * - `lost`: lost, and the page can see it.
 */
export type Phase = 'live' | 'waiting' | 'standIn' | 'lost';

let epochs = 0;

/** One WebGL context of the page, through all its losses. */
export class Context {
  /** Equals `epoch` while the fast paths may run. */
  fastEpoch = -1;
  /** The next draw changes nothing that we track. */
  drawReady = false;
  shadow = new Shadow();
  readonly clock = new Clock(this);
  readonly memory = new MemoryState();
  readonly progress = new Progress(this.clock);
  phase: Phase = 'live';
  /** Names the native objects that are valid now. Unique across contexts; 0 is never valid. */
  epoch = 0;
  /** Counts the losses that the page saw. Its objects from an earlier era are stale. */
  era = 0;
  generation = 0;
  resourcesMade = 0;

  /** The driver of the page's own context. */
  home!: Driver;
  /** The driver that calls go to: `home`, or the stand-in's. */
  gl!: Driver;
  gpu!: GpuInfo;
  /** Null in `observe`, and for as long as `gpu` comes from a GPU process that was already dead. */
  fixedAnswers: FixedAnswers | null = null;
  mode: Mode;
  /** Why a loss would have to be handed over. */
  unprotected: { reason: 'unmodelled' | 'installedLate'; detail: string } | null = null;
  /** False if it was used before the layer saw it, so that the shadow lacks some of its state. */
  seenFromStart = true;
  /** Some handles of the page only work through us. */
  translated = false;
  /** The driver has thrown on a delete, so it cannot be trusted to know what is deleted. */
  deletesFail = false;
  /** As `Host.everyCall`, for this context alone. */
  everyCall = false;
  /** The layer is making GL calls of its own. */
  borrowed = false;
  /** Rebuild only the textures that are bound or attached, and the rest on their next use. */
  rebuildOnDemand = false;

  readonly canvas: Canvas;
  readonly webgl2: boolean;
  readonly attributes: WebGLContextAttributes;
  /** Taken beforehand, since a lost context gives no extensions. */
  loseExtension: WEBGL_lose_context | null = null;
  readonly collector: Collector<LedgerEntry>;
  /** Errors that we took from the driver and owe to the page. */
  readonly errors = new Set<number>();

  /** The latest cycle, open or not. */
  cycle: Cycle | null = null;
  outage: Outage | null = null;
  /** Set by whoever knows why the next loss happens. It names the cause and saves nothing. */
  nextLoss: LossLabel | null = null;
  /** Only the verdict reads this, to know how long to wait for a simulated restore. */
  nextOutageMs: number | null | undefined;

  private fastLink: Link | null = null;

  constructor(
    readonly host: Host,
    readonly id: string,
    readonly raw: RawContext,
    readonly api: Api,
  ) {
    this.mode = host.settings.mode;
    this.canvas = raw.canvas;
    this.webgl2 = api === 'webgl2';
    this.collector = onCollection((entry) => forgetCollected(this, entry));
    this.useHome();
    this.attributes = this.gl.getContextAttributes() ?? {};
    recordInitialState(this);
    this.refreshFastPaths();
  }

  /** Whether a loss now would be hidden, and so whether copies are worth keeping. */
  get protecting(): boolean {
    return this.mode === 'protect' && !this.unprotected;
  }

  get limits(): Record<string, number> {
    return this.gpu.limits;
  }

  bindNatives(object: object): Driver {
    const natives = Object.entries(this.host.nativesOf(object));
    return Object.fromEntries(natives.map(([name, native]) => [name, native.bind(object)])) as Driver;
  }

  /** Starts a new epoch on a native context that holds nothing yet. */
  useDriver(raw: RawContext): void {
    this.gl = this.bindNatives(raw);
    this.epoch = ++epochs;
    notify('driverChanged', this, this.gl);
  }

  useHome(): void {
    this.useDriver(this.raw);
    this.home = this.gl;
    const gpu = readGpuInfo(this.raw, this.gl);
    const fixedAnswers = this.mode === 'protect' ? readFixedAnswers(this.gl) : null;
    this.takeLoseExtension();
    if (isAlive(this.gl)) Object.assign(this, { gpu, fixedAnswers });
    else this.gpu ??= gpu;
  }

  /** WebKit disconnects the object from its context at a real loss, and then has a new one to give. */
  takeLoseExtension(): void {
    if (!this.home.isContextLost())
      this.loseExtension = this.home.getExtension('WEBGL_lose_context') ?? this.loseExtension;
  }

  enter(phase: Phase): void {
    this.phase = phase;
    this.refreshFastPaths();
  }

  /** Call after a change to the phase, the epoch, the current program, the trial or either `everyCall`. */
  refreshFastPaths(): void {
    const fast = this.phase === 'live' && !this.everyCall && !this.host.everyCall && !this.cycle?.trial;
    this.fastEpoch = fast ? this.epoch : -1;
    if (this.fastLink) this.fastLink.fastOn = null;
    this.fastLink = (fast && this.shadow.program?.link) || null;
    if (this.fastLink) this.fastLink.fastOn = this.raw;
    const link = this.shadow.program?.link;
    if (link && !link.firstUsedAt) link.firstUsedAt = timing.now();
    if (!fast) this.drawReady = false;
  }

  /** Whether the page has enabled an extension whose name matches, and the present GPU has it. */
  has(condition: Condition): boolean {
    if (typeof condition === 'boolean') return condition;
    const { conditions, extensions } = this.shadow;
    let met = conditions.get(condition);
    if (met === undefined) {
      met = [...extensions.values()].some(({ name, absent }) => !absent && RegExp(condition, 'i').test(name));
      conditions.set(condition, met);
    }
    return met;
  }

  /** The live resources, in order of creation. */
  resources(): Resource[] {
    return [...this.shadow.ledger].flatMap((entry) => entry.resource.deref() ?? []);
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

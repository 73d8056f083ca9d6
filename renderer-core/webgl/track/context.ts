import { Gpu, type Phase } from '../../lifecycle/gpu.ts';
import { Hook } from '../../lifecycle/hooks.ts';
import { apiOf, type Driver, isAlive, type RawContext } from '../gl/driver.ts';
import { type FixedAnswers, readFixedAnswers } from '../gl/fixed-answers.ts';
import { readGpuInfo } from '../gl/gpu-info.ts';
import { FastPaths } from './fast-paths.ts';
import type { WebGlHost } from './host.ts';

/** A driver was made, or got an extension's methods. Its methods may be replaced. */
export const driverChanged = new Hook<Context, Driver>();

let driversMade = 0;

/** One WebGL context of the page, and the native context that serves it now. */
export class Context extends Gpu {
  declare readonly host: WebGlHost;
  readonly fast = new FastPaths(this);
  readonly webgl2: boolean;
  /** It can never be protected, so the shadow leaves out the `unobserved` calls and asks GL what is bound. */
  readonly asksBindings: boolean;
  readonly attributes: WebGLContextAttributes;

  /** The driver of the page's own context. */
  home!: Driver;
  /** The driver that calls go to: `home`, or the stand-in's. */
  gl!: Driver;
  /** Names the native objects that are valid now. Unique across contexts; 0 is never valid. */
  driverId = 0;
  /** Null in `observe`, and for as long as `hardware` comes from a GPU process that was already dead. */
  fixedAnswers: FixedAnswers | null = null;
  /** Taken beforehand, since a lost context gives no extensions. */
  loseExtension: WEBGL_lose_context | null = null;

  resourcesMade = 0;
  /** False if it was used before the layer saw it, so that the shadow lacks some of its state. */
  seenFromStart = true;
  /** Some handles of the page only work through us. */
  translated = false;
  /** The driver has thrown on a delete, so it cannot be trusted to know what is deleted. */
  deletesFail = false;
  /** The layer is making GL calls of its own. */
  borrowed = false;
  /** Errors that we took from the driver and owe to the page. */
  readonly errors = new Set<number>();

  constructor(
    host: WebGlHost,
    readonly raw: RawContext,
    readonly canvas = raw.canvas,
  ) {
    super(host, apiOf(raw));
    this.mode = host.modeFor(canvas);
    this.asksBindings = this.mode === 'observe';
    this.webgl2 = this.api === 'webgl2';
    this.useHome();
    this.attributes = this.gl.getContextAttributes() ?? {};
    this.fast.refresh();
  }

  get limits(): Record<string, number> {
    return this.hardware.limits;
  }

  isGone(): boolean {
    return this.home.isContextLost();
  }

  responds(): boolean {
    return isAlive(this.gl);
  }

  override enter(phase: Phase): void {
    super.enter(phase);
    this.fast.refresh();
  }

  bindNatives(object: object): Driver {
    const natives = Object.entries(this.host.nativesOf(object));
    return Object.fromEntries(natives.map(([name, native]) => [name, native.bind(object)])) as Driver;
  }

  /** Moves to a native context that holds nothing yet. */
  useDriver(raw: RawContext): void {
    this.gl = this.bindNatives(raw);
    this.driverId = ++driversMade;
    driverChanged.notify(this, this.gl);
  }

  useHome(): void {
    this.useDriver(this.raw);
    this.home = this.gl;
    const hardware = readGpuInfo(this.raw, this.gl);
    const fixedAnswers = this.mode === 'protect' ? readFixedAnswers(this.gl) : null;
    this.takeLoseExtension();
    if (isAlive(this.gl)) Object.assign(this, { hardware, fixedAnswers });
    else this.hardware ??= hardware;
  }

  /** WebKit disconnects the object from its context at a real loss, and then has a new one to give. */
  private takeLoseExtension(): void {
    if (!this.isGone()) this.loseExtension = this.home.getExtension('WEBGL_lose_context') ?? this.loseExtension;
  }

  /** Calls the page's own loss extension, past our patches and whatever driver is in use. */
  callLoseExtension(method: 'loseContext' | 'restoreContext'): void {
    this.takeLoseExtension();
    const { loseExtension, host } = this;
    if (loseExtension) host.nativesOf(loseExtension)[method].call(loseExtension);
  }

  /** Frees the place of a context of our own at once. */
  discard(raw: RawContext): void {
    const extension = this.bindNatives(raw).getExtension('WEBGL_lose_context');
    if (extension) this.bindNatives(extension).loseContext();
  }
}

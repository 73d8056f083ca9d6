import type { Call } from './calls/call.ts';
import type { Context } from './context.ts';
import type { Flats } from './flat/flats.ts';
import type { Canvas, Driver, Native, RawContext } from './gl/driver.ts';
import type { Emit, Mode, VerdictReport } from './log/events.ts';
import type { Cycle } from './recovery/cycle.ts';
import type { Program } from './resources/programs.ts';
import type { LedgerEntry, Resource } from './resources/resource.ts';
import type { Texture } from './resources/textures.ts';

export interface Settings {
  mode: Mode;
  criticalThreshold: number;
  copyBudget: number;
  restoreDeadlineMs: number;
  stacks: boolean;
}

/** What the core needs of the page or worker that it runs in. */
export interface Host {
  readonly realm: string;
  readonly settings: Settings;
  readonly emit: Emit;
  readonly observers: Observer[];
  readonly contextLimit: number;
  readonly isWorker: boolean;
  readonly flats: Flats;
  /** Turns the fast paths off, so that `Observer.call` and the driver see every call. */
  everyCall: boolean;
  contexts(): Context[];
  contextOf(canvas: Canvas): Context | undefined;
  /** A new canvas of the same kind and size. */
  blankLike(canvas: Canvas): Canvas;
  /** Has a 2D canvas's loss events passed on to its `FlatCanvas`. */
  watchFlat(canvas: Canvas): void;
  /** Whether the page listens for this 2D canvas's restore. */
  repaintsItself(canvas: Canvas): boolean;
  /** The unpatched methods of a context or an extension object. */
  nativesOf(object: object): Record<string, Native>;
  /** A new, unwatched context like this one. */
  createStandIn(context: Context): RawContext | null;
  /** Whether the browser would still give the page a context like this one. */
  givesContexts(context: Context): boolean;
  /** Makes a restored canvas drop what it cached on the old GPU. */
  resetCanvas(canvas: Canvas): void;
  isHidden(): boolean;
  hasRestoreListener(canvas: Canvas): boolean;
  /** Whether the page would hear of a loss or of a restore. */
  hasLossHandler(canvas: Canvas): boolean;
  /** What to read instead of a canvas whose context is in a hidden outage; anything else unchanged. */
  imageSource(source: unknown): unknown;
  /** A hidden outage began or ended. */
  outageChanged(): void;
}

/** How reporting, diagnosis, memory and faults follow a context without the core knowing them. */
export interface Observer {
  created?(context: Context): void;
  /** A driver was made, or got an extension's methods. Its methods may be replaced. */
  driverChanged?(context: Context, gl: Driver): void;
  /** Before each call, while the fast paths are off. `args` is reused afterwards. */
  call?(context: Context, call: Call, args: unknown[]): void;
  /** The same call, if it finds the context lost and the page can see that. */
  callWhileLost?(context: Context, call: Call, args: unknown[]): void;
  /** After a call that may have waited for the GPU. */
  waited?(context: Context, call: Call, ms: number): void;
  /** The page passed an object from before a loss that it saw, or one made during it. */
  staleUse?(context: Context, resource: Resource, call: Call): void;
  deadExtensionUse?(context: Context, extension: string, call: Call): void;
  resized?(context: Context): void;
  /** Storage was specified; `growth` is the change in bytes. */
  allocated?(context: Context, resource: Resource, growth: number): void;
  freed?(context: Context, resource: Resource): void;
  /** The page dropped an object without deleting it. */
  collected?(context: Context, entry: LedgerEntry): void;
  linked?(context: Context, program: Program): void;
  /** A link's result became known. */
  reflected?(context: Context, program: Program): void;
  /** A draw that GL can run. Only while the clock inspects draws or lost content is being traced. */
  drew?(context: Context, program: Program): void;
  /** That draw samples the texture. */
  sampled?(context: Context, texture: Texture): void;
  /** In a microtask after the page's calls, while the drawing buffer can still be read. */
  frameEnded?(context: Context): void;
  /** Between frames, from the first call of a burst until it is over. `wake` asks for another. */
  tick?(context: Context, idle: boolean): void;
  /** A GL error was taken from the driver, by the probe or by the page. */
  error?(context: Context, code: number): void;
  /** Before the loss is reported and while the shadow is whole. May improve `cycle.label`. */
  lost?(context: Context, cycle: Cycle): void;
  /** The page is about to get the lost event; the shadow is dropped straight after this. */
  revealed?(context: Context, cycle: Cycle): void;
  /** The page's handlers have had the lost event: see `cycle.cancelled`. */
  lossDelivered?(context: Context, cycle: Cycle): void;
  restored?(context: Context, cycle: Cycle): void;
  /** Before a verdict is reported. May add to it. */
  judged?(context: Context, cycle: Cycle, report: VerdictReport): void;
}

type Arguments<K extends keyof Observer> = Parameters<NonNullable<Observer[K]>>;

export function notify<K extends keyof Observer>(
  hook: K,
  context: Context,
  first?: Arguments<K>[1],
  second?: Arguments<K>[2],
): void {
  const { observers } = context.host;
  for (let index = 0; index < observers.length; index++) {
    try {
      (observers[index][hook] as Native | undefined)?.(context, first, second);
    } catch (error) {
      console.warn('GPU Vitals:', error);
    }
  }
}

import { created } from '../lifecycle/gpu.ts';
import { stateOn } from '../lifecycle/hooks.ts';
import type { Feature, Host } from '../lifecycle/host.ts';
import { lost, restored } from '../lifecycle/losses.ts';
import { otherCopiesOf } from '../memory/copy-budget.ts';
import type { Canvas } from '../platform/canvas.ts';
import type { Pen } from '../platform/scratch-canvas.ts';
import { onCollection, type Weak, weakly } from '../platform/weak.ts';
import { FlatCanvas, type FlatDamage, WIPED } from './flat-canvas.ts';
import type { FlatHost } from './host.ts';
import { isBlank } from './pixels.ts';

/** Where a bitmap's pixels came from. */
interface Origin {
  shows: string[];
  damage: FlatDamage | null;
  /** How many real losses came before it. */
  losses: number;
}

/** A realm's 2D and `bitmaprenderer` canvases, and how pixels pass between them and WebGL. */
export class Flats {
  /** A worker has a context, whose bitmaps may be drawn here. */
  workersDraw = false;
  /** How many real losses there have been. */
  losses = 0;
  private byCanvas = new WeakMap<object, FlatCanvas>();
  private readonly all = new Set<Weak<FlatCanvas>>();
  private readonly standIns = new WeakMap<object, Canvas>();
  private readonly origins = new WeakMap<object, Origin>();
  private readonly attributes = new Map<object, string[]>();
  private readonly collector = onCollection(([reference, account]: [Weak<FlatCanvas>, { bytes: number }]) => {
    this.all.delete(reference);
    otherCopiesOf(this.host).bytes -= account.bytes;
  });

  constructor(private readonly host: FlatHost) {}

  of(source: unknown): FlatCanvas | undefined {
    return this.byCanvas.get(source as object);
  }

  /** What to read in place of `source`: a lost canvas's stand-in, or else the source itself. */
  sourceFor<T>(source: T): T | Canvas {
    const standIn = this.of(source)?.source ?? source;
    if (standIn !== source) this.standIns.set(standIn as Canvas, source as Canvas);
    return standIn;
  }

  /** Undoes `sourceFor`. */
  standsFor<T extends object>(source: T): T | Canvas {
    return this.standIns.get(source) ?? source;
  }

  list(): FlatCanvas[] {
    return [...this.all].flatMap((reference) => reference.deref() ?? []);
  }

  add<T extends FlatCanvas>(flat: T): T {
    const earlier = this.of(flat.canvas);
    const reference = weakly(flat);
    if (earlier) Object.assign(flat, { feeds: earlier.feeds, damage: earlier.damage });
    this.byCanvas.set(flat.canvas, flat);
    this.all.add(reference);
    this.collector.register(flat, [reference, flat.account]);
    this.host.watchFlat(flat.canvas);
    return flat;
  }

  forgetAll(): void {
    this.byCanvas = new WeakMap();
    this.all.clear();
  }

  /** The names of a 2D context's attributes. */
  attributesOf(pen: Pen): string[] {
    const prototype = Object.getPrototypeOf(pen);
    const names =
      this.attributes.get(prototype) ??
      Object.keys(prototype).filter((name) => Object.getOwnPropertyDescriptor(prototype, name)?.set);
    this.attributes.set(prototype, names);
    return names;
  }

  /** Undefined for a source that owes nothing to a canvas. */
  originOf(source: unknown): Origin | undefined {
    const { losses } = this;
    const context = this.host.contextOf(source as Canvas);
    const flat = this.of(source);
    if (context || flat)
      return { shows: context ? [context.id] : [...(flat?.shows ?? [])], damage: flat?.damage ?? null, losses };
    const origin = this.origins.get(source as object);
    // A bitmap that was made from an accelerated canvas is wiped with it.
    if (origin && origin.losses < losses)
      Object.assign(origin, { losses }, isBlank(source as ImageBitmap) && { damage: WIPED });
    return origin;
  }

  noteBitmap(bitmap: ImageBitmap, origin: Origin | undefined): void {
    if (origin) this.origins.set(bitmap, { ...origin });
  }

  /** As `noteDrawn`, for `observe`, which only needs to know where a context's output shows. */
  noteShown(source: unknown, canvas: Canvas): void {
    if (this.originOf(source)?.shows.length)
      this.noteDrawn(source, this.of(canvas) ?? this.add(new FlatCanvas(this.host, canvas)));
  }

  /** The page has drawn `source` on a flat canvas. */
  noteDrawn(source: unknown, target: FlatCanvas): void {
    const origin = source === target.canvas ? undefined : this.originOf(source);
    for (const id of origin?.shows ?? []) target.shows.add(id);
    if (origin?.damage) target.damage = origin.damage;
  }

  checkAfterLoss(): void {
    for (const flat of this.list()) flat.checkAfterLoss();
  }

  /** What was painted before there was a context may be meant for it. */
  copyAllSoon(): void {
    for (const flat of this.list()) flat.copySoon();
  }
}

export const flatsOf = stateOn((host: FlatHost) => new Flats(host));

/** Has the flat canvases follow the losses of a host's GPUs. */
export function followLosses(host: Host, flats: Flats): void {
  created.on(host, () => flats.copyAllSoon());
  lost.on(host, (_, { mayBeReal }) => {
    if (mayBeReal) flats.losses++;
  });
  restored.on(host, (_, { mayBeReal }) => {
    if (mayBeReal) flats.checkAfterLoss();
    flats.copyAllSoon();
  });
}

/** Brings back the 2D and `bitmaprenderer` canvases that a real loss wipes. */
export const flatCanvases: Feature<FlatHost> = (host) => {
  const flats = flatsOf(host);
  followLosses(host, flats);
  host.cleanups.push(() => flats.forgetAll());
};

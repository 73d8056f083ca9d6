import { blankLike, type Canvas } from '../platform/canvas.ts';
import type { Pen } from '../platform/scratch-canvas.ts';
import { timing } from '../platform/timing.ts';
import { FlatCanvas, WIPED } from './flat-canvas.ts';
import { flatsOf } from './flats.ts';
import type { FlatHost } from './host.ts';
import { coverOf, isStillTrue, keepCall, makeCall, type PenCall, type PenKind, stateOf } from './pen-calls.ts';
import { isBlank, readImage } from './pixels.ts';

const MAX_CALLS = 4096;
/** Any canvas may be meant for a texture, or be repainted in a handler that we keep from running. Small ones are copied. */
const MAX_UNLINKED_BYTES = 16 * 2 ** 20;

const isPaint = ({ kind }: PenCall): boolean => kind === 'paint';

/**
 * A 2D canvas. It is known for as long as our copy and the calls since give what it holds. A loss also resets its
 * context, so the calls always give that context's state. While it is lost, the page paints on a stand-in.
 */
export class PenCanvas extends FlatCanvas {
  private calls: PenCall[] = [];
  /** The calls that have built the present path. */
  private path: PenCall[] = [];
  private saves = 0;
  /** How many saves deep a clip was set; -1 for none. */
  private clippedAt = -1;
  private inTask = false;
  private paintedInTask = false;
  private isOwnCall = false;
  private standIn: Pen | null = null;
  /** The page heard of the loss itself, so whatever it paints next is what it means to have. */
  private leftToPage = false;
  private seenSize = `${this.size}`;

  constructor(
    host: FlatHost,
    readonly pen: Pen,
    isNew: boolean,
  ) {
    super(host, pen.canvas);
    this.known = isNew;
  }

  protected override get colorSpace(): string | undefined {
    return this.settings.colorSpace;
  }

  private get settings(): CanvasRenderingContext2DSettings {
    return (this.pen as unknown as Partial<CanvasRenderingContext2D>).getContextAttributes?.() ?? {};
  }

  /** On a page that does not use the GPU, 2D canvases are none of our business. */
  private get isWanted(): boolean {
    return (
      this.shows.size > 0 || flatsOf(this.host).workersDraw || this.host.gpus().some(({ protecting }) => protecting)
    );
  }

  protected override get isWorthCopying(): boolean {
    return (this.isLinked || this.bytes <= MAX_UNLINKED_BYTES) && this.isWanted;
  }

  override get source(): Canvas {
    if (this.pen.isContextLost?.()) this.noteLost();
    return this.lost ? (this.needStandIn()?.canvas ?? this.canvas) : this.canvas;
  }

  /** Before each of the page's calls. Returns the context that must take it in place of the page's, if any. */
  divert(): Pen | null {
    if (this.isOwnCall) return null;
    if (!this.inTask) {
      this.inTask = true;
      timing.queueMicrotask(this.endTask);
      this.followSize();
      if (this.pen.isContextLost?.()) this.noteLost();
    }
    return this.lost ? this.needStandIn() : null;
  }

  /** Setting the attribute resizes it too, and we see no call for that. */
  private followSize(): void {
    if (this.seenSize !== `${this.size}`) this.noteBlanked(false);
  }

  /** After each of the page's calls that did not throw. */
  note(kind: PenKind, name: string, args: unknown[]): void {
    if (this.isOwnCall || kind === 'read') return;
    if (kind === 'paint') this.notePaint(name, args);
    else if (kind === 'state') this.noteStack(name);
    // Once the pixels are unknown, reading the state at the end of the task is cheaper than keeping each call.
    const keeps = this.lost ? kind !== 'paint' : this.known || !this.paintedInTask;
    if (!keeps) {
      if (kind === 'path' && this.path.length) this.path = [];
      return;
    }
    const call = this.calls.length < MAX_CALLS ? keepCall(kind, name, args) : undefined;
    if (name === 'beginPath') this.path = [];
    if (call && kind === 'path' && this.path.length < MAX_CALLS / 4) this.path.push(call);
    if (call) this.calls.push(call);
    else this.noteUnknown();
  }

  /** A fault of ours must not reach the page. */
  noteFault(): void {
    this.noteUnknown();
  }

  private noteStack(name: string): void {
    if (name === 'save') this.saves++;
    else if (name === 'clip' && this.clippedAt < 0) this.clippedAt = this.saves;
    else if (name === 'restore' && this.saves && --this.saves < this.clippedAt) this.clippedAt = -1;
  }

  private notePaint(name: string, args: unknown[]): void {
    const first = !this.paintedInTask;
    const mayCover = (first || this.damage) && this.clippedAt < 0;
    const cover = mayCover ? coverOf(this.standIn ?? this.pen, name, args) : null;
    this.paintedInTask = true;
    if (first) this.noteFrame(!!cover);
    if (cover || this.leftToPage) this.damage = null;
    if (name === 'reset') this.noteBlanked(false);
    else if (first && cover && this.animated && !this.lost) this.noteUnknown();
    else if (first && cover === 'surely' && !this.lost) this.noteBlanked(true);
    if (name === 'drawImage') flatsOf(this.host).noteDrawn(args[0], this);
  }

  private readonly endTask = (): void => {
    this.inTask = this.paintedInTask = false;
    if (this.lost || this.pen.isContextLost?.()) return;
    if (!this.known) this.startFromState();
    else if (this.calls.length > MAX_CALLS / 2 && this.isCheckpointDue) this.copy();
    this.copySoon();
  };

  private startFromState(): void {
    this.unwatched(() => {
      this.calls = [...stateOf(this.pen, flatsOf(this.host).attributesOf(this.pen)), ...this.path];
    });
  }

  protected override noteCopied(): void {
    this.startFromState();
    // A clip cannot be read.
    this.known = this.clippedAt < 0;
  }

  override noteBlanked(keepsState: boolean): void {
    this.keep(null);
    this.damage = null;
    this.known = true;
    this.standIn = null;
    if (keepsState && !this.saves && !this.lost) this.startFromState();
    else this.calls = keepsState ? this.calls.filter((call) => !isPaint(call)) : [];
    if (keepsState) return;
    this.path = [];
    this.saves = 0;
    this.clippedAt = -1;
    this.seenSize = `${this.size}`;
  }

  private needStandIn(): Pen | null {
    if (!this.standIn) {
      const settings = { ...this.settings, willReadFrequently: true };
      this.standIn = blankLike(this.canvas).getContext('2d', settings) as Pen | null;
      if (this.standIn) this.paintInto(this.standIn);
    }
    return this.standIn;
  }

  private paintInto(pen: Pen): void {
    if (this.image) pen.putImageData(this.image, 0, 0);
    for (const call of this.calls) makeCall(pen, call);
  }

  /** Runs calls of our own on the page's context. */
  private unwatched(work: () => void): void {
    this.isOwnCall = true;
    try {
      work();
    } finally {
      this.isOwnCall = false;
    }
  }

  private assess(): void {
    this.followSize();
    if (!this.calls.every(isStillTrue)) this.noteUnknown();
    this.damage = this.atStake;
    if (!this.known) this.calls = this.calls.filter((call) => !isPaint(call));
  }

  override noteLost(): void {
    if (this.lost) return;
    this.leftToPage = this.host.repaintsItself(this.canvas);
    if (this.leftToPage || !this.isWanted) {
      this.noteBlanked(false);
      this.damage = WIPED;
      return;
    }
    this.assess();
    this.lost = true;
    // The page may read an attribute back, or measure text.
    this.unwatched(() => {
      for (const call of this.calls) if (call.kind === 'set') makeCall(this.pen, call);
    });
  }

  override noteRestored(): void {
    if (this.lost) this.putBack();
    else {
      // What the page painted meanwhile went nowhere.
      this.noteBlanked(false);
      this.damage = WIPED;
    }
  }

  override checkAfterLoss(): void {
    if ('isContextLost' in this.pen || !this.isWanted || !(this.known || isBlank(this.canvas))) return;
    this.assess();
    this.putBack();
  }

  private putBack(): void {
    const { pen, standIn } = this;
    const painted = standIn && readImage(standIn.canvas, ...this.size, this.colorSpace);
    if (standIn) this.calls = this.calls.filter((call) => !isPaint(call));
    this.unwatched(() => {
      for (let count = 0; count < this.saves; count++) pen.restore();
      pen.reset?.();
      pen.resetTransform();
      pen.clearRect(0, 0, ...this.size);
      if (standIn) pen.drawImage(standIn.canvas, 0, 0);
      if (standIn) this.keep(null);
      this.paintInto(pen);
    });
    if (standIn) this.keep(painted);
    this.standIn = null;
    this.lost = false;
    this.known = !standIn || !!painted;
  }
}

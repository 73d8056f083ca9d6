import type { Canvas } from '../platform/canvas.ts';
import { FlatCanvas } from './flat-canvas.ts';
import { flatsOf } from './flats.ts';
import type { FlatHost } from './host.ts';
import { isBlank } from './pixels.ts';

/** A `bitmaprenderer` canvas. It tells of no loss, and goes blank even if its bitmap was in main memory. */
export class BitmapCanvas extends FlatCanvas {
  private bitmapSize: [number, number] = [0, 0];
  private transfers = 0;
  private presenting = false;

  constructor(
    host: FlatHost,
    canvas: Canvas,
    private readonly renderer: ImageBitmapRenderingContext,
  ) {
    super(host, canvas);
    this.known = true;
  }

  protected override get size(): [number, number] {
    return this.bitmapSize;
  }

  /** Its bitmaps may come from a worker's context, which this realm does not list. */
  protected override get isWorthCopying(): boolean {
    return this.host.settings.mode === 'protect';
  }

  /** The page is about to show this bitmap. */
  noteTransfer(bitmap: ImageBitmap | null): void {
    if (this.presenting) return;
    this.transfers++;
    this.bitmapSize = [bitmap?.width ?? 0, bitmap?.height ?? 0];
    this.lost = false;
    this.damage = null;
    this.noteFrame(true);
    this.noteUnknown();
    flatsOf(this.host).noteDrawn(bitmap, this);
    if (bitmap) this.copySoon();
    else {
      this.keep(null);
      this.known = true;
    }
  }

  override noteBlanked(): void {}

  override checkAfterLoss(): void {
    const { canvas, known, image, transfers } = this;
    if (!this.size[0]) return;
    const isGone = !known && isBlank(canvas);
    if (isGone) this.damage = this.atStake;
    const source = known || isGone ? image : canvas;
    if (!source) return;
    this.lost = true;
    const present = (bitmap: ImageBitmap): void => {
      if (this.transfers !== transfers) return;
      this.presenting = true;
      this.renderer.transferFromImageBitmap(bitmap);
      this.presenting = this.lost = false;
    };
    // If this fails it stays lost, which the verdict reports.
    globalThis.createImageBitmap?.(source).then(present, () => {});
  }
}

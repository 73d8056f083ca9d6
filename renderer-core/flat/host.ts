import type { Gpu } from '../lifecycle/gpu.ts';
import type { Host } from '../lifecycle/host.ts';
import type { Canvas } from '../platform/canvas.ts';

/** What 2D canvases need of the page. */
export interface FlatHost extends Host {
  contextOf(canvas: Canvas): Gpu | undefined;
  /** Has a 2D canvas's loss events passed on to its `FlatCanvas`. */
  watchFlat(canvas: Canvas): void;
  /** Whether the page listens for this 2D canvas's restore. */
  repaintsItself(canvas: Canvas): boolean;
}

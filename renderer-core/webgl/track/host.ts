import type { FlatHost } from '../../flat/host.ts';
import type { Host } from '../../lifecycle/host.ts';
import type { Canvas } from '../../platform/canvas.ts';
import type { Native } from '../../platform/values.ts';
import type { RawContext } from '../gl/driver.ts';
import type { Context } from './context.ts';

/** What the WebGL rooms need of the page or worker that they run in. */
export interface WebGlHost extends Host<Context>, Pick<FlatHost, 'watchFlat' | 'repaintsItself'> {
  contextOf(canvas: Canvas): Context | undefined;
  /** The unpatched methods of a context or an extension object. */
  nativesOf(object: object): Record<string, Native>;
  /** A new, unwatched context like this one. */
  createStandIn(context: Context): RawContext | null;
  /** Whether the browser would still give the page a context like this one. */
  givesContexts(context: Context): boolean;
  /** Makes a restored canvas drop what it cached on the old GPU. */
  resetCanvas(canvas: Canvas): void;
  hasRestoreListener(canvas: Canvas): boolean;
  /** Whether the page would hear of a loss or of a restore. */
  hasLossHandler(canvas: Canvas): boolean;
  /** What to read instead of a canvas whose context is in a hidden outage; anything else unchanged. */
  imageSource(source: unknown): unknown;
}

import type { Call } from '../calls/call.ts';
import type { Context } from '../context.ts';
import { isBlank } from '../flat/pixels.ts';
import { tagOf } from '../gl/pixel-types.ts';
import { timing } from '../platform.ts';
import type { Resource } from '../resources/resource.ts';
import { bindingTargetOf, boundTexture } from '../resources/textures.ts';
import { slotOf, type Uniform } from '../resources/uniforms.ts';
import type { Camera } from './camera.ts';
import { type Item, takeInventory } from './inventory.ts';
import type { Usage } from './usage.ts';

/** The page as it was before a loss: what its recovery is held against. */
export interface Baseline {
  camera: Camera;
  items: Item[];
  capabilities: string[];
  scene: number;
  linkedAt: number;
  /** It made draw calls, and did not only clear. */
  drew: boolean;
}

export const baselineOf = (context: Context, camera: Camera, usage: Usage): Baseline => ({
  camera,
  items: takeInventory(context, usage),
  capabilities: [...usage.capabilities],
  scene: usage.scene(context),
  linkedAt: usage.linkedAt,
  drew: usage.frame > 0,
});

export const isDrawing = ({ name }: Call): boolean => /^(draw[AER]|multiDraw|clear(Buffer|$)|blit)/.test(name);

/** Copying a WebGL canvas is never harmless: see `expose`. */
const isBlankCanvas = ({ host }: Context, source: OffscreenCanvas): boolean =>
  /Canvas|ImageBitmap/.test(tagOf(source) ?? '') &&
  source.width * source.height > 1 &&
  !host.contextOf(source) &&
  isBlank(source);

/** What a page does from the moment that it sees a loss until its recovery is settled. Every call is looked at. */
export class Trial {
  readonly wasConnected: boolean;
  /** Engines make a context just to ask about the GPU, and never draw with it. Its loss harms nobody. */
  readonly isProbe: boolean;
  drewWhileLost = false;
  threw = false;

  /** The rest is about the time since the restore. Frames are counted if they draw or clear. */
  frames = 0;
  lastFrame = 0;
  lastFrameAt = 0;
  /** When it last made an object. */
  busyAt = 0;
  reviewedFrames = 0;
  reviewedAt = 0;
  framesAtVerdict = 0;
  /** Old objects and the names of old extensions, with the last frame that used each. */
  readonly stale = new Map<Resource | string, number>();
  readonly uniformsSet = new WeakSet<Uniform>();
  /** Filled from a canvas with nothing on it. A real crash wipes accelerated 2D canvases. */
  readonly blankTextures = new WeakSet<Resource>();

  constructor(
    { canvas, host, resourcesMade }: Context,
    readonly baseline: Baseline,
  ) {
    this.wasConnected = !!(canvas as HTMLCanvasElement).isConnected;
    const unused = !this.wasConnected && !baseline.drew && !baseline.camera.frames;
    this.isProbe = unused && host.contexts().some((other) => other.resourcesMade > resourcesMade);
  }

  call(context: Context, call: Call, args: unknown[]): void {
    const { clock } = context;
    const { name } = call;
    if (isDrawing(call)) {
      if (this.lastFrame !== clock.frame) this.frames++;
      this.lastFrame = clock.frame;
      this.lastFrameAt = timing.now();
      clock.drawsToInspect = 1;
    } else if (/^create/.test(name)) this.busyAt = timing.now();
    else if (/^uniform/.test(name)) {
      const slot = slotOf(args[0]);
      if (slot) this.uniformsSet.add(slot.uniform);
    } else if (/^tex(Sub)?Image2D/.test(name))
      this.upload(context, args[0] as number, args[args.length - 1] as OffscreenCanvas);
  }

  private upload(context: Context, target: number, source: OffscreenCanvas): void {
    const texture = boundTexture(context, bindingTargetOf(target));
    if (!texture || (texture.contents().some(({ origin }) => origin) && !this.blankTextures.delete(texture))) return;
    if (isBlankCanvas(context, source)) this.blankTextures.add(texture);
  }
}

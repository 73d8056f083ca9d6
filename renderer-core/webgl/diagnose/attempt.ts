import type { Camera } from '../../diagnosis/camera.ts';
import { suspicionOf } from '../../diagnosis/exceptions.ts';
import { isBlank } from '../../flat/pixels.ts';
import type { Cycle } from '../../lifecycle/cycle.ts';
import type { Stack } from '../../log/events.ts';
import { isInDocument } from '../../platform/canvas.ts';
import { timing } from '../../platform/timing.ts';
import { tagOf } from '../../platform/values.ts';
import { inspectionOf } from '../content/inspection.ts';
import { slotOf, type Uniform } from '../gl/uniforms.ts';
import type { Resource } from '../shadow/resource.ts';
import { bindingTargetOf, boundTexture } from '../shadow/textures.ts';
import type { Call } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import { extensionsOf } from '../track/extensions.ts';
import { type Item, takeInventory } from './inventory.ts';
import type { Usage } from './usage.ts';

/** The page as it was before a loss: what its recovery is held against. */
export interface Baseline {
  camera: Camera;
  items: Item[];
  capabilities: string[];
  extensions: string[];
  scene: number;
  linkedAt: number;
  /** It made draw calls, and did not only clear. */
  drew: boolean;
  drawnAt: Stack | undefined;
  /** How many frames in a row had drawn the picture. */
  streak: number;
}

export const baselineOf = (context: Context, camera: Camera, usage: Usage): Baseline => ({
  camera,
  items: takeInventory(context, usage),
  capabilities: [...usage.capabilities],
  extensions: [...extensionsOf(context).enabled.values()].map(({ name }) => name),
  scene: usage.scene(),
  linkedAt: usage.linkedAt,
  drew: usage.frame > 0,
  drawnAt: usage.drawnAt,
  streak: usage.streak(),
});

export const isDrawing = ({ role }: Call): boolean => role === 'draw' || role === 'clear';

/** Copying a WebGL canvas is never harmless: see `takeThumbnail`. */
const isBlankCanvas = ({ host }: Context, source: OffscreenCanvas): boolean =>
  /Canvas|ImageBitmap/.test(tagOf(source) ?? '') &&
  source.width * source.height > 1 &&
  !host.contextOf(source) &&
  isBlank(source);

/** What a page does from the moment that it sees a loss until its recovery is settled. Every call is looked at. */
export class Attempt {
  readonly wasConnected: boolean;
  /** Engines make a context just to ask about the GPU, and never draw with it. Its loss harms nobody. */
  readonly isProbe: boolean;
  drewWhileLost = false;
  builtWhileLost = false;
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
    this.wasConnected = isInDocument(canvas);
    const unused = !this.wasConnected && !baseline.drew && !baseline.camera.frames;
    const hasDevice = host.shared.contexts().some(({ api }) => api === 'webgpu');
    this.isProbe = unused && (hasDevice || host.contexts().some((other) => other.resourcesMade > resourcesMade));
  }

  call(context: Context, call: Call, args: unknown[]): void {
    const { clock } = context;
    const { role, name } = call;
    if (isDrawing(call)) {
      if (this.lastFrame !== clock.frame) this.frames++;
      this.lastFrame = clock.frame;
      this.lastFrameAt = timing.now();
      inspectionOf(context).draws = 1;
    } else if (role === 'create') this.busyAt = timing.now();
    else if (role === 'uniform') {
      const slot = slotOf(args[0]);
      if (slot) this.uniformsSet.add(slot.uniform);
    } else if (name === 'texImage2D' || name === 'texSubImage2D')
      this.upload(context, args[0] as number, args[args.length - 1] as OffscreenCanvas);
  }

  private upload(context: Context, target: number, source: OffscreenCanvas): void {
    const texture = boundTexture(context, bindingTargetOf(target));
    if (!texture || (texture.contents().some(({ origin }) => origin) && !this.blankTextures.delete(texture))) return;
    if (isBlankCanvas(context, source)) this.blankTextures.add(texture);
  }
}

const attempts = new WeakMap<Cycle, Attempt>();

export const attemptOf = (cycle: Cycle | null | undefined): Attempt | undefined => attempts.get(cycle as Cycle);

/** Begins watching the page's own recovery from a loss, or with null stops. */
export function setAttempt(context: Context, cycle: Cycle, attempt: Attempt | null): void {
  if (attempt) attempts.set(cycle, attempt);
  else attempts.delete(cycle);
  suspicionOf(cycle).pageRecovers = inspectionOf(context).coverage = !!attempt;
  context.fast.hold('attempt', !!attempt);
}

/** A dead context is no failure if the page does not need it. */
export function whyUnwanted({ canvas }: Context, { isProbe, wasConnected }: Attempt): string | false {
  if (isProbe) return 'The page never drew with this context.';
  return wasConnected && !isInDocument(canvas) && 'The page removed this canvas. What took its place is not judged.';
}

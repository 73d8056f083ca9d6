import { stateOn } from '../../lifecycle/hooks.ts';
import { type Weak, weakly } from '../../platform/weak.ts';
import { TEXTURE } from '../track/flags.ts';
import type { Content } from './content.ts';
import { translate } from './kept.ts';
import type { Shadow } from './shadow.ts';
import { KeptTexture, type Plan, planOf } from './textures.ts';

/** A canvas as the page has configured it. Its last picture is kept as the work that drew it, so no frame is copied. */
export class KeptCanvas {
  /** The content of the texture that the page was last given. */
  shown: Content | undefined;
  /** The native texture into which a redo has drawn that again. */
  redrawn: GPUTexture | undefined;
  /** That of its last texture, which the next will have unless it is resized. */
  plan: Plan | undefined;
  readonly reference = weakly(this);

  constructor(
    readonly shadow: Shadow,
    readonly context: GPUCanvasContext,
    readonly configuration: GPUCanvasConfiguration,
  ) {}

  /** Under `directly`. */
  configure(): void {
    this.context.configure(translate(this.configuration));
  }
}

/** By their canvases too. */
const byContext = new WeakMap<object, KeptCanvas | undefined>();
const knownOf = stateOn((_: Shadow) => new Set<Weak<KeptCanvas>>());

export const canvasOf = (context: object): KeptCanvas | undefined => byContext.get(context);

/** The page has configured a context, for a protected device or not, or has unconfigured it. */
export function setCanvas(context: GPUCanvasContext, canvas: KeptCanvas | undefined): void {
  const earlier = byContext.get(context);
  if (earlier) {
    earlier.shown = undefined;
    knownOf(earlier.shadow).delete(earlier.reference);
  }
  for (const key of [context, context.canvas]) byContext.set(key, canvas);
  if (canvas) knownOf(canvas.shadow).add(canvas.reference);
}

export function canvasesOf(shadow: Shadow): KeptCanvas[] {
  const known = knownOf(shadow);
  for (const reference of known) if (!reference.deref()) known.delete(reference);
  return [...known].flatMap((reference) => reference.deref() ?? []);
}

/** A texture of a canvas. It holds the canvas weakly, since the last frame's work holds it. */
export class CanvasTexture extends KeptTexture {
  private readonly canvas: Weak<KeptCanvas>;

  constructor(canvas: KeptCanvas, handle: GPUTexture) {
    const { shadow, reference, configuration } = canvas;
    const { width, height } = handle;
    if (canvas.plan?.shape.width !== width || canvas.plan.shape.height !== height) canvas.plan = planOf(handle);
    const { format, usage = TEXTURE.RENDER_ATTACHMENT, viewFormats } = configuration;
    const args = [{ size: [width, height], format, usage, viewFormats }];
    super(shadow, handle, { maker: shadow.handle, method: 'createTexture', args }, 0, canvas.plan);
    this.canvas = reference;
    this.content.canBeRead = false;
    this.content.isShown = isShownBy(reference, this.content, width, height);
    canvas.shown = this.content;
  }

  /** One that the canvas no longer shows is still needed where the same pass wrote something else. */
  override make(): object {
    const canvas = this.canvas.deref();
    if (!canvas || !this.content.isWanted || this.shadow.isOver) return super.make();
    canvas.redrawn = canvas.context.getCurrentTexture();
    return canvas.redrawn;
  }
}

const isShownBy = (reference: Weak<KeptCanvas>, content: Content, width: number, height: number) => (): boolean => {
  const kept = reference.deref();
  return kept?.shown === content && kept.context.canvas.width === width && kept.context.canvas.height === height;
};

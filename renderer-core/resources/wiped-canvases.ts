import type { Surface } from '../content/surface.ts';
import type { Context } from '../context.ts';
import { tagOf } from '../gl/pixel-types.ts';
import { timing, type Weak, weakly } from '../platform.ts';

/**
 * A real crash also wipes accelerated 2D canvases. A page that never heard of the loss goes on adding to its glyph
 * atlas or painting, and uploads it again with everything earlier gone. Such an upload counts as lost content.
 */
interface Source {
  state: 'whole' | 'lost' | 'marked';
  reported: boolean;
  /** The latest upload, in case the browser tells of the wipe only after it. */
  last?: { time: number; surfaces: Weak<Surface>[] };
}

/** Too faint to see, on a transparent canvas or an opaque one. */
const MARK = [0, 0, 0, 1];
const OPAQUE_MARK = [1, 0, 1, 255];

/** The browser may find a canvas wiped only when it is next used, and then tells of it within this time. */
const LATE_NOTICE_MS = 250;

const sources = new WeakMap<object, Source>();

const cornersOf = ({ width, height }: OffscreenCanvas): number[][] => [
  [0, 0],
  [width - 1, 0],
  [0, height - 1],
  [width - 1, height - 1],
];

/** Clearing, resizing or painting over the whole canvas removes the marks, and then nothing of the old is missing. */
function mark(canvas: OffscreenCanvas): void {
  const pen = canvas.getContext('2d') as unknown as CanvasRenderingContext2D | null;
  const pixel = new ImageData(
    new Uint8ClampedArray(pen?.getContextAttributes().alpha === false ? OPAQUE_MARK : MARK),
    1,
  );
  for (const [x, y] of cornersOf(canvas)) pen?.putImageData(pixel, x, y);
}

function isStillMarked(canvas: OffscreenCanvas): boolean {
  const probe = new OffscreenCanvas(4, 1).getContext('2d', {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  for (const [index, [x, y]] of cornersOf(canvas).entries()) probe.drawImage(canvas, x, y, 1, 1, index, 0, 1, 1);
  const marks = new Uint32Array(new Uint8Array([...MARK, ...OPAQUE_MARK]).buffer);
  return new Uint32Array(probe.getImageData(0, 0, 4, 1).data.buffer).some((pixel) => marks.includes(pixel));
}

const isHidingLoss = ({ cycle, protecting }: Context): boolean => protecting && !!cycle?.wasHidden && !cycle.handedOver;

function taint(source: Source, surfaces: Surface[]): void {
  for (const surface of surfaces) {
    if (!isHidingLoss(surface.context)) continue;
    if (source.reported && surface.loss) surface.setTainted(true);
    else {
      surface.noteLost();
      surface.rely();
    }
  }
  source.reported = source.state === 'marked';
}

function watch(canvas: OffscreenCanvas): Source {
  const source: Source = { state: 'whole', reported: false };
  sources.set(canvas, source);
  canvas.addEventListener('contextlost', () => {
    source.state = 'lost';
    const { time = -LATE_NOTICE_MS, surfaces = [] } = source.last ?? {};
    if (timing.now() - time < LATE_NOTICE_MS)
      taint(
        source,
        surfaces.flatMap((surface) => surface.deref() ?? []),
      );
  });
  canvas.addEventListener('contextrestored', () => {
    source.state = 'marked';
    mark(canvas);
  });
  return source;
}

/** After an upload from `image` into the surfaces has been recorded. */
export function checkForWipe(image: TexImageSource, surfaces: Surface[]): void {
  if (!/Canvas/.test(tagOf(image) ?? '')) return;
  const canvas = image as OffscreenCanvas;
  const source = sources.get(canvas) ?? watch(canvas);
  if (source.state === 'marked' && !isStillMarked(canvas)) source.state = 'whole';
  if (source.state !== 'whole') taint(source, surfaces);
  else if (isHidingLoss(surfaces[0].context)) {
    source.last = { time: timing.now(), surfaces: surfaces.map((surface) => weakly(surface)) };
  }
}

import { tagOf } from '../../../platform/values.ts';
import * as GL from '../../gl/constants.ts';
import { tryQuietly } from '../../shadow/borrow.ts';
import { resetPipeline } from '../../shadow/state.ts';
import type { Context } from '../../track/context.ts';
import { readNow } from '../batch.ts';
import { fillScratch, withScratchTexture } from '../scratch-texture.ts';

// The size that WebGL gives a canvas, image or video. For some images, only GL can tell.

export type Size = [width: number, height: number];

export const isImage = (source: unknown): source is HTMLImageElement => tagOf(source as object) === 'HTMLImageElement';

export const hasVectorUrl = ({ currentSrc }: HTMLImageElement): boolean =>
  /^data:image\/svg|\.svgz?([?#]|$)/i.test(currentSrc);

export const hasRasterUrl = ({ currentSrc }: HTMLImageElement): boolean =>
  /^data:image\/(?!svg)|\.(png|jpe?g|webp|avif|gif|bmp)([?#]|$)/i.test(currentSrc);

const DECIDING = ['src', 'currentSrc', 'complete', 'width', 'height', 'naturalWidth', 'naturalHeight'] as const;

/** Returns a test of whether the element would still upload what it would now. */
export function samenessTest(image: HTMLImageElement): (later: HTMLImageElement) => boolean {
  const values = DECIDING.map((name) => image[name]);
  return (later) => DECIDING.every((name, index) => later[name] === values[index]);
}

/**
 * A `srcset` divides the natural size by a density that the page cannot read. An SVG image takes its element's size,
 * and so does a rotated photograph in some browsers, and the URL need not say that it is either.
 */
function isInDoubt(source: TexImageSource): source is HTMLImageElement {
  if (!isImage(source) || !source.naturalWidth) return false;
  const { width, height, naturalWidth, naturalHeight } = source;
  const resized = width > 0 && height > 0 && (width !== naturalWidth || height !== naturalHeight);
  return resized || !!source.srcset || source.parentElement?.localName === 'picture';
}

export function likelySizeOf(source: TexImageSource): Size {
  const { naturalWidth, naturalHeight, videoWidth, videoHeight, displayWidth, displayHeight, width, height } =
    source as unknown as Record<string, number>;
  if (isImage(source) && hasVectorUrl(source)) return [width, height];
  return [naturalWidth ?? videoWidth ?? displayWidth ?? width, naturalHeight ?? videoHeight ?? displayHeight ?? height];
}

/** Empty for an image that has to be measured, which `writerFor` does. */
export const sizeOf = (source: TexImageSource): Size => (isInDoubt(source) ? [0, 0] : likelySizeOf(source));

/** How many pixels of a strip lie within the bound framebuffer, which is white. A copy skips those outside it. */
function lengthWithin(context: Context, width: number, height: number): number {
  const { gl } = context;
  let length = 0;
  withScratchTexture(
    context,
    () => {
      fillScratch(context, width, height, new Uint8Array(width * height * 4));
      gl.copyTexSubImage2D(GL.TEXTURE_2D, 0, 0, 0, 0, 0, width, height);
    },
    () => {
      const strip = readNow(context, width, height);
      if (strip) length = new Int32Array(strip.buffer).lastIndexOf(-1) + 1;
    },
  );
  return length;
}

function askGl(context: Context, image: HTMLImageElement): Size | undefined {
  const { gl, limits } = context;
  const longest = limits.MAX_TEXTURE_SIZE;
  const sides = [image.naturalWidth, image.naturalHeight, image.width, image.height];
  // GL might refuse these, with a warning in the page's console.
  if (sides.some((side) => side > longest)) return;
  let size: Size = [0, 0];
  const worked = tryQuietly(context, () =>
    withScratchTexture(
      context,
      () => gl.texImage2D(GL.TEXTURE_2D, 0, GL.RGBA, GL.RGBA, GL.UNSIGNED_BYTE, image),
      () => {
        resetPipeline(context);
        gl.clearColor(1, 1, 1, 1);
        gl.clear(GL.COLOR_BUFFER_BIT);
        gl.clearColor(0, 0, 0, 0);
        size = [lengthWithin(context, longest, 1), lengthWithin(context, 1, longest)];
      },
    ),
  );
  return worked && size[0] && size[1] ? size : undefined;
}

const measured = new WeakMap<HTMLImageElement, { isSame(image: HTMLImageElement): boolean; size: Size }>();

/** The size that GL gives the source, or undefined if that cannot be found out. Without copies, a guess will do. */
export function measure(context: Context, source: TexImageSource): Size | undefined {
  if (!context.protecting || !isInDoubt(source)) return likelySizeOf(source);
  const known = measured.get(source);
  if (known?.isSame(source)) return known.size;
  const size = askGl(context, source);
  if (size) measured.set(source, { isSame: samenessTest(source), size });
  return size;
}

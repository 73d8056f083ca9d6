import type { Box } from '../gl/box.ts';
import * as GL from '../gl/constants.ts';
import { viewAs } from '../gl/pixel-types.ts';
import type { Context } from '../track/context.ts';
import { canvasSettingsOf } from './state.ts';

/** Where an upload's rows lie in the page's memory. */
export interface Rows {
  source: Uint8Array;
  start: number;
  stride: number;
  layout: number;
  type: number;
  flip: boolean;
  premultiply: boolean;
}

/** Our copy of a canvas, image or video frame, and the settings under which it uploads as the original did. */
export interface Snapshot {
  source: TexImageSource;
  flip: boolean;
  premultiply: boolean;
  conversion: number;
  colorSpace: string | undefined;
  skipPixels: number;
  skipRows: number;
  /** `source` is the page's own image, which it may change. */
  borrowed?: boolean;
  /** Under `borrow`: false if `source` no longer holds what was uploaded. */
  intact?: () => boolean;
}

/** Part of an image: tightly packed `data`, or a snapshot from row `firstRow` on. */
export interface Patch extends Box {
  layout: number;
  type: number;
  premultiply: boolean;
  bytes: number;
  data?: Uint8Array;
  snapshot?: Snapshot;
  firstRow?: number;
}

function setUnpacking(context: Context, snapshot?: Snapshot, firstRow = 0): void {
  const { gl, webgl2 } = context;
  gl.pixelStorei(GL.UNPACK_FLIP_Y_WEBGL, !!snapshot?.flip);
  gl.pixelStorei(GL.UNPACK_COLORSPACE_CONVERSION_WEBGL, snapshot?.conversion ?? GL.BROWSER_DEFAULT_WEBGL);
  gl['set unpackColorSpace']?.(
    snapshot?.colorSpace ?? canvasSettingsOf(context).get('set unpackColorSpace')?.[0] ?? 'srgb',
  );
  if (!webgl2) return;
  gl.pixelStorei(GL.UNPACK_SKIP_PIXELS, snapshot?.skipPixels ?? 0);
  gl.pixelStorei(GL.UNPACK_SKIP_ROWS, (snapshot?.skipRows ?? 0) + firstRow);
}

/** Uploads into the bound texture, under `borrow`. `layer` is -1 for a 2D or cube texture. */
export function uploadPatch(context: Context, target: number, level: number, layer: number, patch: Patch): void {
  const { gl, webgl2 } = context;
  const { x, y, width, height, layout, type, data, snapshot } = patch;
  const premultiply = snapshot?.premultiply ?? patch.premultiply;
  const pixels = snapshot?.source ?? viewAs(type, data as Uint8Array);
  const where = layer < 0 ? [x, y, ...(snapshot && !webgl2 ? [] : [width, height])] : [x, y, layer, width, height, 1];
  if (snapshot) setUnpacking(context, snapshot, patch.firstRow);
  if (premultiply) gl.pixelStorei(GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL, true);
  // A compressed patch has no type.
  const method: string = `${type ? 'tex' : 'compressedTex'}SubImage${layer < 0 ? 2 : 3}D`;
  gl[method](target, level, ...where, layout, ...(type ? [type] : []), pixels);
  if (premultiply) gl.pixelStorei(GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL, false);
  if (snapshot) setUnpacking(context);
}

import { FlatCanvas, type FlatDamage, WIPED } from '../../../flat/flat-canvas.ts';
import { flatsOf } from '../../../flat/flats.ts';
import type { Canvas } from '../../../platform/canvas.ts';
import { type Weak, weakly } from '../../../platform/weak.ts';
import { isAlive } from '../../gl/driver.ts';
import type { Surface } from '../../shadow/surface.ts';
import type { Context } from '../../track/context.ts';

// A real crash also wipes 2D canvases and their bitmaps. An upload from one that did not come back is lost content.

const isHidingLoss = ({ cycle, protecting }: Context): boolean => protecting && !!cycle?.isHidden;

/** Uploads in an outage, when their canvas may have been wiped without yet saying so. */
const doubtfulUploads = new WeakMap<FlatCanvas, Weak<Surface>[]>();

function taint(surface: Surface, { checkpointed, blank, ageMs }: FlatDamage): void {
  const earlier = surface.loss;
  surface.noteLost();
  if (!surface.loss) return;
  // A page that uploads it on every frame gets one verdict for that.
  Object.assign(surface.loss, {
    checkpointed,
    hadCopy: !blank,
    ageMs,
    noticed: earlier?.noticed && earlier.ageMs === ageMs,
  });
  surface.rely();
}

/** The browser has said that a canvas is lost. What was uploaded from it since the GPU went was blank. */
export function taintLateUploads(flat: FlatCanvas): void {
  for (const reference of doubtfulUploads.get(flat)?.splice(0) ?? []) {
    const surface = reference.deref();
    if (surface && isHidingLoss(surface.context)) taint(surface, WIPED);
  }
}

/** After an upload from `image` into the surfaces has been recorded. */
export function checkForWipe(image: TexImageSource, surfaces: Surface[]): void {
  const { context, dirty } = surfaces[0];
  const { host, inOutage, gl } = context;
  const flats = flatsOf(host);
  const canvas = flats.standsFor(image);
  const isUnseen = 'getContext' in canvas && !flats.originOf(canvas);
  const flat = isUnseen ? flats.add(new FlatCanvas(host, canvas as Canvas)) : flats.of(canvas);
  const origin = flats.originOf(canvas);
  if (!origin) return;
  if (flat) {
    flat.feeds = true;
    flat.copySoon();
    const doubtful = (inOutage && doubtfulUploads.get(flat)) || [];
    if (inOutage && !flat.lost) doubtful.push(...surfaces.map(weakly));
    doubtfulUploads.set(flat, doubtful);
  }
  for (const surface of surfaces) {
    if (origin.damage && isHidingLoss(context)) taint(surface, origin.damage);
  }
  // A dying GPU process has given us a blank copy.
  if (!dirty && !isAlive(gl)) for (const surface of surfaces) surface.noteGpuWrite(false, false);
  // The page has been told, and this is what it wants shown.
  if (flat && !isHidingLoss(context)) flat.damage = null;
}

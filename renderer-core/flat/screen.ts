import type { Gpu } from '../lifecycle/gpu.ts';
import { isInDocument, labelOfCanvas } from '../platform/canvas.ts';
import { type FlatCanvas, type FlatDamage, WIPED } from './flat-canvas.ts';
import { flatsOf } from './flats.ts';
import type { FlatHost } from './host.ts';
import { isBlank } from './pixels.ts';

/** How the other canvases that show a context's output stand after a loss. */
export interface ScreenState {
  /** The browser has yet to give one of them back. */
  pending: boolean;
  damaged: (FlatDamage & { label: string })[];
  /** Its last picture left this worker as a bitmap before the loss, so we cannot tell what shows. */
  unseen: boolean;
}

/** The other canvases in the document that show the context's output. */
export const screensOf = (host: FlatHost, { id }: Gpu): FlatCanvas[] =>
  flatsOf(host)
    .list()
    .filter((flat) => flat.shows.has(id) && isInDocument(flat.canvas));

/** Their labels, if every one of them is blank. */
export function blankScreens(host: FlatHost, gpu: Gpu): string[] {
  const visible = screensOf(host, gpu);
  return visible.every(({ canvas }) => isBlank(canvas)) ? visible.map(({ canvas }) => labelOfCanvas(canvas)) : [];
}

/** `takenAt` is when the page last took the picture away as a bitmap. */
export function screenOf(host: FlatHost, { id, cycle }: Gpu, takenAt: number): ScreenState {
  const showing = flatsOf(host)
    .list()
    .filter((flat) => flat.shows.has(id));
  const visible = showing.filter(({ mayBeSeen }) => mayBeSeen);

  return {
    pending: visible.some(({ lost }) => lost),
    damaged: visible.flatMap(({ lost, damage, canvas }) =>
      lost || damage ? { ...(damage ?? WIPED), label: labelOfCanvas(canvas) } : [],
    ),
    unseen: host.isWorker && !showing.length && !!cycle?.mayBeReal && takenAt > 0 && takenAt < cycle.lostAt,
  };
}

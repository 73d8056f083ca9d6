import { labelOfCanvas } from '../canvas-label.ts';
import type { Context } from '../context.ts';
import { type FlatDamage, WIPED } from './flat-canvas.ts';
import { isBlank } from './pixels.ts';

/** How the other canvases that show a context's output stand after a loss. */
export interface ScreenState {
  /** The browser has yet to give one of them back. */
  pending: boolean;
  damaged: (FlatDamage & { label: string })[];
  /** Its last picture left this worker as a bitmap before the loss, so we cannot tell what shows. */
  unseen: boolean;
}

/** The labels of the visible canvases that show the context's output, if every one of them is blank. */
export function blankScreens({ host, id }: Context): string[] {
  const visible = host.flats
    .list()
    .filter((flat) => flat.shows.has(id) && (flat.canvas as HTMLCanvasElement).isConnected);
  return visible.every(({ canvas }) => isBlank(canvas)) ? visible.map(({ canvas }) => labelOfCanvas(canvas)) : [];
}

export function screenOf({ host, id, cycle, shadow }: Context): ScreenState {
  const showing = host.flats.list().filter((flat) => flat.shows.has(id));
  const visible = showing.filter(({ mayBeSeen }) => mayBeSeen);
  const { takenAt } = shadow;
  return {
    pending: visible.some(({ lost }) => lost),
    damaged: visible.flatMap(({ lost, damage, canvas }) =>
      lost || damage ? { ...(damage ?? WIPED), label: labelOfCanvas(canvas) } : [],
    ),
    unseen: host.isWorker && !showing.length && !!cycle?.mayBeReal && takenAt > 0 && takenAt < cycle.lostAt,
  };
}

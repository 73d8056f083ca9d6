import { formatShare } from '../../renderer-core/log/wording/format.ts';
import { colourDistance, identical, isFlat, type Picture, pixelDistance } from './pictures.ts';
import type { Judgement } from './result.ts';

const PIXEL_TOLERANCE = 0.001;
const COLOUR_TOLERANCE = 0.05;
/** An outage outlasts the time for which the motion was watched, so the picture may have moved that much further. */
const DRIFT_FACTOR = 4;

/** How a canvas looks and moves when left alone. */
export interface Baseline {
  last: Picture;
  motion: 'none' | 'occasional' | 'constant';
  flat: boolean;
  pixelDrift: number;
  colourDrift: number;
}

export interface PictureJudgement extends Judgement {
  difference: number;
  /** A still picture with detail in it came back, which is proof enough on its own. */
  conclusive: boolean;
}

const changesIn = (pictures: Picture[]) =>
  pictures.slice(1).filter((picture, index) => !identical(picture, pictures[index])).length;

/** `pictures` were taken in a row, before any fault. */
export function baselineOf(pictures: Picture[]): Baseline {
  const last = pictures[pictures.length - 1];
  const changes = changesIn(pictures);
  const drift = (distance: typeof pixelDistance) => Math.max(...pictures.map((picture) => distance(picture, last)));
  return {
    last,
    motion: changes === 0 ? 'none' : changes === pictures.length - 1 ? 'constant' : 'occasional',
    flat: pictures.some(isFlat),
    pixelDrift: changes && drift(pixelDistance),
    colourDrift: changes && drift(colourDistance),
  };
}

/** `after` holds the pictures taken in a row since the contexts came back, at least one. */
export function judgePicture(
  { last, motion, flat, pixelDrift, colourDrift }: Baseline,
  after: Picture[],
): PictureJudgement {
  const now = after[after.length - 1];
  const difference = pixelDistance(last, now);
  const changed = `${formatShare(difference)} of its pixels changed`;
  const say = (verdict: Judgement['verdict'], reason: string, conclusive = false) => ({
    verdict,
    reason,
    difference,
    conclusive,
  });

  if (isFlat(now) && !flat) return say('failed', 'The canvas is blank.');
  if (motion === 'none') {
    if (difference <= PIXEL_TOLERANCE) return say('recovered', 'The picture is the same as before.', !flat);
    return changesIn(after.filter((picture) => !isFlat(picture))) > 1
      ? say('unknown', `The picture was still and now keeps changing; ${changed}.`)
      : say('partly', `The picture was still, and ${changed}.`);
  }
  if (motion === 'constant' && changesIn(after.slice(-3)) === 0) {
    return say('partly', 'The picture was moving and has stopped.');
  }
  const explained =
    difference <= PIXEL_TOLERANCE + DRIFT_FACTOR * pixelDrift &&
    colourDistance(last, now) <= COLOUR_TOLERANCE + DRIFT_FACTOR * colourDrift;
  return explained
    ? say('recovered', 'The picture moves, and looks as it did before.')
    : say('unknown', `The picture changed more than its own motion explains; ${changed}.`);
}

import { judge, SAME_PICTURE } from '../../renderer-core/diagnosis/judge.ts';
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

/**
 * `after` holds the pictures taken in a row since the contexts came back, at least one. A canvas with nothing on it
 * need not be one colour: a lost one has Chromium's sad face, and the page may show through or lie over it. So it counts
 * as blank too if it has changed and its context `hasFailed`.
 */
export function judgePicture(
  { last, motion, flat, pixelDrift, colourDrift }: Baseline,
  after: Picture[],
  hasFailed = false,
): PictureJudgement {
  const now = after[after.length - 1];
  const difference = pixelDistance(last, now);
  const changed = `${formatShare(difference)} of its pixels changed`;
  const isStill = motion === 'none';
  const isSame = isStill && difference <= PIXEL_TOLERANCE;
  const beganToMove = isStill && changesIn(after.filter((picture) => !isFlat(picture))) > 1;
  const hasStopped = motion === 'constant' && changesIn(after.slice(-3)) === 0;
  const explained = () =>
    difference <= PIXEL_TOLERANCE + DRIFT_FACTOR * pixelDrift &&
    colourDistance(last, now) <= COLOUR_TOLERANCE + DRIFT_FACTOR * colourDrift;

  const { verdict, reason } = judge({
    blank:
      (isFlat(now) && !flat && 'The canvas is blank.') ||
      (hasFailed && difference > PIXEL_TOLERANCE && `It has not recovered, and ${changed}.`),
    similarPicture: isSame && SAME_PICTURE,
    differentPicture:
      (isStill && !beganToMove && `The picture was still, and ${changed}.`) ||
      (hasStopped && 'The picture was moving and has stopped.'),
    doubt: isStill
      ? `The picture was still and now keeps changing; ${changed}.`
      : !explained() && `The picture changed more than its own motion explains; ${changed}.`,
    nothingWrong: 'The picture moves, and looks as it did before.',
  });
  return { verdict, reason, difference, conclusive: verdict === 'recovered' && isSame && !flat };
}

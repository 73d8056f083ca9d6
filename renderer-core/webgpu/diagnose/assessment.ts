import { type Camera, moves } from '../../diagnosis/camera.ts';
import { type Judgement, judge, SAME_PICTURE } from '../../diagnosis/judge.ts';
import { COVERED, coloursGone, difference, isFlat, NEGLIGIBLE, SAME, sameSize } from '../../diagnosis/thumbnail.ts';
import type { Cycle } from '../../lifecycle/cycle.ts';
import type { ResourceReport } from '../../log/events.ts';
import { isInDocument, labelOfCanvas } from '../../platform/canvas.ts';
import { timing } from '../../platform/timing.ts';
import type { Device } from '../track/device.ts';
import { type Screen, screensOf } from '../track/screens.ts';
import { isAnimated, workOf } from '../track/tracking.ts';
import type { Attempt, Baseline } from './attempt.ts';
import { compareContents, type Flaw } from './contents.ts';
import { describeDeadCall } from './mistakes.ts';
import { cameraOf } from './thumbnails.ts';

/** A mistake that was last made this long before the latest frame is over. */
const OVER_MS = 100;

const MOST_FRAMES_ON_DEMAND = 3;

export interface Assessment extends Judgement {
  flaws: Flaw[];
  resources: ResourceReport[];
  /** The GPU has not finished the first frame, as when it compiles many pipelines. */
  isBehind?: boolean;
}

/** A canvas before the loss, and that or its successor as configured for the new device. */
interface Pair {
  before: Screen;
  after?: Screen;
}

const wasRemoved = ({ screen, wasConnected }: Baseline['screens'][number]): boolean =>
  wasConnected && !isInDocument(screen.canvas);

/** Leaves out the canvases that the page no longer wants. */
export function pairScreens(device: Device, { baseline, deadScreens }: Attempt): Pair[] {
  const present = screensOf(device);
  const fresh = present.filter(({ canvas }) => !baseline.screens.some(({ screen }) => screen.canvas === canvas));
  return baseline.screens.flatMap((old): Pair | [] => {
    const { screen: before } = old;
    const { canvas } = before;
    const after =
      present.find((screen) => screen.canvas === canvas) ?? (isInDocument(canvas) ? undefined : fresh.shift());
    const isUnseen = 'isConnected' in canvas && !canvas.isConnected && !deadScreens.has(before);
    return !after && (isUnseen || !before.isCurrent) ? [] : { before, after };
  });
}

/** A lost device is no failure if the page does not need it. */
export function whyUnwanted({ baseline: { screens, submitted } }: Attempt): string | false {
  if (!submitted) return 'The page never submitted work to this device.';
  return (
    screens.length > 0 && screens.every(wasRemoved) && 'The page removed its canvas. What took its place is not judged.'
  );
}

interface Comparison {
  /** The share of pixels, or 1 if there are no two pictures to compare. */
  changed: number;
  /** There is a picture from before the loss, and that of a frame since has yet to come. */
  awaited?: boolean;
  hadDetail?: boolean;
  emptied?: boolean;
  differs?: string | false;
  doubt?: string | false;
}

function comparePictures(earlierCamera: Camera, camera: Camera, wasAnimated: boolean): Comparison {
  const { earlier, latest: shot, frames } = earlierCamera;
  const [before, after] = [shot?.image, camera.latest?.image];
  if (!before || !after || !sameSize(before, after))
    return { changed: 1, awaited: !!before && !after && camera.frames > 0 };
  // A GPU often stalls before it dies, so that a loop seems to have stopped. Its frames since show that it had not.
  const lastFrameKnown = shot?.frame === frames && !wasAnimated && camera.frames <= MOST_FRAMES_ON_DEMAND;
  const wasStill = lastFrameKnown || (!!earlier && !moves(earlierCamera));
  const changed = difference(before, after);
  const gone =
    earlier || lastFrameKnown ? coloursGone(wasStill ? before : (earlier?.image ?? before), before, after) : 0;
  const stillDiffers = wasStill && `${Math.ceil(changed * 100)}% of a still picture differs from before.`;
  return {
    changed,
    hadDetail: !isFlat(before),
    emptied: !isFlat(before) && isFlat(after),
    // Where the last frame was missed, the same colours in other places may be the page's own doing.
    differs: changed > NEGLIGIBLE && (lastFrameKnown || gone > NEGLIGIBLE) && stillDiffers,
    doubt:
      (changed > NEGLIGIBLE && stillDiffers) ||
      (gone > COVERED && 'It draws with new objects, but much that stood still looks different.'),
  };
}

const listOf = (flaws: Flaw[]): string =>
  flaws
    .slice(0, 3)
    .map(({ detail }) => detail)
    .join(' ');

/** What the page's recovery is worth so far. Pixels decide where they can, and the objects where the picture moves on. */
export function assess(
  device: Device,
  cycle: Cycle,
  attempt: Attempt,
  lastError?: { at: number; message: string },
): Assessment {
  const { baseline, deadCall, stale, threw } = attempt;
  const { frames, lastAt } = workOf(device);
  const { animated } = cycle.atLoss;
  const pairs = pairScreens(device, attempt);
  const pictures = pairs.map(
    ({ before, after }): Comparison =>
      after ? comparePictures(cameraOf(before), cameraOf(after), animated) : { changed: 1 },
  );
  const lately = Math.max(cycle.restoredAt ?? 0, lastAt - OVER_MS);
  const { flaws, doubts, rows } = compareContents(device, attempt);

  const unconfigured = pairs.flatMap(({ before, after }, index): Flaw | [] => {
    if (after) return [];
    const detail = `${labelOfCanvas(before.canvas)} was not configured for the new device.`;
    return { code: 'canvasNotConfigured', subject: index, detail, stack: before.stack };
  });
  const staleKinds = [...stale].flatMap(([kind, at]) => (at >= lately ? kind : []));
  if (staleKinds.length) flaws.unshift({ detail: `Still used from the lost device: ${staleKinds.join(', ')}.` });
  if (deadCall && deadCall.at >= lately) flaws.unshift({ code: 'deadDeviceUsed', ...describeDeadCall(deadCall) });
  flaws.unshift(...unconfigured);
  if (lastError && lastError.at >= lately && !baseline.erred)
    doubts.unshift({ detail: `The new device raises errors: ${lastError.message}` });
  const isBehind = pictures.some(({ awaited }) => awaited);
  if (isBehind) doubts.push({ detail: 'No picture could be taken since the loss.' });

  const [listed, doubt] = [listOf(flaws), listOf(doubts)];
  const undrawn = pairs.find(({ after }) => after && !cameraOf(after).frames)?.before;
  const emptied = pictures.some(({ emptied }) => emptied);
  const areWithin = (share: number): boolean =>
    pictures.length > 0 && pictures.every(({ changed }) => changed <= share);
  const differs = pictures.find(({ differs }) => differs)?.differs;
  const hasStopped = animated && !isAnimated(device) && timing.now() - lastAt > OVER_MS;

  const judgement = judge({
    unobservable:
      !frames &&
      ((animated && device.host.isHidden() && 'The page is hidden, so it cannot draw.') ||
        (!pairs.length &&
          !animated &&
          !threw &&
          !listed &&
          'It shows no picture, and the new device has had no work.')),
    notDrawing: frames
      ? threw && hasStopped && 'The page threw, and stopped drawing.'
      : `The page has a new device, and has submitted nothing to it. ${listed}`,
    screenBlank: listOf(unconfigured),
    samePicture: areWithin(SAME) && pictures.some(({ hadDetail }) => hadDetail) && SAME_PICTURE,
    blank:
      (undrawn && `Nothing has been drawn to ${labelOfCanvas(undrawn.canvas)} with the new device. ${listed}`) ||
      (emptied && listed && `The canvas shows one flat colour. ${listed}`),
    contentMissing: listed,
    similarPicture: areWithin(NEGLIGIBLE) && SAME_PICTURE,
    flatPicture: emptied && `The canvas has shown one flat colour since the loss. ${doubt}`,
    differentPicture: differs && `${differs} ${doubt}`,
    doubt: doubt || pictures.find(({ doubt }) => doubt)?.doubt,
    nothingWrong: `It ${pairs.length ? 'draws' : 'works'} again, with new objects only and none of them empty.`,
    unwanted: !pairs.length && whyUnwanted(attempt),
  });
  // Chromium stops showing an offscreen canvas at a GPU crash, whatever is drawn to it afterwards.
  const mayBeUnseen =
    cycle.mayBeReal &&
    pairs.some(({ before: { canvas }, after }) => canvas === after?.canvas && !('isConnected' in canvas));
  const isRecovered = judgement.verdict === 'recovered';
  if (judgement.verdict === 'failed' && (undrawn || !frames) && !listed && !threw)
    flaws.push({ code: 'notRedrawn', detail: judgement.reason, stack: undrawn?.stack });
  if (isRecovered && mayBeUnseen) {
    const doubt = `${judgement.reason} But an OffscreenCanvas may stay blank on the screen after a crash, which cannot be seen from here.`;
    return { ...judge({ doubt }), flaws: [], resources: rows };
  }
  return {
    ...judgement,
    isBehind,
    flaws: isRecovered ? [] : [...flaws, ...doubts],
    resources: isRecovered ? rows.filter(({ state }) => state !== 'missing') : rows,
  };
}

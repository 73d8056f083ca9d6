import { Camera, illustrate } from '../../diagnosis/camera.ts';
import { pageThrew, suspicionOf } from '../../diagnosis/exceptions.ts';
import { judge } from '../../diagnosis/judge.ts';
import { difference } from '../../diagnosis/thumbnail.ts';
import { conclude, judged } from '../../diagnosis/verdicts.ts';
import { frameEnded, tick } from '../../lifecycle/clock.ts';
import type { Cycle } from '../../lifecycle/cycle.ts';
import { stateOn } from '../../lifecycle/hooks.ts';
import type { Feature } from '../../lifecycle/host.ts';
import { lost, restored, revealing } from '../../lifecycle/losses.ts';
import type { VerdictReport } from '../../log/events.ts';
import { allocated } from '../../memory/ledger.ts';
import { timing } from '../../platform/timing.ts';
import type { Device } from '../track/device.ts';
import { errorSeen } from '../track/errors.ts';
import { type WebGpuHost, wrapForAWhile } from '../track/host.ts';
import { calledWhileDead, staleUse } from '../track/made.ts';
import { pipelineMade } from '../track/pipelines.ts';
import { type Screen, screensOf } from '../track/screens.ts';
import { pairScreens } from './assessment.ts';
import { Attempt, attemptOf, type Baseline, baselineOf, setAttempt } from './attempt.ts';
import { CLOSE_WATCH, checkAdapter, findGpuOnlyContent, noteDeadCall, noteStaleUse, requestsOf } from './mistakes.ts';
import { cameraOf, photograph, readableCanvases } from './thumbnails.ts';
import { endAttemptEarly, errorsOf, judgeIfDue } from './verdicts.ts';

/** A page that is still broken from one loss is held against how it was before that one, for this long. */
const UNSETTLED_MS = 60_000;
const LOOK_EVERY_MS = 1000;
const MAX_MESSAGE = 200;

const notesOf = stateOn((_: Device): { lookedAt: number; previous?: number; baseline?: Baseline } => ({ lookedAt: 0 }));
/** For a hidden loss: each canvas's camera as it was then. */
const picturesOf = stateOn((_: Cycle) => new WeakMap<Screen, Camera>());
const watchOf = stateOn((_: WebGpuHost): { judging?: Device[]; stop?: () => void } => ({}));

/** For as long as a new device is being judged, it is kept from the collector and the commands of passes are followed. */
function watchPasses(host: WebGpuHost): void {
  const watch = watchOf(host);
  watch.judging = host.contexts().filter(({ phase, cycle }) => phase === 'live' && attemptOf(cycle));
  if (watch.judging.length) watch.stop ??= wrapForAWhile(host, CLOSE_WATCH);
  else {
    watch.stop?.();
    watch.stop = undefined;
  }
}

function noteLoss(device: Device, cycle: Cycle, previous: Cycle | null): void {
  notesOf(device).previous = previous?.lostAt;
  for (const screen of screensOf(device)) picturesOf(cycle).set(screen, Object.assign(new Camera(), cameraOf(screen)));
  if (previous && attemptOf(previous)) {
    endAttemptEarly(device, previous);
    setAttempt(previous, null);
  }
}

/** Recovery is the page's own job from here. */
function beginAttempt(device: Device, cycle: Cycle): void {
  const notes = notesOf(device);
  const { previous } = notes;
  // What we have shown since is not what the page must give back.
  for (const screen of screensOf(device)) Object.assign(cameraOf(screen), picturesOf(cycle).get(screen));
  if (cycle.label.cause === 'deliberate') {
    notes.baseline = undefined;
    // After the loss itself has been reported.
    timing.queueMicrotask(() =>
      conclude(device, cycle, judge({ unobservable: 'The page destroyed the device on purpose.' })),
    );
    return;
  }
  const isUnsettled = previous && notes.baseline?.submitted && cycle.lostAt - previous < UNSETTLED_MS;
  if (!isUnsettled || !notes.baseline) notes.baseline = baselineOf(device, !!errorsOf(device).last);
  setAttempt(cycle, new Attempt(notes.baseline));
  device.clock.wake();
}

function noteBusy({ cycle }: Device): void {
  const attempt = attemptOf(cycle);
  if (cycle && attempt) attempt.busyAt = suspicionOf(cycle).usedAt = timing.now();
}

function afterFrame(device: Device): void {
  const { cycle } = device;
  const isAwaited = !!attemptOf(cycle);
  if (cycle && isAwaited) suspicionOf(cycle).usedAt = timing.now();
  // A later picture would displace the one of our rebuild, which the verdict is waiting for.
  const awaitsOurs = cycle?.recoveredBy === 'layer' && !cycle.report;
  for (const screen of screensOf(device).filter(({ drawnTo }) => drawnTo)) {
    if (awaitsOurs) cameraOf(screen).frames++;
    else photograph(screen, isAwaited);
  }
}

/** The thumbnails are those of the canvas that has changed most. */
function addPictures(device: Device, cycle: Cycle, report: VerdictReport): void {
  const attempt = attemptOf(cycle);
  const changeOf = ([{ latest: before }, { latest: after }]: Camera[]): number =>
    before && after ? difference(before.image, after.image) : 1;
  const pages = (attempt ? pairScreens(device, attempt) : []).map(({ before, after }) => [
    cameraOf(before),
    after ? cameraOf(after) : new Camera(),
  ]);
  const ours = (cycle.isHidden ? screensOf(device) : []).map((screen) => {
    const before = picturesOf(cycle).get(screen) ?? new Camera();
    const { latest, frames } = cameraOf(screen);
    return [
      before,
      Object.assign(new Camera(), { frames, latest: latest && latest.frame > before.frames ? latest : undefined }),
    ];
  });
  const [cameras] = [...pages, ...ours].sort((a, b) => changeOf(b) - changeOf(a));
  if (cameras) illustrate(device, report, cameras[0], cameras[1]);
  // Nothing more will be held against it.
  if (report.verdict === 'recovered') notesOf(device).baseline = undefined;
}

/** Judges a page's recovery from a lost device, and finds its mistakes. */
export const diagnosis: Feature<WebGpuHost> = (host) => {
  host.wrap(requestsOf(host));
  readableCanvases(host, ({ device }) => !!attemptOf(device.cycle));
  calledWhileDead.on(host, noteDeadCall);
  staleUse.on(host, noteStaleUse);
  allocated.on(host, noteBusy);
  pipelineMade.on(host, noteBusy);
  errorSeen.on(host, (device, { message }) => {
    errorsOf(device).last = { at: timing.now(), message: message.split('\n')[0].slice(0, MAX_MESSAGE) };
  });
  frameEnded.on(host, afterFrame);
  tick.on(host, (device) => {
    const { cycle } = device;
    const notes = notesOf(device);
    const attempt = attemptOf(cycle);
    for (const screen of screensOf(device)) cameraOf(screen).rest(device);
    if (timing.now() - notes.lookedAt >= LOOK_EVERY_MS) {
      notes.lookedAt = timing.now();
      findGpuOnlyContent(device);
    }
    if (cycle && attempt && judgeIfDue(device, cycle, attempt)) setAttempt(cycle, null);
    watchPasses(host);
  });

  lost.on(host, noteLoss);
  revealing.on(host, beginAttempt);
  restored.on(host, (device, cycle) => {
    if (cycle.isHidden) {
      for (const screen of screensOf(device)) photograph(screen, true);
      return;
    }
    checkAdapter(device, cycle);
    noteBusy(device);
    watchPasses(host);
    device.clock.wake();
  });
  pageThrew.on(host, (_, cycle) => {
    const attempt = attemptOf(cycle);
    if (attempt) attempt.threw = true;
  });
  judged.on(host, addPictures);
};

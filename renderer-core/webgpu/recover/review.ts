import { type Evidence, judge } from '../../diagnosis/judge.ts';
import { conclude } from '../../diagnosis/verdicts.ts';
import type { Cycle } from '../../lifecycle/cycle.ts';
import { stateOn } from '../../lifecycle/hooks.ts';
import { handOver } from '../../lifecycle/losses.ts';
import { addStrike, countHangs } from '../../lifecycle/strikes.ts';
import type { ResourceReport } from '../../log/events.ts';
import { type Canvas, labelOfCanvas } from '../../platform/canvas.ts';
import { timing } from '../../platform/timing.ts';
import { damageBehind, summaryOf } from '../content/gaps.ts';
import { isWanted } from '../content/liveness.ts';
import { awaitsFlats, screenOf } from '../content/showings.ts';
import { canvasesOf } from '../shadow/canvases.ts';
import type { Submit } from '../shadow/encoders.ts';
import { logOf } from '../shadow/log.ts';
import type { Shadow } from '../shadow/shadow.ts';
import type { Step } from '../shadow/step.ts';
import { nameOf, storageOf } from '../track/storage.ts';

// The verdict on a recovery of ours. `recovered` takes a finished frame, every canvas and a living loop.

/** How long a page gets to replace what it replaces anyway, before what is still wrong counts. */
const GRACE_MS = 500;
const LOOP_PATIENCE_MS = 3000;
/** The browser gives 2D canvases back in its own time. */
const FLAT_PATIENCE_MS = 8000;
const MOST_VERDICTS = 4;
const MAX_EXCEPTIONS = 3;
const MAX_NAMED = 3;

const STOPPED = 'Everything was rebuilt, but the page has stopped drawing.';
const UNSEEN = 'Its picture is shown where the layer cannot see, and may stay blank there.';

class Review {
  /** The GPU has finished the rebuild, with no error. */
  isSound = false;
  /** Since when the loop is awaited, and the serial number after which a submit counts. */
  since = 0;
  serial = 0;
  /** A submit since then has run, or has been refused. */
  hasRun = false;
  wasRefused = false;
  exceptions = 0;
  verdicts = 0;
  isOpen = true;
}

const reviewOf = stateOn((_: Cycle) => new Review());

function watchLoop({ serial, device }: Shadow, cycle: Cycle): void {
  Object.assign(reviewOf(cycle), { since: timing.now(), serial, hasRun: false, wasRefused: false, isOpen: true });
  device.clock.wake();
}

export function beginReview(shadow: Shadow, cycle: Cycle): void {
  watchLoop(shadow, cycle);
  void shadow.native.isSound.then((isSound) => {
    if (!cycle.atLoss.animated) cycle.goodAt = timing.now();
    // The page cannot finish a frame while the GPU is busy with the rebuild.
    Object.assign(reviewOf(cycle), { isSound, since: timing.now() });
  });
}

/** The page threw while we were hiding the loss or judging our recovery. Its loop must show that it goes on. */
export function noteException(shadow: Shadow, cycle: Cycle): void {
  // A loop that throws in every frame must still get its verdict.
  if (++reviewOf(cycle).exceptions <= MAX_EXCEPTIONS) watchLoop(shadow, cycle);
}

export function noteFinished({ device: { cycle } }: Shadow, submits: Submit[]): void {
  if (cycle?.recoveredBy !== 'layer') return;
  const review = reviewOf(cycle);
  for (const { serial, ran } of submits) if (serial > review.serial) review[ran ? 'hasRun' : 'wasRefused'] = true;
  if (review.hasRun) cycle.goodAt ??= timing.now();
}

function rowsOf(steps: Step[]): ResourceReport[] {
  const rows = new Map<number, ResourceReport>();
  for (const { writes, damage } of steps) {
    for (const { content } of writes) {
      const row = { ...summaryOf(content), ...damage } as ResourceReport;
      if (rows.get(row.id)?.state !== 'missing') rows.set(row.id, row);
    }
  }
  return [...rows.values()];
}

function describe(rows: ResourceReport[], blank: Canvas[]): string {
  const phrases = rows.slice(0, MAX_NAMED).map((row) => {
    const age = row.ageMs ? `is as it was ${row.ageMs} ms earlier` : 'may not be as it was';
    return `${nameOf(row)} ${row.state === 'missing' ? 'is missing' : age}.`;
  });
  if (rows.length > MAX_NAMED) phrases.push(`So are ${rows.length - MAX_NAMED} more.`);
  for (const canvas of blank.slice(0, MAX_NAMED))
    phrases.push(`The picture that was copied to ${labelOfCanvas(canvas)} is missing.`);
  return phrases.join(' ');
}

/** Gives the verdict, unless it only repeats the last. */
function announce(shadow: Shadow, cycle: Cycle, evidence: Evidence): void {
  const { device } = shadow;
  const judgement = judge(evidence);
  if (cycle.report?.verdict === judgement.verdict || reviewOf(cycle).verdicts++ >= MOST_VERDICTS) return;
  const damaged = rowsOf(damageBehind(shadow, { isWanted }));
  const ids = new Set(damaged.map(({ id }) => id));
  const exact = storageOf(device).flatMap((storage): ResourceReport | [] =>
    ids.has(storage.entry.id) ? [] : { ...storage.summary(), state: 'exact' },
  );
  conclude(device, cycle, judgement, [...damaged, ...exact]);
}

/** After a compaction. A page that later shows what was lost, or replaces it, is judged again. */
export function reviewIfDue(shadow: Shadow): void {
  const { device } = shadow;
  const { cycle, clock, host } = device;
  if (cycle?.recoveredBy !== 'layer') return;
  const review = reviewOf(cycle);
  const log = logOf(shadow);
  if (!review.isSound || review.verdicts >= MOST_VERDICTS) return;
  const canvases = canvasesOf(shadow).filter(({ shown }) => shown?.isWanted);
  const { blank, isUnseen } = screenOf(shadow, canvases);
  if (!review.isOpen && !log.hasDamage && !blank.length && cycle.report?.verdict === 'recovered') return;

  // What the page paints on a 2D canvas that is still lost goes nowhere, so only its later frames count.
  if (timing.now() - (cycle.restoredAt ?? 0) < FLAT_PATIENCE_MS && awaitsFlats.run(device)) watchLoop(shadow, cycle);
  const pictures = canvases.flatMap(({ shown }) => shown?.whole ?? []);
  const rows = rowsOf(damageBehind(shadow, pictures.length ? { parts: pictures } : { isWanted }));
  // Work that shows nothing may simply have been done.
  const awaitsLoop = cycle.atLoss.animated && !review.hasRun && (pictures.length > 0 || review.exceptions > 0);
  const elapsed = timing.now() - review.since;
  const isAtWork = !review.wasRefused && log.steps.some(({ kind }) => kind === 'submit');
  const isWrong = rows.length > 0 || blank.length > 0 || isUnseen;
  if (review.isOpen && (awaitsLoop ? elapsed < LOOP_PATIENCE_MS || isAtWork : isWrong && elapsed < GRACE_MS)) {
    if (awaitsLoop && host.isHidden()) {
      review.since = timing.now();
      announce(shadow, cycle, { unobservable: 'The page is hidden, so it cannot draw.' });
    }
    clock.wake();
    return;
  }
  review.isOpen = false;
  const isMissing = blank.length > 0 || (pictures.length > 0 && rows.some(({ state }) => state === 'missing'));
  const missing = describe(rows, blank);
  if (shadow.isListenedTo && (isMissing || isUnseen)) {
    handOver(device, 'contentLost', isMissing ? missing : UNSEEN);
    return;
  }
  announce(shadow, cycle, {
    notDrawing: awaitsLoop && review.exceptions > 0 && 'The page threw, and stopped drawing.',
    contentMissing: missing,
    doubt: isUnseen ? UNSEEN : awaitsLoop && (review.wasRefused ? 'The browser refuses its frames.' : STOPPED),
    nothingWrong: 'The layer rebuilt everything.',
  });
}

/** A new cycle begins. Closes the one before, and counts it against the page if that recovery never held. */
export function countStrikes(shadow: Shadow, cycle: Cycle, previous: Cycle | null): void {
  if (previous?.recoveredBy !== 'layer') return;
  if (!previous.report) {
    const evidence = { unobservable: 'It was lost again before a frame had finished.' };
    conclude(shadow.device, previous, judge(evidence));
  }
  if (reviewOf(previous).isOpen) addStrike(cycle, previous, true);
  countHangs(cycle, previous);
}

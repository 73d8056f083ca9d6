import { stateOn } from '../../lifecycle/hooks.ts';
import { roomInBudget } from '../../memory/copy-budget.ts';
import { timing } from '../../platform/timing.ts';
import { Batch } from '../shadow/batch.ts';
import { Mirror, Upload } from '../shadow/buffers.ts';
import { type Access, type Content, END } from '../shadow/content.ts';
import type { Submit } from '../shadow/encoders.ts';
import { logOf } from '../shadow/log.ts';
import type { Shadow } from '../shadow/shadow.ts';
import { Placeholder, type Step } from '../shadow/step.ts';
import { Gap, noteOverBudget } from './gaps.ts';
import { isWanted, stepsBehind } from './liveness.ts';
import { SLICE_BYTES } from './slices.ts';

// Keeps the log as short as it can be while it still makes every content.

/** More frames than this of work that no checkpoint has ended take too long to redo. */
const MOST_FRAMES = 600;
/** In an outage no witness speaks, and a page that goes on drawing must not leave all its frames to be redone. */
const MOST_DOUBTFUL_FRAMES = 60;

/** The live steps that write one content. */
export interface History {
  writers: Step[];
  /** The last step that reads or writes it. */
  last: Step;
}

export type Histories = Map<Content, History>;

const notesOf = stateOn((_: Shadow) => ({ hasSeenVoid: false }));

export const framesIn = (steps: Step[], kind: Step['kind']): number =>
  new Set(steps.flatMap((step) => (step.kind === kind ? step.frame : []))).size;

const inPlaceOf = <S extends Step>({ at, frame, order }: Step, step: S): S => Object.assign(step, { at, frame, order });

/** Replaces the submits that ran with their works, and the checkpoints that have come with their bytes. */
function settle(shadow: Shadow, now: number): Step[] {
  const settled: Step[] = [];
  for (const step of logOf(shadow).steps) {
    const { ran, works } = step as Submit;
    step.at ||= now;
    if (ran === undefined) settled.push(...((step as Placeholder).steps ?? [step]));
    else if (!ran) notesOf(shadow).hasSeenVoid = true;
    else for (const work of works) settled.push(inPlaceOf(step, work));
  }
  return settled;
}

const isWhole = ({ from, to, replaces }: Access): boolean => replaces && !from && to === END;

/** Returns undefined for a step that has become part of the one before. */
function fold(step: Step, histories: Histories): Step | undefined {
  const isUpload = step instanceof Upload && !(step instanceof Mirror);
  if (!isUpload && step.kind !== 'gap') return step;
  const [access] = step.writes;
  const last = histories.get(access.content)?.last;
  if (!isUpload) {
    const [earlier] = last instanceof Gap ? last.writes : [];
    const isSame =
      earlier && `${[earlier.cells, earlier.from, earlier.to]}` === `${[access.cells, access.from, access.to]}`;
    if (!isSame) return step;
    (last as Gap).order = step.order;
    return;
  }
  // A whole buffer is taken over as it is, and any part is copied.
  if (step.bytes > SLICE_BYTES && !isWhole(access)) return step;
  if (last instanceof Mirror) return void last.absorb(step);
  return !last || isWhole(access) ? inPlaceOf(step, new Mirror(step.content)).absorb(step) : step;
}

/** Goes through the steps in order, and leaves in the list only those that `fold` does. */
function historiesOf(steps: Step[]): Histories {
  const histories: Histories = new Map();
  let length = 0;
  const touch = ({ content }: Pick<Access, 'content'>, step: Step): History => {
    const history = histories.get(content) ?? { writers: [], last: step };
    if (history.last === step) histories.set(content, history);
    history.last = step;
    return history;
  };
  for (const given of steps) {
    const step = fold(given, histories);
    if (!step) continue;
    steps[length++] = step;
    if (step instanceof Placeholder) touch(step, step);
    for (const access of step.reads) touch(access, step);
    for (const access of step.writes) {
      const { writers } = touch(access, step);
      if (writers[writers.length - 1] !== step) writers.push(step);
    }
  }
  steps.length = length;
  return histories;
}

/** Gives up the work that has built on itself for frames, but for the latest. Its last checkpoint stands. */
function cut(shadow: Shadow, steps: Step[], histories: Histories): Step[] {
  const dropped = new Set<Step>();
  for (const [content, { writers }] of histories) {
    if (framesIn(writers, 'work') < 3) continue;
    const works = writers.filter(({ kind }) => kind === 'work');
    for (const work of works) if (work.frame !== works[works.length - 1].frame) dropped.add(work);
    if (content.isWanted) noteOverBudget(shadow, content);
  }
  const stateOf = ({ content }: Access) => (histories.get(content)?.writers[0].kind === 'bytes' ? 'stale' : 'missing');
  return steps.flatMap((step) =>
    dropped.has(step) ? step.writes.map((access) => inPlaceOf(step, new Gap(access, stateOf(access)))) : step,
  );
}

export function compact(shadow: Shadow): Histories {
  const { device } = shadow;
  const log = logOf(shadow);
  const notes = notesOf(shadow);
  const all = settle(shadow, timing.now());
  const trustsSubmits = device.inOutage && !notes.hasSeenVoid && framesIn(all, 'submit') > MOST_DOUBTFUL_FRAMES;
  let steps = stepsBehind(all, { isWanted, trustsSubmits });

  let next = 0;
  for (const step of all) {
    if (step === steps[next]) next++;
    else if (step.kind !== 'bytes') for (const { content } of step.writes) content.isRedrawn = true;
    if (trustsSubmits && step.kind === 'submit') (step as Submit).isReliedOn = true;
  }
  if (steps.some((step) => step instanceof Batch)) {
    const sorted = steps.flatMap((step) =>
      step instanceof Batch ? step.split().map((upload) => inPlaceOf(step, upload)) : step,
    );
    steps = stepsBehind(sorted, { isWanted, trustsSubmits });
  }
  let histories = historiesOf(steps);
  log.replace(steps);
  if (framesIn(steps, 'work') > MOST_FRAMES || roomInBudget(device.host) < 0) {
    steps = stepsBehind(cut(shadow, steps, histories), { isWanted });
    histories = historiesOf(steps);
    log.replace(steps);
  }
  log.compactedBytes = log.bytes;
  return histories;
}

import type { Cycle } from '../../lifecycle/cycle.ts';
import type { Failure } from '../../lifecycle/losses.ts';
import { dropCachedCopy } from '../../platform/scratch-canvas.ts';
import { tagOf } from '../../platform/values.ts';
import type { Histories } from '../content/compaction.ts';
import { witnessOf } from '../content/witness.ts';
import { KeptBuffer } from '../shadow/buffers.ts';
import { canvasesOf } from '../shadow/canvases.ts';
import { END } from '../shadow/content.ts';
import { Submit } from '../shadow/encoders.ts';
import { logOf } from '../shadow/log.ts';
import type { NativeDevice } from '../shadow/native-device.ts';
import type { Shadow } from '../shadow/shadow.ts';
import type { Step } from '../shadow/step.ts';
import { storedAt } from '../shadow/stored.ts';

const MAX_MESSAGE = 300;

/** Why an error of a new device ends the recovery, if it does. One that `mayBeThePages` may have come before too. */
export function failureOf(
  { lacks }: NativeDevice,
  error: GPUError | Error,
  mayBeThePages: boolean,
): Failure | undefined {
  const message = error.message.split('\n')[0].slice(0, MAX_MESSAGE);
  if (tagOf(error) === 'GPUOutOfMemoryError') return ['rebuildFailed', `The new GPU has no room: ${message}`];
  if (lacks.length) return ['weakerGpu', `The new GPU falls short in ${lacks.slice(0, 5).join(', ')}. ${message}`];
  return mayBeThePages ? undefined : ['rebuildFailed', `Work that had run was refused: ${message}`];
}

function redoStep(shadow: Shadow, step: Step, { lostAt }: Cycle): void {
  const { native } = shadow;
  if (!(step instanceof Submit)) step.redo(native, lostAt);
  else if ([...step.reads, ...step.writes].some(({ content }) => content.destroyedAt < step.serial)) step.ran = false;
  else native.queue.submit([...step.encode(native), witnessOf(shadow).mark(step)]);
}

/** A step throws if what it needs of the page's is gone, as a closed video frame is. */
function markMissing(step: Step): void {
  if (step instanceof Submit) step.ran = true;
  for (const each of [step, ...((step as Submit).works ?? [])]) each.damage = { state: 'missing' };
}

/** Runs the log on a new device. Objects are made as the steps need them, and the rest when the page next uses them. */
export async function redo(shadow: Shadow, histories: Histories, cycle: Cycle): Promise<Failure | undefined> {
  const { native } = shadow;
  const log = logOf(shadow);
  const failures: Promise<Failure | undefined>[] = [];
  const attempt = (work: () => void, mayBeThePages: boolean, threw?: () => void): void => {
    let failure: Failure | undefined;
    const error = shadow.attempt(() => {
      try {
        work();
      } catch (thrown) {
        threw?.();
        failure = failureOf(native, thrown as Error, !!threw);
      }
    });
    failures.push(error.then((raised) => failure ?? (raised && failureOf(native, raised, mayBeThePages))));
  };

  shadow.isRedoing = true;
  for (const canvas of canvasesOf(shadow)) {
    attempt(() => canvas.configure(), true);
    if (cycle.mayBeReal) attempt(() => dropCachedCopy(canvas.context.canvas), true);
  }
  for (const step of log.steps) {
    attempt(
      () => redoStep(shadow, step, cycle),
      step.kind !== 'work',
      () => markMissing(step),
    );
    // What only the redo needed goes as soon as it can, or memory would peak at all that the page ever had.
    for (const { content } of [...step.reads, ...step.writes]) {
      const stored = histories.get(content)?.last === step && storedAt(content.handle.deref());
      if (stored && (content.destroyedAt < END || (stored instanceof KeptBuffer && stored.isStaging))) stored.discard();
    }
  }
  shadow.isRedoing = false;
  log.replace(log.steps);

  const reliedOn = log.steps.filter((step) => step instanceof Submit && step.isReliedOn) as Submit[];
  await witnessOf(shadow).read();
  const failure = (await Promise.all(failures)).find(Boolean);
  if (failure || !reliedOn.some(({ ran }) => ran === false)) return failure;
  return [
    'contentLost',
    'The browser refused work of the outage, and the frames that it should have replaced are gone.',
  ];
}

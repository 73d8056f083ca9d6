import { Camera, illustrate, showSamePicture } from '../../diagnosis/camera.ts';
import { pageThrew, suspicionOf } from '../../diagnosis/exceptions.ts';
import { lastDraw } from '../../diagnosis/explanations.ts';
import { judged } from '../../diagnosis/verdicts.ts';
import { noteActivity } from '../../lifecycle/causes.ts';
import { frameEnded, tick } from '../../lifecycle/clock.ts';
import type { Cycle } from '../../lifecycle/cycle.ts';
import { created, resized } from '../../lifecycle/gpu.ts';
import { stateOn } from '../../lifecycle/hooks.ts';
import type { Feature } from '../../lifecycle/host.ts';
import { lossDelivered, lost, restored, revealing } from '../../lifecycle/losses.ts';
import { timing } from '../../platform/timing.ts';
import { calling, callingWhileLost, deadExtensionUse, staleUse, waited } from '../calls/hooks.ts';
import { drew, sampled } from '../content/inspection.ts';
import { lostEventOf } from '../recover/hand-over.ts';
import { reviewOf } from '../recover/review.ts';
import { drawingBufferOf } from '../shadow/picture.ts';
import { linked, type Program } from '../shadow/programs.ts';
import type { Resource } from '../shadow/resource.ts';
import type { Call } from '../track/call.ts';
import type { Context } from '../track/context.ts';
import type { WebGlHost } from '../track/host.ts';
import { Attempt, attemptOf, type Baseline, baselineOf, isDrawing, setAttempt } from './attempt.ts';
import { Stalls } from './blocking.ts';
import {
  checkCallWhileLost,
  checkCancelled,
  checkEviction,
  checkGpu,
  checkStaleUse,
  reportDeadExtension,
} from './mistakes.ts';
import { Usage, withdrawGpuOnlyContent } from './usage.ts';
import { endAttemptEarly, judgeIfDue, review } from './verdicts.ts';

/** After a verdict of `unknown`, the page is held against how it was before that loss for this long. */
const UNSETTLED_MS = 60_000;
/** Each of the first frames after a restore is reviewed, to time the first good one; later ones only between frames. */
const TIMED_FRAMES = 10;

const sizeOf = ({ canvas }: Context): string => `${canvas.width}x${canvas.height}`;

/** What diagnosis keeps of one context. */
class Notes {
  usage: Usage;
  /** Each has the frames between two losses. */
  camera = new Camera();
  earlierCamera = this.camera;
  readonly stalls = new Stalls();
  size: string;
  /** The last cycle that was left to the page. */
  last: { cycle: Cycle; baseline: Baseline } | undefined;

  constructor(context: Context) {
    this.usage = new Usage(context);
    this.size = sizeOf(context);
  }
}

const notesOf = stateOn((context: Context) => new Notes(context));

function noteLink(context: Context, program: Program): void {
  notesOf(context).usage.linked();
  const { label, id, stack } = program.summary();
  noteActivity(context, { kind: 'link', detail: `Linked ${label} ${id}.`, stack });
}

function noteResize(context: Context): void {
  const notes = notesOf(context);
  const size = sizeOf(context);
  if (size !== notes.size) noteActivity(context, { kind: 'resize', detail: `Resized from ${notes.size} to ${size}.` });
  notes.size = size;
}

function noteStale({ cycle, clock }: Context, old: Resource | string): void {
  attemptOf(cycle)?.stale.set(old, clock.frame);
}

function noteCall(context: Context, call: Call, args: unknown[]): void {
  const { cycle } = context;
  const attempt = attemptOf(cycle);
  if (!cycle || !attempt || context.phase === 'lost') return;
  suspicionOf(cycle).usedAt = timing.now();
  attempt.call(context, call, args);
}

function noteCallWhileLost(context: Context, call: Call, args: unknown[]): void {
  const { cycle } = context;
  const attempt = attemptOf(cycle);
  if (!cycle || !attempt) return;
  suspicionOf(cycle).usedAt = timing.now();
  checkCallWhileLost(context, cycle, attempt, call, args);
  attempt.builtWhileLost ||= call.role === 'create';
  if (attempt.drewWhileLost || !lostEventOf(cycle).arrived || !isDrawing(call)) return;
  attempt.drewWhileLost = true;
  // What looked like disposal is judged again.
  if (cycle.label.cause === 'deliberate') cycle.report = null;
}

function afterFrame(context: Context): void {
  const { camera, usage } = notesOf(context);
  const { cycle, clock, phase } = context;
  const { picture } = drawingBufferOf(context);
  usage.frameEnded();
  if (phase !== 'live' || picture?.writtenFrame !== clock.frame) return;
  const attempt = attemptOf(cycle);
  const awaited = attempt
    ? !cycle?.report || picture.streak < TIMED_FRAMES
    : !!cycle && !!reviewOf(cycle).watching && camera.frames < TIMED_FRAMES;
  camera.frameDrawn(context, usage, awaited);
  if (cycle && attempt && camera.frames <= TIMED_FRAMES && !cycle.goodAt)
    review(context, cycle, attempt, camera, usage);
}

function betweenFrames(context: Context, idle: boolean): void {
  const { camera, earlierCamera, usage, stalls } = notesOf(context);
  const { cycle } = context;
  stalls.report(context);
  if (context.phase === 'live') {
    camera.rest(context);
    usage.rest(idle);
  }
  if (!cycle) return;
  if (reviewOf(cycle).watching) reviewOf(cycle).looksAsBefore = showSamePicture(earlierCamera, camera);
  const attempt = attemptOf(cycle);
  if (attempt && judgeIfDue(context, cycle, attempt, camera, usage)) setAttempt(context, cycle, null);
}

function noteLoss(context: Context, cycle: Cycle, previous: Cycle | null): void {
  const notes = notesOf(context);
  const attempt = attemptOf(previous);
  if (previous && attempt) {
    endAttemptEarly(context, previous, attempt);
    setAttempt(context, previous, null);
  }
  notes.camera.noteLoss();
  notes.earlierCamera = notes.camera;
  notes.camera = new Camera();
  checkEviction(context, cycle);
}

function beginAttempt(context: Context, cycle: Cycle): void {
  const notes = notesOf(context);
  const { last } = notes;
  const verdict = last?.cycle.report?.verdict ?? 'unknown';
  // A page that is still broken is held against its last good picture, however old.
  const unsettled =
    last?.cycle.number === cycle.number - 1 &&
    last.baseline.camera.frames > 0 &&
    (verdict === 'unknown' ? cycle.lostAt - last.cycle.lostAt < UNSETTLED_MS : verdict !== 'recovered');
  const baseline = unsettled ? last.baseline : baselineOf(context, notes.earlierCamera, notes.usage);
  notes.last = { cycle, baseline };
  notes.earlierCamera = baseline.camera;
  notes.camera = new Camera();
  notes.usage = new Usage(context);
  setAttempt(context, cycle, new Attempt(context, baseline));
  cycle.goodAt = undefined;
  context.clock.wake();
}

function noteRestore(context: Context, cycle: Cycle): void {
  const { camera, usage } = notesOf(context);
  checkGpu(context, cycle);
  if (attemptOf(cycle)) {
    suspicionOf(cycle).usedAt = timing.now();
    context.clock.wake();
  } else if (drawingBufferOf(context).picture && !cycle.atLoss.animated) camera.frameDrawn(context, usage, true);
}

/** Judges a page's own recovery, takes thumbnails for every verdict, and finds the page's mistakes. */
export const diagnosis: Feature<WebGlHost> = (host) => {
  created.on(host, notesOf);
  linked.on(host, noteLink);
  resized.on(host, noteResize);

  calling.on(host, noteCall);
  callingWhileLost.on(host, noteCallWhileLost);
  waited.on(host, (context, call, ms) => notesOf(context).stalls.add(context, call, ms));
  drew.on(host, (context, program) => notesOf(context).usage.drew(program));
  sampled.on(host, (context, { entry }) => notesOf(context).usage.entries.add(entry));
  staleUse.on(host, (context, resource, call) => {
    if (resource.context === context && checkStaleUse(context, resource, call)) noteStale(context, resource);
  });
  deadExtensionUse.on(host, (context, extension, call) => {
    reportDeadExtension(context, extension, call);
    noteStale(context, extension);
  });
  lastDraw.doneBy(host, (context) => notesOf(context).usage.drawnAt);
  frameEnded.on(host, afterFrame);
  tick.on(host, betweenFrames);

  lost.on(host, noteLoss);
  revealing.on(host, beginAttempt);
  lossDelivered.on(host, checkCancelled);
  restored.on(host, noteRestore);
  pageThrew.on(host, (_, cycle) => {
    const attempt = attemptOf(cycle);
    if (attempt) attempt.threw = true;
  });
  judged.on(host, (context, _, report) => {
    const notes = notesOf(context);
    illustrate(context, report, notes.earlierCamera, notes.camera);
    if (report.verdict !== 'recovered') return;
    // Its objects are of no more use once nothing will be held against them.
    notes.last = undefined;
    if (report.recoveredBy === 'page') withdrawGpuOnlyContent(context);
  });
};

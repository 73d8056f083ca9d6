import type { Context } from '../context.ts';
import type { Observer } from '../host.ts';
import type { Cycle } from '../recovery/cycle.ts';
import type { Resource } from '../resources/resource.ts';
import { callerStack } from '../stack.ts';
import { Stalls } from './blocking.ts';
import { Camera, showSamePicture } from './camera.ts';
import { explainLoss, explainRestore, noteActivity } from './causes.ts';
import { noteSuspect } from './exceptions.ts';
import {
  checkCallWhileLost,
  checkCancelled,
  checkEviction,
  checkGpu,
  checkStaleUse,
  reportDeadExtension,
} from './mistakes.ts';
import { type Baseline, baselineOf, isDrawing, Trial } from './trial.ts';
import { Usage } from './usage.ts';
import { adjourn, illustrate, judge, review } from './verdicts.ts';

/** A page that is still broken from one loss is held against how it was before that one, for this long. */
const UNSETTLED_MS = 60_000;
/** Each of the first frames after a restore is reviewed, to time the first good one; later ones only between frames. */
const TIMED_FRAMES = 10;

/** What diagnosis keeps of one context. */
class Chart {
  usage: Usage;
  /** Each has the frames between two losses. */
  camera = new Camera();
  earlierCamera = this.camera;
  readonly stalls = new Stalls();
  size = '';
  /** The last cycle that was left to the page. */
  last: { cycle: Cycle; baseline: Baseline } | undefined;

  constructor(context: Context) {
    this.usage = new Usage(context);
  }
}

const charts = new WeakMap<Context, Chart>();
const chartOf = (context: Context): Chart => charts.get(context) as Chart;
const sizeOf = ({ canvas }: Context): string => `${canvas.width}x${canvas.height}`;

function noteStale({ cycle, clock }: Context, old: Resource | string): void {
  cycle?.trial?.stale.set(old, clock.frame);
}

/** Follows each context for the causes of its losses, the verdicts on its cycles, and the page's mistakes. */
export const diagnosis: Observer = {
  created(context) {
    charts.set(context, Object.assign(new Chart(context), { size: sizeOf(context) }));
    const contexts = context.host.contexts();
    const detail = `Another context was created, making ${contexts.length}.`;
    const stack = callerStack();
    for (const other of contexts) if (other !== context) noteActivity(other, { kind: 'contextCreated', detail, stack });
  },
  linked(context, program) {
    chartOf(context).usage.linked(context);
    const { label, id, stack } = program.summary();
    noteActivity(context, { kind: 'link', detail: `Linked ${label} ${id}.`, stack });
  },
  resized(context) {
    const chart = chartOf(context);
    const size = sizeOf(context);
    if (size !== chart.size)
      noteActivity(context, { kind: 'resize', detail: `Resized from ${chart.size} to ${size}.` });
    chart.size = size;
  },

  call(context, call, args) {
    const trial = context.cycle?.trial;
    if (!trial || context.phase === 'lost') return;
    noteSuspect(context);
    trial.call(context, call, args);
  },
  callWhileLost(context, call, args) {
    const { cycle } = context;
    if (!cycle?.trial) return;
    noteSuspect(context);
    checkCallWhileLost(context, cycle, cycle.trial, call, args);
    if (cycle.trial.drewWhileLost || !cycle.eventSeen || !isDrawing(call)) return;
    cycle.trial.drewWhileLost = true;
    // What looked like disposal is judged again.
    if (cycle.label.cause === 'deliberate') cycle.report = null;
  },
  waited: (context, call, ms) => chartOf(context).stalls.add(context, call, ms),
  drew: (context, program) => chartOf(context).usage.drew(context, program),
  sampled: (context, texture) => void chartOf(context).usage.entries.add(texture.entry),
  staleUse(context, resource, call) {
    if (checkStaleUse(context, resource, call)) noteStale(context, resource);
  },
  deadExtensionUse(context, extension, call) {
    reportDeadExtension(context, extension, call);
    noteStale(context, extension);
  },

  frameEnded(context) {
    const { camera, usage } = chartOf(context);
    const { cycle, clock, shadow, phase } = context;
    usage.frameEnded(context);
    if (phase !== 'live' || shadow.picture?.writtenFrame !== clock.frame) return;
    const trial = cycle?.trial;
    const awaited = trial
      ? !cycle.report || shadow.picture.streak < TIMED_FRAMES
      : !!cycle?.judging && camera.frames < TIMED_FRAMES;
    camera.frameDrawn(context, usage, awaited);
    if (trial && camera.frames <= TIMED_FRAMES && !cycle.goodAt) review(context, cycle, trial, camera, usage);
  },
  tick(context, idle) {
    const { camera, earlierCamera, usage, stalls } = chartOf(context);
    const { cycle } = context;
    stalls.report(context);
    if (context.phase === 'live') {
      camera.rest(context);
      usage.rest(context, idle);
    }
    if (cycle?.judging) cycle.looksAsBefore = showSamePicture(earlierCamera, camera);
    if (!cycle?.trial || !judge(context, cycle, cycle.trial, camera, usage)) return;
    cycle.trial = null;
    context.refreshFastPaths();
  },

  lost(context, cycle) {
    const chart = chartOf(context);
    const { last } = chart;
    if (last?.cycle.trial) {
      adjourn(context, last.cycle, last.cycle.trial);
      last.cycle.trial = null;
    }
    chart.earlierCamera = chart.camera;
    chart.camera = new Camera();
    explainLoss(context, cycle);
    checkEviction(context, cycle);
  },
  revealed(context, cycle) {
    const chart = chartOf(context);
    const { last } = chart;
    const unsettled =
      last?.cycle.number === cycle.number - 1 &&
      last.cycle.report?.verdict !== 'recovered' &&
      last.baseline.camera.frames > 0 &&
      cycle.lostAt - last.cycle.lostAt < UNSETTLED_MS;
    const baseline = unsettled ? last.baseline : baselineOf(context, chart.earlierCamera, chart.usage);
    chart.last = { cycle, baseline };
    chart.earlierCamera = baseline.camera;
    chart.camera = new Camera();
    chart.usage = new Usage(context);
    cycle.trial = new Trial(context, baseline);
    cycle.goodAt = undefined;
    context.clock.wake();
  },
  lossDelivered: checkCancelled,
  restored(context, cycle) {
    const { camera, usage } = chartOf(context);
    explainRestore(context, cycle);
    checkGpu(context, cycle);
    cycle.report = null;
    if (cycle.trial) {
      noteSuspect(context);
      context.clock.wake();
    } else if (context.shadow.picture && !cycle.animated) camera.frameDrawn(context, usage, true);
  },
  judged(context, cycle, report) {
    const { earlierCamera, camera } = chartOf(context);
    illustrate(cycle, report, earlierCamera, camera);
    // Its objects are of no more use once nothing will be held against them.
    if (report.verdict === 'recovered') chartOf(context).last = undefined;
  },
};

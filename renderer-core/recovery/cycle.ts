import type { Context } from '../context.ts';
import type { Trial } from '../diagnosis/trial.ts';
import { notify } from '../host.ts';
import type {
  Activity,
  Cause,
  GpuInfo,
  HandOverReason,
  RecoveredBy,
  ResourceReport,
  ResourceState,
  Stack,
  VerdictReport,
} from '../log/events.ts';
import { timing } from '../platform.ts';

export interface LossLabel {
  cause: Cause;
  certain: boolean;
  evidence: string[];
  stack?: Stack;
}

const MAX_LISTED = 200;
/** Drivers reset a GPU that has hung for 2 s or more, and we may not start waiting for it at once. */
const HANG_MS = 1500;
const STATES: ResourceState[] = ['exact', 'redrawn', 'stale', 'missing'];

export const rank = (state: ResourceState): number => STATES.indexOf(state);

interface Judging {
  since: number;
  /** The first frame that counts. */
  frame: number;
}

/** One loss of one context, and what came of it. Times are from `performance.now()`. */
export class Cycle {
  readonly lostAt = timing.now();
  readonly number: number;
  readonly gpuBefore: GpuInfo;
  /** The page was drawing frame after frame when it was lost. */
  readonly animated: boolean;
  /** The GPU had stopped answering for a good while before it. */
  readonly hung: boolean;
  preceding: Activity[] = [];
  /** Losses in a row that came before the recovery from the one before had held. */
  strikes = 0;

  /** For a simulated loss: when its restore is due, or null for never. */
  readonly plannedOutageMs: number | null | undefined;

  /** The browser's lost event has come. */
  eventSeen = false;
  /** The lost event that the page got. */
  event: Event | null = null;
  /** The page cancelled the event that it got. Undefined until it has had one. */
  cancelled: boolean | undefined;
  /** We hid it from the page at first. */
  wasHidden = false;
  handedOver: HandOverReason | null = null;
  /** We lost a live context in order to hand it over, so the restore is ours to ask for. */
  forced = false;
  /** The page lost it on purpose during our outage, and has asked for it back. */
  restoreAsked = false;
  /** We owe the page a lost event. */
  pendingEvent: (() => void) | null = null;
  /** The next lost event is our own doing, and not for the page. */
  swallowNext = false;

  restoredAt: number | undefined;
  recoveredBy: RecoveredBy | null = null;
  /** When the picture was first right again. */
  goodAt: number | undefined;
  /** A GL error in our rebuild, which leaves some part of it in doubt. */
  rebuildError: string | null = null;
  /** Set while we watch the page's first frames to see what our recovery was worth. */
  judging: Judging | null = null;
  /** The context's frame at the loss. */
  readonly frame: number;
  /** The page has gone on drawing since the loss, and since it last threw. */
  loopSeen = false;
  /** Uncaught exceptions while the loss was hidden. */
  exceptions = 0;
  /** The picture is what it was before the loss, as far as thumbnails can tell. */
  looksAsBefore = false;
  /** What a painting lost for good. It is no longer traced, but the cycle can never be called recovered. */
  accepted: string | null = null;
  /** How many more times a verdict short of `recovered` may be taken up again. */
  appeals = 3;
  /** Set from when the page sees the loss until its own recovery is settled. */
  trial: Trial | null = null;
  report: VerdictReport | null = null;
  /** Set by an observer that cannot add to the report at once. */
  reportReady: Promise<void> | undefined;

  constructor(
    context: Context,
    public label: LossLabel,
  ) {
    const { progress, shadow } = context;
    const { picture } = shadow;
    this.number = (context.cycle?.number ?? 0) + 1;
    this.gpuBefore = context.gpu;
    this.frame = context.clock.frame;
    this.plannedOutageMs = context.nextOutageMs;
    context.nextOutageMs = undefined;
    const pace = picture && picture.streak > 2 ? picture.gap : 0;
    const { stalledMs, frozenMs } = progress;
    this.hung = stalledMs >= HANG_MS && (frozenMs >= HANG_MS / 2 || progress.isUntried(shadow.program?.link));
    // A hung GPU holds the page's frames up.
    this.animated = !!picture?.perFrame && this.lostAt - picture.writtenAt - stalledMs < Math.max(500, pace * 3);
  }

  /** Only a real loss wipes other canvases. */
  get mayBeReal(): boolean {
    return !['simulated', 'deliberate', 'evicted'].includes(this.label.cause);
  }

  /** Begins judging, or begins again because the page has now used something that was lost. */
  reconsider({ clock }: Context): void {
    if (this.recoveredBy !== 'layer') return;
    this.judging ??= { since: timing.now(), frame: clock.frame };
    clock.wake();
  }

  /** The page threw while we were hiding the loss or judging our recovery. Its loop must show that it goes on. */
  noteException(context: Context): void {
    // A loop that throws in every frame must still get its verdict.
    if (++this.exceptions > 3 || this.recoveredBy !== 'layer') return;
    const { clock } = context;
    this.loopSeen = false;
    this.judging = { since: timing.now(), frame: clock.frame + Number(clock.inFrame) };
    clock.wake();
  }
}

export type Judgement = Pick<VerdictReport, 'verdict' | 'reason'> & Partial<VerdictReport>;

/** Counts resources by state, and lists the worst. */
export function tally(rows: ResourceReport[]): Pick<VerdictReport, 'counts' | 'resources'> {
  const counts = { exact: 0, redrawn: 0, stale: 0, missing: 0 };
  for (const { state } of rows) counts[state]++;
  return {
    counts,
    resources: rows.sort((a, b) => rank(b.state) - rank(a.state) || b.bytes - a.bytes).slice(0, MAX_LISTED),
  };
}

export function conclude(context: Context, cycle: Cycle, judgement: Judgement): void {
  const report: VerdictReport = {
    contextId: context.id,
    cycle: cycle.number,
    recoveredBy: cycle.recoveredBy,
    ...tally([]),
    ...judgement,
  };
  cycle.report = report;
  notify('judged', context, cycle, report);
  const emit = (): void => context.host.emit('verdict', report);
  if (cycle.reportReady) void cycle.reportReady.then(emit);
  else emit();
}

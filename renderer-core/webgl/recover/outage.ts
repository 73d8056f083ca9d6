import { flatsOf } from '../../flat/flats.ts';
import type { Cycle } from '../../lifecycle/cycle.ts';
import { type Failure, handOver, noticeLoss } from '../../lifecycle/losses.ts';
import type { GpuInfo } from '../../log/events.ts';
import { type Timer, timing } from '../../platform/timing.ts';
import { isAlive, type RawContext } from '../gl/driver.ts';
import { readGpuInfo } from '../gl/gpu-info.ts';
import { noteReplayed } from '../shadow/pending.ts';
import type { Context } from '../track/context.ts';
import { JournalCopies } from './journal-copies.ts';
import { rebuild } from './rebuild.ts';
import { restoreCompatibility } from './xr.ts';

/** Our own rebuild may be what kills them, and a browser blocks a site whose contexts keep dying. */
const MAX_DEAD_STAND_INS = 4;
/** A request that meets a GPU process as it dies is refused. The next one waits for the new process. */
const MAX_REFUSALS = 8;

/**
 * A loss that the page does not see. Its commands wait in the journal. When it needs an answer that only GL can
 * give, everything is rebuilt on a stand-in context, which serves until the page's own is back.
 */
export class Outage {
  journal: (() => void)[] = [];
  copies: JournalCopies;
  standIn: RawContext | null = null;
  standInsMade = 0;
  rebuilds = 0;
  private announceEnd = (): void => {};
  /** Resolves once the context has been rebuilt or handed over. */
  readonly over = new Promise<void>((resolve) => {
    this.announceEnd = resolve;
  });
  private deadline: Timer | undefined;

  constructor(
    private readonly context: Context,
    readonly cycle: Cycle,
  ) {
    this.copies = new JournalCopies(flatsOf(context.host));
    this.restartDeadline();
  }

  restartDeadline(): void {
    const { context } = this;
    const { restoreDeadlineMs } = context.host.settings;
    timing.clearTimeout(this.deadline);
    // A phone restores a background tab only when it is shown again, and until then nobody is waiting.
    const wasHidden = context.host.isHidden();
    this.deadline = timing.setTimeout(() => {
      if (wasHidden || context.host.isHidden()) this.restartDeadline();
      else {
        const late = this.cycle.atLoss.plannedOutageMs === undefined ? 'The browser' : 'The simulated fault';
        handOver(context, 'noRestore', `${late} did not restore the context within ${restoreDeadlineMs} ms.`);
      }
    }, restoreDeadlineMs);
  }

  dropStandIn(): void {
    if (!this.standIn) return;
    this.context.discard(this.standIn);
    this.standIn = null;
    this.context.gl = this.context.home;
  }

  end(): void {
    timing.clearTimeout(this.deadline);
    this.dropStandIn();
    outages.delete(this.context);
    this.announceEnd();
    timing.queueMicrotask(() => restoreCompatibility(this.context));
  }

  /** Runs the journal. What another loss interrupts goes into that outage's journal. */
  replay(): void {
    const { context } = this;
    this.copies = new JournalCopies(flatsOf(context.host));
    for (const step of this.journal.splice(0)) {
      if (context.phase !== 'waiting' && context.gl.isContextLost()) noticeLoss(context);
      if (context.phase === 'lost') return;
      try {
        if (context.phase === 'waiting') outageOf(context)?.journal.push(step);
        else step();
      } catch (error) {
        context.fault(error);
      }
    }
    if (context.phase !== 'waiting') noteReplayed(context);
    context.clock.wake();
  }
}

const outages = new WeakMap<Context, Outage>();

export const outageOf = (context: Context): Outage | undefined => outages.get(context);

export function startOutage(context: Context, cycle: Cycle): void {
  outages.set(context, new Outage(context, cycle));
}

export function followCanvasSize(context: Context): void {
  const { canvas } = context;
  const own = outageOf(context)?.standIn?.canvas;
  if (own && own.width !== canvas.width) own.width = canvas.width;
  if (own && own.height !== canvas.height) own.height = canvas.height;
}

/** A rebuild that throws is a failed rebuild, never an exception in the page. */
export function tryRebuild(context: Context, ...rest: [Cycle, GpuInfo, onDemand: boolean]): Failure | null {
  try {
    return rebuild(context, ...rest);
  } catch (error) {
    return ['rebuildFailed', `The rebuild threw: ${error}`];
  }
}

function makeStandIn(context: Context, outage: Outage): RawContext | null {
  if (outage.standInsMade++ >= MAX_DEAD_STAND_INS) return null;
  for (let refusals = 0; refusals < MAX_REFUSALS; refusals++) {
    const standIn = context.host.createStandIn(context);
    if (standIn) return standIn;
  }
  return null;
}

/** Returns whether the stand-in now serves. If not, the context has been handed over. */
export function moveToStandIn(context: Context, method: string): boolean {
  const outage = outageOf(context);
  while (outage && context.phase === 'waiting') {
    const standIn = makeStandIn(context, outage);
    if (!standIn) {
      handOver(context, 'unanswerableQuery', `${method} needed a working context, and no second one could be had.`);
      break;
    }
    outage.standIn = standIn;
    context.useDriver(standIn);
    const gpu = readGpuInfo(standIn, context.gl);
    const failure = tryRebuild(context, outage.cycle, gpu, true);
    if (!isAlive(context.gl)) outage.dropStandIn();
    else if (failure) handOver(context, ...failure);
    else {
      // Its limits decide which of the page's calls GL accepts from now on.
      context.hardware = gpu;
      context.enter('standIn');
      outage.replay();
    }
  }
  return context.phase === 'standIn';
}

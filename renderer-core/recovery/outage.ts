import type { Call } from '../calls/call.ts';
import { route } from '../calls/dispatch.ts';
import { forgetPicture, wipe, wipeBeforeNextFrame } from '../content/picture.ts';
import type { Context } from '../context.ts';
import { isAlive, type RawContext } from '../gl/driver.ts';
import { readGpuInfo } from '../gl/gpu-info.ts';
import { type Timer, timing } from '../platform.ts';
import { restoreCompatibility } from '../resources/xr.ts';
import type { Cycle } from './cycle.ts';
import { handOver } from './hand-over.ts';
import { noteJournaled, noteReplayed } from './journal.ts';
import { JournalCopies } from './journal-copies.ts';
import { noticeLoss } from './lifecycle.ts';
import { type Failure, rebuild } from './rebuild.ts';
import { usedRanges } from './used-ranges.ts';

/** A fuller journal moves to the stand-in. */
const MAX_STEPS = 100_000;
const MAX_BYTES = 64 * 2 ** 20;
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
    this.copies = new JournalCopies(context.host.flats);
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
      else handOver(context, 'noRestore', `The browser did not restore the context within ${restoreDeadlineMs} ms.`);
    }, restoreDeadlineMs);
  }

  loseStandIn(): void {
    const { context, standIn } = this;
    const extension = standIn && context.bindNatives(standIn).getExtension('WEBGL_lose_context');
    if (extension) context.bindNatives(extension).loseContext();
  }

  dropStandIn(): void {
    if (!this.standIn) return;
    this.loseStandIn();
    this.standIn = null;
    this.context.gl = this.context.home;
  }

  end(): void {
    timing.clearTimeout(this.deadline);
    this.dropStandIn();
    this.context.outage = null;
    this.context.host.outageChanged();
    this.announceEnd();
    timing.queueMicrotask(() => restoreCompatibility(this.context));
  }

  /** Runs the journal. What another loss interrupts goes into that outage's journal. */
  replay(): void {
    const { context } = this;
    this.copies = new JournalCopies(context.host.flats);
    for (const step of this.journal.splice(0)) {
      if (context.phase !== 'waiting' && context.gl.isContextLost()) noticeLoss(context);
      if (context.phase === 'lost') return;
      try {
        if (context.phase === 'waiting') context.outage?.journal.push(step);
        else step();
      } catch (error) {
        context.fault(error);
      }
    }
    if (context.phase !== 'waiting') noteReplayed(context);
    context.clock.wake();
  }
}

export function journalFrameEnd(context: Context): void {
  context.outage?.journal.push(() => {
    const drew = context.shadow.picture?.writtenFrame === context.clock.frame;
    context.clock.endFrame();
    if (drew) wipeBeforeNextFrame(context);
  });
}

/** The page set the canvas's size to what it was. Browsers differ on whether that blanks it, so we look again. */
export function noteSameSize(context: Context): void {
  if (context.phase === 'live' && context.attributes.preserveDrawingBuffer)
    context.shadow.picture?.noteGpuWrite(false, false);
}

/** The page changed the canvas's size or took its pixels, which blanks it. */
export function noteBlanked(context: Context): void {
  // In an outage, what gets blanked is the page's lost canvas and not the buffer that will be drawn to.
  const hidden = !!context.outage;
  const blank = (): void => {
    const { shadow, canvas, gl } = context;
    // A drawing buffer that was given a size of its own follows the canvas again.
    const storage = shadow.canvasSettings.get('drawingBufferStorage');
    storage?.splice(1, 2, canvas.width, canvas.height);
    if (storage && hidden) gl.drawingBufferStorage(...storage);
    forgetPicture(context);
    shadow.wipePending = false;
    if (hidden) wipe(context);
  };
  if (context.phase === 'waiting') context.outage?.journal.push(blank);
  else blank();
}

export function followCanvasSize({ outage, canvas }: Context): void {
  const own = outage?.standIn?.canvas;
  if (own && own.width !== canvas.width) own.width = canvas.width;
  if (own && own.height !== canvas.height) own.height = canvas.height;
}

/** A rebuild that throws is a failed rebuild, never an exception in the page. */
export function tryRebuild(context: Context, ...rest: [Cycle, Parameters<typeof rebuild>[2], boolean]): Failure | null {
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
  const { outage } = context;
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
      context.gpu = gpu;
      context.enter('standIn');
      outage.replay();
    }
  }
  return context.phase === 'standIn';
}

export function callWhileWaiting(context: Context, call: Call, args: unknown[]): unknown {
  const outage = context.outage as Outage;
  const run = (list: unknown[]): unknown =>
    call.command && call.run ? call.run(context, call, list) : route(context, call, list);
  // A lost context throws what the call would have thrown and does nothing else, except that it keeps a property.
  const tried = !call.run && (call.command || call.whileWaiting) && !call.name.startsWith('set ');
  if (tried) context.home[call.name]?.(...args);
  if (call.command) {
    const { copies, journal } = outage;
    const kept = journal.length < MAX_STEPS && copies.take(usedRanges(context, call.name, args), MAX_BYTES);
    if (kept) {
      noteJournaled(context, call, args);
      return void journal.push(() => run(copies.unpack(kept)));
    }
  } else {
    const answer = call.whileWaiting?.(context, ...args);
    if (answer !== undefined) return answer;
  }
  moveToStandIn(context, call.name);
  return run(args);
}

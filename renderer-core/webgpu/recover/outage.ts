import { LATE_RECOVERY_MS } from '../../diagnosis/verdicts.ts';
import type { Cycle } from '../../lifecycle/cycle.ts';
import { type Failure, handOver, noteRestored } from '../../lifecycle/losses.ts';
import { pretend } from '../../platform/pretend.ts';
import { timing } from '../../platform/timing.ts';
import { compact } from '../content/compaction.ts';
import { noteCrash } from '../content/showings.ts';
import { logOf } from '../shadow/log.ts';
import { directly, type NativeDevice } from '../shadow/native-device.ts';
import { scopesOf } from '../shadow/scopes.ts';
import type { Shadow } from '../shadow/shadow.ts';
import { redo } from './redo.ts';
import { requestReplacement } from './replacement.ts';

// A lost device takes every call in silence, so in an outage the page's calls are kept just as they always are.

const RETRY_MS = 100;

/** The page listens on its own device. */
function forwardErrors({ handle }: Shadow, { raw }: NativeDevice): void {
  raw.addEventListener('uncapturederror', (event) => {
    const forwarded = new GPUUncapturedErrorEvent(event.type, { error: event.error, cancelable: event.cancelable });
    if (!handle.dispatchEvent(forwarded)) event.preventDefault();
  });
}

async function check(shadow: Shadow, native: NativeDevice, redone: Promise<Failure | undefined>): Promise<boolean> {
  const finished = native.queue.onSubmittedWorkDone().catch(() => {});
  const failure = await redone.catch((error): Failure => ['rebuildFailed', `The layer failed: ${error}`]);
  await finished;
  if (!(await native.survives()) || shadow.isOver) return false;
  if (failure) handOver(shadow.device, ...failure);
  shadow.device.clock.wake();
  return !failure;
}

function rebuild(shadow: Shadow, cycle: Cycle, native: NativeDevice, adapter: GPUAdapter): void {
  const { device, native: dead } = shadow;
  const at = timing.now();
  const histories = compact(shadow);
  shadow.native = native;
  shadow.nextEpoch();
  directly(() => {
    device.runOn(native.raw, adapter);
    forwardErrors(shadow, native);
    native.isSound = check(shadow, native, redo(shadow, histories, cycle));
    for (const { filter } of scopesOf(shadow)) native.raw.pushErrorScope(filter);
  });
  noteRestored(device, cycle, at);
  dead.succeeded.resolve();
}

/** Asks for a new device until one comes. While the browser is still answering, the page could do no better. */
export async function awaitDevice(shadow: Shadow, cycle: Cycle): Promise<void> {
  const { device } = shadow;
  shadow.native.lostAt = cycle.lostAt;
  if (cycle.mayBeReal) noteCrash(shadow);
  const waitMs = (cycle.atLoss.plannedOutageMs ?? 0) + device.host.settings.restoreDeadlineMs;
  const isAwaited = (): boolean => device.cycle === cycle && device.inOutage;
  const giveUp = (): void => {
    if (isAwaited())
      handOver(device, 'noRestore', `No new device came in ${Math.round(timing.now() - cycle.lostAt)} ms.`);
  };
  const timer = timing.setTimeout(giveUp, Math.min(waitMs + LATE_RECOVERY_MS, 2 ** 31 - 1));
  do {
    const [native, adapter] = (await requestReplacement(shadow).catch(() => {})) ?? [];
    if (!isAwaited()) native?.raw.destroy();
    else if (native && adapter) rebuild(shadow, cycle, native, adapter);
    else if (timing.now() - cycle.lostAt >= waitMs) giveUp();
    else await new Promise<void>((resolve) => timing.setTimeout(resolve, RETRY_MS));
  } while (isAwaited());
  timing.clearTimeout(timer);
}

/** The page now gets the loss, and our device goes. */
export function tellPage(shadow: Shadow, { label, wasHidden }: Cycle): void {
  const { device, native, lost } = shadow;
  const { lossInfo } = device;
  shadow.isOver = true;
  logOf(shadow).replace([]);
  native.whenUnmapped?.();
  directly(() => {
    if (native.raw !== shadow.handle) native.raw.destroy();
    if (label.cause !== 'deliberate') lost.resolve(lossInfo as GPUDeviceLostInfo);
    else {
      void native.raw.lost.then((info) => {
        if (wasHidden) pretend(info, { reason: 'destroyed' });
        lost.resolve(info);
      });
    }
  });
  native.succeeded.resolve();
}

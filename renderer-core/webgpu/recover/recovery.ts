import { pageThrew } from '../../diagnosis/exceptions.ts';
import { tick } from '../../lifecycle/clock.ts';
import { created } from '../../lifecycle/gpu.ts';
import { stateOn } from '../../lifecycle/hooks.ts';
import type { Feature } from '../../lifecycle/host.ts';
import { beginOutage, handOver, lost, restored, showLoss } from '../../lifecycle/losses.ts';
import { hasRelapsed, RELAPSED } from '../../lifecycle/strikes.ts';
import { outsideZones, timing } from '../../platform/timing.ts';
import { tagOf } from '../../platform/values.ts';
import { hasGrown } from '../content/budget.ts';
import { checkpoint } from '../content/checkpoints.ts';
import { compact } from '../content/compaction.ts';
import { witnessed, witnessOf } from '../content/witness.ts';
import { KeptRoot } from '../shadow/kept.ts';
import { nativeErred, protectionOf, Shadow, withShadow } from '../shadow/shadow.ts';
import type { Device } from '../track/device.ts';
import { errorSeen } from '../track/errors.ts';
import type { WebGpuHost } from '../track/host.ts';
import { hasHung } from '../track/tracking.ts';
import { awaitDevice, tellPage } from './outage.ts';
import { failureOf } from './redo.ts';
import { beginReview, countStrikes, noteException, noteFinished, reviewIfDue } from './review.ts';

/** Drivers reset a GPU that has been busy with one job for two seconds. */
const HUNG_MS = 1500;
/** While the page works, its log is looked after this often. */
const UPKEEP_MS = 200;

const notesOf = stateOn((_: Shadow) => ({ upkeepAt: 0, hadErrors: false }));

function protect(device: Device): void {
  if (!device.protecting) return;
  const shadow = new Shadow(device, device.raw);
  new KeptRoot(shadow, device.raw, 'raw');
  new KeptRoot(shadow, device.queue, 'queue');
  protectionOf(device).shadow = shadow;
  // Made now, since a witness that memory had no room for would void the page's submits.
  witnessOf(shadow);
}

function keepUp(shadow: Shadow): void {
  const { device } = shadow;
  if (!shadow.keeps) return;
  try {
    notesOf(shadow).upkeepAt = timing.now();
    const histories = compact(shadow);
    if (device.phase === 'live' && checkpoint(shadow, histories)) device.clock.wake();
  } catch (error) {
    device.fault(error);
  }
  reviewIfDue(shadow);
}

/** The log is shortest just after the witness has spoken, so that is when it is looked after. */
function onTick(shadow: Shadow): void {
  const { device } = shadow;
  const witness = witnessOf(shadow);
  const isJudging = device.cycle?.recoveredBy === 'layer' && !device.cycle.report;
  const isDue = isJudging || hasGrown(shadow) || timing.now() - notesOf(shadow).upkeepAt >= UPKEEP_MS;
  // A page that keeps the GPU busy always has news, and its uploads must be folded all the same.
  if (!isDue) device.clock.wake();
  else if (device.phase === 'live' && witness.hasNews && !witness.isReading) void witness.read();
  else keepUp(shadow);
}

/** On a weaker GPU, an error that the page never had shows that it has used what is lacking. */
function checkError(shadow: Shadow, error: GPUError): void {
  const { native, device } = shadow;
  const notes = notesOf(shadow);
  if (!native.lacks.length) notes.hadErrors = true;
  else if (!notes.hadErrors && tagOf(error) !== 'GPUOutOfMemoryError') {
    const failure = failureOf(native, error, true);
    if (failure) handOver(device, ...failure);
  }
}

/** Hides a device's loss from the page, and rebuilds what it had on a new one. */
export const recovery: Feature<WebGpuHost> = (host) => {
  created.on(host, protect);
  restored.on(host, (device, cycle) => (cycle.isHidden ? withShadow(beginReview)(device, cycle) : protect(device)));
  tick.on(host, withShadow(onTick));
  witnessed.on(
    host,
    withShadow((shadow, submits) => {
      noteFinished(shadow, submits);
      keepUp(shadow);
      if (witnessOf(shadow).hasNews) shadow.device.clock.wake();
    }),
  );
  lost.on(host, withShadow(countStrikes));
  pageThrew.on(host, withShadow(noteException));
  errorSeen.on(host, withShadow(checkError));
  nativeErred.on(
    host,
    withShadow(({ native, device }, error) => {
      const failure = failureOf(native, error, true);
      if (failure) handOver(device, ...failure);
    }),
  );
  hasHung.doneBy(host, (device) => {
    const { shadow } = protectionOf(device);
    return !!shadow && witnessOf(shadow).stalledMs > HUNG_MS;
  });
  beginOutage.doneBy(host, (device, cycle) => {
    const { shadow } = protectionOf(device);
    if (!shadow) return ['installedLate', 'This device is older than the recovery.'];
    if (hasRelapsed(cycle)) return ['repeatedLoss', RELAPSED];
    outsideZones(() =>
      awaitDevice(shadow, cycle).catch((error) => handOver(device, 'rebuildFailed', `The layer failed: ${error}`)),
    );
  });
  showLoss.doneBy(host, withShadow(tellPage));
};

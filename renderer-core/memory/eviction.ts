import { reportFinding } from '../diagnosis/findings.ts';
import type { Gpu } from '../lifecycle/gpu.ts';
import { Job } from '../lifecycle/hooks.ts';
import { timing } from '../platform/timing.ts';
import { type LedgerEntry, ledgerOf } from './ledger.ts';
import { megabytes, memoryOf } from './state.ts';

// Which textures leave the GPU when memory is short. They come back from our copies on their next use.

/** Releasing a little more than is needed keeps the search for idle textures rare. */
const HEADROOM = 1 / 16;
const TIGHT_HEADROOM = 1 / 64;
const TRIM_EVERY_MS = 250;
const MAX_CHURN_FRAMES = 3;
const STRAIN_MS = 2000;

export interface Evictable {
  readonly entry: LedgerEntry;
  /** The last frame that bound it. */
  readonly usedFrame: number;
  /** The frame that gave it its first storage, unless it then drew with it. */
  readonly loadFrame: number;
}

/** Those that no draw can reach without a call that would bring them back first. */
export const listEvictable = new Job<Gpu, [], Evictable[]>();
/** Frees its storage if we hold all of it, and says whether it did. If urgent, it may stall for a readback first. */
export const evict = new Job<Gpu, [Evictable, urgent: boolean], boolean>();

/** A bind that only served to load the texture is no use of it. */
const lastUse = ({ usedFrame, loadFrame }: Evictable): number => (usedFrame === loadFrame ? -1 : usedFrame);

const unusedSince = (gpu: Gpu, frame: number): Evictable[] =>
  (listEvictable.run(gpu) ?? []).filter((texture) => lastUse(texture) < frame);

/** Releases textures last used before `frame`, the oldest first, until at most `target` bytes are resident. */
function releaseDownTo(gpu: Gpu, target: number, frame: number, urgent = false): void {
  const { clock } = gpu;
  const memory = memoryOf(gpu);
  if (!gpu.protecting || ledgerOf(gpu).resident <= target) return;
  const { churn } = memory;
  for (const texture of unusedSince(gpu, frame).sort((a, b) => a.usedFrame - b.usedFrame)) {
    if (ledgerOf(gpu).resident <= target) return;
    if (!texture.entry.resident || !evict.run(gpu, texture, urgent)) continue;
    const wasInUse = lastUse(texture) === clock.frame && memory.drawFrames[0] === clock.frame;
    if (!wasInUse || churn.frame === clock.frame) continue;
    churn.frames = timing.date() - churn.at < STRAIN_MS ? churn.frames + 1 : 1;
    churn.frame = clock.frame;
    churn.at = timing.date();
  }
}

const limitOf = (gpu: Gpu): number => Math.min(gpu.host.settings.criticalThreshold, memoryOf(gpu).ceiling);

/** Releases what recent frames did not use, so that `growth` more stays within the limit. */
export function releaseIdle(gpu: Gpu, growth: number, limit = limitOf(gpu)): void {
  const memory = memoryOf(gpu);
  if (ledgerOf(gpu).resident + growth <= limit) return;
  releaseDownTo(gpu, limit * (1 - HEADROOM) - growth, memory.drawFrames[2]);
  memory.trimmedTo = ledgerOf(gpu).resident;
}

/** Before an allocation. A search that found too little is not repeated until there is noticeably more. */
export function prepareFor(gpu: Gpu, growth: number): void {
  const memory = memoryOf(gpu);
  const limit = limitOf(gpu);
  if (memory.trimmedTo <= limit || ledgerOf(gpu).resident + growth > memory.trimmedTo * (1 + HEADROOM))
    releaseIdle(gpu, growth);
}

/**
 * For an allocation that will fail otherwise: recent textures go too. Once frames keep releasing what they use
 * themselves, or that has not helped, what they use stays. `spared` is the first frame whose textures then do.
 */
export function forceRoom(gpu: Gpu, growth: number, spared: number): void {
  const { clock } = gpu;
  const memory = memoryOf(gpu);
  const { churn, failedAt, ceiling } = memory;
  const churning = churn.frames >= MAX_CHURN_FRAMES && churn.frame !== clock.frame;
  const strained = timing.date() - Math.max(failedAt, churning ? churn.at : 0) < STRAIN_MS;
  releaseIdle(gpu, growth, ceiling);
  for (const frame of [memory.drawFrames[2], strained ? spared : clock.frame + 1]) {
    if (ledgerOf(gpu).resident + growth > ceiling)
      releaseDownTo(gpu, ceiling * (1 - TIGHT_HEADROOM) - growth, frame, true);
  }
}

export function reportWorkingSet(gpu: Gpu, needed: number, limit: string): void {
  if (memoryOf(gpu).workingSetReported) return;
  memoryOf(gpu).workingSetReported = true;
  reportFinding(gpu, 'workingSetTooLarge', '', {
    detail: `At least ${megabytes(needed)} is in use or cannot be released, which is more than ${limit}.`,
  });
}

/** Between frames. */
export function trim(gpu: Gpu, idle: boolean): void {
  const { host } = gpu;
  const memory = memoryOf(gpu);
  const { drawFrames } = memory;
  // At rest, only the picture on show is recent.
  if (idle) drawFrames.fill(drawFrames[0]);
  const ledger = ledgerOf(gpu);
  if (ledger.resident <= limitOf(gpu)) memory.trimmedTo = 0;
  else if (idle || timing.date() - memory.trimmedAt >= TRIM_EVERY_MS) {
    memory.trimmedAt = timing.date();
    releaseIdle(gpu, 0);
    const { criticalThreshold } = host.settings;
    if (memory.workingSetReported || ledger.resident <= criticalThreshold) return;
    const needed = unusedSince(gpu, drawFrames[0]).reduce((sum, { entry }) => sum - entry.resident, ledger.resident);
    if (needed > criticalThreshold) reportWorkingSet(gpu, needed, `the threshold of ${megabytes(criticalThreshold)}`);
  }
}

import type { Gpu } from '../lifecycle/gpu.ts';
import { stateOn } from '../lifecycle/hooks.ts';
import type { LedgerEntry } from './ledger.ts';

export const UNLIMITED = Number.POSITIVE_INFINITY;
/** Allocations this close together are one burst of growth. */
export const BURST_MS = 2000;

/** With no culprit known, this share of what was asked for is taken to fit. */
export const ASSUMED_TO_FIT = 0.9;

export const megabytes = (bytes: number): string => `${+(bytes / 2 ** 20).toFixed(1)} MB`;

/** What a context has learnt about the GPU's room, and what it has asked of it lately. Times are from `Date.now()`. */
class MemoryState {
  /** Resident bytes above which an allocation has failed. It rises again when more turns out to fit. */
  ceiling = UNLIMITED;
  /** An allocation that stays within this many bytes is not checked at once. None is, until memory has run out. */
  checkedBytes = UNLIMITED;
  /** The ceiling is more than a guess, so that even recent textures go rather than have an allocation fail. */
  firm = false;
  failedAt = 0;
  /** Losses that came although the ceiling was known, because no room could be made. */
  overruns = 0;
  /** The bytes that the driver is being asked for just now. */
  requested = 0;
  /** The driver's last refusal came from the simulated budget. */
  simulated = false;
  /** Resources that lack some of the storage that the shadow has for them. */
  readonly starved = new Set<LedgerEntry>();

  /** Numbers the allocations. Those up to `confirmed` were followed by an empty error queue. */
  allocations = 0;
  confirmed = 0;
  grewAt = 0;
  lastGrowth = 0;
  residentBeforeBurst = 0;

  /** The last three frames that drew, the latest first. */
  readonly drawFrames = [0, 0, 0];
  /** The last frame that gave a texture its first storage. */
  loadFrame = 0;
  /** What the last search for idle textures left resident. */
  trimmedTo = 0;
  trimmedAt = 0;
  /** Frames in a row that had to release a texture which they had used themselves. */
  readonly churn = { frames: 0, frame: 0, at: 0 };
  /** Released since the last report. */
  readonly released = { textures: 0, bytes: 0 };
  workingSetReported = false;
  /** A rebuild makes only the textures that are in use, and the rest on their next use. */
  rebuildOnDemand = false;
  /** Something has been allocated since the driver was last asked for its errors. */
  unchecked = false;
}

export const memoryOf = stateOn((_: Gpu) => new MemoryState());

/** For the first draw of a frame. */
export function countDrawFrame({ drawFrames }: MemoryState, frame: number): void {
  if (drawFrames[0] === frame) return;
  drawFrames.copyWithin(1, 0);
  drawFrames[0] = frame;
}

/** Back to knowing nothing of the GPU's room. */
export function forgetLimits(memory: MemoryState, checkedBytes: number): void {
  memory.ceiling = UNLIMITED;
  memory.checkedBytes = checkedBytes;
  memory.firm = memory.workingSetReported = false;
  memory.failedAt = memory.overruns = 0;
}

/** `resident` bytes fitted, and `growth` more did not. One huge request says little of where the limit is. */
export function noteFailure(memory: MemoryState, resident: number, growth: number, firm: boolean): void {
  memory.firm ||= firm;
  memory.ceiling = Math.min(memory.ceiling, Math.max(resident, (resident + growth) / 2));
  memory.checkedBytes = 0;
  memory.trimmedTo = 0;
}

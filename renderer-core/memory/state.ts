import type { Context } from '../context.ts';
import { timing } from '../platform.ts';
import type { LedgerEntry } from '../resources/resource.ts';

export const UNLIMITED = Number.POSITIVE_INFINITY;
/** Allocations this close together are one burst of growth. */
export const BURST_MS = 2000;

export const megabytes = (bytes: number): string => `${+(bytes / 2 ** 20).toFixed(1)} MB`;

/** What a context has learnt about the GPU's room, and what it has asked of it lately. Times are from `Date.now()`. */
export class MemoryState {
  /** Resident bytes above which an allocation has failed. It rises again when more turns out to fit. */
  ceiling = UNLIMITED;
  /** Growth up to here is not checked at once. Nothing is, until memory has run out. */
  proven = UNLIMITED;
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

  /** Back to knowing nothing of the GPU's room. */
  forgetLimits(proven: number): void {
    this.ceiling = UNLIMITED;
    this.proven = proven;
    this.firm = this.workingSetReported = false;
    this.failedAt = this.overruns = 0;
  }

  /** `resident` bytes fitted, and `growth` more did not. One huge request says little of where the limit is. */
  noteFailure(resident: number, growth: number, firm: boolean): void {
    this.firm ||= firm;
    this.ceiling = Math.min(this.ceiling, Math.max(resident, (resident + growth) / 2));
    this.proven = 0;
    this.trimmedTo = 0;
  }
}

export function setResident({ shadow }: Context, entry: LedgerEntry, bytes: number): void {
  shadow.resident += bytes - entry.resident;
  entry.resident = bytes;
}

/** The driver was asked for an entry's storage, and is taken to have given it. */
export function noteAllocation(context: Context, entry: LedgerEntry): void {
  const { memory, shadow } = context;
  const growth = entry.bytes - entry.resident;
  entry.allocation = ++memory.allocations;
  if (growth > 0) {
    const now = timing.date();
    if (now - memory.grewAt > BURST_MS) memory.residentBeforeBurst = shadow.resident;
    entry.growth = Math.min(entry.bytes, growth + (now - entry.grewAt > BURST_MS ? 0 : entry.growth));
    entry.grewAt = memory.grewAt = now;
    memory.lastGrowth = growth;
  }
  setResident(context, entry, entry.bytes);
}

/** For the first draw of a frame, and the first after an upload. */
export function noteDrawFrame({ memory, clock, shadow }: Context): void {
  const { drawFrames } = memory;
  if (drawFrames[0] !== clock.frame) drawFrames.copyWithin(1, 0)[0] = clock.frame;
  if (memory.loadFrame === clock.frame) for (const texture of shadow.textures) if (texture) texture.loadFrame = 0;
}

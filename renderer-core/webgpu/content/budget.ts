import { roomInBudget } from '../../memory/copy-budget.ts';
import type { Access } from '../shadow/content.ts';
import { logOf } from '../shadow/log.ts';
import type { Shadow } from '../shadow/shadow.ts';
import type { Step } from '../shadow/step.ts';
import { compact } from './compaction.ts';
import { Gap, noteOverBudget } from './gaps.ts';

// Holds the log to the budget for copies.

/** Whether this many more bytes fit the budget. Ask before taking them. */
export function hasRoom(shadow: Shadow, bytes: number): boolean {
  const log = logOf(shadow);
  if (bytes <= log.room) return true;
  log.account();
  const room = roomInBudget(shadow.device.host);
  // Other devices share the budget, so one takes only a part of it unasked.
  log.room = room / 4;
  return bytes <= room;
}

/** Whether the log has taken much of the budget since its last compaction. */
export function hasGrown(shadow: Shadow): boolean {
  const { bytes, compactedBytes } = logOf(shadow);
  return bytes - compactedBytes > shadow.device.host.settings.copyBudget / 16;
}

/** As `hasRoom`, after making room if one long task has filled the log. */
export function fits(shadow: Shadow, bytes: number): boolean {
  if (hasRoom(shadow, bytes)) return true;
  if (!hasGrown(shadow)) return false;
  compact(shadow);
  return hasRoom(shadow, bytes);
}

/** Keeps the step that `make` gives if there is room for it, and else notes that the write is not kept. */
export function keepIfItFits(shadow: Shadow, bytes: number, access: Access, make: () => Step): void {
  const isKept = fits(shadow, bytes);
  logOf(shadow).add(isKept ? make() : new Gap(access, 'missing'));
  if (!isKept) noteOverBudget(shadow, access.content);
}

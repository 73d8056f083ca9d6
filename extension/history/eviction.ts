import type { HistoryLimits, Quota } from '../limits.ts';
import type { SessionInfo } from '../panel-client.ts';

type Entry = Pick<SessionInfo, 'id' | 'site' | 'bytes' | 'updatedAt'>;

/** The sessions to delete to make room for `growing`: the oldest of its own site first, then the oldest of any. */
export function sessionsToEvict(sessions: Entry[], growing: Entry, limits: HistoryLimits): string[] {
  const oldestFirst = sessions.filter(({ id }) => id !== growing.id).sort((a, b) => a.updatedAt - b.updatedAt);
  const evicted = new Set<string>();

  function trim(others: Entry[], quota: Quota): void {
    let bytes = others.reduce((sum, session) => sum + session.bytes, growing.bytes);
    let count = others.length + 1;
    for (const session of others) {
      if (bytes <= quota.bytes && count <= quota.sessions) return;
      evicted.add(session.id);
      bytes -= session.bytes;
      count--;
    }
  }

  trim(
    oldestFirst.filter(({ site }) => site === growing.site),
    limits.site,
  );
  trim(
    oldestFirst.filter(({ id }) => !evicted.has(id)),
    limits.total,
  );
  return [...evicted];
}

/**
 * The oldest sessions to give up for a write of `needed` bytes, with as much again to spare. None if all of them
 * together are smaller than that write, as history would be lost for nothing.
 */
export function sessionsToMakeRoom(sessions: Entry[], growingId: string, needed: number): Entry[] {
  const others = sessions.filter(({ id }) => id !== growingId).sort((a, b) => a.updatedAt - b.updatedAt);
  if (others.reduce((sum, { bytes }) => sum + bytes, 0) < needed) return [];
  let wanted = 2 * needed;
  return others.filter(({ bytes }) => {
    const goes = wanted > 0;
    wanted -= bytes;
    return goes;
  });
}

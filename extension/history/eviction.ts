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

/** A full disk gives up at least this share of history at a time, so that the next writes fit too. */
const ROOM_SHARE = 0.1;

/**
 * The oldest sessions to give up for a write of `needed` bytes that the disk refused. None if all of them together
 * are smaller than that, as history would be lost for nothing.
 */
export function sessionsToMakeRoom(sessions: Entry[], growingId: string, needed: number): string[] {
  const others = sessions.filter(({ id }) => id !== growingId).sort((a, b) => a.updatedAt - b.updatedAt);
  const available = others.reduce((sum, { bytes }) => sum + bytes, 0);
  if (available < needed) return [];
  let wanted = Math.max(2 * needed, ROOM_SHARE * available);
  return others.flatMap(({ id, bytes }) => {
    if (wanted <= 0) return [];
    wanted -= bytes;
    return id;
  });
}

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

import { formatBytes } from '../../../renderer-core/log/wording/format.ts';
import { MEMORY_SOURCES } from '../../../renderer-core/log/wording/memory.ts';
import type { SessionInfo } from '../../panel-client.ts';
import { holdsAll, wordsOf } from '../search.ts';
import { formatDate } from '../ui/time.ts';

export const KINDS = {
  'All sessions': () => true,
  'With a loss': ({ losses }: SessionInfo) => losses > 0,
  'Out of memory': ({ outOfMemory }: SessionInfo) => outOfMemory.count > 0,
};

export type Kind = keyof typeof KINDS;

function textOf({ url, startedAt, imported, outOfMemory }: SessionInfo): string {
  const shortages = outOfMemory.latest.map(
    ({ source, memUsed, allocation }) =>
      `out of memory ${MEMORY_SOURCES[source]} ${formatBytes(memUsed)} ${allocation}`,
  );
  const holders = outOfMemory.held?.map(({ holder }) => holder) ?? [];
  return [url, formatDate(startedAt), imported ? 'imported' : '', ...shortages, ...holders].join('\n').toLowerCase();
}

export function filterSessions(sessions: SessionInfo[], kind: Kind, filter: string): SessionInfo[] {
  const words = wordsOf(filter);
  return sessions.filter((session) => KINDS[kind](session) && (words.length === 0 || holdsAll(textOf(session), words)));
}

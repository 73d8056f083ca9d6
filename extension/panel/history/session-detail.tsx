import { formatBytes, formatCount, plural } from '../../../renderer-core/log/wording/format.ts';
import { MEMORY_SOURCES } from '../../../renderer-core/log/wording/memory.ts';
import type { SessionInfo } from '../../panel-client.ts';
import { useStore } from '../store.ts';
import { Button, Detail, Facts, Section, ShortList } from '../ui/parts.tsx';
import { formatClock, formatDate } from '../ui/time.ts';

export function SessionDetail({ session }: { session: SessionInfo }) {
  const { openSession } = useStore();
  const { id, url, startedAt, losses, events, bytes, startMissing, outOfMemory } = session;
  const { count, latest } = outOfMemory;
  return (
    <Detail label="Session">
      {count > 0 && (
        <Section title={`Out of memory ${plural(count, 'time')}`}>
          <ShortList items={latest.toReversed()}>
            {({ time, memUsed, source, allocation }) => (
              <div class="activity">
                <Button kind="link" title="Open it in Memory" onClick={() => openSession(id, { outOfMemoryAt: time })}>
                  {formatClock(time)}
                </Button>
                <span>
                  {formatBytes(memUsed)} in use. {MEMORY_SOURCES[source]}.{' '}
                  {allocation && <span class="muted">Last allocation: {allocation}</span>}
                </span>
              </div>
            )}
          </ShortList>
          {count > latest.length && <p class="muted">Open the session to see the earlier ones.</p>}
        </Section>
      )}
      <div class="section">
        <Facts
          facts={{
            Page: url,
            Started: formatDate(startedAt),
            Losses: formatCount(losses),
            Size: `${plural(events, 'event')}, ${formatBytes(bytes)}`,
            Incomplete: startMissing && 'Its start was deleted while the page was still open.',
          }}
        />
      </div>
    </Detail>
  );
}

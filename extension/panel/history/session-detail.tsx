import { formatBytes, formatCount, plural } from '../../../renderer-core/log/wording/format.ts';
import { MEMORY_SOURCES } from '../../../renderer-core/log/wording/memory.ts';
import type { SessionInfo } from '../../panel-client.ts';
import { useStore } from '../store.ts';
import { Button, Detail, Facts, Section, ShortList } from '../ui/parts.tsx';
import { formatClock, formatDate } from '../ui/time.ts';

function Note({ name, text }: { name: string; text?: string }) {
  return text ? (
    <span class="note">
      <span class="muted">{name}:</span> {text}
    </span>
  ) : null;
}

export function SessionDetail({ session }: { session: SessionInfo }) {
  const { openSession } = useStore();
  const { id, url, startedAt, losses, events, bytes, startMissing, outOfMemory } = session;
  const { count, latest, held = [] } = outOfMemory;
  const atLosses = held.filter(({ heldAt }) => heldAt === 'loss');
  // The layer lists the holders just before it reports the event.
  const holderAt = (time: number, memUsed: number) =>
    held.findLast((each) => each.heldAt === 'outOfMemory' && each.time <= time && each.memUsed === memUsed)?.holder;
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
                  {formatBytes(memUsed)} in use. {MEMORY_SOURCES[source]}.
                  <Note name="Held most" text={holderAt(time, memUsed)} />
                  <Note name="Last allocation" text={allocation} />
                </span>
              </div>
            )}
          </ShortList>
          {count > latest.length && <p class="muted">Open the session to see the earlier ones.</p>}
        </Section>
      )}
      {atLosses.length > 0 && (
        <Section title="Memory at each real loss">
          <ShortList items={atLosses.toReversed()}>
            {({ time, memUsed, holder }) => (
              <div class="activity">
                <Button kind="link" title="Open it in Memory" onClick={() => openSession(id, { lostAt: time })}>
                  {formatClock(time)}
                </Button>
                <span>
                  {formatBytes(memUsed)} in use.
                  <Note name="Held most" text={holder} />
                </span>
              </div>
            )}
          </ShortList>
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

import { useState } from 'preact/hooks';
import { formatBytes, formatCount, plural } from '../../../renderer-core/log/wording/format.ts';
import type { SessionInfo } from '../../panel-client.ts';
import { useStore } from '../store.ts';
import { type Column, DataGrid } from '../ui/data-grid.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { someOf } from '../ui/notice.tsx';
import { Button, Empty, SearchBox } from '../ui/parts.tsx';
import { usePreference } from '../ui/place.ts';
import { Split } from '../ui/split.tsx';
import { formatDate } from '../ui/time.ts';
import { SessionDetail } from './session-detail.tsx';
import { filterSessions, KINDS, type Kind } from './session-filter.ts';

const pageOf = ({ url }: SessionInfo) => url.replace(/^https?:\/\//, '');

function figure(name: string, width: number, read: (session: SessionInfo) => number, format = formatCount) {
  return { name, width, numeric: true, cell: (row: SessionInfo) => format(read(row)), sortBy: read };
}

function columnsFor(liveId?: string): Column<SessionInfo>[] {
  const tagsOf = ({ id, imported, startMissing }: SessionInfo) =>
    [id === liveId && 'live', imported && 'imported', startMissing && 'incomplete'].filter(Boolean).join(', ');
  return [
    {
      name: 'Page',
      grow: 1.5,
      cell: (session) => (
        <span title={session.url}>
          {tagsOf(session) && <span class="count">{tagsOf(session)}</span>} {pageOf(session)}
        </span>
      ),
      sortBy: pageOf,
    },
    {
      name: 'Started',
      width: 164,
      optional: true,
      cell: ({ startedAt }) => formatDate(startedAt),
      sortBy: ({ startedAt }) => startedAt,
    },
    figure('Losses', 60, ({ losses }) => losses),
    figure('Out of memory', 110, ({ outOfMemory }) => outOfMemory.count),
    { ...figure('Size', 68, ({ bytes }) => bytes, formatBytes), optional: true },
  ];
}

interface Deletion {
  /** Fixed when the question is asked, so that a session that starts meanwhile is not deleted unseen. */
  sessions: SessionInfo[];
  /** What else the user should know. */
  note: string;
}

function ConfirmDeletion({ sessions, note, onClose }: Deletion & { onClose(): void }) {
  const { client, attempt } = useStore();
  const count = plural(sessions.length, 'session');
  return (
    <Dialog
      title={`Delete ${count}?`}
      action={`Delete ${count} for good`}
      destructive
      onAction={() => attempt(() => client.deleteSessions(sessions.map(({ id }) => id)))}
      onClose={onClose}
    >
      <p>From {someOf([...new Set(sessions.map(({ site }) => site))])}. This cannot be undone.</p>
      {note && <p>{note}</p>}
    </Dialog>
  );
}

export function HistoryView() {
  const { client, live, openSession } = useStore();
  const [filter, setFilter] = usePreference('session filter', '');
  const [kind, setKind] = usePreference<Kind>('session kind', 'All sessions');
  const [selectedId, setSelectedId] = usePreference('session', '');
  const [deletion, setDeletion] = useState<Deletion>();
  const { sessions, usedBytes, capBytes, deletedForRoom } = client.history.value;
  const liveId = live.value?.id;
  const rows = filterSessions(sessions, kind, filter);
  const selected = rows.find(({ id }) => id === selectedId);
  const hidden = sessions.length - rows.length;
  const clearable = rows.filter(({ id }) => id !== liveId);

  function deleteOne(session: SessionInfo) {
    const note = session.id === liveId ? 'Its page is still open. What happens next is saved without this start.' : '';
    setDeletion({ sessions: [session], note });
  }

  function clear() {
    const spared = [
      hidden > 0 && `the ${plural(hidden, 'session')} that the filter hides`,
      clearable.length < rows.length && "the open page's session",
    ].filter(Boolean);
    setDeletion({ sessions: clearable, note: spared.length > 0 ? `Kept: ${spared.join(' and ')}.` : '' });
  }

  return (
    <div class="master">
      <div class="toolbar">
        <SearchBox label="Filter sessions" value={filter} onChange={setFilter} />
        <select aria-label="Show" value={kind} onChange={(event) => setKind(event.currentTarget.value as Kind)}>
          {Object.keys(KINDS).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <div class="actions">
          <Button disabled={!selected} onClick={() => selected && openSession(selected.id)}>
            Open
          </Button>
          <Button disabled={!selected} onClick={() => selected && deleteOne(selected)}>
            Delete
          </Button>
          <Button disabled={clearable.length === 0} onClick={clear}>
            {hidden > 0 ? 'Delete those listed' : 'Clear history'}
          </Button>
        </div>
      </div>
      {rows.length === 0 ? (
        <Empty title={hidden > 0 ? 'No session matches' : 'No saved sessions'}>
          <p>Each load of an enabled site is saved here, on this computer only. So is each log that you import.</p>
        </Empty>
      ) : (
        <Split name="the sessions" share={62} stackedShare={55}>
          <div class="master">
            <DataGrid
              label="Sessions"
              columns={columnsFor(liveId)}
              rows={rows}
              initialSort={{ name: 'Started', descending: true }}
              keyOf={({ id }) => id}
              selected={selected}
              onSelect={({ id }) => setSelectedId(id)}
              onActivate={({ id }) => openSession(id)}
            />
          </div>
          {selected ? (
            <SessionDetail key={selected.id} session={selected} />
          ) : (
            <Empty title="No session selected">
              <p>Select one to see when its memory ran out, and what held it. A double click opens it.</p>
            </Empty>
          )}
        </Split>
      )}
      <p class="status-bar">
        <meter aria-label="Storage used" value={usedBytes} max={capBytes} />
        <span>
          {formatBytes(usedBytes)} of {formatBytes(capBytes)} used. Past that, the oldest sessions go first.{' '}
          {deletedForRoom > 0 && <b>The disk was nearly full, so {plural(deletedForRoom, 'old session')} had to go.</b>}
        </span>
      </p>
      {deletion && <ConfirmDeletion {...deletion} onClose={() => setDeletion(undefined)} />}
    </div>
  );
}

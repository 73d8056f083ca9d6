import { useState } from 'preact/hooks';
import { formatBytes, formatCount, plural } from '../../../renderer-core/log/wording/format.ts';
import type { SessionInfo } from '../../panel-client.ts';
import { useStore } from '../store.ts';
import { type Column, DataGrid } from '../ui/data-grid.tsx';
import { Button, Empty, SearchBox } from '../ui/parts.tsx';
import { formatDate } from '../ui/time.ts';

const pathOf = ({ url, site }: SessionInfo) => (url.startsWith(site) ? url.slice(site.length) : url);

function figure(name: string, field: 'losses' | 'events' | 'bytes', format = formatCount): Column<SessionInfo> {
  const optional = field !== 'losses';
  return {
    name,
    width: '68px',
    numeric: true,
    optional,
    cell: (row) => format(row[field]),
    sortBy: (row) => row[field],
  };
}

function columnsFor(liveId?: string): Column<SessionInfo>[] {
  const tagOf = ({ id, imported }: SessionInfo) => (id === liveId ? 'live' : imported && 'imported');
  return [
    {
      name: 'Site',
      cell: (session) => (
        <span title={session.url}>
          {tagOf(session) && <span class="count">{tagOf(session)}</span>} {session.site}
        </span>
      ),
      sortBy: ({ site }) => site,
    },
    { name: 'Page', optional: true, cell: pathOf, sortBy: pathOf },
    {
      name: 'Started',
      width: '164px',
      cell: ({ startedAt }) => formatDate(startedAt),
      sortBy: ({ startedAt }) => startedAt,
    },
    figure('Losses', 'losses'),
    figure('Events', 'events'),
    figure('Size', 'bytes', formatBytes),
  ];
}

function ClearButton({ count }: { count: number }) {
  const { client, attempt } = useStore();
  const [asking, setAsking] = useState(false);
  function press() {
    if (asking) attempt(() => client.clearHistory());
    setAsking(!asking);
  }
  return (
    <Button
      kind={asking ? 'primary' : 'outlined'}
      disabled={count === 0}
      onClick={press}
      onBlur={() => setAsking(false)}
    >
      {asking ? `Delete ${plural(count, 'session')} for good` : 'Clear history'}
    </Button>
  );
}

export function HistoryView() {
  const { client, live, attempt, openSession } = useStore();
  const [filter, setFilter] = useState('');
  const [selectedId, setSelectedId] = useState<string>();
  const { sessions, usedBytes, capBytes } = client.history.value;
  const rows = sessions.filter(({ url }) => url.toLowerCase().includes(filter.trim().toLowerCase()));
  const selected = rows.find(({ id }) => id === selectedId);
  return (
    <div class="master">
      <div class="toolbar">
        <SearchBox label="Filter by site or page" value={filter} onChange={setFilter} />
        <div class="actions">
          <Button disabled={!selected} onClick={() => selected && openSession(selected.id)}>
            Open
          </Button>
          <Button disabled={!selected} onClick={() => selected && attempt(() => client.deleteSession(selected.id))}>
            Delete
          </Button>
          <ClearButton count={sessions.length} />
        </div>
      </div>
      {sessions.length === 0 ? (
        <Empty title="No saved sessions">
          <p>Each load of an enabled site is saved here, on this computer only. So is each log that you import.</p>
        </Empty>
      ) : (
        <DataGrid
          label="Sessions"
          columns={columnsFor(live.value?.id)}
          rows={rows}
          initialSort={{ name: 'Started', descending: true }}
          keyOf={({ id }) => id}
          selected={selected}
          onSelect={({ id }) => setSelectedId(id)}
          onActivate={({ id }) => openSession(id)}
        />
      )}
      <p class="status-bar">
        <meter aria-label="Storage used" value={usedBytes} max={capBytes} />
        {formatBytes(usedBytes)} of {formatBytes(capBytes)} used. Past that, the oldest sessions go first.
      </p>
    </div>
  );
}

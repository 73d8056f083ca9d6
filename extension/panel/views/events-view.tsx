import { useMemo, useState } from 'preact/hooks';
import type { VitalsEvent } from '../../../renderer-core/log/events.ts';
import { formatCount, plural } from '../../../renderer-core/log/wording/format.ts';
import type { Run } from '../run.ts';
import { type Column, DataGrid } from '../ui/data-grid.tsx';
import { Detail, Empty, SearchBox } from '../ui/parts.tsx';
import { Split } from '../ui/split.tsx';
import { formatInstant } from '../ui/time.ts';

const BULKY = new Set(['type', 'realm', 'seq', 'time', 'before', 'after']);
const SUMMARY_LENGTH = 300;
const VALUE_LENGTH = 2000;

/** The event's plain fields on one line. */
function summarise(event: VitalsEvent): string {
  return Object.entries(event)
    .filter(([name, value]) => typeof value !== 'object' && !BULKY.has(name))
    .map(([name, value]) => `${name}: ${value}`)
    .join(', ');
}

const shorten = (_name: string, value: unknown) =>
  typeof value === 'string' && value.length > VALUE_LENGTH ? `${value.slice(0, VALUE_LENGTH)}…` : value;

/** Kept for each event, so that filtering a long live session does not describe it all again on each change. */
const searchTexts = new WeakMap<VitalsEvent, string>();

function matches(event: VitalsEvent, words: string): boolean {
  const text = searchTexts.get(event) ?? `${event.type} ${summarise(event)}`.toLowerCase();
  searchTexts.set(event, text);
  return text.includes(words);
}

const COLUMNS: Column<VitalsEvent>[] = [
  { name: 'Time', width: '94px', cell: ({ time }) => formatInstant(time) },
  { name: 'Type', width: '132px', cell: ({ type }) => type },
  { name: 'Fields', cell: (event) => summarise(event).slice(0, SUMMARY_LENGTH) },
];

export function EventsView({ run }: { run: Run }) {
  const [filter, setFilter] = useState('');
  const [selected, setSelected] = useState<VitalsEvent>();
  const { events } = run.session;
  const rows = useMemo(() => {
    const words = filter.trim().toLowerCase();
    return events.filter((event) => !words || matches(event, words));
  }, [filter, run.revision.value]);
  return (
    <Split share={60}>
      <div class="master">
        <div class="toolbar">
          <SearchBox label="Filter events" value={filter} onChange={setFilter} />
          <span class="muted">
            {rows.length < events.length && `${formatCount(rows.length)} of `}
            {plural(events.length, 'event')}
          </span>
        </div>
        <DataGrid label="Events" columns={COLUMNS} rows={rows} selected={selected} onSelect={setSelected} />
      </div>
      <Detail label="Event">
        {selected ? (
          <pre class="section">{JSON.stringify(selected, shorten, 2)}</pre>
        ) : (
          <Empty title="The session log">
            <p>These are the events that an export holds. Select one to see all its fields.</p>
          </Empty>
        )}
      </Detail>
    </Split>
  );
}

import { useMemo } from 'preact/hooks';
import type { VitalsEvent } from '../../../renderer-core/log/events.ts';
import { formatCount, plural } from '../../../renderer-core/log/wording/format.ts';
import type { Run } from '../run.ts';
import { wordsOf } from '../search.ts';
import { type Column, DataGrid } from '../ui/data-grid.tsx';
import { Detail, Empty, SearchBox, Section, ShortList } from '../ui/parts.tsx';
import { usePlace, usePreference } from '../ui/place.ts';
import { Split } from '../ui/split.tsx';
import { formatInstant } from '../ui/time.ts';
import { eventHolds, excerptsOf, summarise } from './event-text.ts';

const SUMMARY_LENGTH = 300;
const VALUE_LENGTH = 2000;

const shorten = (_name: string, value: unknown) =>
  typeof value === 'string' && value.length > VALUE_LENGTH ? `${value.slice(0, VALUE_LENGTH)}…` : value;

const COLUMNS: Column<VitalsEvent>[] = [
  { name: 'Time', width: 94, cell: ({ time }) => formatInstant(time) },
  { name: 'Type', width: 124, cell: ({ type }) => type },
  { name: 'Fields', cell: (event) => summarise(event).slice(0, SUMMARY_LENGTH) },
];

export function EventsView({ run }: { run: Run }) {
  const [filter, setFilter] = usePreference('event filter', '');
  const [selected, setSelected] = usePlace<VitalsEvent | undefined>('event', undefined);
  const { events } = run.session;
  const words = wordsOf(filter);
  const rows = useMemo(
    () => events.filter((event) => words.length === 0 || eventHolds(event, words, run.session)),
    [filter, run.revision.value],
  );
  const excerpts = selected ? excerptsOf(selected, words) : [];
  return (
    <Split name="the events" share={60}>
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
        {excerpts.length > 0 && (
          <Section title="Found in">
            <ShortList items={excerpts}>{(excerpt) => <code>{excerpt}</code>}</ShortList>
          </Section>
        )}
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

import type { FindingGroup } from '../../../renderer-core/log/finding-groups.ts';
import { severityRank } from '../../../renderer-core/log/select.ts';
import type { Finding } from '../../../renderer-core/log/session.ts';
import { FINDINGS } from '../../../renderer-core/log/wording/findings.ts';
import { formatCount, plural } from '../../../renderer-core/log/wording/format.ts';
import { contextName } from '../context-names.ts';
import type { Run } from '../run.ts';
import { wordsOf } from '../search.ts';
import { useStore } from '../store.ts';
import { type Column, DataGrid } from '../ui/data-grid.tsx';
import { FindingCard, FindingTitle, placeOf } from '../ui/finding-card.tsx';
import { Button, Detail, Empty, SearchBox, Section, ShortList } from '../ui/parts.tsx';
import { usePlace, usePreference } from '../ui/place.ts';
import { Split } from '../ui/split.tsx';
import { SourceLink, useOpenSource } from '../ui/stack.tsx';
import { eventHolds } from './event-text.ts';
import { findingGroupsOf } from './finding-groups.ts';

const cyclesIn = ({ findings }: FindingGroup) => new Set(findings.flatMap(({ cycle }) => cycle ?? [])).size;
const ownerName = ({ newest: { context } }: FindingGroup) => (context ? contextName(context) : '');

const columnsFor = (manyContexts: boolean): Column<FindingGroup>[] => [
  {
    name: 'Finding',
    grow: 2,
    cell: ({ newest }) => (
      <span title={FINDINGS[newest.latest.code].title}>
        <FindingTitle finding={newest} />
      </span>
    ),
    sortBy: ({ newest }) => severityRank(newest),
  },
  ...(manyContexts ? [{ name: 'Context', optional: true, cell: ownerName, sortBy: ownerName }] : []),
  {
    name: 'Count',
    width: 56,
    numeric: true,
    optional: true,
    cell: ({ count }) => formatCount(count),
    sortBy: ({ count }) => count,
  },
  {
    name: 'Cycles',
    width: 58,
    numeric: true,
    optional: true,
    cell: (group) => cyclesIn(group) > 0 && formatCount(cyclesIn(group)),
    sortBy: cyclesIn,
  },
  { name: 'Detail', grow: 1.5, optional: true, cell: ({ newest }) => newest.latest.detail },
  { name: 'Source', keepsEnd: true, cell: ({ newest }) => <SourceLink stack={placeOf(newest)} inGrid /> },
];

function Occurrence({ finding: { context, cycle, latest }, detailed }: { finding: Finding; detailed: boolean }) {
  const { reveal } = useStore();
  return (
    <>
      {context && (
        <Button kind="link" title="Show in the timeline" onClick={() => reveal(cycle ?? context)}>
          {contextName(context)}
          {cycle && `, cycle ${cycle.number}`}
        </Button>
      )}{' '}
      {detailed && latest.detail}
    </>
  );
}

function FindingDetail({ group: { newest, findings } }: { group: FindingGroup }) {
  return (
    <Detail label="Finding">
      <div class="section">
        <FindingCard finding={newest} />
      </div>
      {(newest.context || findings.length > 1) && (
        <Section title="Seen in">
          <ShortList items={findings.toReversed()}>
            {(finding) => <Occurrence finding={finding} detailed={finding.latest.detail !== newest.latest.detail} />}
          </ShortList>
        </Section>
      )}
    </Detail>
  );
}

export function FindingsView({ run }: { run: Run }) {
  const openSource = useOpenSource();
  const [filter, setFilter] = usePreference('finding filter', '');
  const [pickedKey, pick] = usePlace('finding', '');
  const groups = findingGroupsOf(run);
  if (groups.length === 0) {
    return (
      <Empty title="No findings">
        <p>
          Most mistakes show only once a context is lost. Choose Observe, then Simulate GPU switch, to look for them.
        </p>
      </Empty>
    );
  }
  const words = wordsOf(filter);
  const rows = words.length
    ? groups.filter(({ findings }) => findings.some(({ latest }) => eventHolds(latest, words, run.session)))
    : groups;
  const selected = rows.find(({ key }) => key === pickedKey) ?? rows.at(0);
  return (
    <Split name="the findings" share={60}>
      <div class="master">
        <div class="toolbar">
          <SearchBox label="Filter findings" value={filter} onChange={setFilter} />
          <span class="muted">
            {rows.length < groups.length && `${formatCount(rows.length)} of `}
            {plural(groups.length, 'finding')}
          </span>
        </div>
        <DataGrid
          label="Findings"
          columns={columnsFor(run.contexts.value.length > 1)}
          rows={rows}
          keyOf={({ key }) => key}
          selected={selected}
          onSelect={({ key }) => pick(key)}
          onActivate={({ newest }) => openSource(placeOf(newest))}
        />
      </div>
      {selected ? <FindingDetail group={selected} /> : <Empty title="No finding matches" />}
    </Split>
  );
}

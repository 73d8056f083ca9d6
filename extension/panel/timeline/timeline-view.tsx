import { useEffect, useMemo } from 'preact/hooks';
import { mostTelling, outcomeOf } from '../../../renderer-core/log/outcome.ts';
import type { Context, Cycle } from '../../../renderer-core/log/session.ts';
import { CAUSES, STATUSES } from '../../../renderer-core/log/wording/cycles.ts';
import { formatDuration } from '../../../renderer-core/log/wording/format.ts';
import { contextName } from '../context-names.ts';
import type { Run } from '../run.ts';
import { useStore } from '../store.ts';
import { type Column, DataGrid } from '../ui/data-grid.tsx';
import { Button, Detail, Empty, Status } from '../ui/parts.tsx';
import { Subject } from '../ui/place.ts';
import { PreviousLoad } from '../ui/previous-load.tsx';
import { narrow } from '../ui/room.ts';
import { Split } from '../ui/split.tsx';
import { formatClock } from '../ui/time.ts';
import { ContextDetail } from './context-detail.tsx';
import { Coverage } from './coverage.tsx';
import { CycleDetail } from './cycle-detail.tsx';
import { Lanes } from './lanes.tsx';

function Verdict({ cycle }: { cycle: Cycle }) {
  const { title, tone } = STATUSES[outcomeOf(cycle).status];
  return <Status tone={tone}>{title}</Status>;
}

function recovererOf(cycle: Cycle): string {
  const { status, by } = outcomeOf(cycle);
  if (status === 'released') return '';
  if (!by || status === 'failed') return 'Nobody';
  if (by === 'layer') return 'GPU Vitals';
  return status === 'recovered' || status === 'partly' ? 'The page' : 'Left to page';
}

const COLUMNS: Column<Cycle>[] = [
  { name: 'Lost at', width: 70, optional: true, cell: ({ time }) => formatClock(time) },
  { name: 'Context', optional: true, cell: ({ context }) => contextName(context) },
  { name: 'Cause', cell: ({ diagnosis }) => CAUSES[diagnosis?.cause ?? 'unknown'].title },
  {
    name: 'Outage',
    width: 62,
    numeric: true,
    optional: true,
    cell: ({ restored }) => restored && formatDuration(restored.outageMs),
  },
  { name: 'Verdict', width: 134, cell: (cycle) => <Verdict cycle={cycle} /> },
  { name: 'Recovered by', width: 96, cell: recovererOf },
];

/** Where there is no room for both, it is the context that tells the rows of one loss apart. */
const COLUMNS_FOR_MANY = COLUMNS.map((column) =>
  column.name === 'Context' || column.name === 'Cause' ? { ...column, optional: !column.optional } : column,
);

function partsOf(selected: Cycle | Context): { context: Context; cycle?: Cycle } {
  return 'context' in selected ? { context: selected.context, cycle: selected } : { context: selected };
}

function NoCycles({ run }: { run: Run }) {
  const { inControl, canLose, simulate } = useStore();
  return (
    <Empty title={inControl.value ? 'No context has been lost' : 'No context was lost in this session'}>
      {canLose.value && (
        <>
          <p>Cause a real loss to see what your users would see.</p>
          <Button kind="primary" onClick={() => simulate()}>
            Lose the context now
          </Button>
        </>
      )}
      <PreviousLoad matches={({ url, startedAt }) => url === run.url && startedAt < run.startedAt} />
    </Empty>
  );
}

function Timeline({ run }: { run: Run }) {
  const { client, inControl, reveal } = useStore();
  const contexts = run.contexts.value;
  const cycles = run.cycles.value;
  const telling = useMemo(() => mostTelling(cycles), [cycles]);
  useEffect(() => () => client.highlight(null), [client]);

  if (contexts.length === 0) {
    return (
      <Empty title="No context so far">
        <p>A context appears here as soon as the page, one of its frames or a monitored worker creates one.</p>
      </Empty>
    );
  }

  const selected = run.selection.value ?? telling ?? contexts[0];
  const { context, cycle } = partsOf(selected);
  const highlight = (target?: Context) => inControl.value && client.highlight(target?.id ?? null);
  return (
    <Split name="the lists" share={52} stackedShare={38} fill>
      <Split name="the lanes" stacked stackedShare={50}>
        <Lanes run={run} current={context} cycle={cycle} onHover={highlight} />
        {cycles.length === 0 ? (
          <NoCycles run={run} />
        ) : (
          <DataGrid
            label="Cycles"
            columns={contexts.length > 1 && narrow.value ? COLUMNS_FOR_MANY : COLUMNS}
            rows={cycles}
            selected={cycle}
            onSelect={reveal}
            onHover={(row) => highlight(row?.context)}
          />
        )}
      </Split>
      <Subject.Provider value={selected}>
        <Detail key={`${context.id} ${cycle?.number}`} label={cycle ? 'Cycle' : 'Context'}>
          {cycle ? <CycleDetail cycle={cycle} /> : <ContextDetail context={context} />}
        </Detail>
      </Subject.Provider>
    </Split>
  );
}

export function TimelineView({ run }: { run: Run }) {
  return (
    <>
      <Coverage run={run} />
      <Timeline run={run} />
    </>
  );
}

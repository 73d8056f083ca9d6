import type { ReportedIncident } from '../../../renderer-core/log/select.ts';
import { formatBytes, formatCount } from '../../../renderer-core/log/wording/format.ts';
import { MEMORY_SOURCES } from '../../../renderer-core/log/wording/memory.ts';
import { contextName } from '../context-names.ts';
import { useStore } from '../store.ts';
import { Activities, Evidence } from '../ui/activities.tsx';
import { type Column, DataGrid } from '../ui/data-grid.tsx';
import { Detail, Empty, Facts, Section } from '../ui/parts.tsx';
import { Split } from '../ui/split.tsx';
import { formatClock, formatDate } from '../ui/time.ts';
import { HeldThen } from './held-then.tsx';

const COLUMNS: Column<ReportedIncident>[] = [
  { name: 'Time', width: 70, cell: ({ event }) => formatClock(event.time) },
  { name: 'Source', cell: ({ event }) => MEMORY_SOURCES[event.source] },
  { name: 'In use', width: 72, numeric: true, cell: ({ event }) => formatBytes(event.memUsed) },
  {
    name: 'Threshold',
    width: 76,
    numeric: true,
    optional: true,
    cell: ({ event }) => formatBytes(event.criticalThreshold),
  },
];

function IncidentDetail({ incident: { context, event, folded } }: { incident: ReportedIncident }) {
  const errors = Object.entries(folded?.errors ?? {}).map(([name, count]) => `${formatCount(count)}× ${name}`);
  return (
    <Detail label="Out-of-memory event">
      <div class="section">
        <Facts
          facts={{
            Context: contextName(context),
            When: formatDate(event.time),
            'In use': `${formatBytes(event.memUsed)}, with the threshold at ${formatBytes(event.criticalThreshold)}`,
            'Errors after it': errors.join(', '),
          }}
        />
        <Evidence lines={event.evidence} />
      </div>
      <HeldThen context={context} event={event} />
      {event.allocations.length > 0 && (
        <Section title="Allocations just before">
          <Activities activities={event.allocations} time={event.time} />
        </Section>
      )}
    </Detail>
  );
}

interface IncidentsProps {
  own: ReportedIncident[];
  other: ReportedIncident[];
  picked: ReportedIncident | null;
}

/** The out-of-memory history of the session on show, with that of the one it is compared to. */
export function Incidents({ own, other, picked }: IncidentsProps) {
  const { revealIncident } = useStore();
  const rows = [...own, ...other].sort((a, b) => b.event.time - a.event.time);
  if (rows.length === 0) {
    return (
      <Empty title="Memory has not run out">
        <p>Arm a simulated memory budget to see how the page copes when it does.</p>
      </Empty>
    );
  }
  const load: Column<ReportedIncident> = {
    name: 'Load',
    width: 52,
    cell: (incident) => (other.includes(incident) ? 'Other' : 'This'),
  };
  const selected = picked && rows.includes(picked) ? picked : rows[0];
  return (
    <Split name="the out-of-memory events">
      <div class="master">
        <DataGrid
          label="Out-of-memory history"
          columns={other.length > 0 ? [load, ...COLUMNS] : COLUMNS}
          rows={rows}
          selected={selected}
          onSelect={revealIncident}
        />
      </div>
      <IncidentDetail incident={selected} />
    </Split>
  );
}

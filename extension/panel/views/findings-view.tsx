import { useState } from 'preact/hooks';
import { labelOf, severityRank } from '../../../renderer-core/log/select.ts';
import type { Finding } from '../../../renderer-core/log/session.ts';
import { formatCount } from '../../../renderer-core/log/wording/format.ts';
import type { Run } from '../run.ts';
import { useStore } from '../store.ts';
import { type Column, DataGrid } from '../ui/data-grid.tsx';
import { FindingCard, FindingTitle } from '../ui/finding-card.tsx';
import { Button, Detail, Empty } from '../ui/parts.tsx';
import { Split } from '../ui/split.tsx';
import { SourceLink, useOpenSource } from '../ui/stack.tsx';

const placeOf = ({ latest }: Finding) => (latest.stack?.length ? latest.stack : latest.createdAt);

const COLUMNS: Column<Finding>[] = [
  { name: 'Finding', cell: (finding) => <FindingTitle finding={finding} />, sortBy: severityRank },
  { name: 'Detail', width: '30%', optional: true, cell: ({ latest }) => latest.detail },
  {
    name: 'Count',
    width: '62px',
    numeric: true,
    cell: ({ latest }) => formatCount(latest.count),
    sortBy: ({ latest }) => latest.count,
  },
  { name: 'Source', width: '104px', cell: (finding) => <SourceLink stack={placeOf(finding)} inGrid /> },
];

export function FindingsView({ run }: { run: Run }) {
  const { reveal } = useStore();
  const openSource = useOpenSource();
  const [picked, setPicked] = useState<Finding>();
  const findings = run.findings.value;
  if (findings.length === 0) {
    return (
      <Empty title="No findings">
        <p>
          Most mistakes show only once a context is lost. Choose Observe, then Simulate GPU switch, to look for them.
        </p>
      </Empty>
    );
  }
  const selected = picked ?? findings[0];
  const { context, cycle } = selected;
  return (
    <Split share={60}>
      <div class="master">
        <DataGrid
          label="Findings"
          columns={COLUMNS}
          rows={findings}
          selected={selected}
          onSelect={setPicked}
          onActivate={(finding) => openSource(placeOf(finding))}
        />
      </div>
      <Detail label="Finding">
        <div class="section">
          <FindingCard finding={selected} />
        </div>
        {context && (
          <p class="section">
            <Button kind="link" onClick={() => reveal(cycle ?? context)}>
              Show {cycle && `cycle ${cycle.number} of `}
              {labelOf(context)} in the timeline
            </Button>
          </p>
        )}
      </Detail>
    </Split>
  );
}

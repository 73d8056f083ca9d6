import type { ResourceSummary } from '../../../renderer-core/log/events.ts';
import type { Context } from '../../../renderer-core/log/session.ts';
import { contextName } from '../context-names.ts';
import { type Column, DataGrid } from '../ui/data-grid.tsx';
import { Empty } from '../ui/parts.tsx';
import { RESOURCE_COLUMNS } from '../ui/resource-columns.tsx';
import { useOpenSource } from '../ui/stack.tsx';
import { listAt, type Moment } from './moments.ts';

type Row = ResourceSummary & { context: Context };

const BY_SIZE = { name: 'Size', descending: true };

const ownerName = ({ context }: Row) => contextName(context);
const CONTEXT: Column<Row> = { name: 'Context', optional: true, cell: ownerName, sortBy: ownerName };

export function LargestResources({ contexts, at }: { contexts: Context[]; at: Moment }) {
  const openSource = useOpenSource();
  const rows = contexts.flatMap(
    (context) => listAt(context, 'largest', at)?.largest?.map((resource) => ({ ...resource, context })) ?? [],
  );
  if (rows.length === 0) {
    return (
      <Empty title="Nothing to list">
        <p>Textures, buffers and renderbuffers appear here once the page gives them storage.</p>
      </Empty>
    );
  }
  return (
    <DataGrid<Row>
      label="Largest resources"
      columns={contexts.length > 1 ? [...RESOURCE_COLUMNS, CONTEXT] : RESOURCE_COLUMNS}
      rows={rows}
      initialSort={BY_SIZE}
      keyOf={({ context, id }) => `${context.id} ${id}`}
      onActivate={({ stack }) => openSource(stack)}
    />
  );
}

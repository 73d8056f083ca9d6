import type { EventPayloads, ResourceSummary } from '../../../renderer-core/log/events.ts';
import type { Context } from '../../../renderer-core/log/session.ts';
import { formatBytes, formatCount, formatFrame } from '../../../renderer-core/log/wording/format.ts';
import { contextName } from '../context-names.ts';
import { type Column, DataGrid } from '../ui/data-grid.tsx';
import { Empty } from '../ui/parts.tsx';
import { RESOURCE_COLUMNS } from '../ui/resource-columns.tsx';
import { ownFrame, SourceLink, useOpenSource } from '../ui/stack.tsx';

type Site = NonNullable<EventPayloads['memory']['sites']>[number];
type Owned<T> = T & { context: Context };

const BY_SIZE = { name: 'Size', descending: true };

const ownerName = ({ context }: Owned<unknown>) => contextName(context);
const CONTEXT: Column<Owned<unknown>> = {
  name: 'Context',
  optional: true,
  cell: ownerName,
  sortBy: ownerName,
};

const callerOf = ({ stack }: Site) => ownFrame(stack)?.name || '(anonymous)';
const SITE_COLUMNS: Column<Site>[] = [
  { name: 'Function', grow: 1.5, cell: callerOf, sortBy: callerOf },
  {
    name: 'Objects',
    width: 68,
    numeric: true,
    optional: true,
    cell: ({ count }) => formatCount(count),
    sortBy: ({ count }) => count,
  },
  { name: 'Size', width: 72, numeric: true, cell: ({ bytes }) => formatBytes(bytes), sortBy: ({ bytes }) => bytes },
  {
    name: 'Growth',
    width: 78,
    optional: true,
    numeric: true,
    cell: ({ growth }) => (growth ? `${growth > 0 ? '+' : ''}${formatBytes(growth)}` : ''),
    sortBy: ({ growth }) => growth,
  },
  { name: 'Source', keepsEnd: true, cell: ({ stack }) => <SourceLink stack={stack} inGrid /> },
];

interface TableProps<Row> {
  label: string;
  contexts: Context[];
  columns: Column<Row>[];
  rowsOf(context: Context): Row[] | undefined;
  keyOf(row: Row): unknown;
  whenEmpty: string;
}

function MemoryTable<Row extends Pick<ResourceSummary, 'stack'>>({
  label,
  contexts,
  columns,
  rowsOf,
  keyOf,
  whenEmpty,
}: TableProps<Row>) {
  const openSource = useOpenSource();
  const rows = contexts.flatMap((context) =>
    context.collected ? [] : (rowsOf(context) ?? []).map((row) => ({ ...row, context })),
  );
  if (rows.length === 0) {
    return (
      <Empty title="Nothing to list">
        <p>{whenEmpty}</p>
      </Empty>
    );
  }
  return (
    <DataGrid<Owned<Row>>
      label={label}
      columns={contexts.length > 1 ? [...columns, CONTEXT] : columns}
      rows={rows}
      initialSort={BY_SIZE}
      keyOf={(row) => `${row.context.id} ${keyOf(row)}`}
      onActivate={({ stack }) => openSource(stack)}
    />
  );
}

export function LargestResources({ contexts }: { contexts: Context[] }) {
  return (
    <MemoryTable
      label="Largest resources"
      contexts={contexts}
      columns={RESOURCE_COLUMNS}
      rowsOf={({ withLargest }) => withLargest?.largest}
      keyOf={({ id }) => id}
      whenEmpty="Textures, buffers and renderbuffers appear here once the page gives them storage."
    />
  );
}

export function CreationSites({ contexts }: { contexts: Context[] }) {
  return (
    <MemoryTable
      label="Creation sites"
      contexts={contexts}
      columns={SITE_COLUMNS}
      rowsOf={({ withSites }) => withSites?.sites}
      keyOf={({ stack }) => stack.map(formatFrame)}
      whenEmpty="Memory is grouped here by the code that created it, unless the page has turned stacks off."
    />
  );
}

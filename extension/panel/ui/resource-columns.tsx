import type { ResourceSummary } from '../../../renderer-core/log/events.ts';
import { formatBytes } from '../../../renderer-core/log/wording/format.ts';
import type { Column } from './data-grid.tsx';
import { ownFrame, SourceLink } from './stack.tsx';

const kindOf = ({ kind }: ResourceSummary) => kind.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);

export const RESOURCE_COLUMNS: Column<ResourceSummary>[] = [
  { name: 'Resource', grow: 2, cell: ({ label }) => label, sortBy: ({ label }) => label },
  { name: 'Kind', width: 104, optional: true, cell: kindOf, sortBy: kindOf },
  {
    name: 'Size',
    width: 72,
    numeric: true,
    cell: ({ bytes }) => (bytes ? formatBytes(bytes) : ''),
    sortBy: ({ bytes }) => bytes,
  },
  {
    name: 'Created at',
    keepsEnd: true,
    cell: ({ stack }) => <SourceLink stack={stack} inGrid />,
    sortBy: ({ stack }) => ownFrame(stack)?.url ?? '',
  },
];

import type { GpuInfo } from '../../../renderer-core/log/events.ts';
import { compareGpus, type GpuFact, gpuChanges } from '../../../renderer-core/log/gpu-changes.ts';
import { type Column, DataGrid } from '../ui/data-grid.tsx';
import { Disclosure, Section } from '../ui/parts.tsx';

const NAME: Column<GpuFact> = { name: 'Property', grow: 1.6, cell: ({ name }) => name };
const ONE_SIDE: Column<GpuFact>[] = [NAME, { name: 'Value', cell: ({ before, after }) => before ?? after }];
const BOTH_SIDES: Column<GpuFact>[] = [
  NAME,
  { name: 'Before', cell: ({ before = 'absent' }) => before },
  { name: 'After', cell: ({ after = 'absent' }) => after },
];

const nameOf = ({ name }: GpuFact) => name;

/** The GPU's name, limits and extensions; with both sides, what changed comes first. */
export function GpuSection({ before, after }: { before?: GpuInfo; after?: GpuInfo }) {
  const gpu = after ?? before;
  if (!gpu) return null;
  const compared = before && after;
  const changes = gpuChanges(before, after);
  return (
    <Section title="GPU">
      <p>
        {gpu.renderer} {compared && changes.length === 0 && <span class="muted">The same before and after.</span>}
      </p>
      {changes.length > 0 && <DataGrid label="What changed" columns={BOTH_SIDES} rows={changes} keyOf={nameOf} />}
      <Disclosure summary="All limits and extensions">
        <DataGrid
          label="Limits and extensions"
          columns={compared ? BOTH_SIDES : ONE_SIDE}
          rows={compareGpus(before, after)}
          keyOf={nameOf}
        />
      </Disclosure>
    </Section>
  );
}

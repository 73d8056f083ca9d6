import { incidentsOf } from '../../../renderer-core/log/select.ts';
import type { Context } from '../../../renderer-core/log/session.ts';
import type { Run } from '../run.ts';
import { MEMORY_TABLES, useStore } from '../store.ts';
import { Unprotected } from '../timeline/context-detail.tsx';
import { Detail } from '../ui/parts.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { HolderTree } from './holder-tree.tsx';
import { Incidents } from './incidents.tsx';
import { LargestResources } from './largest-resources.tsx';
import { MarkButton, MomentPicker } from './moment-picker.tsx';
import { LATEST, type Moment } from './moments.ts';

interface TablesProps {
  run: Run;
  other?: Run;
  contexts: Context[];
  /** Those on offer, and the two that are chosen. */
  moments: Moment[];
  at: Moment;
  since: Moment | null;
}

export function MemoryTables({ run, other, contexts, moments, at, since }: TablesProps) {
  const { memoryTable } = useStore();
  const table = memoryTable.value;
  const incidents = { own: incidentsOf(contexts), other: incidentsOf(other?.contexts.value ?? []) };
  const unprotected = contexts.filter((context) => context.unprotected.size > 0);
  const atPicker = (
    <MomentPicker
      label="At"
      moments={[LATEST, ...moments]}
      chosen={at}
      onChoose={(moment) => {
        run.memoryAt.value = moment;
      }}
    />
  );
  return (
    <Tabs
      label="Memory tables"
      names={MEMORY_TABLES.filter((name) => name !== 'Not protected' || name === table || unprotected.length > 0)}
      counts={{ 'Out of memory': incidents.own.length + incidents.other.length, 'Not protected': unprotected.length }}
      selected={table}
      onSelect={(name) => {
        memoryTable.value = name;
      }}
    >
      {(table === 'By caller' || table === 'By label') && (
        <HolderTree key={table} label={table} {...{ contexts, at, since }} objectsFirst={table === 'By label'}>
          {atPicker}
          <MomentPicker
            label="Since"
            none="The start"
            moments={moments}
            chosen={since}
            onChoose={(moment) => {
              run.memorySince.value = moment;
            }}
          />
          <MarkButton run={run} />
        </HolderTree>
      )}
      {table === 'Largest resources' && (
        <>
          <div class="toolbar">{atPicker}</div>
          <LargestResources contexts={contexts} at={at} />
        </>
      )}
      {table === 'Out of memory' && <Incidents {...incidents} picked={run.incident.value} />}
      {table === 'Not protected' && (
        <Detail label="Not protected">
          {unprotected.map((context) => (
            <Unprotected key={context.id} context={context} />
          ))}
        </Detail>
      )}
    </Tabs>
  );
}

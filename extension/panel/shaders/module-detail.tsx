import type { PipelineReport } from '../../../renderer-core/log/events.ts';
import { type Column, DataGrid } from '../ui/data-grid.tsx';
import { Status } from '../ui/parts.tsx';
import { usePlace } from '../ui/place.ts';
import { SourceLink, useOpenSource } from '../ui/stack.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { type ProgramProps, useEditing } from './editing.tsx';

const COLUMNS: Column<PipelineReport>[] = [
  { name: 'Pipeline', cell: ({ name, kind }) => name || `${kind} pipeline` },
  {
    name: 'State',
    cell: ({ error }) => (
      <span title={error}>
        <Status tone={error ? 'bad' : 'good'}>{error ?? 'Made'}</Status>
      </span>
    ),
  },
  { name: 'Entry points', optional: true, cell: ({ entryPoints }) => entryPoints.join(', ') },
  { name: 'Created at', keepsEnd: true, cell: ({ stack }) => <SourceLink stack={stack} inGrid /> },
];

/** A WGSL module, and the pipelines made from it. */
export function ModuleDetail(props: ProgramProps) {
  const openSource = useOpenSource();
  const { edit, actionsFor, editorFor } = useEditing(props);
  const [tab, setTab] = usePlace<'Source' | 'Pipelines'>('stage', 'Source');
  const pipelines = props.program.link.pipelines ?? [];
  return (
    <Tabs
      label="Module"
      names={['Source', 'Pipelines']}
      counts={{ Source: edit.problemsIn('module').length, Pipelines: pipelines.filter(({ error }) => error).length }}
      selected={tab}
      onSelect={setTab}
      actions={actionsFor(tab === 'Pipelines' ? undefined : 'module')}
    >
      {tab === 'Pipelines' ? (
        <DataGrid label="Pipelines" columns={COLUMNS} rows={pipelines} onActivate={({ stack }) => openSource(stack)} />
      ) : (
        editorFor('module', 'Module source')
      )}
    </Tabs>
  );
}

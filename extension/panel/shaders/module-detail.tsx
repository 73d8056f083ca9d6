import { openSearchPanel } from '@codemirror/search';
import type { EditorView } from '@codemirror/view';
import { useRef } from 'preact/hooks';
import type { PipelineReport } from '../../../renderer-core/log/events.ts';
import { useStore } from '../store.ts';
import { type Column, DataGrid } from '../ui/data-grid.tsx';
import { Notice } from '../ui/notice.tsx';
import { Status, ToolButton } from '../ui/parts.tsx';
import { usePlace } from '../ui/place.ts';
import { SourceLink, useOpenSource } from '../ui/stack.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { parseCompilerLog } from './compiler-log.ts';
import { NO_DRAFT, viewOf, withLineFeeds } from './draft.ts';
import type { ProgramProps } from './program-detail.tsx';
import { describeShown } from './program-state.ts';
import { SourceEditor } from './source-editor.tsx';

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

/** A WGSL module, which can be read and searched but not edited, and the pipelines made from it. */
export function ModuleDetail({ program: { link }, state, sought }: ProgramProps) {
  const { inControl } = useStore();
  const openSource = useOpenSource();
  const editor = useRef<EditorView>(null);
  const [tab, setTab] = usePlace<'Source' | 'Pipelines'>('stage', 'Source');
  const [{ source, log }] = link.shaders;
  const problems = parseCompilerLog(log || link.log);
  const pipelines = link.pipelines ?? [];
  const [status, tone] = describeShown(state, viewOf(NO_DRAFT, link), inControl.value);
  const find = () => editor.current && openSearchPanel(editor.current);
  return (
    <Tabs
      label="Module"
      names={['Source', 'Pipelines']}
      counts={{ Source: problems.length, Pipelines: pipelines.filter(({ error }) => error).length }}
      selected={tab}
      onSelect={setTab}
      actions={<ToolButton icon="search" label="Find" disabled={tab !== 'Source'} onClick={find} />}
    >
      {tab === 'Source' ? (
        <>
          <Notice tone={tone}>{status}</Notice>
          <SourceEditor
            label="Module source"
            source={withLineFeeds(source)}
            problems={problems}
            sought={sought}
            view={editor}
          />
        </>
      ) : (
        <DataGrid label="Pipelines" columns={COLUMNS} rows={pipelines} onActivate={({ stack }) => openSource(stack)} />
      )}
    </Tabs>
  );
}

import { openSearchPanel } from '@codemirror/search';
import type { EditorView } from '@codemirror/view';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { type LinkedProgram, modeOf } from '../../../renderer-core/log/select.ts';
import { contextName } from '../context-names.ts';
import { useStore } from '../store.ts';
import { Notice } from '../ui/notice.tsx';
import { Button, Empty, ToolButton } from '../ui/parts.tsx';
import { usePlace } from '../ui/place.ts';
import { low, narrow } from '../ui/room.ts';
import { Split } from '../ui/split.tsx';
import { SourceLink } from '../ui/stack.tsx';
import { Tabs } from '../ui/tabs.tsx';
import type { Sources } from './draft.ts';
import { ModuleDetail } from './module-detail.tsx';
import { describeShown, type ProgramState, programName } from './program-state.ts';
import { SourceEditor } from './source-editor.tsx';
import { Uniforms } from './uniforms.tsx';
import { useProgramEdit } from './use-program-edit.ts';

const STAGES = { Vertex: 'vertex', Fragment: 'fragment' } as const;
type Tab = keyof typeof STAGES | 'Uniforms';

export interface ProgramProps {
  program: LinkedProgram;
  state: ProgramState;
  /** What the list of programs is searched for. */
  sought: string;
  /** Lets the list hold on to this program, which it may have shown only by default. */
  onEdit(): void;
}

function GlslDetail({ program, state, sought, onEdit }: ProgramProps) {
  const { inControl } = useStore();
  const { link, context } = program;
  const edit = useProgramEdit(program);
  const editor = useRef<EditorView>(null);
  const running = inControl.value && (state === 'linked' || state === 'edited');
  const editable = running && modeOf(context) === 'protect';

  // With little room, the uniforms take a tab, and leave the rest to the source.
  const hasUniforms = link.state === 'linked';
  const cramped = low.value || narrow.value;
  const tabs: Tab[] = hasUniforms && cramped ? ['Vertex', 'Fragment', 'Uniforms'] : ['Vertex', 'Fragment'];
  const vertexFailed = state === 'compileError' && edit.problemsIn('vertex').length > 0;
  const [chosen, setTab] = usePlace<Tab>('stage', vertexFailed ? 'Vertex' : 'Fragment');
  const tab = tabs.includes(chosen) ? chosen : 'Fragment';
  const stage = tab === 'Uniforms' ? undefined : STAGES[tab];

  useLayoutEffect(() => {
    const holds = (name: keyof typeof STAGES) => edit.shown[STAGES[name]].toLowerCase().includes(sought.toLowerCase());
    if (holds('Vertex') !== holds('Fragment')) setTab(holds('Vertex') ? 'Vertex' : 'Fragment');
  }, [sought]);

  function type(sources: Partial<Sources>) {
    onEdit();
    edit.type(sources);
  }

  const hasSource = stage && (editable || edit.shown[stage] !== '' || edit.problemsIn(stage).length > 0);
  const actions = (
    <div class="actions">
      {low.value && <SourceLink stack={link.stack} />}
      <ToolButton
        icon="search"
        label="Find"
        disabled={!hasSource}
        onClick={() => editor.current && openSearchPanel(editor.current)}
      />
      {editable && (
        <>
          <Button
            disabled={!edit.unapplied && !edit.edited}
            onClick={edit.revert}
            title="Back to the page's own source"
          >
            Revert
          </Button>
          <Button kind="primary" disabled={!edit.unapplied} onClick={edit.apply} title="Ctrl+Enter or ⌘+Enter">
            Apply
          </Button>
        </>
      )}
    </div>
  );

  const [status, tone] = describeShown(state, edit, inControl.value);
  const { earlier } = edit;
  const restore = editable && earlier && <Button onClick={() => type(earlier)}>Bring back my edit</Button>;
  const uniforms = <Uniforms program={program} live={running} />;
  const sources = (
    <Tabs
      label="Shader stages"
      names={tabs}
      counts={{ Vertex: edit.problemsIn('vertex').length, Fragment: edit.problemsIn('fragment').length }}
      selected={tab}
      onSelect={setTab}
      actions={actions}
    >
      {stage && (
        <Notice tone={tone} action={restore}>
          {status} {running && !editable && 'Editing needs Protect.'}
        </Notice>
      )}
      {hasSource && (
        <SourceEditor
          key={stage}
          label={`${tab} shader source`}
          source={edit.shown[stage]}
          problems={edit.problemsIn(stage)}
          sought={sought}
          view={editor}
          onChange={editable ? (source) => type({ [stage]: source }) : undefined}
          onSubmit={() => editable && edit.unapplied && edit.apply()}
        />
      )}
      {stage && !hasSource && (
        <Empty title="No source">
          <p>The log was exported without shader sources, or the program has no such shader.</p>
        </Empty>
      )}
      {!stage && uniforms}
    </Tabs>
  );

  if (!hasUniforms || cramped) return sources;
  return (
    <Split name="the source" stacked stackedShare={72} fill>
      {sources}
      {uniforms}
    </Split>
  );
}

export function ProgramDetail(props: ProgramProps) {
  const { link, context } = props.program;
  return (
    <section class="detail program" aria-label="Program">
      {!low.value && (
        <header class="toolbar">
          <h2>{programName(props.program)}</h2>
          <span class="muted">{contextName(context)}</span>
          <SourceLink stack={link.stack} />
        </header>
      )}
      {link.shaders[0]?.stage === 'module' ? <ModuleDetail {...props} /> : <GlslDetail {...props} />}
    </section>
  );
}

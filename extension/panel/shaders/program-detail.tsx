import { useLayoutEffect } from 'preact/hooks';
import { contextName } from '../context-names.ts';
import { usePlace } from '../ui/place.ts';
import { low, narrow } from '../ui/room.ts';
import { Split } from '../ui/split.tsx';
import { SourceLink } from '../ui/stack.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { type ProgramProps, useEditing } from './editing.tsx';
import { ModuleDetail } from './module-detail.tsx';
import { programName } from './program-state.ts';
import { Uniforms } from './uniforms.tsx';

const STAGES = { Vertex: 'vertex', Fragment: 'fragment' } as const;
type Tab = keyof typeof STAGES | 'Uniforms';

function GlslDetail(props: ProgramProps) {
  const { program, state, sought } = props;
  const { link } = program;
  const { edit, running, actionsFor, editorFor } = useEditing(props);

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

  const uniforms = <Uniforms program={program} live={running} />;
  const sources = (
    <Tabs
      label="Shader stages"
      names={tabs}
      counts={{ Vertex: edit.problemsIn('vertex').length, Fragment: edit.problemsIn('fragment').length }}
      selected={tab}
      onSelect={setTab}
      actions={actionsFor(stage)}
    >
      {stage ? editorFor(stage, `${tab} shader source`) : uniforms}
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

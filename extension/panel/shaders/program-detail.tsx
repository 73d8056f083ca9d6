import { useState } from 'preact/hooks';
import type { ShaderStage } from '../../../renderer-core/log/events.ts';
import { stateOf } from '../../../renderer-core/log/outcome.ts';
import { type LinkedProgram, labelOf, modeOf, nameOf } from '../../../renderer-core/log/select.ts';
import { useStore } from '../store.ts';
import { Notice } from '../ui/notice.tsx';
import { Button, Empty } from '../ui/parts.tsx';
import { SourceLink } from '../ui/stack.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { type Diagnostic, parseInfoLog } from './glsl.ts';
import { SourceEditor } from './source-editor.tsx';
import { Uniforms } from './uniforms.tsx';
import { useProgramEdit } from './use-program-edit.ts';

const STAGES = { Vertex: 'vertex', Fragment: 'fragment' } as const;
type StageName = keyof typeof STAGES;

function loggedFor({ link }: LinkedProgram, stage: ShaderStage): Diagnostic[] {
  if (link.state === 'interrupted') return [];
  const compiled = link.shaders.every((shader) => shader.compiled);
  // After a compile error, the link's log only repeats that a shader did not compile.
  const ofLink = compiled ? parseInfoLog(link.log) : [];
  const all = [...parseInfoLog(link.shaders.find((shader) => shader.stage === stage)?.log ?? ''), ...ofLink];
  return link.state === 'linked' ? all.map((diagnostic) => ({ ...diagnostic, severity: 'warning' })) : all;
}

export function ProgramDetail({ program }: { program: LinkedProgram }) {
  const { inControl } = useStore();
  const { link, context, deleted } = program;
  const vertexFailed =
    link.state === 'failed' && link.shaders.some(({ stage, compiled }) => stage === 'vertex' && !compiled);
  const [tab, setTab] = useState<StageName>(vertexFailed ? 'Vertex' : 'Fragment');
  const { sourceOf, refusal, changed, type, apply, revert } = useProgramEdit(program);

  const stage = STAGES[tab];
  const reachable = inControl.value && !deleted && stateOf(context) === 'alive';
  const editable = reachable && modeOf(context) === 'protect';
  const diagnosticsOf = (of: ShaderStage) => {
    if (!refusal) return loggedFor(program, of);
    return (refusal.stage ?? of) === of ? parseInfoLog(refusal.log) : [];
  };

  const actions = editable ? (
    <div class="actions">
      <Button disabled={!changed && !link.edited} onClick={revert} title="Go back to the page's own source">
        Revert
      </Button>
      <Button kind="primary" disabled={!changed} onClick={apply} title="Ctrl+Enter or ⌘+Enter">
        Apply
      </Button>
    </div>
  ) : (
    reachable && <span class="muted">Editing needs Protect</span>
  );

  return (
    <section class="detail program" aria-label="Program">
      <header class="toolbar">
        <h2>{nameOf(program)}</h2>
        <span class="muted">{labelOf(context)}</span>
        <SourceLink stack={link.stack} />
      </header>
      {link.state === 'interrupted' && (
        <Notice tone="neutral">A context loss interrupted this link. That says nothing against the source.</Notice>
      )}
      {editable && link.edited && !refusal && (
        <Notice tone="neutral">
          Your edit is in force until you revert or reload. It shows when the page next draws.
        </Notice>
      )}
      {refusal && <Notice tone="bad">The edit was not applied, so the page draws as before.</Notice>}
      <Tabs
        label="Shader stages"
        names={['Vertex', 'Fragment']}
        counts={{ Vertex: diagnosticsOf('vertex').length, Fragment: diagnosticsOf('fragment').length }}
        selected={tab}
        onSelect={setTab}
        actions={actions}
      >
        {sourceOf(stage) || editable || diagnosticsOf(stage).length > 0 ? (
          <SourceEditor
            key={stage}
            label={`${tab} shader source`}
            source={sourceOf(stage)}
            diagnostics={diagnosticsOf(stage)}
            onChange={editable ? (source) => type(stage, source) : undefined}
            onSubmit={() => editable && changed && apply()}
          />
        ) : (
          <Empty title="No source">
            <p>The log was exported without shader sources, or the program has no such shader.</p>
          </Empty>
        )}
      </Tabs>
      {link.state === 'linked' && <Uniforms program={program} live={reachable} />}
    </section>
  );
}

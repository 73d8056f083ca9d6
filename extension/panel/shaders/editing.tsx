import { openSearchPanel } from '@codemirror/search';
import type { EditorView } from '@codemirror/view';
import { useRef } from 'preact/hooks';
import { type LinkedProgram, modeOf } from '../../../renderer-core/log/select.ts';
import { useStore } from '../store.ts';
import { Notice } from '../ui/notice.tsx';
import { Button, Empty, ToolButton } from '../ui/parts.tsx';
import { low } from '../ui/room.ts';
import { SourceLink } from '../ui/stack.tsx';
import type { Sources, Stage } from './draft.ts';
import { describeShown, type ProgramState } from './program-state.ts';
import { SourceEditor } from './source-editor.tsx';
import { useProgramEdit } from './use-program-edit.ts';

export interface ProgramProps {
  program: LinkedProgram;
  state: ProgramState;
  /** What the list of programs is searched for. */
  sought: string;
  /** Lets the list hold on to this program, which it may have shown only by default. */
  onEdit(): void;
}

/** The editor and its buttons, for the stages of a GLSL program and for a WGSL module alike. */
export function useEditing({ program, state, sought, onEdit }: ProgramProps) {
  const { inControl } = useStore();
  const edit = useProgramEdit(program);
  const editor = useRef<EditorView>(null);
  const running = inControl.value && (state === 'linked' || state === 'edited');
  const editable = running && modeOf(program.context) === 'protect';

  function type(sources: Partial<Sources>) {
    onEdit();
    edit.type(sources);
  }

  const hasSource = (stage?: Stage) =>
    !!stage && (editable || edit.shown[stage] !== '' || edit.problemsIn(stage).length > 0);

  const actionsFor = (stage?: Stage) => (
    <div class="actions">
      {low.value && <SourceLink stack={program.link.stack} />}
      <ToolButton
        icon="search"
        label="Find"
        disabled={!hasSource(stage)}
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

  function editorFor(stage: Stage, label: string) {
    const [status, tone] = describeShown(state, edit, inControl.value);
    const { earlier } = edit;
    const restore = editable && earlier && <Button onClick={() => type(earlier)}>Bring back my edit</Button>;
    return (
      <>
        <Notice tone={tone} action={restore}>
          {status} {running && !editable && 'Editing needs Protect.'}
        </Notice>
        {hasSource(stage) ? (
          <SourceEditor
            key={stage}
            label={label}
            source={edit.shown[stage]}
            problems={edit.problemsIn(stage)}
            sought={sought}
            view={editor}
            onChange={editable ? (source) => type({ [stage]: source }) : undefined}
            onSubmit={() => editable && edit.unapplied && edit.apply()}
          />
        ) : (
          <Empty title="No source">
            <p>The log was exported without shader sources, or the program has no such shader.</p>
          </Empty>
        )}
      </>
    );
  }

  return { edit, running, actionsFor, editorFor };
}

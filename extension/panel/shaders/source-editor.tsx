import { setDiagnostics } from '@codemirror/lint';
import { SearchQuery, setSearchQuery } from '@codemirror/search';
import type { StateEffect } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import type { RefObject } from 'preact';
import { useContext, useLayoutEffect, useRef } from 'preact/hooks';
import { useStore } from '../store.ts';
import { Button, ShortList, Status } from '../ui/parts.tsx';
import { kept, Subject } from '../ui/place.ts';
import type { Problem } from './compiler-log.ts';
import { createEditorState, markOf, selecting, withOptions, withText } from './editor-state.ts';

interface EditorProps {
  /** Also names its undo history, cursor and scroll, which are kept with the subject on show. */
  label: string;
  source: string;
  problems: Problem[];
  /** Text to go to whenever it changes. */
  sought: string;
  /** Receives CodeMirror's view. */
  view: RefObject<EditorView | null>;
  /** Leave out for source that cannot be changed. */
  onChange?(source: string): void;
  onSubmit?(): void;
}

export function SourceEditor({ label, source, problems, sought, view, onChange, onSubmit }: EditorProps) {
  const dark = useStore().host.dark.value;
  const parent = useRef<HTMLDivElement>(null);
  const latestOnChange = useRef(onChange);
  latestOnChange.current = onChange;
  const place = kept(useContext(Subject), label, () => ({
    state: createEditorState(source, label),
    scrollTo: undefined as StateEffect<unknown> | undefined,
    sought: '',
    problems: '[]',
  }));

  useLayoutEffect(() => {
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      state: place.state,
      scrollTo: place.scrollTo,
      dispatchTransactions(transactions) {
        editor.update(transactions);
        place.state = editor.state;
        const edited = transactions.some((each) => each.docChanged && !each.isUserEvent('sync'));
        if (edited) latestOnChange.current?.(editor.state.doc.toString());
      },
    });
    editor.scrollDOM.addEventListener('scroll', () => {
      place.scrollTo = editor.scrollSnapshot();
    });
    view.current = editor;
    return () => editor.destroy();
  }, [place]);

  useLayoutEffect(() => view.current?.dispatch(withOptions(!onChange, dark)), [place, !onChange, dark]);

  useLayoutEffect(() => {
    if (place.state.doc.toString() === source) return;
    view.current?.dispatch({ ...withText(place.state, source), userEvent: 'sync' });
  }, [place, source]);

  const problemsKey = JSON.stringify(problems);
  useLayoutEffect(() => {
    const marks = problems.flatMap((problem) => markOf(place.state, problem) ?? []);
    view.current?.dispatch(setDiagnostics(place.state, marks));
    if (marks.length > 0 && place.problems !== problemsKey) view.current?.dispatch(selecting(marks[0].from));
    place.problems = problemsKey;
  }, [place, problemsKey]);

  useLayoutEffect(() => {
    if (place.sought === sought) return;
    place.sought = sought;
    const query = new SearchQuery({ search: sought, literal: true });
    const match = query.valid ? query.getCursor(place.state).next() : undefined;
    if (!match || match.done) return;
    view.current?.dispatch(selecting(match.value.from, match.value.to), { effects: setSearchQuery.of(query) });
  }, [place, sought]);

  function goTo(problem: Problem) {
    const mark = markOf(place.state, problem);
    if (mark) view.current?.dispatch(selecting(mark.from));
    view.current?.focus();
  }

  function submitOnShortcut(event: KeyboardEvent) {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    onSubmit?.();
  }

  return (
    <>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the keys come from the editor inside */}
      <div class="source" ref={parent} onKeyDown={submitOnShortcut} />
      <div class="problems" role="status">
        <ShortList items={problems} first={3}>
          {(problem) => (
            <Status tone={problem.severity === 'error' ? 'bad' : 'warning'}>
              {problem.line !== undefined && (
                <Button kind="link" onClick={() => goTo(problem)}>
                  Line {problem.line}
                </Button>
              )}{' '}
              <code>{problem.message}</code>
            </Status>
          )}
        </ShortList>
      </div>
    </>
  );
}

/** What CodeMirror is made of here. Its colours are in shaders.css. */
import { defaultKeymap, history, historyKeymap, isolateHistory } from '@codemirror/commands';
import { bracketMatching, indentOnInput, syntaxHighlighting } from '@codemirror/language';
import { type Diagnostic, lintGutter, nextDiagnostic } from '@codemirror/lint';
import { highlightSelectionMatches, search, searchKeymap } from '@codemirror/search';
import { Compartment, EditorState, StateField, type TransactionSpec } from '@codemirror/state';
import { drawSelection, EditorView, highlightSpecialChars, keymap, lineNumbers } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import { compilerLineNumbers, type Problem, spanIn } from './compiler-log.ts';
import { languageOf } from './languages.ts';

const options = new Compartment();

const numbering = StateField.define<number[]>({
  create: ({ doc }) => compilerLineNumbers(doc.toString()),
  update: (numbers, { docChanged, newDoc }) => (docChanged ? compilerLineNumbers(newDoc.toString()) : numbers),
});

export function createEditorState(source: string, label: string): EditorState {
  return EditorState.create({
    doc: source,
    extensions: [
      options.of([]),
      languageOf(source),
      syntaxHighlighting(classHighlighter),
      numbering,
      lineNumbers({ formatNumber: (line, state) => String(state.field(numbering)[line - 1] ?? line) }),
      lintGutter(),
      history(),
      search({ top: true }),
      highlightSelectionMatches(),
      highlightSpecialChars(),
      drawSelection(),
      bracketMatching(),
      indentOnInput(),
      keymap.of([
        // Mod-Enter applies the edit. Tab is not bound, so it leaves the editor as it does any field.
        ...defaultKeymap.filter(({ key }) => key !== 'Mod-Enter'),
        ...historyKeymap,
        ...searchKeymap,
        { key: 'F8', run: nextDiagnostic },
      ]),
      EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
    ],
  });
}

export const withOptions = (readOnly: boolean, dark: boolean): TransactionSpec => ({
  effects: options.reconfigure([EditorState.readOnly.of(readOnly), EditorView.darkTheme.of(dark)]),
});

/** Replaces only the part that differs, so that the cursor and the scroll stay. It is one step to undo. */
export function withText(state: EditorState, text: string): TransactionSpec {
  const old = state.doc.toString();
  const shorter = Math.min(old.length, text.length);
  let start = 0;
  while (start < shorter && old[start] === text[start]) start++;
  let end = 0;
  while (end < shorter - start && old.at(-1 - end) === text.at(-1 - end)) end++;
  return {
    changes: { from: start, to: old.length - end, insert: text.slice(start, text.length - end) },
    annotations: isolateHistory.of('full'),
  };
}

/** Undefined for a problem that names no line of this source. */
export function markOf(state: EditorState, problem: Problem): Diagnostic | undefined {
  // After `#line 1`, as engines put between their own prefix and the user's code, the later line is the one meant.
  const index = state.field(numbering).lastIndexOf(problem.line ?? -1);
  if (index < 0) return;
  const line = state.doc.line(index + 1);
  const [from, to] = spanIn(line.text, problem);
  return { from: line.from + from, to: line.from + to, severity: problem.severity, message: problem.message };
}

export const selecting = (from: number, to = from): TransactionSpec => ({
  selection: { anchor: from, head: to },
  effects: EditorView.scrollIntoView(from, { y: 'center', x: 'nearest', xMargin: 80 }),
});

import { useMemo, useRef } from 'preact/hooks';
import { Button, ShortList, Status } from '../ui/parts.tsx';
import { useVisibleRows } from '../ui/use-visible-rows.ts';
import { type Diagnostic, splitLines, tokenise } from './glsl.ts';

const LINE_HEIGHT = 16;
const TAB_SIZE = 4;

interface EditorProps {
  label: string;
  source: string;
  diagnostics: Diagnostic[];
  /** Leave out for source that cannot be changed. */
  onChange?(source: string): void;
  onSubmit(): void;
}

/** Coloured lines, only those in view, under a transparent text area that gives selection, typing and undo. */
export function SourceEditor({ label, source, diagnostics, onChange, onSubmit }: EditorProps) {
  const input = useRef<HTMLTextAreaElement>(null);
  const lines = useMemo(() => splitLines(source), [source]);
  const columns = useMemo(
    () => lines.reduce((most, { text }) => Math.max(most, text.replaceAll('\t', ' '.repeat(TAB_SIZE)).length), 0),
    [lines],
  );
  const { scroller, first, end } = useVisibleRows(lines.length, LINE_HEIGHT);

  // After `#line 1`, as engines put between their own prefix and the user's code, the later line is the one meant.
  const indexByNumber = useMemo(() => new Map(lines.map(({ number }, index) => [number, index])), [lines]);
  const indexOf = ({ line }: Diagnostic) => indexByNumber.get(line ?? -1);
  const byIndex = new Map(diagnostics.toReversed().map((diagnostic) => [indexOf(diagnostic), diagnostic]));

  function goTo(index = 0) {
    const offset = lines.slice(0, index).reduce((sum, { text }) => sum + text.length + 1, 0);
    input.current?.setSelectionRange(offset, offset);
    input.current?.focus({ preventScroll: true });
    scroller.current?.scrollTo({ left: 0, top: (index - 3) * LINE_HEIGHT });
  }

  function submitOnShortcut(event: KeyboardEvent) {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    onSubmit();
  }

  return (
    <>
      <div class="diagnostics" role="status">
        <ShortList items={diagnostics} first={3}>
          {(diagnostic) => (
            <Status tone={diagnostic.severity === 'error' ? 'bad' : 'warning'}>
              {diagnostic.line !== undefined && (
                <Button kind="link" onClick={() => goTo(indexOf(diagnostic))}>
                  Line {diagnostic.line}
                </Button>
              )}{' '}
              <code>{diagnostic.message}</code>
            </Status>
          )}
        </ShortList>
      </div>
      <div class="source" ref={scroller}>
        <div style={{ '--line': `${LINE_HEIGHT}px`, '--lines': lines.length, '--columns': columns, tabSize: TAB_SIZE }}>
          <div aria-hidden="true" style={{ paddingTop: `${first * LINE_HEIGHT}px` }}>
            {lines.slice(first, end).map((line, offset) => {
              const diagnostic = byIndex.get(first + offset);
              return (
                <div
                  key={first + offset}
                  class={`line ${diagnostic?.severity ?? ''}`}
                  data-number={line.number}
                  data-message={diagnostic?.message}
                >
                  {tokenise(line).map(({ text, kind }, index) => (
                    <span key={index} class={kind}>
                      {text}
                    </span>
                  ))}
                </div>
              );
            })}
          </div>
          <textarea
            ref={input}
            aria-label={label}
            wrap="off"
            spellcheck={false}
            readOnly={!onChange}
            value={source}
            onInput={(event) => onChange?.(event.currentTarget.value)}
            onKeyDown={submitOnShortcut}
          />
        </div>
      </div>
    </>
  );
}

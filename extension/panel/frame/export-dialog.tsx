import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { toSessionLog } from '../../../renderer-core/log/export.ts';
import { formatBytes, plural } from '../../../renderer-core/log/wording/format.ts';
import type { Run } from '../run.ts';
import { saveFile } from '../ui/files.ts';
import { Button, Checkbox, Disclosure, Facts } from '../ui/parts.tsx';

const PREVIEW_LENGTH = 20_000;

function fileNameOf({ url, startedAt }: Run): string {
  const host = (/\/\/([\w.-]+)/.exec(url)?.[1] ?? 'page').slice(0, 64);
  return `gpu-vitals-${host}-${new Date(startedAt).toISOString().slice(0, 19).replaceAll(':', '-')}.json`;
}

/** The file exactly as it will be saved, with one event a line, and counts of what it holds. */
function prepare(run: Run, shaderSources: boolean, thumbnails: boolean) {
  const { events, ...header } = toSessionLog(run.url, run.startedAt, run.session.events, { shaderSources, thumbnails });
  const lines = events.map((event) => JSON.stringify(event)).join(',\n');
  const text = `${JSON.stringify(header).slice(0, -1)},"events":[\n${lines}\n]}\n`;
  let sources = 0;
  let pictures = 0;
  for (const event of run.session.events) {
    if (event.type === 'program') sources += event.shaders.filter(({ source }) => source).length;
    if (event.type === 'verdict') pictures += [event.before, event.after].filter(Boolean).length;
  }
  return {
    url: header.url,
    events: events.length,
    sources,
    pictures,
    text,
    file: new Blob([text], { type: 'application/json' }),
  };
}

export function ExportDialog({ run, onClose }: { run: Run; onClose(): void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [shaderSources, setShaderSources] = useState(true);
  const [thumbnails, setThumbnails] = useState(true);
  const log = useMemo(() => prepare(run, shaderSources, thumbnails), [run, shaderSources, thumbnails]);
  useLayoutEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>('[type=submit]')?.focus();
  }, []);

  /** Escape closes the dialog only if DevTools does not get it first, to toggle its console. */
  function keepEscape(event: KeyboardEvent) {
    if (event.key === 'Escape') event.stopPropagation();
  }

  return (
    <dialog ref={dialog} aria-label="Export log" onClose={onClose} onKeyDown={keepEscape}>
      <form method="dialog" onSubmit={() => saveFile(fileNameOf(run), log.file)}>
        <h2>Export log</h2>
        <Facts facts={{ Page: log.url, Size: `${plural(log.events, 'event')}, ${formatBytes(log.file.size)}` }} />
        <p class="muted">
          It names your browser and GPU, and holds stacks, labels, error messages and uniform values. URLs carry no
          query, fragment or credentials.
        </p>
        <Checkbox checked={shaderSources} onChange={() => setShaderSources(!shaderSources)}>
          Include shader sources ({log.sources})
        </Checkbox>
        <Checkbox checked={thumbnails} onChange={() => setThumbnails(!thumbnails)}>
          Include thumbnails of the canvas ({log.pictures})
        </Checkbox>
        <Disclosure summary={log.text.length > PREVIEW_LENGTH ? 'Preview the start of the file' : 'Preview the file'}>
          <textarea aria-label="Preview" readOnly wrap="off" rows={7} value={log.text.slice(0, PREVIEW_LENGTH)} />
        </Disclosure>
        <div class="actions end">
          <Button onClick={() => dialog.current?.close()}>Cancel</Button>
          <Button kind="primary" type="submit">
            Save
          </Button>
        </div>
      </form>
    </dialog>
  );
}

import { useMemo, useState } from 'preact/hooks';
import { toSessionLog } from '../../../renderer-core/log/export.ts';
import { formatBytes, plural } from '../../../renderer-core/log/wording/format.ts';
import type { Run } from '../run.ts';
import { Dialog } from '../ui/dialog.tsx';
import { saveFile } from '../ui/files.ts';
import { Checkbox, Disclosure, Facts } from '../ui/parts.tsx';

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
  const [shaderSources, setShaderSources] = useState(true);
  const [thumbnails, setThumbnails] = useState(true);
  const log = useMemo(() => prepare(run, shaderSources, thumbnails), [run, shaderSources, thumbnails]);
  return (
    <Dialog title="Export log" action="Save" onAction={() => saveFile(fileNameOf(run), log.file)} onClose={onClose}>
      <Facts facts={{ Page: log.url, Size: `${plural(log.events, 'event')}, ${formatBytes(log.file.size)}` }} />
      <p class="muted">
        It names your browser and GPU, and holds stacks, labels, error messages and uniform values. URLs carry no query,
        fragment or credentials.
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
    </Dialog>
  );
}

import { useRef, useState } from 'preact/hooks';
import type { Mode } from '../../../renderer-core/log/events.ts';
import { bugReport } from '../../../renderer-core/log/report.ts';
import type { Run } from '../run.ts';
import { useStore } from '../store.ts';
import { copyText } from '../ui/files.ts';
import { Checkbox, ToolButton } from '../ui/parts.tsx';
import { ExportDialog } from './export-dialog.tsx';

const MODES: { name: string; mode: Mode | null; hint: string }[] = [
  { name: 'Off', mode: null, hint: 'Put nothing into this site' },
  { name: 'Observe', mode: 'observe', hint: "Watch the page's own recovery, and change nothing" },
  { name: 'Protect', mode: 'protect', hint: 'Rebuild lost contexts, unnoticed by the page' },
];

function SiteControls() {
  const { client, setMode, setWrapWorkers } = useStore();
  const site = client.site.value;
  const current = site?.settings?.mode ?? null;
  return (
    <>
      <fieldset class="segments" aria-label="Mode" disabled={!site}>
        {MODES.map(({ name, mode, hint }) => (
          <button
            key={name}
            type="button"
            title={`${hint}. Reloads the page.`}
            aria-pressed={mode === current}
            onClick={() => mode !== current && setMode(mode)}
          >
            {name}
          </button>
        ))}
      </fieldset>
      <Checkbox
        title="Start each Worker with the layer in it. A strict CSP can stop such a worker. Reloads the page."
        disabled={!current}
        checked={site?.settings?.wrapWorkers ?? false}
        onClick={(event) => {
          // The box shows the saved setting, so it changes only once that has.
          event.preventDefault();
          setWrapWorkers(!site?.settings?.wrapWorkers);
        }}
      >
        Wrap workers
      </Checkbox>
    </>
  );
}

function LogControls() {
  const { shown, message, attempt, importFile } = useStore();
  const picker = useRef<HTMLInputElement>(null);
  const [exporting, setExporting] = useState<Run | null>(null);
  const run = shown.value;

  function copyReport({ session, url }: Run) {
    copyText(bugReport(session, url));
    message.value = { tone: 'good', text: 'Copied the bug report as Markdown.' };
  }

  return (
    <div class="tool-group end">
      <ToolButton
        icon="copy"
        label="Copy as bug report"
        disabled={!run}
        onClick={() => run && attempt(() => copyReport(run))}
      />
      <ToolButton icon="download" label="Export log" disabled={!run} onClick={() => setExporting(run)} />
      <ToolButton icon="upload" label="Import log" onClick={() => picker.current?.click()} />
      <input
        ref={picker}
        type="file"
        accept=".json,application/json"
        hidden
        onChange={async ({ currentTarget: input }) => {
          if (input.files?.[0]) await importFile(input.files[0]);
          // Or choosing the same file again would be no change.
          input.value = '';
        }}
      />
      {exporting && <ExportDialog run={exporting} onClose={() => setExporting(null)} />}
    </div>
  );
}

export function Toolbar({ faultsOpen, onToggleFaults }: { faultsOpen: boolean; onToggleFaults(): void }) {
  const { inControl, simulate } = useStore();
  return (
    <div class="toolbar">
      <div class="tool-group">
        <SiteControls />
      </div>
      <div class="tool-group">
        <ToolButton
          icon="bolt"
          label="Simulate GPU switch"
          labelled
          disabled={!inControl.value}
          onClick={() => simulate()}
        />
        <ToolButton icon="sliders" label="Faults" labelled aria-expanded={faultsOpen} onClick={onToggleFaults} />
      </div>
      <LogControls />
    </div>
  );
}

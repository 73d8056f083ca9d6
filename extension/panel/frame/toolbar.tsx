import { useRef, useState } from 'preact/hooks';
import type { Mode } from '../../../renderer-core/log/events.ts';
import { bugReport } from '../../../renderer-core/log/report.ts';
import { mapped } from '../mapped-frames.ts';
import { MODE_NAMES } from '../modes.ts';
import type { Run } from '../run.ts';
import { useStore } from '../store.ts';
import { copyText } from '../ui/files.ts';
import { Checkbox, ToolButton } from '../ui/parts.tsx';
import { ExportDialog } from './export-dialog.tsx';

const MODES: { mode: Mode | null; hint: string }[] = [
  { mode: null, hint: 'Put nothing into this site' },
  { mode: 'observe', hint: "Watch the page's own recovery, and change nothing" },
  { mode: 'protect', hint: 'Rebuild lost contexts, unnoticed by the page' },
];

/** The pressed mode is the one in force in the tab, which need not be the site's setting. */
function SiteControls() {
  const {
    sites,
    site: { value: site },
    chosenSiteId,
    setMode,
    setWrapWorkers,
  } = useStore();
  const inForce = site?.inForce ?? null;
  const setting = site?.settings?.mode ?? null;
  return (
    <>
      {sites.value.length > 1 && (
        <select
          aria-label="Site"
          value={site?.id}
          onChange={(event) => {
            chosenSiteId.value = event.currentTarget.value;
          }}
        >
          {sites.value.map(({ id, inForce }) => (
            <option key={id} value={id}>
              {id}: {MODE_NAMES[inForce ?? 'off']}
            </option>
          ))}
        </select>
      )}
      <fieldset class="segments" aria-label="Mode" disabled={!site}>
        {MODES.map(({ mode, hint }) => (
          <button
            key={mode}
            type="button"
            title={`${hint}. Reloads the page.`}
            aria-pressed={mode === inForce}
            onClick={() => (mode !== inForce || mode !== setting) && setMode(mode)}
          >
            {MODE_NAMES[mode ?? 'off']}
          </button>
        ))}
      </fieldset>
      <Checkbox
        title="Start each Worker with the layer in it. A strict CSP can stop such a worker. Reloads the page."
        disabled={!setting}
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
    copyText(bugReport(session, url, mapped));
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
  const { canLose, simulate } = useStore();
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
          disabled={!canLose.value}
          title={canLose.value ? 'Lose every live context for a moment' : 'There is no live context to lose'}
          onClick={() => simulate()}
        />
        <ToolButton icon="sliders" label="Faults" labelled aria-expanded={faultsOpen} onClick={onToggleFaults} />
      </div>
      <LogControls />
    </div>
  );
}

import { useEffect, useState } from 'preact/hooks';
import type { UniformValue } from '../../../renderer-core/log/events.ts';
import type { LinkedProgram } from '../../../renderer-core/log/select.ts';
import { useStore } from '../store.ts';
import { type Column, DataGrid } from '../ui/data-grid.tsx';

const POLL_MS = 400;

const COLUMNS: Column<UniformValue>[] = [
  { name: 'Uniform', cell: ({ name }) => name, sortBy: ({ name }) => name },
  { name: 'Type', width: 92, cell: ({ type }) => type },
  { name: 'Value', grow: 1.5, cell: ({ value }) => value },
];

/** Asks again only after an answer or a time-out, so that requests never pile up on a paused page. */
function useLiveUniforms(program: LinkedProgram, running: boolean) {
  const { client } = useStore();
  const [values, setValues] = useState<UniformValue[]>();
  const [answering, setAnswering] = useState(true);
  useEffect(() => {
    let stopped = !running;
    (async () => {
      while (!stopped) {
        // Reading uniforms blocks the page, so a panel that nobody sees must not.
        if (document.body.clientWidth > 0 && !document.hidden) {
          const answer = await client.uniforms(program.context.id, program.id).catch(() => undefined);
          setAnswering(!!answer);
          if (answer) setValues(answer);
        }
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      }
    })();
    return () => {
      stopped = true;
    };
  }, [client, program, running]);
  return { values, answering };
}

export function Uniforms({ program, live }: { program: LinkedProgram; live: boolean }) {
  const { values, answering } = useLiveUniforms(program, live);
  const rows = values ?? program.link.uniforms;
  const stillNote = values ? 'The last values seen.' : 'Values as they were recorded with the link.';
  const liveNote = answering
    ? 'Live values.'
    : 'The page is not answering, perhaps as it is paused. These are the last values seen.';
  return (
    <div class="uniforms">
      {rows.length > 0 && <DataGrid label="Uniforms" columns={COLUMNS} rows={rows} keyOf={({ name }) => name} />}
      <p class="status-bar">{rows.length === 0 ? 'No active uniforms.' : live ? liveNote : stillNote}</p>
    </div>
  );
}

import { gpuBefore } from '../../../renderer-core/log/outcome.ts';
import { modeOf } from '../../../renderer-core/log/select.ts';
import type { Context } from '../../../renderer-core/log/session.ts';
import { formatBytes, formatCount } from '../../../renderer-core/log/wording/format.ts';
import { UNPROTECTED } from '../../../renderer-core/log/wording/memory.ts';
import { contextName } from '../context-names.ts';
import { useStore } from '../store.ts';
import { DataGrid } from '../ui/data-grid.tsx';
import { Advice, Facts, Section, Status } from '../ui/parts.tsx';
import { RESOURCE_COLUMNS } from '../ui/resource-columns.tsx';
import { StackTrace, useOpenSource } from '../ui/stack.tsx';
import { formatInstant } from '../ui/time.ts';
import { GpuSection } from './gpu-table.tsx';
import { stateName } from './lanes.tsx';

const APIS = { webgl: 'WebGL 1', webgl2: 'WebGL 2', webgpu: 'WebGPU device' };

const MODES = {
  observe: 'Observe: recovery is up to the page',
  protect: 'Protect: GPU Vitals rebuilds it after a loss',
};

export function Unprotected({ context }: { context: Context }) {
  const openSource = useOpenSource();
  return (
    <>
      {[...context.unprotected.values()].map(({ reason, detail, resources }) => (
        <Section key={reason} title="Not protected">
          <strong>
            <Status tone="warning">{UNPROTECTED[reason].title}</Status>
          </strong>
          <p>{detail}</p>
          <p>
            <Advice text={UNPROTECTED[reason].advice} />
          </p>
          {resources.length > 0 && (
            <DataGrid
              label="Unprotected resources"
              columns={RESOURCE_COLUMNS}
              rows={resources}
              onActivate={({ stack }) => openSource(stack)}
            />
          )}
        </Section>
      ))}
    </>
  );
}

export function ContextDetail({ context }: { context: Context }) {
  const { created, configured: size = created, memory, realm, cycles } = context;
  const { inControl } = useStore();
  const mode = modeOf(context);
  return (
    <>
      <header class="section">
        <h2>{contextName(context)}</h2>
        <Facts
          facts={{
            State: stateName(context, inControl.value),
            Mode: mode && MODES[mode],
            Type: created && APIS[created.api] + (size?.width ? `, set up at ${size.width}×${size.height}` : ''),
            In: realm.info && `${realm.info.kind} ${realm.info.url}`,
            Since: formatInstant(context.firstTime),
            Losses: formatCount(cycles.size),
            Memory: memory && `about ${formatBytes(memory.memUsed)}`,
          }}
        />
        <StackTrace label="Created at" stack={created?.stack} />
      </header>
      <Unprotected context={context} />
      <GpuSection before={gpuBefore(context)} />
    </>
  );
}

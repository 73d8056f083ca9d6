import { useMemo } from 'preact/hooks';
import { pageOf } from '../../../renderer-core/log/select.ts';
import { contextName } from '../context-names.ts';
import { ArmButtons, BudgetFields } from '../faults/fault-fields.tsx';
import { onFields, readBudget } from '../faults/fault-form.ts';
import { type Run, spanOf } from '../run.ts';
import { useStore } from '../store.ts';
import { Detail, Empty } from '../ui/parts.tsx';
import { usePlace } from '../ui/place.ts';
import { low, narrow } from '../ui/room.ts';
import { Split } from '../ui/split.tsx';
import { formatDate, useNow } from '../ui/time.ts';
import { ChartLegend, MemoryChart } from './memory-chart.tsx';
import { MemoryTables } from './memory-tables.tsx';
import { defaultMoment, momentAt, momentsOf } from './moments.ts';
import type { Picking } from './plot.ts';
import { axisTop, memorySeries, peakSecond } from './series.ts';
import { Totals } from './totals.tsx';
import { useOtherRun } from './use-other-run.ts';

function BudgetControl() {
  const { armed, setFaults } = useStore();
  const arm = (fields: FormData) =>
    setFaults(() => ({ ...armed.value.faults, memoryBudget: readBudget(fields) }), { reload: fields.has('reload') });
  return (
    <form class="actions end" aria-label="Simulated budget" noValidate onSubmit={onFields(arm)}>
      Simulated budget
      <BudgetFields budget={armed.value.faults.memoryBudget} />
      <ArmButtons />
    </form>
  );
}

function titleOf(name: string, { session }: Run): string {
  const mode = pageOf(session)?.mode;
  return mode ? `${name}, in ${mode} mode` : name;
}

export function MemoryView({ run }: { run: Run }) {
  const { inControl } = useStore();
  // Where it would take three lines, the one in Faults has to do.
  const offersBudget = inControl.value && !narrow.value;
  const [contextId, setContextId] = usePlace('memory context', '');
  const { choices, chosenId, choose, other } = useOtherRun(run);
  const now = useNow(inControl.value);

  const all = run.contexts.value;
  const contexts = useMemo(() => all.filter(({ id }) => !contextId || id === contextId), [all, contextId]);
  const series = useMemo(() => memorySeries(run.session, contexts, spanOf(run, now)), [run, contexts, now]);
  const otherSeries = useMemo(() => other && memorySeries(other.session, other.contexts.value, spanOf(other)), [other]);

  if (all.length === 0 && !other?.contexts.value.length) {
    return (
      <Empty title="No GPU memory in use">
        <p>The chart starts once the page creates a WebGL context or a WebGPU device.</p>
      </Empty>
    );
  }

  const charts = [{ run, series, name: 'This load' }];
  if (other && otherSeries) charts.push({ run: other, series: otherSeries, name: formatDate(other.startedAt) });
  // In a dock only the first is in view, and that must be the one that the tables are about.
  if (!narrow.value && !low.value) charts.sort((a, b) => a.run.startedAt - b.run.startedAt);
  const runs = charts.map((chart) => chart.series);
  const top = axisTop(runs);
  const { start } = spanOf(run);
  const peak = momentAt(Math.round(start + peakSecond(series) * 1000), 'Peak', 'peak');
  const moments = [peak, ...momentsOf(contexts)];
  // The peak moves.
  const [chosen, since] = [run.memoryAt.value, run.memorySince.value].map((each) =>
    each?.id === peak.id ? peak : each,
  );
  const at = chosen ?? defaultMoment(contexts);
  const picking: Picking = {
    at: (at.time - start) / 1000,
    since: since ? (since.time - start) / 1000 : undefined,
    pick(which, second) {
      const moment = second === null ? null : momentAt(Math.round(start + second * 1000));
      (which === 'at' ? run.memoryAt : run.memorySince).value = moment;
    },
  };

  return (
    <div class="memory">
      {(all.length > 1 || choices.length > 0 || offersBudget) && (
        <div class="toolbar">
          {all.length > 1 && (
            <select
              aria-label="Context"
              value={contextId}
              onChange={(event) => setContextId(event.currentTarget.value)}
            >
              <option value="">All contexts</option>
              {all.map((context) => (
                <option key={context.id} value={context.id}>
                  {contextName(context)}
                </option>
              ))}
            </select>
          )}
          {choices.length > 0 && (
            <label class="field">
              Compare with
              <select value={chosenId} onChange={(event) => choose(event.currentTarget.value)}>
                <option value="">No other load</option>
                {choices.map(({ id, startedAt }) => (
                  <option key={id} value={id}>
                    {formatDate(startedAt)}
                  </option>
                ))}
              </select>
            </label>
          )}
          {offersBudget && <BudgetControl />}
        </div>
      )}
      <Split name="the chart" stacked={narrow.value || !low.value} share={40} stackedShare={50} fill>
        <Detail label="Memory over time">
          <Totals contexts={contexts} />
          <div class="charts">
            {charts.map((chart) => (
              <MemoryChart
                key={chart.run.id}
                title={titleOf(chart.name, chart.run)}
                series={chart.series}
                top={top}
                picking={chart.run === run ? picking : undefined}
              />
            ))}
          </div>
          <ChartLegend runs={runs} top={top} />
        </Detail>
        <MemoryTables {...{ run, other, contexts, moments, at, since }} />
      </Split>
    </div>
  );
}

import { useEffect, useRef, useState } from 'preact/hooks';
import { formatBytes, formatDuration, plural } from '../../../renderer-core/log/wording/format.ts';
import { useStore } from '../store.ts';
import { createPlot, type Picking } from './plot.ts';
import { type MemorySeries, peakOf } from './series.ts';

function summarise({ memUsed, resident, losses, outOfMemory }: MemorySeries): string {
  const peaks = `Peak ${formatBytes(peakOf(memUsed))} in use, ${formatBytes(peakOf(resident))} on the GPU`;
  return `${peaks}; ${plural(losses.length, 'loss', 'losses')}; out of memory ${plural(outOfMemory.length, 'time')}`;
}

function describePoint({ seconds, memUsed, resident, copies }: MemorySeries, index: number): string {
  const [used, onGpu, copied] = [memUsed, resident, copies].map((values) => formatBytes(values[index]));
  return `At ${formatDuration(seconds[index] * 1000)}: ${used} in use, ${onGpu} on the GPU, ${copied} of copies`;
}

interface ChartProps {
  title: string;
  series: MemorySeries;
  top: number;
  picking?: Picking;
}

export function MemoryChart({ title, series, top, picking }: ChartProps) {
  const { host } = useStore();
  const element = useRef<HTMLDivElement>(null);
  const plot = useRef<ReturnType<typeof createPlot>>(null);
  const [point, setPoint] = useState<number>();
  useEffect(() => {
    plot.current = element.current && createPlot(element.current, setPoint);
    return plot.current?.destroy;
  }, []);
  useEffect(
    () => plot.current?.show(series, top, picking),
    [series, top, picking?.at, picking?.since, host.dark.value],
  );
  const summary = summarise(series);
  return (
    <figure class="chart" aria-label={title}>
      <figcaption>
        <b>{title}</b>
        <span class="muted" title={summary}>
          {point !== undefined && point < series.seconds.length ? describePoint(series, point) : summary}
        </span>
      </figcaption>
      <div class="plot" ref={element} role="img" aria-label={`Memory over time. ${summary}`} />
    </figure>
  );
}

export function ChartLegend({ runs, top }: { runs: MemorySeries[]; top: number }) {
  const each = runs.some(({ contexts }) => contexts > 1) ? ' for each context' : '';
  const limit = (name: 'threshold' | 'budget', label: string) => {
    const values = [...new Set(runs.flatMap((run) => run[name] ?? []))];
    const note = values.every((bytes) => bytes > top) ? ' (above the chart)' : '';
    return (
      values.length > 0 && (
        <li class={`dashed ${name}`}>{`${label} ${values.map(formatBytes).join(', then ')}${each}${note}`}</li>
      )
    );
  };
  return (
    <ul class="legend" aria-label="Key to the chart">
      <li class="thin used">In use</li>
      <li class="resident">On the GPU</li>
      <li class="dashed copies">Our copies</li>
      {limit('threshold', 'Threshold')}
      {limit('budget', 'Simulated budget')}
      <li class="upright lost">Loss</li>
      <li class="out-of-memory">Out of memory</li>
    </ul>
  );
}

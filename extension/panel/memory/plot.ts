import uPlot from 'uplot';
import { formatBytes, formatDuration } from '../../../renderer-core/log/wording/format.ts';
import type { MemorySeries } from './series.ts';

const POWERS_OF_TWO = Array.from({ length: 50 }, (_, power) => 2 ** power);
/** In pixels. A pointer that moves less has clicked. */
const LEAST_DRAG = 4;
const FONT = '11px system-ui, sans-serif';

/** Canvas cannot read CSS variables, so the theme's colours are looked up at each draw. */
const colour = (name: string) => () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** The moments that the tables show, in seconds. A click picks one, and with Shift the other. */
export interface Picking {
  at: number;
  since?: number;
  pick(which: 'at' | 'since', second: number | null): void;
}

function drawMarks(plot: uPlot, { threshold, budget, losses, outOfMemory }: MemorySeries, picking?: Picking) {
  const { ctx, bbox } = plot;
  const unit = uPlot.pxRatio;
  const columnsOf = (seconds: number[]) => new Set(seconds.map((at) => Math.round(plot.valToPos(at, 'x', true))));
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, 0, bbox.width, bbox.top + bbox.height);
  ctx.clip();

  if (picking) {
    const { at, since = at } = picking;
    const [from, to] = [since, at].map((second) =>
      second === Infinity ? bbox.left + bbox.width + unit : Math.round(plot.valToPos(second, 'x', true)),
    );
    ctx.fillStyle = colour('hover')();
    ctx.fillRect(from, bbox.top, to - from, bbox.height);
    ctx.fillStyle = colour('text')();
    for (const x of [from, to]) ctx.fillRect(x, bbox.top, unit, bbox.height);
  }

  ctx.fillStyle = colour('lost')();
  for (const x of columnsOf(losses)) ctx.fillRect(x - unit, bbox.top, 2 * unit, bbox.height);

  ctx.fillStyle = colour('out-of-memory')();
  for (const x of columnsOf(outOfMemory)) {
    ctx.fill(new Path2D(`M${x} ${bbox.top}l${-5 * unit} ${-8 * unit}h${10 * unit}z`));
  }

  for (const [name, bytes] of Object.entries({ threshold, budget })) {
    const y = bytes === undefined ? -1 : Math.round(plot.valToPos(bytes, 'y', true));
    if (y < bbox.top) continue;
    ctx.strokeStyle = colour(name)();
    ctx.lineWidth = 1.5 * unit;
    ctx.setLineDash([5 * unit, 4 * unit]);
    ctx.stroke(new Path2D(`M${bbox.left} ${y}h${bbox.width}`));
  }
  ctx.restore();
}

/** A stepped chart that fills `element`. Dragging zooms in on time and a double click zooms out. */
export function createPlot(element: HTMLElement, onPoint: (index: number | undefined) => void) {
  let shown: { series: MemorySeries; top: number; picking?: Picking } | undefined;
  let zoomed = false;
  const paths = uPlot.paths.stepped?.({ align: 1 });
  const line = (name: string, width: number) => ({ stroke: colour(name), width, paths, points: { show: false } });
  const axis = {
    stroke: colour('muted'),
    font: FONT,
    grid: { stroke: colour('rule'), width: 1 },
    ticks: { show: false },
  };
  const size = () => ({ width: element.clientWidth, height: element.clientHeight });

  const plot = new uPlot(
    {
      ...size(),
      padding: [10, 16, 0, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { dist: LEAST_DRAG } },
      scales: { x: { time: false }, y: { range: () => [0, shown?.top ?? 1] } },
      axes: [
        {
          ...axis,
          size: 22,
          space: 70,
          values: (_, ticks) => ticks.map((at) => (at ? formatDuration(at * 1000) : '0')),
        },
        { ...axis, size: 60, space: 24, incrs: POWERS_OF_TWO, values: (_, ticks) => ticks.map(formatBytes) },
      ],
      series: [
        {},
        line('used', 3),
        { ...line('resident', 1.5), fill: colour('resident-fill') },
        { ...line('copies', 1.5), dash: [3, 3] },
      ],
      hooks: {
        draw: [(self) => shown && drawMarks(self, shown.series, shown.picking)],
        setCursor: [({ cursor }) => onPoint(cursor.idx ?? undefined)],
        setSelect: [
          ({ select }) => {
            zoomed ||= select.width > 0;
          },
        ],
      },
    },
    [[], [], [], []],
    element,
  );
  // uPlot swallows a click if the pointer has moved at all.
  let pressedAt = Number.NaN;
  plot.over.addEventListener('pointerdown', ({ button, offsetX }) => {
    pressedAt = button === 0 ? offsetX : Number.NaN;
  });
  plot.over.addEventListener('pointerup', ({ shiftKey, offsetX }) => {
    if (Math.abs(offsetX - pressedAt) < LEAST_DRAG)
      shown?.picking?.pick(shiftKey ? 'since' : 'at', plot.posToVal(offsetX, 'x'));
  });
  plot.over.addEventListener('dblclick', () => {
    zoomed = false;
    shown?.picking?.pick('at', null);
  });
  const observer = new ResizeObserver(() => plot.setSize(size()));
  observer.observe(element);

  return {
    show(series: MemorySeries, top: number, picking?: Picking) {
      shown = { series, top, picking };
      plot.setData([series.seconds, series.memUsed, series.resident, series.copies], !zoomed);
      if (zoomed) plot.redraw();
    },
    destroy() {
      observer.disconnect();
      plot.destroy();
    },
  };
}

import type { EventOf } from '../../../renderer-core/log/events.ts';
import { outcomeOf } from '../../../renderer-core/log/outcome.ts';
import { cyclesIn, incidentsOf } from '../../../renderer-core/log/select.ts';
import type { Context, Session } from '../../../renderer-core/log/session.ts';

export const MEASURES = ['memUsed', 'resident', 'copies'] as const;
type Reading = Pick<EventOf<'memory'>, 'time' | (typeof MEASURES)[number]>;

/** One run's memory, summed over contexts. Times are seconds from `start`; each value holds until the next. */
export interface MemorySeries {
  seconds: number[];
  memUsed: number[];
  resident: number[];
  copies: number[];
  /** How many contexts are in the sum. The threshold and the budget apply to each alone. */
  contexts: number;
  threshold?: number;
  /** The simulated budget that was armed last. */
  budget?: number;
  losses: number[];
  outOfMemory: number[];
}

export const peakOf = (values: number[]): number => values.reduce((most, value) => Math.max(most, value), 0);

/** When the peak ended, since the lists may trail the figures. */
export const peakSecond = ({ seconds, memUsed }: MemorySeries): number => seconds[memUsed.lastIndexOf(peakOf(memUsed))];

function readingsOf({ samples, collected }: Context): Reading[] {
  return collected ? [...samples, { time: collected.time, memUsed: 0, resident: 0, copies: 0 }] : samples;
}

const TIME_SLOTS = 500;

/** Of the points in each slot of time, keeps the last and each measure's peak. More would only be slow to draw. */
function reducePoints(series: MemorySeries): MemorySeries {
  const { seconds } = series;
  if (seconds.length <= TIME_SLOTS) return series;
  const slotOf = (index: number) => Math.floor((seconds[index] / seconds[seconds.length - 1]) * TIME_SLOTS);
  const kept = new Set([0]);
  for (const measure of MEASURES) {
    let peak = 0;
    series[measure].forEach((value, index, values) => {
      if (value > values[peak]) peak = index;
      if (slotOf(index + 1) === slotOf(index)) return;
      kept.add(peak).add(index);
      peak = index + 1;
    });
  }
  const indices = [...kept].sort((a, b) => a - b);
  for (const column of ['seconds', ...MEASURES] as const)
    series[column] = indices.map((index) => series[column][index]);
  return series;
}

export function memorySeries(
  session: Session,
  contexts: Context[],
  { start, end }: { start: number; end: number },
): MemorySeries {
  const toSeconds = (time: number) => (time - start) / 1000;
  const series: MemorySeries = {
    seconds: [0],
    memUsed: [0],
    resident: [0],
    copies: [0],
    contexts: contexts.filter(({ memory }) => memory).length,
    threshold: contexts.findLast(({ memory }) => memory)?.memory?.criticalThreshold,
    budget: session.events.findLast(
      (event): event is EventOf<'faults'> => event.type === 'faults' && !!event.armed.memoryBudget,
    )?.armed.memoryBudget?.bytes,
    losses: contexts
      .flatMap(cyclesIn)
      .filter((cycle) => outcomeOf(cycle).status !== 'released')
      .map(({ time }) => toSeconds(time)),
    outOfMemory: incidentsOf(contexts).map(({ event }) => toSeconds(event.time)),
  };
  const append = (time: number, change?: (measure: (typeof MEASURES)[number]) => number) => {
    const last = series.seconds.push(toSeconds(time)) - 2;
    for (const measure of MEASURES) series[measure].push(series[measure][last] + (change?.(measure) ?? 0));
  };

  const previous = new Map<Context, Reading>();
  const readings = contexts.flatMap((context) => readingsOf(context).map((reading) => ({ context, reading })));
  for (const { context, reading } of readings.sort((a, b) => a.reading.time - b.reading.time)) {
    append(reading.time, (measure) => reading[measure] - (previous.get(context)?.[measure] ?? 0));
    previous.set(context, reading);
  }
  append(end);
  return reducePoints(series);
}

/** A limit further above the data than this is left off the chart, which it would flatten. */
const FURTHEST_LIMIT = 3;

/** The top of one byte axis for all these runs. */
export function axisTop(runs: MemorySeries[]): number {
  const peak = Math.max(1024, ...runs.flatMap((run) => MEASURES.map((measure) => peakOf(run[measure]))));
  const limits = runs.flatMap(({ threshold = 0, budget = 0 }) => [threshold, budget]);
  return 1.15 * Math.max(peak, ...limits.filter((limit) => limit <= peak * FURTHEST_LIMIT));
}

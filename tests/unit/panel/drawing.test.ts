import { expect, test } from 'vitest';
import { axisTop, memorySeries } from '../../../extension/panel/memory/series.ts';
import { stretchesOf } from '../../../extension/panel/timeline/stretches.ts';
import { reduce } from '../../../renderer-core/log/reducer.ts';
import { contextsOf } from '../../../renderer-core/log/select.ts';
import { format1, story } from '../log/samples.ts';

const MB = 2 ** 20;
const { events, startedAt: start } = format1();
const end = start + 30_000;

function seriesOf(events, span = { start, end }) {
  const session = reduce(events);
  return memorySeries(session, contextsOf(session), span);
}

test('the chart sums contexts over time, and marks losses but not disposals', () => {
  const series = seriesOf(events.toReversed());
  expect(series.seconds).toEqual([0, 1, 2, 6, 13, 15, 17, 20.1, 30]);
  expect(series.memUsed.map((bytes) => bytes / MB)).toEqual([0, 18, 30, 30, 74, 122, 170, 14, 14]);
  expect(series).toMatchObject({
    losses: [8, 20, 8.001, 19],
    outOfMemory: [18],
    threshold: 192 * MB,
    budget: 150 * MB,
  });
});

test("a collected context's memory leaves the chart", () => {
  const { memUsed } = seriesOf(story(['memory', { memUsed: 5 }], ['contextCollected']), { start: 0, end: 2000 });
  expect(memUsed).toEqual([0, 5, 0, 0]);
});

test('the axis takes in the threshold, unless that would flatten the data', () => {
  const series = seriesOf(events);
  expect(axisTop([series])).toBeGreaterThan(192 * MB);
  expect(axisTop([{ ...series, threshold: 4096 * MB }])).toBeLessThan(200 * MB);
});

test('a lane shows the outage, the rebuild, and a wrong picture until the next loss', () => {
  const [globe, , minimap] = contextsOf(reduce(events));
  const lane = (context) =>
    stretchesOf(context, end).map(({ kind, from, to }) => `${kind} ${from - start}-${to - start}`);
  expect(lane(globe)).toEqual(['lost 8000-9200', 'damaged 9200-20000', 'lost 20000-30000']);
  expect(lane(minimap)).toEqual(['lost 8001-9160', 'rebuilding 9160-9200', 'lost 19000-30000']);
});

test('a long run is drawn with few points, and keeps its peak and its last value', () => {
  const [reading] = story(['memory']);
  const used = (index) => (index === 12_345 ? 999 : index % 7);
  const many = Array.from({ length: 50_000 }, (_, index) => ({
    ...reading,
    seq: index + 1,
    time: index,
    memUsed: used(index),
  }));
  const { seconds, memUsed } = seriesOf(many, { start: 0, end: 50_000 });
  expect(seconds.length).toBeLessThan(2100);
  expect([seconds[memUsed.indexOf(999)], memUsed.at(-1)]).toEqual([12.345, used(49_999)]);
});

/** Times the real panel on a session of 100,000 events and 2,000 programs, and on one a tenth of that size. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { launchWithExtension } from '../../scripts/extension-browser.ts';
import { format1, sample } from '../unit/log/samples.ts';

const RUNS = 5;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Per 50 events: a program of 8 KB, a cycle with thumbnails and a finding, and memory samples. */
function sessionOf(eventCount) {
  const types = [
    'realm',
    'contextCreated',
    'program',
    'contextLost',
    'contextRestored',
    'verdict',
    'finding',
    'memory',
  ];
  const [realm, created, program, lost, restored, verdict, finding, { largest, sites, ...memory }] = types.map((type) =>
    sample(type),
  );
  const shaders = program.shaders.map((shader) => ({ ...shader, source: shader.source.repeat(20) }));
  const events = [realm, created];
  for (let cycle = 1; events.length < eventCount; cycle++) {
    events.push(
      { ...program, shaders, programId: cycle, name: `program ${cycle}` },
      ...[{ ...lost, cause: 'gpuReset' }, restored, verdict, { ...finding, key: `f${cycle}` }].map((event) => ({
        ...event,
        cycle,
      })),
      ...Array.from({ length: 45 }, (_, index) => ({ ...memory, memUsed: ((cycle + index) % 200) * 2 ** 20 })),
    );
  }
  const log = format1();
  const numbered = (event, index) => ({
    ...event,
    realm: 'r',
    contextId: 'c',
    seq: index + 1,
    time: log.startedAt + index * 100,
  });
  return { ...log, url: `https://size-${eventCount}.example/`, events: events.slice(0, eventCount).map(numbered) };
}

/** Milliseconds from a click to the frame after the one in which `selector` first matches. */
const timeClick = (target, selector) =>
  target.evaluate(async (element, selector) => {
    const start = performance.now();
    element.click();
    do await new Promise(requestAnimationFrame);
    while (!document.querySelector(selector));
    await new Promise(requestAnimationFrame);
    return performance.now() - start;
  }, selector);

/** While a list scrolls two rows a frame: the times between frames, and of script, layout and paint in one. */
const timeScroll = (grid) =>
  grid.evaluate(async ({ parentElement: scroller }) => {
    const [starts, work] = [[], []];
    for (let frame = 0; frame <= 60; frame++) {
      scroller.scrollTop = scroller.scrollHeight / 10 + frame * 44;
      // On the way down from the window, this hears of the scroll before the list does.
      await new Promise((resolve) => addEventListener('scroll', resolve, { capture: true, once: true }));
      starts.push(performance.now());
      await scheduler.postTask(() => {}, { priority: 'user-blocking' });
      work.push(performance.now() - starts[frame]);
    }
    return { gaps: starts.slice(1).map((start, frame) => start - starts[frame]), work };
  });

async function measure(panel, eventCount) {
  const tab = (name) => panel.getByRole('tab', { name });
  const rowOf = (label) => `[aria-label="${label}"] tbody tr`;
  await tab('History').click();
  await panel.getByRole('row', { name: `size-${eventCount}.` }).click();
  const figures = {
    'Open from history': await timeClick(panel.getByRole('button', { name: 'Open' }), rowOf('Cycles')),
  };
  figures['Show Memory'] = await timeClick(tab('Memory'), '.plot canvas');
  for (const [view, list] of Object.entries({ Shaders: 'Programs', Events: 'Events' })) {
    figures[`Show ${view}`] = await timeClick(tab(view), rowOf(list));
    const { gaps, work } = await timeScroll(panel.getByRole('grid', { name: list }));
    figures[`Scroll ${list}: between frames`] = median(gaps);
    figures[`Scroll ${list}: work in a frame`] = median(work);
  }
  return figures;
}

const folder = mkdtempSync(path.join(tmpdir(), 'gpu-vitals-bench-'));
const browser = await launchWithExtension();
try {
  const { panel } = await browser.openPanel(await browser.context.newPage());
  const sizes = [10_000, 100_000];
  for (const size of sizes) {
    const file = path.join(folder, `${size}.json`);
    writeFileSync(file, JSON.stringify(sessionOf(size)));
    const start = performance.now();
    await panel.locator('input[type=file]').setInputFiles(file);
    await panel.getByRole('status').getByText(`size-${size}.`).waitFor();
    console.log(`Imported ${size} events in ${Math.round(performance.now() - start)} ms.`);
  }
  const runs = [];
  for (let run = 0; run < RUNS; run++) runs.push([await measure(panel, sizes[0]), await measure(panel, sizes[1])]);
  const figure = (size, name) => median(runs.map((run) => run[size][name]));
  const row = (small, large) => ({
    '10,000 events (ms)': Math.round(small),
    '100,000 events (ms)': Math.round(large),
    ratio: Number((large / small).toFixed(1)),
  });
  console.table(
    Object.fromEntries(Object.keys(runs[0][0]).map((name) => [name, row(figure(0, name), figure(1, name))])),
  );
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}

/** Times a frame of 1,000 draws with and without the layer. A second bare page shows the noise. */
import { chromium } from 'playwright-core';
import { WEBGPU_ARGS } from '../../cli/chromium.ts';
import { launchOptions } from '../support/browser.ts';
import { layerScript } from '../support/gpu.ts';
import { startServer } from '../support/server.ts';

const VARIANTS = {
  native: undefined,
  observe: { mode: 'observe' },
  protect: { mode: 'protect' },
  'native again': undefined,
};
const WARM_UP_ROUNDS = 1;
const ROUNDS = 3;
const FRAMES = 110;
/** Any of the first frames of a run may be its last, so the layer takes a thumbnail of each while it can afford to. */
const PARTS = { 'start of a run': [0, 60], animation: [60, FRAMES] };

/** A software GPU takes the cores from many frames, so the lower quartile is steadier than the median. */
const typical = (values) => values.toSorted((a, b) => a - b)[values.length >> 2];

const server = await startServer();
const browser = await chromium.launch({ ...launchOptions, args: [...launchOptions.args, ...WEBGPU_ARGS] });
const pages = [];
const sessions = [];
for (const options of Object.values(VARIANTS)) {
  const page = await browser.newPage();
  if (options) await page.addInitScript(layerScript(options));
  await page.goto(server.url('/?isolated'));
  await page.evaluate(
    "import('/tests/webgpu/fixtures/bench.js').then(async ({ start }) => { self.bench = await start(); })",
  );
  pages.push(page);
  sessions.push(await page.context().newCDPSession(page));
  await sessions.at(-1).send('Performance.enable', { timeDomain: 'threadTicks' });
}

/** All that the main thread has done, which takes in the layer's work between frames and the collector's. */
async function busyMs(index) {
  const { metrics } = await sessions[index].send('Performance.getMetrics');
  return metrics.find(({ name }) => name === 'TaskDuration').value * 1000;
}

function print(title, figures) {
  const cells = Object.keys(VARIANTS).map(
    (name, index) => `${name} ${figures[index].toFixed(2)} ms (${(figures[index] / figures[0]).toFixed(2)})`,
  );
  console.log(`${title}: ${cells.join(', ')}`);
}

/** The pages take turns, so that a busy moment slows them alike. */
async function measure(title) {
  const [times, totals] = [0, 1].map(() => pages.map(() => []));
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    for (const [index, page] of pages.entries()) {
      const before = await busyMs(index);
      const frames = await page.evaluate(`bench.run(${FRAMES})`);
      if (round < 0) continue;
      times[index].push(frames);
      totals[index].push(((await busyMs(index)) - before) / FRAMES);
    }
  }
  for (const [part, range] of Object.entries(PARTS)) {
    const figures = times.map((runs) => typical(runs.flatMap((frames) => frames.slice(...range))));
    print(`${title}, ${part}`, figures);
  }
  print(`${title}, all of the main thread`, totals.map(typical));
}

await measure('Before a loss');
for (const page of pages) await page.evaluate('bench.recover()');
await measure('After a recovery');
await browser.close();
await server.close();

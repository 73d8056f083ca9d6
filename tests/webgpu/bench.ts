/** Times a frame of 1,000 draws with and without the layer. A second bare page shows the noise. */
import { chromium } from 'playwright-core';
import { WEBGPU_ARGS } from '../../cli/chromium.ts';
import { launchOptions } from '../support/browser.ts';
import { layerScript } from '../support/gpu.ts';
import { startServer } from '../support/server.ts';

const VARIANTS = { native: undefined, observe: { mode: 'observe' }, 'native again': undefined };
const WARM_UP_ROUNDS = 1;
const ROUNDS = 3;
const FRAMES = 110;
/** Any of the first frames of a run may be its last, so the layer takes a thumbnail of each while it can afford to. */
const PARTS = { 'start of a run': [0, 60], animation: [60, FRAMES] };

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

const server = await startServer();
const browser = await chromium.launch({ ...launchOptions, args: [...launchOptions.args, ...WEBGPU_ARGS] });
const pages = [];
for (const options of Object.values(VARIANTS)) {
  const page = await browser.newPage();
  if (options) await page.addInitScript(layerScript(options));
  await page.goto(server.url('/?isolated'));
  await page.evaluate(
    "import('/tests/webgpu/fixtures/bench.js').then(async ({ start }) => { self.bench = await start(); })",
  );
  pages.push(page);
}

/** The pages take turns, so that a busy moment slows them alike. */
async function measure(title) {
  const times = pages.map(() => []);
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    for (const [index, page] of pages.entries()) {
      const frames = await page.evaluate(`bench.run(${FRAMES})`);
      if (round >= 0) times[index].push(frames);
    }
  }
  for (const [part, range] of Object.entries(PARTS)) {
    const medians = times.map((runs) => median(runs.flatMap((frames) => frames.slice(...range))));
    const cells = Object.keys(VARIANTS).map(
      (name, index) => `${name} ${medians[index].toFixed(2)} ms (${(medians[index] / medians[0]).toFixed(2)})`,
    );
    console.log(`${title}, ${part}: ${cells.join(', ')}`);
  }
}

await measure('Before a loss');
for (const page of pages) await page.evaluate('bench.recover()');
await measure('After a recovery');
await browser.close();
await server.close();

import { mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame, Page } from 'playwright-core';
import { readLog } from '../renderer-core/log/import.ts';
import { reduce } from '../renderer-core/log/reducer.ts';
import { contextsOf, incidentsOf } from '../renderer-core/log/select.ts';
import { formatBytes } from '../renderer-core/log/wording/format.ts';

/** Time for the demo to draw, and for `protect` to copy the clouds that exist only on the GPU. */
const SETTLE_MS = 2500;

interface Browser {
  page: Page;
  devtools: Page;
  panel: Frame;
}

async function photograph({ page, devtools }: Browser, folder: string, name: string): Promise<string> {
  mkdirSync(folder, { recursive: true });
  const [panelFile, pageFile] = ['panel.png', `${name}.png`].map((file) => path.resolve(folder, file));
  await devtools.screenshot({ path: panelFile });
  await page.screenshot({ path: pageFile });
  return `Panel: ${panelFile}\nPage:  ${pageFile}`;
}

/** For a page of the user's: one simulated switch under Protect, and what the panel says of it. */
export async function switchOnce(browser: Browser, folder: string): Promise<void> {
  const { panel } = browser;
  await sleep(SETTLE_MS);
  await panel.getByRole('button', { name: 'Simulate GPU switch', exact: true }).click();
  const verdict = await panel
    .getByRole('heading', { name: /recovered|cannot tell/i })
    .first()
    .innerText();
  console.log(`\nProtect, simulated GPU switch: ${verdict}\n\n${await photograph(browser, folder, 'page')}`);
}

/** Does in the real panel what the demo asks of a person, and throws if the panel does not answer as it should. */
export async function tour(browser: Browser, folder: string): Promise<void> {
  const { page, devtools, panel } = browser;
  const press = (name: string) => panel.getByRole('button', { name, exact: true }).click();

  async function switchGpu(mode: string, expected: RegExp): Promise<void> {
    await Promise.all([page.waitForEvent('load'), press(mode)]);
    await sleep(SETTLE_MS);
    await press('Simulate GPU switch');
    console.log(
      `${mode}, simulated GPU switch: ${await panel.getByRole('heading', { name: expected }).first().innerText()}`,
    );
  }

  console.log('\nTouring the demo without a display. The page has no loss handling of its own.\n');
  await switchGpu('Observe', /Not recovered/);
  await switchGpu('Protect', /Recovered by GPU Vitals/);

  const pictures = await photograph(browser, folder, 'demo');
  const logFile = path.resolve(folder, 'session-log.json');

  await page.getByRole('button', { name: 'Run out of memory' }).click();
  await page.getByRole('status').getByText('Done').waitFor();
  await sleep(SETTLE_MS);

  await press('Export log');
  const [download] = await Promise.all([devtools.waitForEvent('download'), press('Save')]);
  await download.saveAs(logFile);
  const { events } = await readLog(new Blob([readFileSync(logFile)]));
  const [incident] = incidentsOf(contextsOf(reduce(events)));
  if (!incident) throw new Error('The panel recorded no out-of-memory event.');
  console.log(`Protect, simulated memory budget: out of memory with ${formatBytes(incident.event.memUsed)} in use`);

  console.log(`\n${pictures}\nLog:   ${logFile} (${events.length} events)`);
}

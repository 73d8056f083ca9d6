import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { chromium, type Page } from 'playwright-core';
import { scrubUrl } from '../renderer-core/log/scrub.ts';
import { formatDuration } from '../renderer-core/log/wording/format.ts';
import type { Request } from './arguments.ts';
import { check, eventually, type Progress } from './check/check.ts';
import { answered, CannotCheck, causeOf } from './check/errors.ts';
import { Monitor } from './check/monitor.ts';
import type { CheckResult } from './check/result.ts';
import { CHROMIUM_ARGS, requireChromium, SOFTWARE_GL_ARGS } from './chromium.ts';
import { htmlReport } from './report/html.tsx';
import { urlOf } from './target.ts';

const LOAD_MS = 30_000;
/** A page that polls or streams is never idle. */
const NETWORK_IDLE_MS = 5000;
const MAX_SCREENS = 40;

/** Starts what the page loads or draws only once it is seen. */
async function scrollThrough(page: Page): Promise<void> {
  const scroll = async (most: number) => {
    const screens = Math.min(most, Math.ceil(document.documentElement.scrollHeight / innerHeight));
    if (screens < 2) return;
    const { scrollY: start } = window;
    for (let screen = 0; screen < screens; screen++) {
      scrollTo({ top: screen * innerHeight, behavior: 'instant' });
      await new Promise((resolve) => setTimeout(resolve, 150));
    }
    scrollTo({ top: start, behavior: 'instant' });
  };
  // The page may redirect meanwhile.
  await page.evaluate(scroll, MAX_SCREENS).catch(() => {});
}

async function load(page: Page, url: string, { waitFor, timeoutMs }: Request): Promise<void> {
  // An error status with an empty body makes `goto` throw, so the status is read from the event.
  let status = 0;
  page.on('response', (response) => {
    if (response.request().isNavigationRequest() && response.frame() === page.mainFrame()) status = response.status();
  });
  const failure = await page.goto(url, { timeout: Math.max(LOAD_MS, timeoutMs) }).then(() => '', causeOf);
  if (status >= 400) throw new CannotCheck(`${scrubUrl(url)} answered ${status}.`);
  if (failure) throw new CannotCheck(`Could not open ${scrubUrl(url)}: ${failure.replace(/ at \S+$/, '')}`);

  await answered(scrollThrough(page));

  if (waitFor) {
    const matches = async () => {
      const loaded = page.frames().filter((frame) => frame.url() && frame !== page.mainFrame());
      const inFrames = loaded.map((frame) =>
        frame
          .locator(waitFor)
          .count()
          .catch(() => 0),
      );
      return (await answered(Promise.all([page.locator(waitFor).count(), ...inFrames]))).some(Boolean);
    };
    if (!(await eventually(timeoutMs, matches))) {
      throw new CannotCheck(`Nothing matched --wait-for "${waitFor}" within ${formatDuration(timeoutMs)}.`);
    }
  }
  await page.waitForLoadState('networkidle', { timeout: NETWORK_IDLE_MS }).catch(() => {});
}

/** Checks a page in a browser of its own, and writes the report and the log. */
export async function checkTarget(
  request: Request,
  progress: Progress,
): Promise<CheckResult & { files: { report: string; log: string } }> {
  const files = {
    report: path.resolve(request.out, 'report.html'),
    log: path.resolve(request.out, 'session-log.json'),
  };
  // An earlier run's report must not pass for this one's.
  for (const file of Object.values(files)) rmSync(file, { force: true });
  const url = await urlOf(request.target);
  const executablePath = requireChromium();
  mkdirSync(request.out, { recursive: true });

  const browser = await chromium
    .launch({ executablePath, args: [...CHROMIUM_ARGS, ...SOFTWARE_GL_ARGS] })
    .catch((error) => {
      throw new CannotCheck(`Could not start ${executablePath}: ${causeOf(error)}`);
    });
  try {
    const monitor = await Monitor.attach(await browser.newPage(), request.mode);
    await load(monitor.page, url, request);
    const result = await check(monitor, request, progress).finally(() =>
      writeFileSync(files.log, JSON.stringify(monitor.log())),
    );
    writeFileSync(files.report, htmlReport(result));
    return { ...result, files };
  } finally {
    await browser.close();
  }
}

import type { Page } from 'playwright-core';
import { scrubUrl } from '../renderer-core/log/scrub.ts';
import { formatDuration } from '../renderer-core/log/wording/format.ts';
import type { CheckRequest } from './arguments.ts';
import { eventually } from './check/check.ts';
import { answered, CannotCheck, causeOf } from './check/errors.ts';
import type { Stay } from './redirects.ts';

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

export async function load(page: Page, url: string, { waitFor, timeoutMs }: CheckRequest, stay: Stay): Promise<void> {
  // An error status with an empty body makes `goto` throw, so the status is read from the event.
  let status = 0;
  page.on('response', (response) => {
    if (response.request().isNavigationRequest() && response.frame() === page.mainFrame()) status = response.status();
  });
  let requested = url;
  page.on('request', (request) => {
    if (request.isNavigationRequest() && request.frame() === page.mainFrame()) requested = request.url();
  });
  const failure = await page.goto(url, { timeout: Math.max(LOAD_MS, timeoutMs) }).then(() => '', causeOf);
  // A login that cannot be reached from here, or that refuses, is still the reason.
  if (failure || status >= 400) stay(requested);
  if (status >= 400) throw new CannotCheck(`${scrubUrl(url)} answered ${status}.`);
  if (failure) throw new CannotCheck(`Could not open ${scrubUrl(url)}: ${failure.replace(/ at \S+$/, '')}`);

  await answered(scrollThrough(page));

  if (waitFor) {
    const matches = async () => {
      stay(page.url());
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

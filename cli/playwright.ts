import { expect as baseExpect, test as baseTest, type Page } from '@playwright/test';
import type { Mode } from '../renderer-core/log/events.ts';
import { check } from './check/check.ts';
import { Monitor } from './check/monitor.ts';
import { DEFAULTS, exitCodeOf, type Fault } from './check/result.ts';
import { REPEATED_CRASH_ARGS } from './crash-flags.ts';
import { htmlReport } from './report/html.tsx';
import { accountOf } from './report/text.ts';
import { SOFTWARE_GL_ARGS, WEBGPU_ARGS } from './software-flags.ts';

export interface GpuVitalsOptions {
  /** `observe`, the default, tests the page's own recovery. */
  gpuVitalsMode: Mode;
}

export interface SurviveOptions {
  /** Default `crash` in Chromium, and `switch` in other browsers. */
  fault?: Fault;
  /** Default 3. */
  cycles?: number;
  /** Milliseconds for each recovery. Default 10,000. */
  timeout?: number;
  /** `partly` passes a partial recovery. */
  allow?: 'partly';
}

/** Added to the test's own time-out for each cycle, on top of the time to recover. */
const CYCLE_OVERHEAD_MS = 10_000;

const monitors = new WeakMap<Page, Monitor>();

/** Readies a page other than the `page` fixture for the matcher. Call it before the page navigates. */
export async function monitorPage(page: Page, mode: Mode = DEFAULTS.mode): Promise<void> {
  if (!monitors.has(page)) monitors.set(page, await Monitor.attach(page, mode));
}

function missingArgs(browserName: string, { args = [] }: { args?: string[] }): string[] {
  if (browserName !== 'chromium') return [];
  // Elsewhere Chromium has WebGPU as it is. Flags that choose a GPU, or that ours would replace, are the user's to keep.
  const isChosen = args.some(
    (flag) =>
      /^--(use-angle=(?!swiftshader)|use-(gl|vulkan|webgpu)|enable-(gpu|features)|disable-gpu(-compositing)?$)/.test(
        flag,
      ) && !WEBGPU_ARGS.includes(flag),
  );
  const software =
    process.platform === 'linux' && !isChosen ? [...SOFTWARE_GL_ARGS, ...WEBGPU_ARGS] : ['--enable-unsafe-swiftshader'];
  const needed = [...REPEATED_CRASH_ARGS, ...software];
  return needed.filter((flag) => !args.includes(flag));
}

export const test = baseTest.extend<GpuVitalsOptions>({
  gpuVitalsMode: [DEFAULTS.mode, { option: true }],
  launchOptions: async ({ launchOptions, browserName }, use) => {
    await use({ ...launchOptions, args: [...(launchOptions.args ?? []), ...missingArgs(browserName, launchOptions)] });
  },
  // `test.use({ launchOptions })` replaces the fixture above, so the browser that it starts has none of the flags.
  browser: async ({ browser, browserName, launchOptions, connectOptions }, use) => {
    const missing = connectOptions ? [] : missingArgs(browserName, launchOptions);
    if (missing.length === 0) return use(browser);
    const flagged = await browser.browserType().launch({ args: [...(launchOptions.args ?? []), ...missing] });
    await use(flagged);
    await flagged.close();
  },
  page: async ({ page, gpuVitalsMode }, use) => {
    await monitorPage(page, gpuVitalsMode);
    await use(page);
  },
});

export const expect = baseExpect.extend({
  /** Throws where it cannot tell, so that neither this nor its negation passes by default. */
  async toSurviveContextLoss(page: Page, options: SurviveOptions = {}) {
    const monitor = monitors.get(page);
    if (!monitor) {
      throw new Error(
        'This page is not monitored. Import `test` from gpu-vitals/playwright, or call monitorPage(page).',
      );
    }
    const { cycles = DEFAULTS.cycles, timeout: timeoutMs = DEFAULTS.timeoutMs } = options;
    const fault = options.fault ?? (monitor.isChromium ? DEFAULTS.fault : 'switch');
    const info = baseTest.info();
    if (info.timeout) info.setTimeout(info.timeout + cycles * (timeoutMs + CYCLE_OVERHEAD_MS));

    const result = await check(monitor, { fault, cycles, timeoutMs });
    await info.attach('gpu-vitals-report.html', { body: htmlReport([result]), contentType: 'text/html' });
    await info.attach('gpu-vitals-log.json', {
      body: JSON.stringify(await monitor.log()),
      contentType: 'application/json',
    });

    const account = accountOf(result);
    const exitCode = exitCodeOf(result, options.allow === 'partly');
    if (exitCode === 2) throw new Error(`Cannot tell whether the page survives a context loss.\n\n${account}`);
    return {
      name: 'toSurviveContextLoss',
      pass: exitCode === 0,
      message: () => `Expected the page ${this.isNot ? 'not ' : ''}to survive a context loss.\n\n${account}`,
    };
  },
});

import { writeFileSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { scrubText } from '../renderer-core/log/scrub.ts';
import type { CheckRequest } from './arguments.ts';
import { check, type Progress } from './check/check.ts';
import { CannotCheck, causeOf } from './check/errors.ts';
import { Monitor } from './check/monitor.ts';
import { type CheckResult, exitCodeOf, type TargetResult } from './check/result.ts';
import { CHROMIUM_ARGS, SOFTWARE_GL_ARGS, WEBGPU_ARGS } from './chromium.ts';
import { addHeaders } from './headers.ts';
import { load } from './load.ts';
import { stayOn } from './redirects.ts';
import type { Sandbox } from './sandbox.ts';
import { openTarget } from './target.ts';

export interface Run {
  executablePath: string;
  sandbox: Sandbox;
  logFile: string;
  progress: Progress;
}

/** Software WebGPU changes how the browser draws everything, so only a page that asks for it gets it. */
class NeedsWebGpu extends Error {}

async function checkInBrowser(
  name: string,
  request: CheckRequest,
  run: Run,
  files: TargetResult['files'],
  withWebGpu = false,
): Promise<CheckResult> {
  const { executablePath, sandbox, logFile, progress } = run;
  const { mode, headers, storageState, viewport, allow } = request;
  const target = await openTarget(name);
  const args = [...CHROMIUM_ARGS, ...SOFTWARE_GL_ARGS, ...(withWebGpu ? WEBGPU_ARGS : [])];
  const browser = await sandbox
    .launch((chromiumSandbox) => chromium.launch({ executablePath, args, chromiumSandbox }))
    .catch((error) => {
      throw new CannotCheck(`Could not start ${executablePath}: ${causeOf(error)}`);
    });
  try {
    const headersFor = await addHeaders(browser, target.url, headers);
    const page = await browser.newPage({ storageState, viewport });
    const monitor = await Monitor.attach(page, mode, { ...target, headersFor });
    const stayOnTarget = allow.includes('redirect') ? () => {} : stayOn(target);
    let mayStartAgain = !withWebGpu;
    const stay = (url: string) => {
      stayOnTarget(url);
      if (mayStartAgain && monitor.lacksAdapter) throw new NeedsWebGpu();
    };
    await load(page, target.url, request, stay);
    try {
      return await check(monitor, request, {
        waiting: () => stay(page.url()),
        starting(cycle) {
          stay(page.url());
          mayStartAgain = false;
          progress.starting(cycle);
        },
        finished(cycle) {
          // A page that answers a loss by leaving for an error page has failed, and that verdict stands.
          if (cycle.verdict !== 'failed') stay(page.url());
          progress.finished(cycle);
        },
      });
    } catch (error) {
      // Whatever was under way when the page left has failed too, and that is the cause to name.
      stay(page.url());
      throw error;
    } finally {
      writeFileSync(logFile, JSON.stringify(await monitor.log()));
      files.log = logFile;
    }
  } catch (error) {
    if (!(error instanceof NeedsWebGpu)) throw error;
  } finally {
    await browser.close();
  }
  return checkInBrowser(name, request, run, files, true);
}

/** Checks a page in a browser of its own, and writes its log. What prevents that is part of the result. */
export async function checkTarget(name: string, request: CheckRequest, run: Run): Promise<TargetResult> {
  const { mode, fault, allow } = request;
  const startedAt = Date.now();
  const target = scrubText(name);
  const files = {};
  const result = await checkInBrowser(name, request, run, files).catch(
    (error): CheckResult => ({
      formatVersion: 1,
      url: target,
      mode,
      fault,
      verdict: 'unknown',
      reason: scrubText(causeOf(error)),
      cycles: [],
      findings: [],
    }),
  );
  const exitCode = exitCodeOf(result, allow.includes('partly'));
  return { target, exitCode, durationMs: Date.now() - startedAt, ...result, files };
}

import { setTimeout as sleep } from 'node:timers/promises';
import { scrubText, scrubUrl } from '../../renderer-core/log/scrub.ts';
import { contextsOf, findingsOf, namesOf } from '../../renderer-core/log/select.ts';
import { formatDuration } from '../../renderer-core/log/wording/format.ts';
import { type Reference, runCycle, takeReference } from './cycle.ts';
import { CannotCheck } from './errors.ts';
import { requireRepeatableCrashes } from './faults.ts';
import { findingResults } from './findings.ts';
import type { Monitor } from './monitor.ts';
import { type CheckOptions, type CheckResult, type CycleResult, worst } from './result.ts';

export interface Progress {
  /** Any of these may throw, to end the check. */
  waiting?(): void;
  starting(cycle: number): void;
  finished(result: CycleResult): void;
}

export async function eventually(timeoutMs: number, condition: () => Promise<boolean>): Promise<boolean> {
  for (const deadline = Date.now() + timeoutMs; !(await condition()); await sleep(100)) {
    if (Date.now() > deadline) return false;
  }
  return true;
}

function whyNoContext({ session, troubles, lacksAdapter }: Monitor, timeoutMs: number): string {
  const [failure] = session.creationFailures;
  const contexts = contextsOf(session);
  const what =
    contexts.length > 0
      ? 'No live WebGL context drew anything, nor any WebGPU device,'
      : 'The page made no WebGPU device and no WebGL context';
  const clue = lacksAdapter
    ? 'The browser gave it no WebGPU adapter.'
    : failure
      ? `The browser refused one: ${failure.message}`
      : troubles[0];
  return scrubText(`${what} within ${formatDuration(timeoutMs)}.${clue ? ` ${clue}` : ''}`);
}

/** Starts again if a frame or worker begins to draw meanwhile, so that a slow one is checked too. */
async function settledReference(monitor: Monitor, timeoutMs: number): Promise<Reference> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const known = await monitor.liveContexts();
    const reference = await takeReference(monitor);
    const settled = (await monitor.liveContexts()).every((context) => known.includes(context));
    if (settled || Date.now() > deadline) return reference;
  }
}

/** Checks a page that is already open. Throws `CannotCheck` if it has no context to lose. */
export async function check(monitor: Monitor, options: CheckOptions, progress?: Progress): Promise<CheckResult> {
  const { fault, timeoutMs } = options;
  const hasContext = async () => (await monitor.liveContexts()).length > 0;
  const isReady = () => {
    progress?.waiting?.();
    return hasContext();
  };
  if (!(await eventually(timeoutMs, isReady))) throw new CannotCheck(whyNoContext(monitor, timeoutMs));

  const cycles: CycleResult[] = [];
  let reference = await settledReference(monitor, timeoutMs);
  for (let cycle = 1; cycle <= options.cycles; cycle++) {
    // After a bad cycle, the page is still held to how it looked when it was whole.
    if (cycles.at(-1)?.verdict === 'recovered') reference = await settledReference(monitor, timeoutMs);
    progress?.starting(cycle);
    const result = { cycle, ...(await runCycle(monitor, reference, options)) };
    if (fault === 'crash' && result.verdict !== 'recovered') await requireRepeatableCrashes(monitor);
    cycles.push(result);
    progress?.finished(result);
    if (result.verdict !== 'recovered' && !(await hasContext())) break;
  }

  return {
    formatVersion: 1,
    url: scrubUrl(monitor.page.url()),
    mode: monitor.mode,
    fault,
    ...worst(cycles),
    cycles,
    findings: await findingResults(
      findingsOf(monitor.session).filter(({ cycle }) => !cycle),
      monitor.places,
      namesOf(contextsOf(monitor.session).filter((context) => context.lastCycle)),
    ),
  };
}

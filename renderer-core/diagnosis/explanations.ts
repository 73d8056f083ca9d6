import type { Cycle } from '../lifecycle/cycle.ts';
import type { Gpu } from '../lifecycle/gpu.ts';
import { Job, stateOn } from '../lifecycle/hooks.ts';
import type { Feature } from '../lifecycle/host.ts';
import type { FindingCode, Stack, VerdictReport } from '../log/events.ts';
import { type Finding, findingsIn, reportFinding, withdrawFinding } from './findings.ts';
import { judged } from './verdicts.ts';

/** Where the page last drew from. */
export const lastDraw = new Job<Gpu, [], Stack | undefined>();

/** These tell how things stood at a verdict, and not what a call did. A later verdict has to find them again. */
const OF_ONE_VERDICT: FindingCode[] = [
  'nothingRebuilt',
  'partlyRebuilt',
  'sampledWhileEmpty',
  'uniformsDiffer',
  'loopStopped',
  'notRedrawn',
  'screenBlank',
  'pictureDiffers',
  'contentNotRecovered',
  'notRestored',
  'restoreWithheld',
  'deviceNotReplaced',
  'canvasNotConfigured',
  'gpuContentLost',
  'readWhileEmpty',
];

/** These may be true of a page that fails, and never say why it does. */
const ASIDES: FindingCode[] = ['staleDelete', 'statusReadWhileLost', 'lateXrRequest'];

/** By key, each finding's count at the cycle's last verdict. */
const countsOf = stateOn((_: Cycle) => new Map<string, number>());

/** The user asked for an outage that has no end, or for one longer than the layer waits. */
export const isWithheld = ({ atLoss: { plannedOutageMs }, stage }: Cycle): boolean =>
  plannedOutageMs === null || (plannedOutageMs !== undefined && 'handOver' in stage && stage.handOver === 'noRestore');

function reportFailure(gpu: Gpu, cycle: Cycle, { recoveredBy, reason, resources }: VerdictReport): void {
  const { number } = cycle;
  const absence = isWithheld(cycle) ? 'restoreWithheld' : 'notRestored';
  const code = recoveredBy === 'page' ? 'pictureDiffers' : recoveredBy ? 'contentNotRecovered' : absence;
  const createdAt = resources.find(({ state, stack }) => stack && (state === 'missing' || state === 'stale'))?.stack;
  const stack = recoveredBy === 'page' && !createdAt ? lastDraw.run(gpu) : undefined;
  reportFinding(gpu, code, number, { cycle: number, detail: reason, stack, createdAt });
}

function explain(gpu: Gpu, cycle: Cycle, report: VerdictReport): void {
  const counts = countsOf(cycle);
  const isOutdated = ({ code, key, count }: Finding) => OF_ONE_VERDICT.includes(code) && counts.get(key) === count;
  const explains = (finding: Finding) => !isOutdated(finding) && !ASIDES.includes(finding.code);
  const hasFailed = report.verdict === 'failed' || report.verdict === 'partly';
  if (hasFailed && !findingsIn(gpu, cycle.number).some(explains)) reportFailure(gpu, cycle, report);
  for (const finding of findingsIn(gpu, cycle.number)) {
    if (isOutdated(finding)) withdrawFinding(gpu, finding);
    counts.set(finding.key, finding.count);
  }
}

/** Keeps findings in step with verdicts: every failure has one, and a page that was only slow is cleared. */
export const explanations: Feature = (host) => judged.on(host, explain);

import { expect } from '../support/test.ts';
import { logOf } from './support.ts';

const VERDICTS = { recovers: 'recovered', holes: 'partly', dead: 'failed', wrongNumbers: 'failed' };
/** True of some engines, and no fault in their recovery. */
const HARMLESS = ['staleDelete', 'gpuOnlyContent'];
const POLLING = { timeout: 15_000, intervals: [100] };

/** The latest verdict on each context that a crash took, or undefined while one is still to come. */
async function verdictsOn(page, crash) {
  const { events } = await logOf(page);
  const lost = events('contextLost').filter(({ cycle }) => cycle === crash);
  const verdicts = lost.map(({ contextId }) =>
    events('verdict').findLast((verdict) => verdict.contextId === contextId && verdict.cycle === crash),
  );
  return verdicts.length > 0 && verdicts.every(Boolean) ? verdicts : undefined;
}

/** Engines also make contexts only to probe the GPU. The scene's own is the one that drew, or else the last. */
const sceneVerdict = (verdicts) => verdicts?.findLast(({ before }) => before) ?? verdicts?.at(-1);

export async function waitForVerdicts(page, crash) {
  await expect.poll(() => verdictsOn(page, crash), { ...POLLING, message: 'a verdict on each context' }).toBeDefined();
}

/** What `protect` says of the whole page: `recovered` only if it finds fault with no context. */
export async function protectedVerdict(page, crash) {
  const verdicts = await verdictsOn(page, crash);
  return verdicts.find(({ verdict }) => verdict === 'failed' || verdict === 'partly') ?? sceneVerdict(verdicts);
}

/** Holds the verdict of `observe` against a row of the engine matrix, which holds the row against the pixels. */
export async function checkObservedVerdict(page, { unprotected, throws }) {
  const main = async () => sceneVerdict(await verdictsOn(page, 1));
  await expect.soft
    .poll(main, { ...POLLING, message: 'the verdict of observe' })
    .toMatchObject({ verdict: VERDICTS[unprotected] });
  const { contextId, cycle, before } = (await main()) ?? {};
  if (unprotected !== 'wrongNumbers') expect.soft(before ?? '').toMatch(/^data:image\/png;base64,/);
  const findings = (await logOf(page)).events('finding').filter((f) => f.contextId === contextId && f.cycle === cycle);
  if (unprotected === 'recovers') expect.soft(findings.filter(({ code }) => !HARMLESS.includes(code))).toEqual([]);
  if (throws) expect.soft(findings.map(({ detail }) => detail).join()).toContain(throws);
}

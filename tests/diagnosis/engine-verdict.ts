import { expect } from '../support/test.ts';
import { logOf } from './support.ts';

const VERDICTS = { recovers: 'recovered', holes: 'partly', dead: 'failed', wrongNumbers: 'failed' };
/** True of some engines, and no fault in their recovery. */
const HARMLESS = ['staleDelete', 'gpuOnlyContent'];

/** Holds the verdict of `observe` against a row of the engine matrix, which holds the row against the pixels. */
export async function checkVerdict(page, { unprotected, throws }) {
  // Engines also make contexts only to probe the GPU. The scene's own is the one that drew, or else the last.
  const main = async () => {
    const { events } = await logOf(page);
    const verdicts = events('verdict');
    const lost = new Set(events('contextLost').map(({ contextId }) => contextId));
    if (new Set(verdicts.map(({ contextId }) => contextId)).size < lost.size) return;
    return verdicts.findLast(({ before }) => before) ?? verdicts.at(-1);
  };
  await expect.poll(main, { timeout: 15_000, intervals: [200] }).toMatchObject({ verdict: VERDICTS[unprotected] });
  const { contextId, cycle, before } = await main();
  if (unprotected !== 'wrongNumbers') expect(before).toMatch(/^data:image\/png;base64,/);
  const findings = (await logOf(page)).events('finding').filter((f) => f.contextId === contextId && f.cycle === cycle);
  if (unprotected === 'recovers') expect(findings.filter(({ code }) => !HARMLESS.includes(code))).toEqual([]);
  if (throws) expect(findings.map(({ detail }) => detail).join()).toContain(throws);
}

import { reportFinding } from '../diagnosis/findings.ts';
import { type Gpu, shadowState } from '../lifecycle/gpu.ts';
import { timing } from '../platform/timing.ts';
import { holdingsOf, mergeByLine, type Site } from './sites.ts';
import { megabytes } from './state.ts';

/** A site leaks if it has more objects and more bytes this many times running, a second or more apart. */
const RISES = 5;
const RISE_GAP_MS = 900;
const LEAK_BYTES = 2 ** 20;

/** A site as first seen, and at its last step. */
interface Trend {
  first: number;
  bytes: number;
  count: number;
  at: number;
  rises: number;
}

const trendsOf = shadowState((_: Gpu) => ({ stacks: new Map<string, Trend>(), lines: new Map<string, Trend>() }));

/** Returns the sites that have just taken another step of a leak. One that holds nothing now is forgotten. */
function sample(trends: Map<string, Trend>, sites: Site[]): Site[] {
  const at = timing.date();
  const earlier = new Map(trends);
  trends.clear();
  return sites.filter((site) => {
    const { key, bytes, count } = site;
    const trend = earlier.get(key) ?? { first: bytes, bytes, count, at, rises: 0 };
    trends.set(key, trend);
    site.growth = bytes - trend.first;
    const rose = bytes > trend.bytes && count > trend.count;
    if (bytes >= trend.bytes && (!rose || at - trend.at < RISE_GAP_MS)) return false;
    Object.assign(trend, { bytes, count, at, rises: rose ? trend.rises + 1 : 0 });
    return trend.rises >= RISES && site.growth >= LEAK_BYTES;
  });
}

/**
 * Takes a sample, and gives one finding for each line that leaks. A line's total shows a leak that is spread over its
 * callers, and a single stack shows one that the line's other callers would hide.
 */
export function followGrowth(gpu: Gpu, sites: Site[]): void {
  const trends = trendsOf(gpu);
  const lines = mergeByLine(sites);
  const leaking = new Set([...sample(trends.stacks, sites), ...sample(trends.lines, lines)]);
  for (const line of lines) {
    const parts = line.parts.sort((a, b) => b.growth - a.growth);
    const part = parts.find((site) => leaking.has(site));
    const leak = leaking.has(line) ? line : part;
    if (!leak) continue;
    const { count } = leak;
    const [most] = holdingsOf(part ?? parts[0]);
    reportFinding(gpu, 'growingSite', line.key, {
      detail: `It has grown by ${megabytes(leak.growth)} to ${megabytes(leak.bytes)}, in ${count} objects, such as ${most.count} × ${most.label}.`,
      count,
      createdAt: (part ?? parts[0]).stack,
    });
  }
}

import { isOwn } from '../../renderer-core/log/own-frame.ts';
import { sortFindings } from '../../renderer-core/log/select.ts';
import type { Finding } from '../../renderer-core/log/session.ts';
import { FINDINGS } from '../../renderer-core/log/wording/findings.ts';
import type { Places } from './places.ts';
import type { FindingResult } from './result.ts';

async function findingResult({ latest, context }: Finding, places: Places): Promise<FindingResult> {
  const { code, detail, count } = latest;
  const stacks = {
    call: await places.resolve(latest.stack ?? []),
    object: await places.resolve(latest.createdAt ?? []),
    context: await places.resolve(context?.created?.stack ?? []),
  };
  // The nearest to the fault, unless only another reaches the user's own code.
  const known = (['call', 'object', 'context'] as const).filter((kind) => stacks[kind].length > 0);
  const locationOf = known.find((kind) => stacks[kind].some(isOwn)) ?? known.at(0);
  return {
    code,
    ...FINDINGS[code],
    detail,
    count,
    ...(locationOf && places.placeOf(stacks[locationOf])),
    locationOf,
    createdAt: locationOf === 'call' ? places.placeOf(stacks.object).location : undefined,
  };
}

export function findingResults(findings: Iterable<Finding>, places: Places): Promise<FindingResult[]> {
  return Promise.all(sortFindings(findings).map((finding) => findingResult(finding, places)));
}

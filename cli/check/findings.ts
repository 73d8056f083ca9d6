import { candidatesOf, nearestPlace } from '../../renderer-core/log/finding-places.ts';
import { sortFindings } from '../../renderer-core/log/select.ts';
import type { Context, Finding } from '../../renderer-core/log/session.ts';
import { FINDINGS } from '../../renderer-core/log/wording/findings.ts';
import type { Places } from './places.ts';
import type { FindingResult } from './result.ts';

/** What each of the contexts that are checked is called. */
export type Names = Map<Context | undefined, string>;

type Subject = Parameters<typeof candidatesOf>[0] & { latest: Pick<Finding['latest'], 'code' | 'detail' | 'count'> };

export async function findingResult(finding: Subject, places: Places, names: Names): Promise<FindingResult> {
  const { code, detail, count } = finding.latest;
  const candidates = await Promise.all(
    candidatesOf(finding).map(async ({ kind, stack }) => ({ kind, stack: await places.resolve(stack) })),
  );
  const nearest = nearestPlace(candidates);
  const object = candidates.find(({ kind }) => kind === 'object');
  return {
    code,
    ...FINDINGS[code],
    detail,
    count,
    context: names.size > 1 ? names.get(finding.context) : undefined,
    ...(nearest && places.placeOf(nearest.stack)),
    locationOf: nearest?.kind,
    createdAt: object && nearest?.kind === 'call' ? places.placeOf(object.stack).location : undefined,
  };
}

export function findingResults(findings: Iterable<Finding>, places: Places, names: Names): Promise<FindingResult[]> {
  return Promise.all(sortFindings(findings).map((finding) => findingResult(finding, places, names)));
}

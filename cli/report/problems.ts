import { withoutFigures } from '../../renderer-core/log/finding-groups.ts';
import { PLACE_TITLES } from '../../renderer-core/log/finding-places.ts';
import type { FindingResult } from '../check/result.ts';

/** A thousand old objects are one mistake. The log and `--json` have them all. */
const MAX_CASES = 5;

/** The findings that one fix answers. */
export interface Problem extends Pick<FindingResult, 'severity' | 'title' | 'advice'> {
  cases: FindingResult[];
  unlisted: number;
}

/** The same for one mistake in every cycle. */
export const caseKey = ({ title, context, detail, location, createdAt }: FindingResult): string =>
  JSON.stringify([title, context, withoutFigures(detail), location, createdAt]);

export function problemsOf(findings: FindingResult[]): Problem[] {
  const byTitle = new Map<string, Map<string, FindingResult>>();
  for (const finding of findings) {
    const cases = byTitle.get(finding.title) ?? new Map<string, FindingResult>();
    const first = cases.get(caseKey(finding));
    cases.set(caseKey(finding), first ? { ...first, count: first.count + finding.count } : finding);
    byTitle.set(finding.title, cases);
  }
  return [...byTitle.values()].map((byKey) => {
    const cases = [...byKey.values()];
    const { severity, title, advice } = cases[0];
    return {
      severity,
      title,
      advice,
      cases: cases.slice(0, MAX_CASES),
      unlisted: Math.max(0, cases.length - MAX_CASES),
    };
  });
}

export function placesOf({ context, location, locationOf = 'call', createdAt }: FindingResult): [string, string][] {
  return [
    ['On', context],
    [PLACE_TITLES[locationOf], location],
    [PLACE_TITLES.object, createdAt],
  ].filter((entry): entry is [string, string] => !!entry[1]);
}

import { computed } from '@preact/signals';
import type { Stack } from '../../../renderer-core/log/events.ts';
import type { Finding } from '../../../renderer-core/log/session.ts';
import type { Run } from '../run.ts';
import { kept } from '../ui/place.ts';
import { ownFrame } from '../ui/stack.tsx';

/** One mistake, however many cycles ran into it. */
export interface FindingGroup {
  key: string;
  /** Oldest first. */
  findings: Finding[];
  newest: Finding;
  count: number;
}

export const placeOf = ({ latest }: Finding): Stack | undefined =>
  latest.stack?.length ? latest.stack : latest.createdAt;

/** Findings are one mistake if they share a context, a line of the user's code, and their words but for the figures. */
export function groupFindings(findings: Finding[]): FindingGroup[] {
  const groups = new Map<string, Finding[]>();
  for (const finding of findings) {
    const { realm, contextId, code, detail, stack, createdAt } = finding.latest;
    const words = detail.replace(/\b\d[\d.,]*\b/g, '');
    const key = JSON.stringify([realm, contextId, code, words, ownFrame(stack), ownFrame(createdAt)]);
    const members = groups.get(key) ?? [];
    groups.set(key, members);
    members.push(finding);
  }
  return [...groups].map(([key, members]) => {
    members.sort((a, b) => (a.latest.cycle ?? 0) - (b.latest.cycle ?? 0) || a.latest.seq - b.latest.seq);
    const count = members.reduce((sum, { latest }) => sum + latest.count, 0);
    return { key, findings: members, newest: members[members.length - 1], count };
  });
}

export const findingGroupsOf = (run: Run): FindingGroup[] =>
  kept(run, 'finding groups', () => computed(() => groupFindings(run.findings.value))).value;

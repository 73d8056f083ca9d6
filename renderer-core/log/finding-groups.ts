import type { Stack } from './events.ts';
import { type Frame, ownFrame } from './own-frame.ts';
import type { Finding } from './session.ts';

/** One mistake, however many cycles ran into it. */
export interface FindingGroup {
  key: string;
  /** Oldest first. */
  findings: Finding[];
  newest: Finding;
  count: number;
}

/** Ids and counts change from cycle to cycle. */
export const withoutFigures = (detail: string): string => detail.replace(/\b\d[\d.,]*\b/g, '');

/** Findings are one mistake if they share a context, a line of the user's code, and their words but for the figures. */
export function groupFindings(findings: Finding[], mapped = (frame: Frame) => frame): FindingGroup[] {
  const groups = new Map<string, Finding[]>();
  const lineOf = (stack?: Stack) => ownFrame(stack?.map(mapped));
  for (const finding of findings) {
    const { realm, contextId, code, detail, stack, createdAt } = finding.latest;
    const key = JSON.stringify([realm, contextId, code, withoutFigures(detail), lineOf(stack), lineOf(createdAt)]);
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

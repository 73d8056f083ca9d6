/** Where a finding is, the same for the panel, the command and the bug report. */
import type { Stack } from './events.ts';
import { type Frame, isOwn } from './own-frame.ts';
import type { Finding } from './session.ts';

export const PLACE_TITLES = {
  call: 'At',
  object: 'Created at',
  context: 'Context created at',
  canvas: 'Canvas set up at',
  container: 'Container set up at',
};

export type PlaceKind = keyof typeof PLACE_TITLES;

export interface Candidate {
  kind: PlaceKind;
  stack: Frame[];
}

type Placed = Pick<Finding, 'context'> & { latest: Pick<Finding['latest'], 'stack' | 'createdAt'> };

/** From the nearest to the fault: the call, the making of the object and of the context, and where they draw. */
export function candidatesOf({ latest, context }: Placed): Candidate[] {
  const candidates: Candidate[] = [
    { kind: 'call', stack: latest.stack ?? [] },
    { kind: 'object', stack: latest.createdAt ?? [] },
    { kind: 'context', stack: context?.created?.stack ?? [] },
    ...(context?.origins?.origins ?? []).map(({ of, stack }) => ({ kind: of, stack })),
  ];
  return candidates.filter(({ stack }) => stack.length > 0);
}

/** The nearest to the fault, unless only another reaches the user's own code. */
export const nearestPlace = (candidates: Candidate[], mapped = (frame: Frame) => frame): Candidate | undefined =>
  candidates.find(({ stack }) => stack.map(mapped).some(isOwn)) ?? candidates.at(0);

/** The stacks to show, the one with the line to change first. `mapped` takes a frame through its source map. */
export function placesOf(finding: Finding, mapped?: (frame: Frame) => Frame): { title: string; stack: Stack }[] {
  const candidates = candidatesOf(finding);
  const nearest = nearestPlace(candidates, mapped);
  const atFault = candidates.filter(({ kind }) => kind === 'call' || kind === 'object');
  return [...new Set(nearest && [nearest, ...atFault])].map(({ kind, stack }) => ({
    title: PLACE_TITLES[kind],
    stack,
  }));
}

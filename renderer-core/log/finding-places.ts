/** Where a finding is, the same for the panel, the command and the bug report. */
import type { Stack } from './events.ts';
import { type Frame, isOwn } from './own-frame.ts';
import type { Finding } from './session.ts';

/** From the nearest to the fault: the call, and the making of the object and of the context concerned. */
export const PLACE_TITLES = { call: 'At', object: 'Created at', context: 'Context created at' };

export type PlaceKind = keyof typeof PLACE_TITLES;

type Placed = Pick<Finding, 'context'> & { latest: Pick<Finding['latest'], 'stack' | 'createdAt'> };

export const stacksOf = ({ latest, context }: Placed): Record<PlaceKind, Stack> => ({
  call: latest.stack ?? [],
  object: latest.createdAt ?? [],
  context: context?.created?.stack ?? [],
});

/** The nearest to the fault, unless only another reaches the user's own code. */
export function nearestPlace(stacks: Record<PlaceKind, Frame[]>): PlaceKind | undefined {
  const known = (Object.keys(PLACE_TITLES) as PlaceKind[]).filter((kind) => stacks[kind].length > 0);
  return known.find((kind) => stacks[kind].some(isOwn)) ?? known.at(0);
}

/** The stacks to show, the one with the line to change first. `mapped` takes a frame through its source map. */
export function placesOf(finding: Finding, mapped = (frame: Frame) => frame): { title: string; stack: Stack }[] {
  const stacks = stacksOf(finding);
  const { call, object, context } = stacks;
  const nearest = nearestPlace({ call: call.map(mapped), object: object.map(mapped), context: context.map(mapped) });
  const kinds = new Set<PlaceKind>(nearest && [nearest, 'call', 'object']);
  return [...kinds].flatMap((kind) => (stacks[kind].length ? { title: PLACE_TITLES[kind], stack: stacks[kind] } : []));
}

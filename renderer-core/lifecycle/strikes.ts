import type { Cycle } from './cycle.ts';

// Whether our own recovery brings the crash back.

/** Losses in a row, each before the last recovery had held, after which we stop. */
const MAX_STRIKES = 4;
/** Chromium blocks a site that resets the GPU twice within this time. */
const RELATED_MS = 120_000;

export const RELAPSED = 'It keeps being lost as soon as it is rebuilt.';

/** The recovery before this loss never held. That counts double if the page `drew` on it and nobody asked for the loss. */
export function addStrike(cycle: Cycle, previous: Cycle, drew: boolean): void {
  cycle.strikes = previous.strikes + (drew && !cycle.label.certain ? MAX_STRIKES / 2 : 1);
}

/** One hang more, or one in the first frame after a rebuild, is enough. */
export function countHangs(cycle: Cycle, previous: Cycle, hungAtOnce = false): void {
  const hungAgain = cycle.atLoss.hung && previous.atLoss.hung && cycle.lostAt - previous.lostAt < RELATED_MS;
  if (!cycle.label.certain && (hungAgain || hungAtOnce)) cycle.strikes = MAX_STRIKES;
}

export const hasRelapsed = ({ strikes }: Cycle): boolean => strikes >= MAX_STRIKES;

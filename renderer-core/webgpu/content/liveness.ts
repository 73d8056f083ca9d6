import { Batch } from '../shadow/batch.ts';
import { type Access, type Content, END } from '../shadow/content.ts';
import type { Submit } from '../shadow/encoders.ts';
import type { Step } from '../shadow/step.ts';

// Which steps still matter, found by walking the log from its end.

/** Ordered pairs of a start and an end. */
type Spans = readonly number[];

const ALL: Spans = [0, END];
const NOTHING: Spans = [];
/** A cell that is cut into more parts than this is not cut further, which only keeps more steps. */
const MOST_BOUNDS = 128;
const MOST_COMPARED = 8;

function overlaps(spans: Spans, { from, to }: Access): boolean {
  for (let at = 0; at < spans.length; at += 2) if (spans[at] < to && from < spans[at + 1]) return true;
  return false;
}

function without(spans: Spans, { from, to }: Access): Spans {
  if (!from && to === END) return NOTHING;
  const rest: number[] = [];
  for (let at = 0; at < spans.length; at += 2) {
    if (spans[at] < from) rest.push(spans[at], Math.min(spans[at + 1], from));
    if (spans[at + 1] > to) rest.push(Math.max(spans[at], to), spans[at + 1]);
  }
  return rest.length > MOST_BOUNDS ? spans : rest;
}

function joined(spans: Spans, access: Access): Spans {
  const { from, to } = access;
  if (spans === ALL || (!from && to === END) || spans.length >= MOST_BOUNDS - 2) return ALL;
  return [...without(spans, access), from, to].sort((a, b) => a - b);
}

/** The parts of each content that some later step, or the page, will read. */
class Needs {
  private readonly cells = new Map<Content, Spans[]>();

  constructor(private readonly isWanted: (content: Content) => boolean) {}

  private of(content: Content): Spans[] {
    let cells = this.cells.get(content);
    if (!cells) {
      cells = new Array(content.whole.cells.length).fill(this.isWanted(content) ? ALL : NOTHING);
      this.cells.set(content, cells);
    }
    return cells;
  }

  isMetBy(writes: readonly Access[]): boolean {
    for (const access of writes) {
      const needed = this.of(access.content);
      for (const cell of access.cells) if (overlaps(needed[cell] ?? NOTHING, access)) return true;
    }
    return false;
  }

  add(reads: readonly Access[]): void {
    for (const access of reads) {
      const needed = this.of(access.content);
      for (const cell of access.cells) needed[cell] = joined(needed[cell] ?? NOTHING, access);
    }
  }

  remove(writes: readonly Access[]): void {
    for (const access of writes) {
      const needed = this.of(access.content);
      if (access.replaces) for (const cell of access.cells) needed[cell] = without(needed[cell] ?? NOTHING, access);
    }
  }
}

export interface Question {
  /** The contents whose present value is asked for, or these parts of some. */
  isWanted?: (content: Content) => boolean;
  parts?: readonly Access[];
  /** Takes the submits that the witness has not told of to have run. Otherwise they all stay, and replace nothing. */
  trustsSubmits?: boolean;
}

/** The steps from which the answer is made, in order. */
export function stepsBehind(steps: Step[], { isWanted = () => false, parts = [], trustsSubmits }: Question): Step[] {
  const needs = new Needs(isWanted);
  const live: Step[] = [];
  /** Those after this step that no live step comes before. */
  let batches: Batch[] = [];
  needs.add(parts);
  for (let at = steps.length - 1; at >= 0; at--) {
    const step = steps[at];
    if (step instanceof Batch) {
      if (batches.some((later) => later.repeats(step))) continue;
      if (batches.length < MOST_COMPARED) batches.push(step);
      live.push(step);
      continue;
    }
    const isSubmit = step.kind === 'submit';
    const isInDoubt = isSubmit && !trustsSubmits;
    const { writes } = step;
    if (!isInDoubt && step.kind !== 'placeholder' && !needs.isMetBy(writes)) continue;
    live.push(step);
    batches = [];
    if (!isSubmit) {
      needs.remove(writes);
      needs.add(step.reads);
      continue;
    }
    // It is redone whole, so all of it must find what it read.
    for (const work of [...(step as Submit).works].reverse()) {
      if (!isInDoubt) needs.remove(work.writes);
      needs.add(work.reads);
    }
  }
  return live.reverse();
}

export const isWanted = (content: Content): boolean => content.isWanted;

import { stateOn } from '../../lifecycle/hooks.ts';
import { checkpointInterval } from '../../memory/checkpoints.ts';
import { timing } from '../../platform/timing.ts';
import type { Content } from '../shadow/content.ts';
import { logOf } from '../shadow/log.ts';
import type { Shadow } from '../shadow/shadow.ts';
import { Placeholder, type Step } from '../shadow/step.ts';
import { hasRoom } from './budget.ts';
import { framesIn, type Histories } from './compaction.ts';
import { damageBehind, noteOverBudget, worstOf } from './gaps.ts';
import { Readback } from './readback.ts';

// A checkpoint is a step that writes what was read back. The work before it then no longer matters, and leaves the log.

const REST_MS = 250;
/** How much of what has come to rest is read in one go. */
const ROUND_BYTES = 16 * 2 ** 20;
const ROUND_CONTENTS = 64;
/** More uploads than this to one content cost more than a copy of it. */
const MOST_UPLOADS = 2000;
const UPLOAD_SLACK_BYTES = 2 ** 16;

const readingOf = stateOn((_: Shadow) => ({ count: 0 }));

interface Candidate {
  content: Content;
  /** Those that a checkpoint would end. */
  writers: Step[];
  last: Step;
}

/** A target that each frame draws anew is made again by the last frame alone, so it is never copied. */
function findCandidate(content: Content, all: Step[]): Candidate | undefined {
  const last = all[all.length - 1];
  const made = all.filter(({ kind, damage }) => kind !== 'bytes' && kind !== 'submit' && !(kind === 'gap' && damage));
  const isRedrawn = content.isRedrawn && framesIn(made, 'work') === 1 && made.every(({ kind }) => kind === 'work');
  if (made.length && !isRedrawn) return { content, writers: all.filter(({ kind }) => kind !== 'bytes'), last };
  const uploaded = all.reduce((sum, { kind, bytes }) => sum + (kind === 'bytes' ? bytes : 0), 0);
  const isHeavy =
    uploaded > 2 * content.bytes + UPLOAD_SLACK_BYTES || all.length > content.whole.cells.length + MOST_UPLOADS;
  return isHeavy ? { content, writers: all, last } : undefined;
}

/** It goes straight after the content's last write, so that what read the content since no longer needs that write. */
function take(shadow: Shadow, readback: Readback, last: Step, places: Map<Step, Step[]>): void {
  const { content } = readback;
  const log = logOf(shadow);
  const reading = readingOf(shadow);
  const damage = worstOf(damageBehind(shadow, { parts: [content.whole] }));
  const placeholder = Object.assign(new Placeholder(content), { bytes: readback.bytes, at: last.at });
  places.set(last, [...(places.get(last) ?? []), placeholder]);
  log.grow(readback.bytes);
  reading.count++;
  void readback.start().then((steps) => {
    for (const step of steps) Object.assign(step, { damage, at: last.at });
    placeholder.steps = steps;
    if (steps.length) content.readUpTo = last.order;
    reading.count--;
    shadow.device.clock.wake();
  });
}

/** Starts the readbacks that are due. Returns whether any content still waits for one. */
export function checkpoint(shadow: Shadow, histories: Histories): boolean {
  if (readingOf(shadow).count) return false;
  const now = timing.now();
  const candidates: Candidate[] = [];
  for (const [content, { writers }] of histories) {
    const isPlain = writers.length < 2 && (writers[0]?.kind ?? 'bytes') === 'bytes';
    if (isPlain || !content.canBeRead || !content.isWanted) continue;
    const candidate = findCandidate(
      content,
      writers.filter(({ order }) => order > content.readUpTo),
    );
    if (candidate) candidates.push(candidate);
  }
  const ageOf = ({ writers }: Candidate): number => now - writers[0].at;
  const resting = candidates.filter(({ last }) => now - last.at >= REST_MS);
  const changing = candidates.filter(({ last }) => now - last.at < REST_MS);
  const interval = checkpointInterval(changing.reduce((sum, { content }) => sum + content.bytes, 0));
  // What builds on each other is read together, or each would go on needing the other's work.
  const isDue = changing.some((candidate) => ageOf(candidate) >= interval);
  const together = isDue ? changing.filter((candidate) => ageOf(candidate) >= interval / 2) : [];

  const places = new Map<Step, Step[]>();
  let left = changing.length > 0;
  let [bytes, count] = [0, 0];
  for (const [index, { content, writers, last }] of [...together, ...resting].entries()) {
    if (index >= together.length && (bytes >= ROUND_BYTES || count >= ROUND_CONTENTS)) {
      left = true;
      break;
    }
    const readback = new Readback(shadow, content, writers);
    if (!readback.bytes) continue;
    if (!hasRoom(shadow, readback.bytes)) {
      if (writers.some(({ kind }) => kind !== 'work')) noteOverBudget(shadow, content);
      continue;
    }
    take(shadow, readback, last, places);
    bytes += readback.bytes;
    count++;
  }
  const log = logOf(shadow);
  if (places.size) log.replace(log.steps.flatMap((step) => [step, ...(places.get(step) ?? [])]));
  return left;
}

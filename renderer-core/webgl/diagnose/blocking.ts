import { reportFinding } from '../../diagnosis/findings.ts';
import type { Stack } from '../../log/events.ts';
import { callerStack } from '../../platform/stack.ts';
import type { Call } from '../track/call.ts';
import type { Context } from '../track/context.ts';

const WINDOW_MS = 1000;
/** Within a window, a habit shows in this many frames or calls. Start-up checks stay below both. */
const HABIT_FRAMES = 10;
const HABIT_CALLS = 200;
const NOTICEABLE_MS = 5;

class Tally {
  calls = 0;
  ms = 0;
  stack: Stack | undefined;
  changed = false;
  since = 0;
  recentCalls = 0;
  recentFrames = 0;
  recentMs = 0;
  frame = 0;
}

/** The time that a context's page spends waiting for the GPU, by method. */
export class Stalls {
  private readonly tallies = new Map<string, Tally>();

  add({ clock }: Context, { name }: Call, ms: number): void {
    const tally = this.tallies.get(name) ?? new Tally();
    if (!tally.calls++) this.tallies.set(name, tally);
    if (clock.frameStart - tally.since > WINDOW_MS) {
      tally.since = clock.frameStart;
      tally.recentCalls = tally.recentFrames = tally.recentMs = 0;
    }
    if (tally.frame !== clock.frame) tally.recentFrames++;
    tally.frame = clock.frame;
    tally.ms += ms;
    tally.recentMs += ms;
    const habit = ++tally.recentCalls >= HABIT_CALLS || tally.recentFrames >= HABIT_FRAMES;
    if (habit && tally.recentMs >= NOTICEABLE_MS) tally.stack ??= callerStack();
    tally.changed = !!tally.stack;
  }

  report(context: Context): void {
    for (const [name, tally] of this.tallies) {
      if (!tally.changed) continue;
      tally.changed = false;
      const { calls, ms, stack } = tally;
      const detail = `${calls} calls of ${name} have waited ${Math.round(ms)} ms for the GPU.`;
      reportFinding(context, 'blockingCalls', name, { detail, count: calls, stack });
    }
  }
}

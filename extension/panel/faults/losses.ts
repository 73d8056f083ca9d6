import { effect, type ReadonlySignal, signal } from '@preact/signals';
import type { SwitchOptions } from '../../../injected/api.ts';
import { outcomeOf, stateOf } from '../../../renderer-core/log/outcome.ts';
import type { Context } from '../../../renderer-core/log/session.ts';
import type { PanelClient } from '../../panel-client.ts';
import type { Run } from '../run.ts';

export interface LossProgress {
  round: number;
  rounds: number;
  /** Null if the context is never to be restored. */
  outageMs: number | null;
  roundStartedAt: number;
}

export const losableIn = (run: Run | null, contextId?: string): Context[] =>
  (run?.contexts.value ?? []).filter(
    (context) => stateOf(context) === 'alive' && (contextId ?? context.id) === context.id,
  );

function isOver(context: Context, cycleNumber: number, restore: boolean): boolean {
  const cycle = context.cycles.get(cycleNumber);
  if (context.collected || !cycle) return !!context.collected;
  const { verdict, status, by } = outcomeOf(cycle);
  return restore ? !!verdict || status === 'released' : !!by;
}

/** Simulated losses. The panel asks for one round at a time, so that it can show how far it is, and stop. */
export function createLosses(
  client: Pick<PanelClient, 'simulateGpuSwitch' | 'stopGpuSwitch'>,
  live: ReadonlySignal<Run | null>,
) {
  const progress = signal<LossProgress | null>(null);
  /** Identifies the series in progress. A new one takes over from it. */
  const current = signal<object | null>(null);

  async function start({ repeat: rounds = 1, ...options }: SwitchOptions = {}): Promise<void> {
    const { contextId, outageMs = 0, restore = true } = options;
    const run = live.value;
    const series = {};
    current.value = series;
    const goesOn = () => current.value === series && live.value === run;
    try {
      for (let round = 1; round <= rounds && goesOn(); round++) {
        const targets = losableIn(run, contextId).map((context) => ({
          context,
          cycleNumber: (context.lastCycle?.number ?? 0) + 1,
        }));
        if (targets.length === 0) {
          throw new Error(`No context is alive to lose${round > 1 ? ` after ${round - 1} of ${rounds} losses` : ''}.`);
        }
        progress.value = { round, rounds, outageMs: restore ? outageMs : null, roundStartedAt: Date.now() };
        await client.simulateGpuSwitch(options);
        await until(() => {
          run?.revision.value;
          return !goesOn() || targets.every(({ context, cycleNumber }) => isOver(context, cycleNumber, restore));
        });
      }
    } finally {
      if (current.value === series) progress.value = null;
    }
  }

  /** Ends the outage that is under way, and starts no other. */
  async function stop(): Promise<void> {
    current.value = progress.value = null;
    await client.stopGpuSwitch();
  }

  return { progress, start, stop };
}

/** Resolves once a condition on signals holds. */
async function until(condition: () => boolean): Promise<void> {
  let dispose = () => {};
  await new Promise<void>((resolve) => {
    dispose = effect(() => {
      if (condition()) resolve();
    });
  });
  dispose();
}
